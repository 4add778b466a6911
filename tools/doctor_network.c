// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Checks a port's interface, and UDP port 4791. */
#include <arpa/inet.h>
#include <ifaddrs.h>
#include <net/if.h>
#include <netinet/in.h>
#include <stdio.h>
#include <string.h>

#include "doctor.h"

/* The path MTU that ibv_rc_pingpong and many others ask for, whatever the port has. */
#define USUAL_MTU	1024
#define LARGEST_MTU	4096

static const struct ifaddrs *addresses(void)
{
	static struct ifaddrs *list;

	return list || !getifaddrs(&list) ? list : NULL;
}

/* Returns 0 unless @entry is an IPv4 address. */
static uint32_t subnet_of(const struct ifaddrs *entry)
{
	if (!entry->ifa_addr || entry->ifa_addr->sa_family != AF_INET)
		return 0;
	return ((struct sockaddr_in *)entry->ifa_addr)->sin_addr.s_addr &
	       ((struct sockaddr_in *)entry->ifa_netmask)->sin_addr.s_addr;
}

const char *likely_interface(void)
{
	for (const struct ifaddrs *entry = addresses(); entry; entry = entry->ifa_next)
		if (subnet_of(entry) && !(entry->ifa_flags & (IFF_LOOPBACK | IFF_POINTOPOINT)))
			return entry->ifa_name;
	return "lo";
}

static bool shares_subnet(const char *interface)
{
	for (const struct ifaddrs *own = addresses(); own; own = own->ifa_next) {
		if (!subnet_of(own) || strcmp(own->ifa_name, interface))
			continue;
		for (const struct ifaddrs *other = addresses(); other; other = other->ifa_next)
			if (subnet_of(other) == subnet_of(own) &&
			    strcmp(other->ifa_name, interface))
				return true;
	}
	return false;
}

static int filter_mode(const char *interface)
{
	return atoi(read_file(format("/proc/sys/net/ipv4/conf/%s/rp_filter", interface)));
}

/* The file has a line of names, and then one of their values. */
static bool filter_has_dropped(void)
{
	char *values = read_file("/proc/net/netstat"), *names = strsep(&values, "\n");
	char *name, *value;

	while ((name = strsep(&names, " ")) && (value = strsep(&values, "\n ")))
		if (!strcmp(name, "IPReversePathFilter"))
			return strcmp(value, "0");
	return false;
}

/* The higher of the two modes counts. Mode 1 wants a packet's way back to be the way it came. */
static void check_reverse_path(const struct census *census, const char *name, const char *interface)
{
	int all = filter_mode("all"), own = filter_mode(interface);

	if ((all > own ? all : own) == 1 &&
	    (shares_subnet(interface) ||
	     (census->of[XROCE_RES_PORT].count > 1 && filter_has_dropped())))
		finding("reverse-path",
			format("%s: strict reverse-path filtering drops what comes in on %s.", name,
			       interface),
			format("sudo sysctl -w net/ipv4/conf/%s/rp_filter=2", quote(interface)));
}

static bool is_link_local(const struct record *gid)
{
	return !strncmp(text_of(gid, "address"), "fe80:", strlen("fe80:"));
}

static void check_address(const struct census *census, const struct record *port, const char *name)
{
	const char *interface = text_of(port, "interface");

	for (struct record *gid = NULL; (gid = census_next(census, XROCE_RES_GID, gid));)
		if (number_of(gid, "port") == port->number && !is_link_local(gid))
			return;
	finding("address",
		format("%s: %s has no address that other hosts can route to, and so no such GID.",
		       name, interface),
		format("sudo ip address add 192.0.2.1/24 dev %s  # or one of your network's",
		       quote(interface)));
}

/* Whether @interface, or if that is NULL any interface here, has the address of @gid. */
static bool has_address(const char *interface, const struct record *gid)
{
	char text[INET6_ADDRSTRLEN];

	for (const struct ifaddrs *entry = addresses(); entry; entry = entry->ifa_next) {
		const struct sockaddr *address = entry->ifa_addr;
		const void *bytes;

		if (!address || (interface && strcmp(entry->ifa_name, interface)))
			continue;
		if (address->sa_family == AF_INET)
			bytes = &((const struct sockaddr_in *)address)->sin_addr;
		else
			bytes = &((const struct sockaddr_in6 *)address)->sin6_addr;
		if (inet_ntop(address->sa_family, bytes, text, sizeof(text)) &&
		    !strcmp(text, text_of(gid, "address")))
			return true;
	}
	return false;
}

