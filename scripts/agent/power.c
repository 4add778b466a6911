// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* power MACHINE off|on: cuts another machine's power, or boots it and waits until it is ready. */
#include "client.h"
#include "system.h"

int main(int argc, char **argv)
{
	int status;

	if (argc != 3)
		errx(2, "usage: power MACHINE off|on");
	status = ask_host(connect_to_router(), format("power %s %s", argv[1], argv[2]));
	return status < 0 ? RIG_FAILED : status;
}
