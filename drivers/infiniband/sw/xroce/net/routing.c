// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <linux/hash.h>
#include <net/ip6_fib.h>
#include <net/ip_fib.h>
#include <net/route.h>
#include <rdma/ib_cache.h>

#include "net/address.h"
#include "net/routing.h"

#define ROUTE_BITS	5

struct route {
	struct in6_addr saddr;
	struct in6_addr daddr;
	int ifindex;
	u32 cookie;
	struct dst_entry *dst;
};

struct xroce_routes {
	struct route slot[1 << ROUTE_BITS];
};

struct xroce_routes __percpu *xroce_routes_alloc(void)
{
	return alloc_percpu(struct xroce_routes);
}

void xroce_routes_free(struct xroce_routes __percpu *routes)
{
	int cpu, i;

	for_each_possible_cpu(cpu)
		for (i = 0; i < 1 << ROUTE_BITS; i++)
			dst_release(per_cpu_ptr(routes, cpu)->slot[i].dst);
	free_percpu(routes);
}

static struct dst_entry *lookup_ipv4(struct net *net, struct xroce_flow *flow)
{
	struct flowi4 key = {
		.flowi4_oif = flow->ifindex,
		.flowi4_proto = IPPROTO_UDP,
		.saddr = flow->saddr.s6_addr32[3],
		.daddr = flow->daddr.s6_addr32[3],
		.fl4_dport = htons(ROCE_V2_UDP_DPORT),
	};
	struct rtable *rt = ip_route_output_key(net, &key);

	ipv6_addr_set_v4mapped(key.saddr, &flow->saddr);
	return IS_ERR(rt) ? NULL : &rt->dst;
}

static struct dst_entry *lookup_ipv6(struct net *net, struct xroce_flow *flow)
{
	struct flowi6 key = {
		.flowi6_oif = flow->ifindex,
		.flowi6_proto = IPPROTO_UDP,
		.saddr = flow->saddr,
		.daddr = flow->daddr,
		.fl6_dport = htons(ROCE_V2_UDP_DPORT),
	};
	struct dst_entry *dst;

	if (!ipv6_mod_enabled())
		return NULL;
	dst = ip6_dst_lookup_flow(net, NULL, &key, NULL);
	flow->saddr = key.saddr;
	return IS_ERR(dst) ? NULL : dst;
}

/* Also fills in the flow's source address, if that is unspecified. */
static struct dst_entry *lookup(struct net *net, struct xroce_flow *flow)
{
	struct dst_entry *dst;

	dst = xroce_flow_is_ipv4(flow) ? lookup_ipv4(net, flow) : lookup_ipv6(net, flow);
	/* A path leaves by its own interface or not at all, or a cut would go unnoticed. */
	if (dst && flow->ifindex && dst->dev->ifindex != flow->ifindex &&
	    !(dst->dev->flags & IFF_LOOPBACK) && !netif_is_l3_master(dst->dev)) {
		dst_release(dst);
		return NULL;
	}
	return dst;
}

bool xroce_router_init(struct xroce_router *router, struct xroce_port *port,
		       const struct net_device *netdev, const struct xroce_flow *flow)
{
	const struct xroce_address *own = flow->netns ? xroce_address_of(port, flow) : NULL;

	router->port = port;
	router->net = own ? read_pnet(&own->net) : dev_net(netdev);
	router->cache = own ? own->routes : port->routes;
	return own || !flow->netns;
}

static struct dst_entry *route_of(const struct xroce_router *router, struct xroce_flow flow)
{
	const struct xroce_address *own = xroce_address_of(router->port, &flow);
	struct dst_entry *dst;

	if (!own)
		return NULL;
	flow.ifindex = own->ifindex;
	dst = lookup(router->net, &flow);
	if (dst || xroce_flow_is_ipv4(&flow))
		return dst;
	/* An IPv6 lookup keeps strictly to the interface only if it is given no source address. */
	flow.saddr = (struct in6_addr){};
	return lookup(router->net, &flow);
}

struct dst_entry *xroce_route_cached(const struct xroce_router *router,
				     const struct xroce_flow *flow)
{
	u32 hash = ipv6_addr_hash(&flow->daddr) + __hash_32(ipv6_addr_hash(&flow->saddr));
	struct route *route = &this_cpu_ptr(router->cache)->slot[hash_32(hash, ROUTE_BITS)];

	lockdep_assert_in_softirq();
	/*
	 * A multicast route is never reused: it says whether to loop back, which a join can change
	 * without making the route obsolete.
	 */
	if (route->dst && route->ifindex == flow->ifindex &&
	    xroce_address_is_unicast(&flow->daddr) &&
	    ipv6_addr_equal(&route->daddr, &flow->daddr) &&
	    ipv6_addr_equal(&route->saddr, &flow->saddr) && dst_check(route->dst, route->cookie))
		return route->dst;

	dst_release(route->dst);
	*route = (struct route){
		.saddr = flow->saddr,
		.daddr = flow->daddr,
		.ifindex = flow->ifindex,
		.dst = route_of(router, *flow),
	};
	if (route->dst && !xroce_flow_is_ipv4(flow))
		route->cookie = rt6_get_cookie(dst_rt6_info(route->dst));
	return route->dst;
}

