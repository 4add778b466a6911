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
	{ "link-queue", "the interface's queue is full" },
	{ "rts", "the QP is in SQD" },
	{ "rtr", "packets have come, and the QP is not in RTR yet" },
	{ "receive", "a message has come, and no receive was posted" },
	{ "lost-packet", "a packet is missing, or the two ends began with different PSNs" },
	{ "modify-qp", "its program asked for that" },
	{ "injected", "by xroce inject" },
	{ "retries-exceeded", "the peer did not answer" },
	{ "rnr-retries-exceeded", "the peer had no receive posted" },
	{ "send-bad-length", "a send request had a wrong length" },
	{ "send-bad-lkey", "a send request had a wrong lkey, range or right" },
	{ "send-invalid", "a send request was not valid for this QP" },
	{ "bind-refused", "a bind, registration or invalidation was not allowed" },
	{ "bad-response", "the peer's answer did not fit the request" },
	{ "peer-refused-request", "the peer found a request invalid: see its QP" },
	{ "peer-refused-rkey", "the peer refused an rkey, range or right" },
	{ "peer-failed", "the peer could not carry out a request: see its QP" },
	{ "request-forbidden", "the QP's access flags forbid a request, or it was out of place" },
	{ "request-bad-shape",
	  "a request had a wrong length or alignment, or exceeded max_dest_rd_atomic" },
	{ "request-bad-srq", "a request named no SRQ of this XRC domain" },
	{ "request-bad-rkey", "a request had a wrong rkey, range or right" },
	{ "receive-too-short", "a message was longer than its receive" },
	{ "receive-bad-lkey", "a receive had a wrong lkey, range or right" },
	{ "receive-invalid", "a receive had too many entries" },
	{ "overrun", "it was full, and one more completion came" },
	{ "cq-failed", "its CQ has failed" },
	{ "srq-failed", "its SRQ has failed" },
	{ "device-failed", "the device has failed" },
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
