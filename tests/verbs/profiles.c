// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* What a program sees of a device's profile. */
#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>

#include "harness.h"

static void remove_device(void)
{
	run("rdma link delete xr0; ip link delete eth0");
}

static struct host open_like(const char *settings)
{
	atexit(remove_device);
	RUN("make_interface; xroce add xr0 eth0 %s; until_true 20 has_gid xr0 1 10.0.0.1",
	    settings);
	return open_host_at("xr0", "10.0.0.1");
}

static struct ibv_qp *try_qp(struct host *host, enum ibv_qp_type type, struct ibv_qp_cap *cap)
{
	struct ibv_qp_init_attr init = {
		.qp_type = type, .send_cq = host->cq, .recv_cq = host->cq, .cap = *cap,
	};
	struct ibv_qp *qp = ibv_create_qp(host->pd, &init);

	*cap = init.cap;
	return qp;
}

#define TRY_RC(host, ...)	try_qp(host, IBV_QPT_RC, &(struct ibv_qp_cap){ __VA_ARGS__ })

/* The host's QP is connected to itself, and each of its queues takes just what it was granted. */
static void expect_grant(struct host *host, struct ibv_qp_cap cap, struct ibv_qp_cap granted)
{
	struct ibv_send_wr *bad, write = { .opcode = IBV_WR_RDMA_WRITE };

	host->qp = try_qp(host, IBV_QPT_RC, &cap);
	CHECK(host->qp);
	EQUAL(cap.max_send_wr, granted.max_send_wr);
	EQUAL(cap.max_recv_wr, granted.max_recv_wr);
	EQUAL(cap.max_send_sge, granted.max_send_sge);
	EQUAL(cap.max_recv_sge, granted.max_recv_sge);
	EQUAL(cap.max_inline_data, granted.max_inline_data);
	connect_qp(host->qp, path_between(host, host, 1), host->qp->qp_num, ACK_TIMEOUT);
	for (uint32_t i = 0; i <= cap.max_send_wr; i++)
		EQUAL(ibv_post_send(host->qp, &write, &bad), i < cap.max_send_wr ? 0 : ENOMEM);
	for (uint32_t i = 0; i <= cap.max_recv_wr; i++)
		EQUAL(post_recv(host, i, sge_at(host, 0, 1)), i < cap.max_recv_wr ? 0 : ENOMEM);
	set_state(host->qp, IBV_QPS_RESET);
}

#define GRANT(host, asked, granted) \
	expect_grant(host, (struct ibv_qp_cap)CAP asked, (struct ibv_qp_cap)CAP granted)
#define CAP(...)	{ __VA_ARGS__ }

static int post_pieces(struct host *host, enum ibv_wr_opcode opcode, int count, int flags)
{
	struct ibv_sge sges[8];

	for (int i = 0; i < count; i++)
		sges[i] = sge_at(host, 64 * i, opcode == IBV_WR_ATOMIC_FETCH_AND_ADD ? 8 : 64);
	return post_send(host, host, (struct ibv_send_wr){
		.opcode = opcode, .sg_list = sges, .num_sge = count, .send_flags = flags,
	}, 4096);
}

static int connect_with_depth(struct host *host, uint8_t requester, uint8_t responder)
{
	struct ibv_qp_attr attr = connection_attr(path_between(host, host, 1), host->qp->qp_num,
						  ACK_TIMEOUT);

	attr.max_rd_atomic = requester;
	attr.max_dest_rd_atomic = responder;
	set_state(host->qp, IBV_QPS_RESET);
	advance_qp(host->qp, &attr, IBV_QPS_INIT, 0);
	return try_to_advance_qp(host->qp, &attr, IBV_QPS_RTR, 0) ?:
	       try_to_advance_qp(host->qp, &attr, IBV_QPS_RTS, 0);
}

