// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Seeded nonsense for each of the driver's parsers. The kernel must stay silent, and a connection
 * that has no part in it must go on working. FUZZ_SEED chooses another seed.
 */
#include <arpa/inet.h>
#include <netinet/udp.h>
#include <unistd.h>

#include "objects.h"
#include "pump.h"
#include "raw.h"

#define OPEN		8192	/* bytes, at the start of a victim's memory */
#define GUARDED		0x5a

#define ONE_OF(...)	one_of((const uint64_t[]){ __VA_ARGS__ }, \
			       COUNT(((const uint64_t[]){ __VA_ARGS__ })))

static struct host near, far;

/* Now and then it is none of them. */
static uint64_t one_of(const uint64_t *values, size_t count)
{
	return random() % 32 ? values[random() % count] : (uint64_t)mrand48() << 32 ^ mrand48();
}

static void fuzz(void (*round)(void), int rounds)
{
	int seed = atoi(getenv("FUZZ_SEED") ?: "1");

	srandom(seed);
	srand48(seed);
	connect_hosts(&near, &far, IBV_QPT_RC);
	while (rounds--)
		round();
	mixed_round(&near, &far);
}

static struct host open_victim(char name)
{
	int access = IBV_ACCESS_LOCAL_WRITE | REMOTE_ACCESS;
	struct host host = open_host(name);

	memset(host.memory + OPEN, GUARDED, OPEN);
	CHECK(!ibv_rereg_mr(host.mr, IBV_REREG_MR_CHANGE_TRANSLATION | IBV_REREG_MR_CHANGE_ACCESS,
			    NULL, host.memory, OPEN,
			    random() % 3 ? access : access | IBV_ACCESS_ON_DEMAND));
	return host;
}

/* Its rings stay mapped, so its QPs go on. An on-demand region would follow the memory's reuse. */
static void close_victim(struct host *host)
{
	bool unregistered = !ibv_dereg_mr(host->mr);

	EQUAL(ibv_close_device(host->context), 0);
	for (int at = OPEN; at < 2 * OPEN; at++)
		EQUAL(host->memory[at], GUARDED);
	if (unregistered)
		free(host->memory);
}

static uint64_t any_address(const struct host *host)
{
	return (uintptr_t)host->memory + ONE_OF(0, 0, 8, 1, OPEN - 8, OPEN - 1, OPEN, -8);
}

static uint32_t any_length(void)
{
	return ONE_OF(0, 8, 8, 64, 1024, 1025, OPEN, OPEN + 1, 1U << 31);
}

static void raise_qp(struct host *host, enum ibv_qp_state state)
{
	struct ibv_qp_attr attr = connection_attr(path_between(host, &near, 1), NO_SUCH_QP, 12);
	enum ibv_qp_state last = state < IBV_QPS_RTS ? state : IBV_QPS_RTS;

	if (host->qp->qp_type == IBV_QPT_UD)
		start_datagram_qp(host->qp, 1);
	else
		bring_up_qp(host->qp, &attr, last);
	for (int i = 0; state > IBV_QPS_RESET && i < 4; i++)
		EQUAL(post_recv(host, i, sge_at(host, 0, OPEN)), 0);
	if (state == IBV_QPS_RESET || state == IBV_QPS_ERR ||
	    (state == IBV_QPS_SQD && host->qp->qp_type != IBV_QPT_XRC_RECV))
		set_state(host->qp, state);
}

static void send_nonsense(const struct host *to, uint8_t transport, uint32_t psn)
{
	uint8_t opcode = ONE_OF(transport, transport, transport, 0x60) | random() % 32;
	struct bytes packet = base_header(opcode, ONE_OF(to->qp->qp_num, to->qp->qp_num, 1), psn);

	if ((opcode & 0xe0) == 0x60)
		append_number(&packet, ONE_OF(QKEY, 0x80010000) << 32, 8);
	if ((opcode & 0xe0) == 0xa0)
		append_number(&packet, ONE_OF(to->srqn), 4);
	if (random() % 4) {
		append_number(&packet, any_address(to), 8);
		append_number(&packet, ONE_OF(to->mr->rkey, to->mr->rkey, far.mr->rkey), 4);
		append_number(&packet, any_length(), 4);
	}
	for (int left = ONE_OF(0, 0, 8, 12, 256, 1024) % 1100; left > 0; left--)
		append_number(&packet, random() % 4 ? 0 : random(), 1);
	send_packet(&packet);
}

