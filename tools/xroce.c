// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The xroce command: what `rdma` cannot do for this driver. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "netlink.h"

#define EXIT_USAGE 2

static int usage(FILE *out)
{
	fprintf(out, "Usage: xroce add DEVICE INTERFACE [INTERFACE...]\n"
		     "       xroce help\n"
		     "\n"
		     "add  makes an RDMA device with one port for each interface, up to %d.\n"
		     "     Remove it with: rdma link del DEVICE\n", XROCE_MAX_PORTS);
	return out == stdout ? EXIT_SUCCESS : EXIT_USAGE;
}

static int add(struct connection *conn, int argc, char **argv)
{
	request_begin(conn, XROCE_CMD_ADD);
	for (int i = 0; i < argc; i++)
		if (request_put_string(conn, i ? XROCE_A_INTERFACE : XROCE_A_DEVICE, argv[i]))
			return -1;
	return request_send(conn);
}

int main(int argc, char **argv)
{
	struct connection conn;
	int err;

	if (argc < 2)
		return usage(stderr);
	if (!strcmp(argv[1], "help"))
		return usage(stdout);
	for (int i = 1; i < argc; i++)
		if (!strcmp(argv[i], "--help") || !strcmp(argv[i], "-h"))
			return usage(stdout);
	if (strcmp(argv[1], "add")) {
		fprintf(stderr, "xroce: there is no command '%s'\n", argv[1]);
		return usage(stderr);
	}
	if (argc < 4) {
		fprintf(stderr, "xroce: add needs a name and at least one interface\n");
		return usage(stderr);
	}

	err = connection_open(&conn) ?: add(&conn, argc - 2, argv + 2);
	connection_close(&conn);
	return err ? EXIT_FAILURE : EXIT_SUCCESS;
}