TEST(a_device_like_an_e810_has_its_limits_and_lacks_what_it_lacks)
{
	struct ibv_srq_init_attr srq = { .attr = { 1, 1, 0 } };
	struct ibv_xrcd_init_attr xrcd = { 3, -1, O_CREAT };
	struct host host = open_like("like e810");
	struct ibv_device_attr attr;

	EQUAL(ibv_query_device(host.context, &attr), 0);
	EQUAL(attr.vendor_id, 0x027872);
	EQUAL(attr.max_qp_wr, 4063);
	EQUAL(attr.max_sge, 13);
	EQUAL(attr.max_srq, 0);
	EQUAL(attr.atomic_cap, IBV_ATOMIC_NONE);
	EQUAL(attr.device_cap_flags & (IBV_DEVICE_XRC | IBV_DEVICE_AUTO_PATH_MIG), 0);

	FAILS(TRY_RC(&host, 1, 1, 1, 1, 256), EINVAL);
	FAILS(TRY_RC(&host, 1, 1, 1, 1, 102), EINVAL);
	FAILS(TRY_RC(&host, 1, 1, 14, 1, 0), EINVAL);
	FAILS(TRY_RC(&host, 4064, 1, 1, 1, 0), EINVAL);
	FAILS(try_qp(&host, IBV_QPT_UC, &(struct ibv_qp_cap){}), EOPNOTSUPP);
	FAILS(ibv_create_srq(host.pd, &srq), EOPNOTSUPP);
	FAILS(ibv_open_xrcd(host.context, &xrcd), EOPNOTSUPP);
	FAILS(ibv_reg_mr(host.pd, host.memory, 1, IBV_ACCESS_ON_DEMAND), EOPNOTSUPP);
	FAILS(ibv_alloc_dm(host.context, &(struct ibv_alloc_dm_attr){ .length = 4 }), EOPNOTSUPP);
	FAILS(ibv_alloc_null_mr(host.pd), EOPNOTSUPP);
	EQUAL(host.cq->cqe, 4 * QUEUE_DEPTH);

	/* (512 - 258) quanta of one each, and then (1024 - 258) of four. */
	GRANT(&host, (100, 100, 1, 1, 0), (254, 127, 1, 1, 0));
	GRANT(&host, (100, 100, 2, 2, 101), (191, 127, 2, 2, 101));
	EQUAL(connect_with_depth(&host, 1, 128), EINVAL);
	EQUAL(connect_with_depth(&host, 128, 127), 0);
	EQUAL(post_pieces(&host, IBV_WR_ATOMIC_FETCH_AND_ADD, 1, 0), EINVAL);
	EQUAL(post_pieces(&host, IBV_WR_RDMA_WRITE, 2, IBV_SEND_INLINE), EINVAL);
	EQUAL(ibv_modify_qp(host.qp, &(struct ibv_qp_attr){}, IBV_QP_ALT_PATH), EINVAL);
	EQUAL(post_pieces(&host, IBV_WR_RDMA_WRITE, 1, 0), 0);
	expect_completion(&host, 0, IBV_WC_SUCCESS);
	MATCHES(XROCE("status xr0"), "^xr0  like e810$");
}

TEST(slow_a_connectx_5_has_paging_only_where_it_reports_it)
{
	struct host host = open_like("like connectx-5");
	struct ibv_device_attr_ex attr;

	EQUAL(ibv_query_device_ex(host.context, NULL, &attr), 0);
	EQUAL(attr.odp_caps.per_transport_caps.uc_odp_caps, 0);
	EQUAL(attr.max_dm_size, 131072);
	use_paged_memory(&host, MAP_PRIVATE, true);
	for (enum ibv_qp_type type = IBV_QPT_RC; type <= IBV_QPT_UC; type++) {
		host.qp = create_qp(host.pd, host.cq, NULL, type);
		EQUAL(connect_with_depth(&host, 1, 1), 0);
		EQUAL(post_pieces(&host, IBV_WR_RDMA_WRITE, 1, 0), 0);
		expect_completion(&host, 0,
				  type == IBV_QPT_RC ? IBV_WC_SUCCESS : IBV_WC_LOC_PROT_ERR);
	}
	EQUAL(ibv_modify_qp_rate_limit(host.qp, &(struct ibv_qp_rate_limit_attr){}), EINVAL);
}

TEST(slow_every_kind_of_memory_can_be_freed_after_its_device)
{
	struct host host = open_like("");
	struct ibv_dm *dm = ibv_alloc_dm(host.context, &(struct ibv_alloc_dm_attr){ .length = 64 });
	struct ibv_mr *mrs[] = {
		ibv_reg_dm_mr(host.pd, dm, 0, 64, IBV_ACCESS_ZERO_BASED),
		ibv_reg_dmabuf_mr(host.pd, 0, 4096, 0, make_udmabuf(4096, 0), 0),
		ibv_reg_mr(host.pd, NULL, SIZE_MAX, IBV_ACCESS_ON_DEMAND),
		ibv_alloc_null_mr(host.pd),
	};
	struct ibv_sge sge = { (uintptr_t)host.memory, MEMORY, mrs[2]->lkey };

	EQUAL(ibv_advise_mr(host.pd, IBV_ADVISE_MR_ADVICE_PREFETCH, 0, &sge, 1), 0);
	RUN("rdma link delete xr0");
	EQUAL(ibv_memcpy_to_dm(dm, 0, host.memory, 4), EIO);
	for (size_t i = 0; i < COUNT(mrs); i++)
		EQUAL(ibv_dereg_mr(mrs[i]), 0);
	EQUAL(ibv_free_dm(dm), 0);
}