static void fuzz_packets(void)
{
	static const struct {
		enum ibv_qp_type type;
		uint8_t transport;
	} kinds[] = {
		{ IBV_QPT_RC, 0x00 }, { IBV_QPT_UC, 0x20 }, { IBV_QPT_UD, 0x60 },
		{ IBV_QPT_XRC_RECV, 0xa0 },
	};
	struct host victim = open_victim('b');
	long long accepted = COUNTED(&victim, "rx_accepted");

	for (size_t kind = 0; kind < COUNT(kinds); kind++) {
		if (kinds[kind].type == IBV_QPT_XRC_RECV)
			become_target(&victim, -1);
		for (enum ibv_qp_state state = IBV_QPS_RESET; state <= IBV_QPS_ERR; state++) {
			victim.qp = victim.xrcd ? create_xrc_target(victim.xrcd) :
				    create_qp(victim.pd, victim.cq, NULL, kinds[kind].type);
			raise_qp(&victim, state);
			for (int i = 0; i < 20; i++)
				send_nonsense(&victim, kinds[kind].transport,
					      ONE_OF(0, 0, 1, 2, -1));
		}
	}
	CHECK(COUNTED(&victim, "rx_accepted") > accepted);
	close_victim(&victim);
}

TEST(fuzzed_packets)
{
	fuzz(fuzz_packets, 1);
}

/* Anyone may send a GSO packet, and choose its segment size. */
static void fuzz_gso(void)
{
	struct sockaddr_in to = { AF_INET, htons(4791), .sin_addr = { inet_addr("10.0.1.2") } };
	long long before = COUNTED(&far, "bytes_received");
	static uint8_t noise[65000];
	static int fd;

	fd = fd ?: socket_on_a(SOCK_DGRAM, 0);
	for (int i = 0; i < 20; i++) {
		/* The first is long, so that the check below does not depend on chance. */
		int size = i ? ONE_OF(1, 4, 15, 16, 17, 1024, 1400) % 1400 + 1 : 1024;
		size_t length = i ? random() % (size * 45) + 1 : 20000;

		noise[random() % length] = random();
		EQUAL(setsockopt(fd, IPPROTO_UDP, UDP_SEGMENT, &size, sizeof(size)), 0);
		EQUAL(sendto(fd, noise, length, 0, (void *)&to, sizeof(to)), length);
	}
	transfer(&near, &far);
	CHECK(COUNTED(&far, "bytes_received") > before + 10000);
}

TEST(fuzzed_gso_packets)
{
	fuzz(fuzz_gso, 2);
}

static struct xroce_ring rings[8];
static size_t num_rings;
static _Atomic bool scribbling;

static void *scribble(void *unused)
{
	while (scribbling) {
		const struct xroce_ring *ring = &rings[random() % num_rings];
		uint32_t *header = (uint32_t *)ring->header, *entry;

		if (!header)
			continue;
		entry = xroce_ring_entry(ring, ring->header->consumer + random() % 4);
		if (random() % 8)
			entry[random() % 20 % (ring->stride / 4)] ^= 1U << random() % 32;
		else
			header[ONE_OF(0, 16, 32, 33, 34) % 64] += ONE_OF(1, -1, 2, 64);
		if (!(random() % 4))
			usleep(100);
	}
	return unused;
}