bool serves_container(const struct census *census)
{
	for (struct record *gid = NULL; (gid = census_next(census, XROCE_RES_GID, gid));)
		if (has_address(NULL, gid) && !has_address("lo", gid))
			return true;
	return false;
}

static const char *how_to_add(const char *interface, const char *address)
{
	const char *setting = format("/proc/sys/net/ipv6/conf/%s/disable_ipv6", interface);
	const char *add = format("sudo ip address replace %s/64 dev %s", address, quote(interface));

	if (!exists(setting))
		return "ibv_devinfo -v | grep GID  # choose another: the interface has no IPv6";
	if (!atoi(read_file(setting)))
		return add;
	return format("sudo sysctl -w net/ipv6/conf/%s/disable_ipv6=0 && %s", quote(interface),
		      add);
}

/* The core makes GID 0 of the MAC address, whether or not the interface has such an address. */
static void check_first_gid(const struct census *census, const struct record *port,
			    const char *name)
{
	const char *interface = text_of(port, "interface"), *advice = "";
	const struct record *first = NULL, *usable = NULL;

	for (struct record *gid = NULL; (gid = census_next(census, XROCE_RES_GID, gid));) {
		if (number_of(gid, "port") != port->number)
			continue;
		if (!gid->number)
			first = gid;
		else if (has_address(NULL, gid) && (!usable || is_link_local(usable)))
			usable = gid;
	}
	if (!first || has_address(interface, first))
		return;

	if (usable)
		advice = format(" GID %u, %s, works.", usable->number, text_of(usable, "address"));
	finding("gid-zero",
		format("%s: GID 0 is unusable, because %s lacks the address %s.%s", name, interface,
		       text_of(first, "address"), advice),
		how_to_add(interface, text_of(first, "address")));
}

static void check_mtu(const struct record *port, const char *name)
{
	const char *interface = quote(text_of(port, "interface"));
	unsigned int mtu = number_of(port, "mtu");
	bool too_long = false;

	for (size_t i = 0; i < port->counters.count; i++)
		too_long |= !strcmp(port->counters.field[i].name, "tx_too_long");
	if (mtu < LARGEST_MTU && too_long)
		finding("mtu", format("%s: a program has sent packets longer than %u bytes.", name,
				      mtu),
			format("sudo ip link set %s mtu 4200  # at both ends", interface));
	else if (mtu < USUAL_MTU)
		finding("mtu", format("%s: its MTU is %u, and many programs ask for %u.", name, mtu,
				      USUAL_MTU),
			format("sudo ip link set %s mtu 1500  # at both ends", interface));
}

void check_port(const struct census *census, const struct record *port)
{
	const char *name = format("%s/%u", census->device, port->number);
	const char *interface = text_of(port, "interface"), *cause = text_of(port, "cause") ?: "";

	if (!strcmp(cause, "interface-gone")) {
		finding("port", format("%s has lost its interface.", name),
			format("sudo xroce port %s attach INTERFACE", quote(name)));
	} else if (!interface) {
		return;
	} else if (!strcmp(cause, "xroce-command")) {
		finding("port", format("%s was taken down.", name),
			format("sudo xroce port %s up", quote(name)));
	} else if (*cause) {
		finding("port", format("%s: %s is down or has no carrier.", name, interface),
			format("sudo ip link set %s up  # and its other end", quote(interface)));
	} else {
		check_address(census, port, name);
		check_mtu(port, name);
		/* So small an MTU turns IPv6 off, and mending it brings the address back. */
		if (number_of(port, "mtu") >= USUAL_MTU)
			check_first_gid(census, port, name);
		check_reverse_path(census, name, interface);
	}
}

static bool is_bound(const char *table)
{
	char *lines = read_file(table), *line;
	unsigned int port;

	while ((line = strsep(&lines, "\n")))
		if (sscanf(line, "%*u: %*[0-9A-F]:%x", &port) == 1 && port == 4791)
			return true;
	return false;
}

void check_udp_port(void)
{
	if (!is_bound("/proc/net/udp") && !is_bound("/proc/net/udp6"))
		return;
	if (is_loaded("rdma_rxe"))
		finding("udp-port", "rxe holds UDP port 4791.", "sudo rmmod rdma_rxe");
	else
		finding("udp-port", "Something else holds UDP port 4791.",
			"sudo fuser -k 4791/udp");
}
