// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "net/routing.h"
#include "net/socket.h"
#include "port/container.h"

static LIST_HEAD(addresses);
static DEFINE_MUTEX(addresses_lock);

int xroce_container_add(struct xroce_address *address)
{
	int err;

	address->routes = xroce_routes_alloc();
	if (!address->routes)
		return -ENOMEM;
	err = xroce_sockets_get(read_pnet(&address->net), NULL);
	if (err) {
		xroce_routes_free(address->routes);
		return err;
	}

	guard(mutex)(&addresses_lock);
	list_add(&address->container_link, &addresses);
	xroce_address_add(address);
	return 0;
}

static void withdraw(struct xroce_address *address)
{
	list_del_init(&address->container_link);
	xroce_address_del(address);
	synchronize_net();
	xroce_routes_free(address->routes);
	xroce_sockets_put(read_pnet(&address->net));
}

void xroce_container_del(struct xroce_address *address)
{
	guard(mutex)(&addresses_lock);
	if (!list_empty(&address->container_link))
		withdraw(address);
}

void xroce_container_exit(struct net *net)
{
	struct xroce_address *address, *next;

	guard(mutex)(&addresses_lock);
	list_for_each_entry_safe(address, next, &addresses, container_link)
		if (net_eq(read_pnet(&address->net), net))
			withdraw(address);
}