TEST(slow_a_device_like_a_connectx_5_rounds_as_mlx5_does)
{
	struct ibv_srq_init_attr init = { .attr = { 100, 1, 0 } };
	struct host host = open_like("like ConnectX-5");
	struct ibv_srq *srq = ibv_create_srq(host.pd, &init);

	EQUAL(host.cq->cqe, 511);
	EQUAL(init.attr.max_wr, 127);
	EQUAL(ibv_modify_srq(srq, &init.attr, IBV_SRQ_MAX_WR), EINVAL);
	CHECK(TRY_RC(&host, 8192, 32768, 1, 1, 0));
	FAILS(TRY_RC(&host, 8193, 1, 1, 1, 0), EINVAL);
	CHECK(TRY_RC(&host, 1, 1, 1, 1, 828));
	FAILS(TRY_RC(&host, 1, 1, 1, 1, 829), EINVAL);

	/* WQEs of 256 bytes, and then of 320, in 32 KiB. */
	GRANT(&host, (100, 100, 1, 3, 0), (128, 128, 1, 4, 60));
	GRANT(&host, (100, 100, 2, 1, 64), (102, 128, 2, 1, 124));
	EQUAL(connect_with_depth(&host, 128, 16), EINVAL);
	EQUAL(connect_with_depth(&host, 16, 16), 0);
	EQUAL(post_pieces(&host, IBV_WR_RDMA_WRITE, 3, 0), ENOMEM);
	EQUAL(post_pieces(&host, IBV_WR_RDMA_WRITE, 2, IBV_SEND_INLINE), ENOMEM);
	EQUAL(post_pieces(&host, IBV_WR_ATOMIC_FETCH_AND_ADD, 1, 0), 0);
	expect_completion(&host, 0, IBV_WC_SUCCESS);
}

TEST(slow_a_device_like_a_bcm57508_grants_what_is_asked)
{
	struct host host = open_like("like bcm57508");
	union ibv_gid group = { .raw = { 0xff, 0x0e, [15] = 1 } };

	GRANT(&host, (100, 50, 6, 2, 96), (100, 50, 6, 2, 96));
	FAILS(try_qp(&host, IBV_QPT_UC, &(struct ibv_qp_cap){}), EINVAL);
	FAILS(ibv_alloc_mw(host.pd, IBV_MW_TYPE_2), EOPNOTSUPP);
	FAILS(ibv_create_cq_ex(host.context, &(struct ibv_cq_init_attr_ex){ .cqe = 1 }),
	      EOPNOTSUPP);
	CHECK(ibv_rereg_mr(host.mr, IBV_REREG_MR_CHANGE_ACCESS, NULL, NULL, 0, 0));
	EQUAL(errno, EOPNOTSUPP);
	host.qp = create_qp(host.pd, host.cq, NULL, IBV_QPT_UD);
	start_datagram_qp(host.qp, 1);
	EQUAL(ibv_attach_mcast(host.qp, &group, 0), EOPNOTSUPP);
}

/* @room more can be made, and one again once the last has gone. */
#define EXHAUST(room, make, destroy) do {				\
	void *made, *last = NULL;					\
									\
	for (int left = (room); left >= -1; left--, last = made) {	\
		made = (make);						\
		EQUAL(made ? 0 : errno, left ? 0 : ENOSPC);		\
		if (!left)						\
			EQUAL(destroy(last), 0);			\
	}								\
} while (0)

#define SMALL_COUNTS	"max_pd 2 max_cq 3 max_qp=4 max_srq 2 max_mr 6 max_mw 2 max_ah 3 "	\
			"max_mcast_grp 1 max_mcast_qp_attach 1 errno_exhausted ENOSPC"

