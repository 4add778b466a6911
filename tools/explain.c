// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <string.h>

#include "explain.h"

static const struct {
	const char *word;
	const char *meaning;
} words[] = {
	{ "ack", "the peer has not acknowledged" },
	{ "response", "the peer has not answered a read, atomic or flush" },
	{ "peer-receive", "the peer has no receive posted, and answers with RNR" },
	{ "page-fault", "an on-demand page is being fetched" },
	{ "peer-page-fault", "the peer is fetching an on-demand page" },
	{ "link-queue", "the interface's queue is full" },
	{ "window", "other QPs to the same address fill the send window" },
	{ "rts", "the QP is in SQD" },
	{ "rtr", "packets have come, and the QP is not in RTR yet" },
	{ "receive", "a message has come, and no receive was posted" },
	{ "lost-packet", "a packet is missing, or the two ends began with different PSNs" },
	{ "modify-qp", "its program asked for that" },
	{ "injected", "by xroce inject" },
	{ "retries-exceeded", "the peer did not answer" },
	{ "rnr-retries-exceeded", "the peer had no receive posted" },
	{ "send-bad-length", "a send request had a wrong length" },
	{ "send-bad-lkey", "a send request could not use its buffer" },
	{ "send-invalid", "a send request was not valid for this QP" },
	{ "bind-refused", "a bind, registration or invalidation was not allowed" },
	{ "bad-response", "the peer's answer did not fit the request" },
	{ "peer-refused-request", "the peer found a request invalid" },
	{ "peer-refused-rkey", "the peer refused access to its memory" },
	{ "peer-failed", "the peer could not carry out a request" },
	{ "request-forbidden", "a request was not allowed" },
	{ "request-bad-shape", "a request did not fit the QP" },
	{ "request-bad-srq", "a request named no SRQ of this XRC domain" },
	{ "request-bad-rkey", "a request was refused access to memory" },
	{ "receive-too-short", "a message was longer than its receive" },
	{ "receive-bad-lkey", "a receive could not use its buffer" },
	{ "receive-invalid", "a receive had too many entries" },
	{ "overrun", "it was full, and one more completion came" },
	{ "cq-failed", "its CQ has failed" },
	{ "srq-failed", "its SRQ has failed" },
	{ "device-failed", "the device has failed" },
	{ "unknown-key", "no region or window has the key" },
	{ "key-of-other-pd", "the key belongs to another PD than the QP or SRQ" },
	{ "key-of-other-qp", "the key's window was bound through another QP" },
	{ "wrong-kind-of-key", "that kind of region or window does not allow it" },
	{ "key-in-use", "the key must be invalidated first" },
	{ "out-of-range", "the bytes lie outside the key's region" },
	{ "missing-right", "the key's region was registered without that access right" },
	{ "misaligned", "an atomic needs eight bytes at a multiple of eight" },
	{ "missing-qp-right", "the responder's qp_access_flags lack that right" },
	{ "too-many-reads", "max_rd_atomic is 0, or more than the responder's max_dest_rd_atomic" },
	{ "wrong-packet-length", "the two ends probably have different path MTUs" },
	{ "packet-out-of-place", "a packet did not continue the message before it" },
	{ "unknown-srq", "the XRC domain has no SRQ with that number" },
	{ "short-receive", "the message was longer than the receive" },
	{ "unmapped", "an on-demand address is not mapped, or not with that right" },
	{ "mtu-too-small", "short packets get through, but not those of the connections' MTU" },
	{ "no-backup", "the peer has no backup with this path" },
	{ "no-answer", "it is cut in at least one direction, or the peer is no xroce device" },
	{ "no-route", "this host lacks its address, or a route to the peer by that port" },
	{ "filtered", "this host's firewall stops its packets" },
	{ "port-down", "its port is down" },
	{ "tx_no_path", "there is no route, or the port is down" },
	{ "tx_too_long", "the path MTU is too large for the interface or route" },
	{ "tx_filtered", "a firewall rule stopped it" },
	{ "rx_wrong_path", "it came from another address or port than the QP's peer" },
	{ "rx_bad_qkey", "it had another Q_Key" },
	{ "rx_bad_opcode", "it was for another type of QP" },
	{ "rx_bad_state", "the QP was not ready for it" },
	{ "rx_no_buffer", "no receive was posted" },
	{ "rx_too_long", "it was longer than the receive, which on UD needs 40 bytes more" },
};

const char *explain(const char *word)
{
	for (size_t i = 0; i < sizeof(words) / sizeof(words[0]); i++)
		if (!strcmp(words[i].word, word))
			return words[i].meaning;
	return NULL;
}
