/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * The driver is written for the newest kernel. This supplies what an older one
 * lacks, going by what Makefile.compat has found in its headers.
 */
#ifndef XROCE_COMPAT_H
#define XROCE_COMPAT_H

#include <linux/hrtimer.h>
#include <linux/interrupt.h>
#include <linux/local_lock.h>
#include <linux/mm.h>
#include <net/genetlink.h>
#include <net/ip6_fib.h>
#include <net/udp_tunnel.h>
#include <rdma/ib_umem.h>
#include <rdma/ib_verbs.h>
#include <rdma/uverbs_ioctl.h>

#ifdef HAVE_LINUX_UNALIGNED
#include <linux/unaligned.h>
#else
#include <asm/unaligned.h>
#endif

#ifndef HAVE_LIST_COUNT_NODES
static inline size_t list_count_nodes(const struct list_head *head)
{
	const struct list_head *node;
	size_t count = 0;

	list_for_each(node, head)
		count++;
	return count;
}
#endif

#ifndef HAVE_VM_FLAGS_SET
#define vm_flags_set(vma, flags)	((vma)->vm_flags |= (flags))
#define vm_flags_clear(vma, flags)	((vma)->vm_flags &= ~(flags))
#endif

#ifdef HAVE_GUP_VMAS
#define get_user_pages_remote(mm, start, count, flags, pages, locked) \
	get_user_pages_remote(mm, start, count, flags, pages, NULL, locked)
#endif

#ifdef HAVE_QUOTED_NAMESPACE
#define DMA_BUF_NAMESPACE		"DMA_BUF"
#else
#define DMA_BUF_NAMESPACE		DMA_BUF
#endif

#ifndef HAVE_VMAP_UNLOCKED
#define dma_buf_vmap_unlocked		dma_buf_vmap
#define dma_buf_vunmap_unlocked		dma_buf_vunmap
#endif

/* No header shows this bug, but these two features came with the releases on either side. */
#if defined(HAVE_MEMFD_PIN_FOLIOS) && !defined(HAVE_QUOTED_NAMESPACE)
#define UDMABUF_MAPS_HEAD_PAGES		true
#else
#define UDMABUF_MAPS_HEAD_PAGES		false
#endif

#ifndef HAVE_HRTIMER_SETUP
static inline void hrtimer_setup(struct hrtimer *timer,
				 enum hrtimer_restart (*function)(struct hrtimer *timer),
				 clockid_t clock, enum hrtimer_mode mode)
{
	hrtimer_init(timer, clock, mode);
	timer->function = function;
}
#endif

#ifndef HAVE_DFL_WQ
#define system_dfl_wq			system_unbound_wq
#endif

#ifdef HAVE_BH_WQ
#define bh_work				work_struct
#define init_bh_work			INIT_WORK
#define queue_bh_work(work)		queue_work(system_bh_wq, work)
#define cancel_bh_work_sync		cancel_work_sync
#else
#define bh_work				tasklet_struct
#define init_bh_work			tasklet_setup
#define queue_bh_work			tasklet_schedule
#define cancel_bh_work_sync		tasklet_kill
#endif

/* In kernels without this lock, turning bottom halves off locks the CPU, even on PREEMPT_RT. */
#ifndef HAVE_NESTED_BH_LOCK
#define local_lock_nested_bh(lock)	((void)(lock))
#define local_unlock_nested_bh(lock)	((void)(lock))
#endif

/* The network */

#ifndef HAVE_GSO_IPV4_MAX_SIZE
#define gso_ipv4_max_size		gso_max_size
#endif

#ifndef dst_rt6_info
#define dst_rt6_info(entry)		container_of(entry, struct rt6_info, dst)
#endif

/* Kernels in which IPv6 can be a module offer this function only through a stub. */
#ifdef HAVE_IPV6_STUBS
#define ip6_dst_lookup_flow		ipv6_stub->ipv6_dst_lookup_flow
#endif

#ifdef HAVE_TUNNEL_SOCKET
#define setup_udp_tunnel_sock(net, sk, config)	setup_udp_tunnel_sock(net, (sk)->sk_socket, config)
#define udp_tunnel_sock_release(sk)		udp_tunnel_sock_release((sk)->sk_socket)
#endif

/* Netlink */

#ifndef HAVE_GENL_INFO_DUMP
#undef GENL_REQ_ATTR_CHECK
#define GENL_REQ_ATTR_CHECK(info, type)	lacks_attr(info, type)
#define genl_info_net(info)		read_pnet(&(info)->_net)
#define genl_info_dump(cb)		describe_dump(&(struct genl_info){}, cb)

static inline bool lacks_attr(const struct genl_info *info, int type)
{
	return NL_REQ_ATTR_CHECK(info->extack, NULL, info->attrs, type);
}

static inline struct genl_info *describe_dump(struct genl_info *info, struct netlink_callback *cb)
{
	info->snd_seq = cb->nlh->nlmsg_seq;
	info->snd_portid = NETLINK_CB(cb->skb).portid;
	info->genlhdr = nlmsg_data(cb->nlh);
	info->attrs = genl_dumpit_info(cb)->attrs;
	info->extack = cb->extack;
	genl_info_net_set(info, sock_net(cb->skb->sk));
	return info;
}
#endif