TEST(slow_each_count_that_is_reported_is_enforced)
{
	struct host host = open_like(SMALL_COUNTS);
	union ibv_gid group = { .raw = { 0xff, 0x0e, [15] = 1 } };
	struct ibv_srq_init_attr srq = { .attr = { 1, 1, 0 } };
	struct ibv_ah_attr path = path_between(&host, &host, 1);
	struct ibv_qp *members[2];

	for (int i = 0; i < 2; i++) {
		members[i] = create_qp(host.pd, host.cq, NULL, IBV_QPT_UD);
		start_datagram_qp(members[i], 1);
		EQUAL(ibv_attach_mcast(members[i], &group, 0), i ? ENOSPC : 0);
	}
	group.raw[15]++;
	EQUAL(ibv_attach_mcast(members[1], &group, 0), ENOSPC);
	EXHAUST(1, ibv_alloc_pd(host.context), ibv_dealloc_pd);
	EXHAUST(2, ibv_create_cq(host.context, 1, NULL, NULL, 0), ibv_destroy_cq);
	EXHAUST(2, TRY_RC(&host, 1, 1, 1, 1, 0), ibv_destroy_qp);
	EXHAUST(2, ibv_create_srq(host.pd, &srq), ibv_destroy_srq);
	EXHAUST(2, ibv_alloc_mw(host.pd, IBV_MW_TYPE_1), ibv_dealloc_mw);
	EXHAUST(3, ibv_reg_mr(host.pd, host.memory, 1, 0), ibv_dereg_mr);
	EXHAUST(3, ibv_create_ah(host.pd, &path), ibv_destroy_ah);
	/* The provider's own listener takes no CQ. */
	open_xrcd(host.context, -1);
}

#define SMALL_SIZES	"max_mr_size 4194304 max_qp_wr 100 max_sge_rd 2 max_cqe 1500 "	\
			"max_srq_wr 10 max_srq_sge 2 max_msg_sz 4096 max_inline_data 0 "	\
			"speed 25 gid_tbl_len 8"

TEST(slow_each_size_that_is_reported_is_enforced)
{
	struct host host = open_like(SMALL_SIZES);
	struct ibv_srq_init_attr srq = { .attr = { 11, 1, 0 } };
	struct ibv_sge sge = sge_at(&host, 0, 4097);
	struct ibv_port_attr port;

	EQUAL(ibv_query_port(host.context, 1, &port), 0);
	EQUAL(port.max_msg_sz, 4096);
	EQUAL(port.gid_tbl_len, 8);
	MATCHES(output_of("cat /sys/class/infiniband/xr0/ports/1/rate"), "^25 Gb/sec");
	FAILS(ibv_reg_mr(host.pd, host.memory, MEMORY + 1, 0), EINVAL);
	FAILS(ibv_create_cq(host.context, 1501, NULL, NULL, 0), EINVAL);
	EQUAL(ibv_resize_cq(host.cq, 1501), EINVAL);
	EQUAL(ibv_resize_cq(host.cq, 1100), 0);
	EQUAL(host.cq->cqe, 1500);
	FAILS(ibv_create_srq(host.pd, &srq), EINVAL);
	srq.attr = (struct ibv_srq_attr){ 9, 3, 0 };
	FAILS(ibv_create_srq(host.pd, &srq), EINVAL);
	FAILS(TRY_RC(&host, 1, 101, 1, 1, 0), EINVAL);
	FAILS(TRY_RC(&host, 1, 1, 1, 1, 1), EINVAL);

	GRANT(&host, (70, 5, 3, 1, 0), (100, 8, 3, 1, 0));
	EQUAL(connect_with_depth(&host, 1, 1), 0);
	EQUAL(post_pieces(&host, IBV_WR_RDMA_READ, 3, 0), EINVAL);
	EQUAL(post_pieces(&host, IBV_WR_RDMA_READ, 2, 0), 0);
	expect_completion(&host, 0, IBV_WC_SUCCESS);
	EQUAL(post_send(&host, &host, (struct ibv_send_wr){ .sg_list = &sge, .num_sge = 1 }, 0), 0);
	expect_completion(&host, 0, IBV_WC_LOC_LEN_ERR);
	MATCHES(XROCE("status xr0"), "max_qp_wr 100  max_sge_rd 2  max_inline_data 0");
}

/* It copes with each of these, as far as `xroce check` can tell. */
STEP(meet_the_limits_of_an_e810)
{
	struct ibv_xrcd_init_attr xrcd = { 3, -1, O_CREAT };
	struct host host = open_host_at("xr0", "10.0.0.1");

	FAILS(ibv_open_xrcd(host.context, &xrcd), EOPNOTSUPP);
	CHECK(TRY_RC(&host, 4063, 1, 13, 1, 0));
	FAILS(TRY_RC(&host, 1, 1, 1, 1, 0), EOVERFLOW);
	if (getenv("TOO_MUCH_INLINE"))
		FAILS(TRY_RC(&host, 1, 1, 1, 1, 256), EINVAL);
}