/* The provider would not survive its own rings, so this writes them and rings the doorbell. */
static void post_blindly(struct host *from, const struct host *to)
{
	const struct xroce_qp *qp = (void *)from->qp, *peer = (void *)to->qp;
	const struct xroce_ring *rq = to->srq ? &((struct xroce_srq *)to->srq)->ring : &peer->rq;
	struct xroce_recv_wqe *recv = xroce_ring_entry(rq, rq->header->producer);
	struct xroce_send_wqe *send = xroce_ring_entry(&qp->sq, qp->sq.header->producer);

	*recv = (struct xroce_recv_wqe){ .num_sge = 1 };
	*(struct xroce_sge *)(recv + 1) = (struct xroce_sge){
		(uintptr_t)to->memory, OPEN, to->mr->lkey,
	};
	*send = (struct xroce_send_wqe){
		.opcode = random() % 7, .flags = XROCE_SEND_SIGNALED, .count = 1, .srqn = to->srqn,
		.remote = { (uintptr_t)to->memory, .rkey = to->mr->rkey },
	};
	*(struct xroce_sge *)(send + 1) = (struct xroce_sge){
		(uintptr_t)from->memory, 8 + random() % 3000, from->mr->lkey,
	};
	xroce_release(&rq->header->producer, rq->header->producer + 1);
	xroce_release(&qp->sq.header->producer, qp->sq.header->producer + 1);
	EQUAL(xroce_doorbell(from->context, from->qp->qp_num), 0);
}

static void note_rings(const struct host *host)
{
	rings[num_rings++] = ((struct xroce_qp *)host->qp)->sq;
	rings[num_rings++] = ((struct xroce_qp *)host->qp)->rq;
	rings[num_rings++] = ((struct xroce_cq *)host->cq)->ring;
	if (host->srq)
		rings[num_rings++] = ((struct xroce_srq *)host->srq)->ring;
}

static void fuzz_rings(void)
{
	struct host a = open_victim('a'), b = open_victim(random() % 2 ? 'a' : 'b');
	pthread_t thread;

	create_qps(&a, &b, random() % 2 ? IBV_QPT_RC : IBV_QPT_XRC_SEND);
	connect_qps(&a, &b, 10);
	num_rings = 0;
	note_rings(&a);
	note_rings(&b);
	scribbling = true;
	EQUAL(pthread_create(&thread, NULL, scribble, NULL), 0);
	for (int i = 0; i < 60; i++)
		post_blindly(&a, &b);
	scribbling = false;
	EQUAL(pthread_join(thread, NULL), 0);
	close_victim(&a);
	close_victim(&b);
}

TEST(fuzzed_rings)
{
	fuzz(fuzz_rings, 4);
}

/* Mostly zeros and small numbers, which are handles, sizes and kinds. */
static struct xroce_buffer garble(uint32_t *words, size_t size)
{
	/* The core refuses a command that has anything but zeros past its end. */
	size_t count = size / 4 >> random() % 5;

	for (size_t i = 0; i < count; i++)
		if (random() % 2)
			words[i] = random() % 16 ? random() % 10U : mrand48() | 1U << 31;
	return (struct xroce_buffer){ words, size };
}

static int garble_alternate_path(const struct host *host)
{
	struct ib_uverbs_ex_modify_qp in = { .base = {
		.qp_handle = host->qp->handle,
		.attr_mask = ONE_OF(IBV_QP_PATH_MIG_STATE, 0),
		.path_mig_state = random() % 4,
	} };
	struct xroce_modify_qp data[2] = { {
		.comp_mask = XROCE_MODIFY_QP_ALT_PATH, .alt_port_num = 2,
		.alt_dest.sgid_index = host->address[1].gid_index,
		.alt_dest.is_global = 1, .alt_dest.port_num = 2,
	} };
	size_t size = ONE_OF(sizeof(*data), sizeof(*data), sizeof(data)) % (sizeof(data) + 1);
	struct ib_uverbs_ex_modify_qp_resp out;

	memcpy(data->alt_dest.dgid, &far.address[1].gid, sizeof(data->alt_dest.dgid));
	((uint8_t *)data)[random() % sizeof(data)] = ONE_OF(0, 1, 2, 5, 0xff);
	return COMMAND(host->context,
		       IB_USER_VERBS_CMD_FLAG_EXTENDED | IB_USER_VERBS_EX_CMD_MODIFY_QP,
		       BUFFER(in), BUFFER(out), .driver_in = { data, size });
}