#ifndef NL_SET_ERR_MSG_FMT
#define NL_SET_ERR_MSG_FMT		format_extack

/*
 * An error message must outlive its command, and an old @extack has no buffer for it. So messages
 * use these static lines in turn. Each is padded with blanks, so that its length stays the same if
 * it is overwritten while netlink sends it.
 */
static inline __printf(2, 3) void format_extack(struct netlink_ext_ack *extack,
						const char *format, ...)
{
	static char lines[32][80];
	static atomic_t turn;
	char *line, text[sizeof(lines[0])];
	va_list args;

	if (!extack)
		return;
	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	line = lines[(u32)atomic_inc_return(&turn) % ARRAY_SIZE(lines)];
	memcpy_and_pad(line, sizeof(text) - 1, text, strlen(text), ' ');
	extack->_msg = line;
}
#endif

#ifndef GENL_SET_ERR_MSG_FMT
#define GENL_SET_ERR_MSG_FMT(info, ...)	NL_SET_ERR_MSG_FMT((info)->extack, __VA_ARGS__)
#endif

/* The RDMA core: constants and helpers */

#ifndef HAVE_IB_ATOMIC_WRITE
#define IB_DEVICE_ATOMIC_WRITE		BIT_ULL(40)
#define IB_WR_ATOMIC_WRITE		15
#define IB_WC_ATOMIC_WRITE		9
#define IB_OPCODE_ATOMIC_WRITE		0x1d
#endif

/* A core without FLUSH gives no MR these rights, so a QP can send a FLUSH but not serve one. */
#ifndef HAVE_IB_FLUSH
#define IB_DEVICE_FLUSH_GLOBAL		0
#define IB_DEVICE_FLUSH_PERSISTENT	0
#define IB_ACCESS_FLUSH_GLOBAL		BIT(8)
#define IB_ACCESS_FLUSH_PERSISTENT	BIT(9)
#define IB_WR_FLUSH			14
#define IB_WC_FLUSH			8
#define IB_OPCODE_FLUSH			0x1c
#define IB_FLUSH_GLOBAL			BIT(0)
#define IB_FLUSH_PERSISTENT		BIT(1)
#define IB_FLUSH_MR			1
#endif

/* An older core passes these bits on too. */
#ifndef HAVE_ODP_FLUSH
#define IB_ODP_SUPPORT_FLUSH		BIT(6)
#define IB_ODP_SUPPORT_ATOMIC_WRITE	BIT(7)
#endif

#ifndef HAVE_VIRT_DMA_TO_PTR
#define ib_virt_dma_to_ptr(address)	((void *)(uintptr_t)(address))
#endif

#ifndef HAVE_UMEM_GET_VA
#define ib_umem_get_va			ib_umem_get
#endif

#ifndef HAVE_REGISTERED_HANDLER
#define registered_event_handler	event_handler
#endif

#ifndef HAVE_RESCAN_PORT
static inline void rdma_roce_rescan_port(struct ib_device *ibdev, u32 num)
{
	rdma_roce_rescan_device(ibdev);
}
#endif

#ifdef HAVE_DEL_NETDEV_GIDS
#define CORE_DROPS_GIDS			true
#else
#define CORE_DROPS_GIDS			false

static inline void roce_del_all_netdev_gids(struct ib_device *ibdev, u32 num,
					    struct net_device *netdev)
{
}
#endif

/* The RDMA core: a driver's methods. IF_...() drops its argument on a kernel that lacks it. */

#ifdef HAVE_SRQ_DETAILS
#define IF_SRQ_DETAILS(...)		__VA_ARGS__
#else
#define IF_SRQ_DETAILS(...)
#endif

#ifdef HAVE_REPORT_PORT_EVENT
#define IF_REPORT_PORT_EVENT(...)	__VA_ARGS__
#else
#define IF_REPORT_PORT_EVENT(...)
#endif

#ifdef HAVE_SPEED_EVENT
#define IF_SPEED_EVENT(...)		__VA_ARGS__
#else
#define IF_SPEED_EVENT(...)
#endif

#ifdef HAVE_COUNTER_INIT
#define IF_COUNTER_INIT(...)		__VA_ARGS__
#else
#define IF_COUNTER_INIT(...)
#endif

#ifdef HAVE_COUNTER_PORT
#define IF_COUNTER_PORT(...)		__VA_ARGS__
#else
#define IF_COUNTER_PORT(...)
#endif

#ifdef HAVE_DMAH
#define IF_DMAH(...)			__VA_ARGS__
#else
#define IF_DMAH(...)
#endif

#ifdef HAVE_DMABUF_ATTRS
#define dmabuf_attrs			uverbs_attr_bundle
#else
#define dmabuf_attrs			ib_udata
#endif

#ifndef HAVE_RESIZE_USER_CQ
#define resize_user_cq			resize_cq
#endif

#ifdef HAVE_UNSIGNED_CQE
#define cqe_count			unsigned int
#else
#define cqe_count			int
#endif

#ifdef HAVE_CQ_ATTRS
#define create_cq_attrs			uverbs_attr_bundle

static inline struct ib_udata *create_cq_udata(struct uverbs_attr_bundle *attrs)
{
	return attrs ? &attrs->driver_udata : NULL;
}
#else
#define create_cq_attrs			ib_udata
#define create_cq_udata(attrs)		(attrs)
#endif

#endif
