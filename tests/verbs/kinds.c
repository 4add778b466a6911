// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Regions on memory that is not the process's own: dma-bufs, device memory, and none at all. */
#include <errno.h>
#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>
#include <linux/dma-heap.h>

#include "harness.h"

#define ACCESS	(IBV_ACCESS_LOCAL_WRITE | REMOTE_ACCESS)
#define OFFSET	(3 * 4096 + 64)

static int heap_buffer(size_t size)
{
	struct dma_heap_allocation_data data = { .len = size, .fd_flags = O_RDWR };
	int heap = open("/dev/dma_heap/system", O_RDONLY);

	skip_unless(heap >= 0, "this kernel has no system heap");
	EQUAL(ioctl(heap, DMA_HEAP_IOCTL_ALLOC, &data), 0);
	return data.fd;
}

/* The region's IOVA is where the process has those bytes, so the host works as before. */
static void use_dmabuf(struct host *host, int fd)
{
	uint8_t *start = mmap(NULL, MEMORY + MIB, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

	CHECK(start != MAP_FAILED);
	host->memory = start + OFFSET;
	host->mr = ibv_reg_dmabuf_mr(host->pd, OFFSET, MEMORY, (uintptr_t)host->memory, fd, ACCESS);
	CHECK(host->mr);
	close(fd);
}

TEST(a_dmabuf_takes_every_operation)
{
	struct host a, b;

	connect_hosts(&a, &b, IBV_QPT_RC);
	use_dmabuf(&a, make_udmabuf(MEMORY + MIB, 0));
	use_dmabuf(&b, make_udmabuf(MEMORY + MIB, 0));
	mixed_round(&a, &b);
	MATCHES(XROCE("status xr_b"), "mr [0-9]+  %d bytes .* dma-buf", MEMORY);
	EQUAL(ibv_dereg_mr(a.mr), 0);
}

TEST(slow_so_does_a_buffer_of_the_system_heap)
{
	struct host a, b;

	connect_hosts(&a, &b, IBV_QPT_RC);
	use_dmabuf(&a, heap_buffer(MEMORY + MIB));
	use_dmabuf(&b, heap_buffer(MEMORY + MIB));
	mixed_round(&a, &b);
}

static void release_huge_pages(void)
{
	set_file("/proc/sys/vm/nr_hugepages", "0");
}

TEST(slow_a_dmabuf_of_huge_pages_is_right_or_refused)
{
	struct host a, b;
	int fd;

	set_file("/proc/sys/vm/nr_hugepages", "4");
	atexit(release_huge_pages);
	connect_hosts(&a, &b, IBV_QPT_RC);
	fd = make_udmabuf(MEMORY + 2 * MIB, MFD_HUGETLB);
	if (!ibv_reg_dmabuf_mr(b.pd, 0, 1, 0, fd, ACCESS)) {
		CHECK(errno == EOPNOTSUPP && kernel_since("6.11") && !kernel_since("6.13"));
		return;
	}
	use_dmabuf(&b, fd);
	mixed_round(&a, &b);
}

TEST(slow_a_wrong_dmabuf_is_refused)
{
	struct host a = open_host('a');
	int fd = make_udmabuf(8192, 0);

	FAILS(ibv_reg_dmabuf_mr(a.pd, 0, 1, 0, -1, 0), EBADF);
	FAILS(ibv_reg_dmabuf_mr(a.pd, 0, 1, 0, a.channel->fd, 0), EINVAL);
	FAILS(ibv_reg_dmabuf_mr(a.pd, 4096, 4097, 0, fd, 0), EINVAL);
	FAILS(ibv_reg_dmabuf_mr(a.pd, -4096ULL, 8192, 0, fd, 0), EINVAL);
	FAILS(ibv_reg_dmabuf_mr(a.pd, 0, 8192, -4096ULL, fd, 0), EINVAL);
	FAILS(ibv_reg_dmabuf_mr(a.pd, 1, 1, 0, fd, 0), EINVAL);
	CHECK(ibv_reg_dmabuf_mr(a.pd, 4096, 4096, 0, fd, 0));
}

static void copy(struct host *a, struct host *b, enum ibv_wr_opcode opcode, struct ibv_sge sge,
		 enum ibv_wc_status status)
{
	struct ibv_send_wr wr = { .opcode = opcode, .sg_list = &sge, .num_sge = 1 };

	EQUAL(post_send(a, b, wr, 0), 0);
	expect_completion(a, 0, status);
}

TEST(device_memory_is_copied_to_and_used_by_requests)
{
	struct ibv_alloc_dm_attr attr = { .length = 10000 };
	struct ibv_device_attr_ex device;
	struct host a, b, target;
	uint8_t seen[6000];
	struct ibv_dm *dm;

	connect_hosts(&a, &b, IBV_QPT_RC);
	dm = ibv_alloc_dm(b.context, &attr);
	CHECK(dm);
	target = (struct host){
		.mr = ibv_reg_dm_mr(b.pd, dm, 1000, 6000, ACCESS | IBV_ACCESS_ZERO_BASED),
	};
	CHECK(target.mr);
	MATCHES(XROCE("status xr_b"), "device memory 10000 bytes");

	for (size_t i = 0; i < sizeof(seen); i++)
		a.memory[i] = random();
	copy(&a, &target, IBV_WR_RDMA_WRITE, sge_at(&a, 0, 6000), IBV_WC_SUCCESS);
	EQUAL(ibv_memcpy_from_dm(seen, dm, 1000, 6000), 0);
	CHECK(!memcmp(seen, a.memory, 6000));
	EQUAL(ibv_memcpy_to_dm(dm, 1004, "new", 4), 0);
	copy(&a, &target, IBV_WR_RDMA_READ, sge_at(&a, 0, 7), IBV_WC_SUCCESS);
	CHECK(!memcmp(a.memory + 4, "new", 3));
	copy(&a, &target, IBV_WR_RDMA_READ, sge_at(&a, 0, 6001), IBV_WC_REM_ACCESS_ERR);

	EQUAL(ibv_memcpy_to_dm(dm, 9996, seen, 8), EFAULT);
	EQUAL(ibv_memcpy_to_dm(dm, 1, seen, 4), EINVAL);
	EQUAL(ibv_memcpy_to_dm(dm, 0, seen, 3), EINVAL);
	EQUAL(ibv_free_dm(dm), EBUSY);
	EQUAL(ibv_query_device_ex(b.context, NULL, &device), 0);
	attr.length = device.max_dm_size;
	FAILS(ibv_alloc_dm(b.context, &attr), ENOMEM);
	EQUAL(ibv_dereg_mr(target.mr) | ibv_free_dm(dm), 0);
	CHECK(ibv_alloc_dm(b.context, &attr));
}

TEST(a_null_region_gives_zeros_and_discards)
{
	struct host a, b, target;
	struct ibv_sge sge;

	connect_hosts(&a, &b, IBV_QPT_RC);
	target = (struct host){ .mr = ibv_alloc_null_mr(a.pd) };
	CHECK(target.mr);
	sge = (struct ibv_sge){ (uintptr_t)a.memory, 9000, target.mr->lkey };
	memset(a.memory, 1, 9001);
	memset(b.memory, 2, 9001);
	copy(&a, &b, IBV_WR_RDMA_READ, sge, IBV_WC_SUCCESS);
	copy(&a, &b, IBV_WR_RDMA_WRITE, sge, IBV_WC_SUCCESS);
	CHECK(a.memory[0] == 1 && !b.memory[0] && !b.memory[8999] && b.memory[9000] == 2);
	MATCHES(XROCE("status xr_a"), "remote ---  null");
	copy(&b, &target, IBV_WR_RDMA_READ, sge_at(&b, 0, 1), IBV_WC_REM_ACCESS_ERR);
	EQUAL(ibv_dereg_mr(target.mr), 0);
}