static int garble_command(const struct host *host)
{
	uint32_t in[40] = {}, out[80], data[8] = {}, answer[16];
	struct xroce_command command = {
		.id = 1 + random() % IB_USER_VERBS_CMD_OPEN_QP,
		.in = garble(in, sizeof(in)),
		.out = BUFFER(out),
		.driver_in = garble(data, ONE_OF(0, 0, 8) % sizeof(data)),
		.driver_out = { answer, ONE_OF(sizeof(answer)) % (sizeof(answer) + 1) },
	};
	int err = xroce_execute(host->context, &command);

	/* These would take a process's addresses for the kernel's. */
	if (command.id == IB_USER_VERBS_CMD_POST_SEND || command.id == IB_USER_VERBS_CMD_POLL_CQ ||
	    command.id == IB_USER_VERBS_CMD_POST_RECV)
		CHECK(err);
	return err;
}

static int garble_access(const struct host *host, uint32_t handle)
{
	struct xroce_access access = {
		.sge = { (uintptr_t)host->memory + ONE_OF(0, 4095), ONE_OF(1, 70000),
			 host->mr->lkey },
		.rights = ONE_OF(0, IBV_ACCESS_REMOTE_READ),
		.flags = ONE_OF(0, XROCE_ACCESS_CHECKSUM),
	};
	struct xroce_verdict verdict;

	return xroce_try_access(host->context, handle, access, &verdict);
}

static int garble_memory(const struct host *host, uint32_t handle)
{
	struct ibv_alloc_dm_attr size = { .length = ONE_OF(64, 5000), .log_align_req = ONE_OF(0) };
	struct ibv_dm *dm = ibv_alloc_dm(host->context, &size);
	struct ibv_mr *mr = ibv_reg_mr(host->pd, (void *)(uintptr_t)ONE_OF(0, 4096),
				       ONE_OF(-1, 9000), IBV_ACCESS_ON_DEMAND | ONE_OF(0, 1));
	uint8_t bytes[64];

	if (mr) {
		struct ibv_sge sge = { ONE_OF(4096), ONE_OF(1, 5000), ONE_OF(mr->lkey) };

		ibv_advise_mr(host->pd, ONE_OF(0, 1, 2), ONE_OF(0, 1), &sge, 1);
		EQUAL(ibv_dereg_mr(mr), 0);
	}
	if (!dm)
		return errno;
	ibv_memcpy_from_dm(bytes, dm, ONE_OF(0, 60), ONE_OF(4) % sizeof(bytes));
	mr = ibv_reg_dm_mr(host->pd, dm, ONE_OF(0, 60), ONE_OF(4), ONE_OF(IBV_ACCESS_ZERO_BASED));
	EQUAL(mr ? ibv_dereg_mr(mr) : 0, 0);
	mr = ibv_reg_dmabuf_mr(host->pd, ONE_OF(0), ONE_OF(1), ONE_OF(0), handle, 0);
	EQUAL(mr ? ibv_dereg_mr(mr) : 0, 0);
	return ibv_free_dm(dm);
}

static int garble_method(const struct host *host)
{
	uint32_t handle = random() % 12, other = random() % 12, number;
	struct ibv_qp qp = { .context = host->context, .handle = handle };
	struct xroce_label label = { { ONE_OF('a'), ONE_OF('b', 0) } };

	switch (random() % 9) {
	case 0:
		return xroce_doorbell(host->context, ONE_OF(handle, host->qp->qp_num));
	case 1:
		return xroce_listen(&qp, XROCE_METHOD_LISTEN + random() % 2, other);
	case 2:
		return xroce_join_xrcd(host->context, handle, other);
	case 3:
		return xroce_identify(host->context, &handle, &number, &label);
	case 4:
		return garble_access(host, handle);
	case 5:
		return xroce_query_peer(&qp, &(struct xroce_peer){});
	case 6:
		return xroce_call_on_cq(host->context, XROCE_METHOD_NOTIFY + random() % 2, handle);
	case 7:
		return garble_memory(host, handle);
	default:
		return xroce_label(host->context, handle, &label);
	}
}