int xroce_flow_init(struct xroce_flow *flow, const struct rdma_ah_attr *av,
		    const struct ib_gid_attr *sgid)
{
	const struct xroce_port *port = xroce_dev_port(to_xroce_dev(sgid->device), sgid->port_num);
	const struct ib_global_route *grh = rdma_ah_read_grh(av);
	struct net_device *netdev;

	*flow = (struct xroce_flow){
		.flow_label = grh->flow_label & IB_GRH_FLOWLABEL_MASK,
		.traffic_class = grh->traffic_class,
		.hop_limit = grh->hop_limit ?: IPDEFTTL,
		.sl = av->sl,
		.port = port->num,
	};
	memcpy(&flow->saddr, &sgid->gid, sizeof(flow->saddr));
	memcpy(&flow->daddr, &grh->dgid, sizeof(flow->daddr));
	if (ipv6_addr_v4mapped(&flow->saddr) != xroce_flow_is_ipv4(flow))
		return -EINVAL;
	if (xroce_flow_is_ipv4(flow) ? !flow->daddr.s6_addr32[3] : ipv6_addr_any(&flow->daddr))
		return -EINVAL;

	guard(rcu)();
	netdev = rdma_read_gid_attr_ndev_rcu(sgid);
	if (IS_ERR(netdev) || !rcu_access_pointer(port->netdev))
		return -ENODEV;
	flow->ifindex = netdev->ifindex;
	flow->netns = xroce_port_netns(port, dev_net(netdev));
	return 0;
}

int xroce_flow_resolve(struct xroce_dev *dev, struct xroce_flow *flow)
{
	struct xroce_port *port = xroce_dev_port(dev, flow->port);
	struct xroce_flow local = *flow;
	struct xroce_router router;
	struct net_device *netdev;
	struct dst_entry *dst;

	guard(rcu)();
	netdev = rcu_dereference(port->netdev);
	if (!netdev || !xroce_router_init(&router, port, netdev, flow))
		return -ENODEV;
	if (xroce_address_find(router.net, &local))
		return 0;

	dst = route_of(&router, *flow);
	if (!dst)
		return -ENETUNREACH;
	if (xroce_flow_is_ipv4(flow))
		flow->hop_limit = ip4_dst_hoplimit(dst);
	else if (IS_ENABLED(CONFIG_IPV6))
		flow->hop_limit = ip6_dst_hoplimit(dst);
	dst_release(dst);
	return 0;
}

/* Given an interface and no route, an ordinary IPv4 lookup takes the peer to be on that link. */
static bool has_ipv4_route(const struct xroce_address *own, const struct xroce_flow *flow)
{
	struct flowi4 key = {
		.flowi4_iif = LOOPBACK_IFINDEX,
		.flowi4_oif = own->ifindex,
		.saddr = flow->saddr.s6_addr32[3],
		.daddr = flow->daddr.s6_addr32[3],
	};
	struct fib_result result;

	return !fib_lookup(read_pnet(&own->net), &key, &result, 0);
}

bool xroce_flow_is_routed(struct xroce_port *port, const struct xroce_flow *flow)
{
	const struct xroce_address *own = xroce_address_of(port, flow);
	struct xroce_router router = { port };
	struct dst_entry *dst;

	if (!own)
		return false;
	if (xroce_flow_is_ipv4(flow))
		return has_ipv4_route(own, flow);
	router.net = read_pnet(&own->net);
	dst = route_of(&router, *flow);
	dst_release(dst);
	return dst;
}

static bool try_source(struct xroce_port *port, struct net *net, struct xroce_flow *flow, int oif)
{
	struct dst_entry *dst;

	flow->saddr = (struct in6_addr){};
	flow->ifindex = oif;
	dst = lookup(net, flow);
	dst_release(dst);
	return dst && xroce_address_of(port, flow);
}

bool xroce_flow_choose_source(struct xroce_port *port, struct xroce_flow *flow)
{
	struct net_device *netdev = rcu_dereference(port->netdev);

	/*
	 * The first lookup finds a VLAN above the port. The second finds the port itself when
	 * another interface is on the same subnet.
	 */
	return netdev && (try_source(port, dev_net(netdev), flow, 0) ||
			  try_source(port, dev_net(netdev), flow, netdev->ifindex));
}