static void fuzz_driver_data(void)
{
	static int (* const ways[])(const struct host *) = {
		garble_alternate_path, garble_command, garble_method,
	};
	static int successes[COUNT(ways)];	/* of all rounds so far */
	struct host a = open_victim('a');

	a.qp = create_qp(a.pd, a.cq, NULL, IBV_QPT_RC);
	connect_qp(a.qp, path_between(&a, &far, 1), NO_SUCH_QP, ACK_TIMEOUT);
	become_target(&a, -1);
	create_xrc_target(a.xrcd);
	for (int i = 0; i < 30; i++)
		successes[0] += !garble_alternate_path(&a);
	for (int i = 0; i < 900; i++)
		successes[i % 3] += !ways[i % 3](&a);
	for (size_t i = 0; i < COUNT(ways); i++)
		CHECK(successes[i]);
	close_victim(&a);
}

TEST(fuzzed_driver_data)
{
	fuzz(fuzz_driver_data, 1);
}

static void garble_attribute(struct bytes *attributes, const struct host *host)
{
	static const char * const names[] = { "eth0", "eth0-peer", "", "a1", "%s%n", "../x" };
	uint16_t type = 1 + random() % (XROCE_A_MAX + 1);
	uint32_t words[4] = { 0, 0, htonl(0xffff), htonl(0x0a000000 + random() % 4) };
	uint8_t small = random() % 3;

	if (!(random() % 16))
		append_attribute(attributes, type, words, random() % sizeof(words));
	else if (type <= XROCE_A_INTERFACE)
		append_text(attributes, XROCE_A_INTERFACE, names[random() % COUNT(names)]);
	else if (type >= XROCE_A_PEER && type <= XROCE_A_FROM)
		append_attribute(attributes, type, words, sizeof(words));
	else if (type == XROCE_A_ENABLED || type == XROCE_A_INBOUND)
		append_attribute(attributes, type, &small, type == XROCE_A_ENABLED);
	else if (type == XROCE_A_QPN)
		append_u32(attributes, type, ONE_OF(host->qp->qp_num, 0, 1, 2, 0xffffff));
	else if (type <= XROCE_A_PORT || type >= XROCE_A_CQN)
		append_u32(attributes, type, ONE_OF(0, 1, 1, 2, 3, 5, 6, 16, -1));
}

/* On a device of its own. */
static void fuzz_netlink(void)
{
	int successes = 0;
	struct host host;

	RUN("make_interface; xroce add xr0 eth0 eth0-peer; until_true 20 has_gid xr0 1 10.0.0.1");
	host = open_host_at("xr0", "10.0.0.1");
	use_plain_srq(&host);
	connect_qp(host.qp, path_between(&host, &host, 1), host.qp->qp_num, ACK_TIMEOUT);
	for (int i = 0; i < 600; i++) {
		struct bytes attributes = {};

		if (random() % 16)
			append_text(&attributes, XROCE_A_DEVICE, "xr0");
		for (int left = random() % 14; left; left--)
			garble_attribute(&attributes, &host);
		if (attributes.length && !(random() % 16))
			attributes.data[random() % attributes.length] ^= 0x80;
		successes += !call_driver(random() % (XROCE_CMD_FAULT_GET + 2), !(random() % 4),
					  &attributes);
		post_send(&host, &host, (struct ibv_send_wr){ .opcode = IBV_WR_RDMA_WRITE }, 0);
	}
	CHECK(successes > 20);
	RUN("rdma link delete xr0; ip link delete eth0");
	ibv_close_device(host.context);
	free(host.memory);
}

TEST(fuzzed_netlink)
{
	fuzz(fuzz_netlink, 1);
}

static void fuzz_everything(void)
{
	fuzz_packets();
	fuzz_gso();
	for (int i = 0; i < 4; i++)
		fuzz_rings();
	fuzz_driver_data();
	fuzz_netlink();
}

TEST(slow_fuzzed_at_length)
{
	fuzz(fuzz_everything, 10);
}
