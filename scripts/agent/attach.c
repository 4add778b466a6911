// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* attach SOCKET MACHINE JOB UID GID COMMAND...: the client that scripts/rig runs on the host. */
#include <stdlib.h>

#include "client.h"
#include "system.h"

int main(int argc, char **argv)
{
	int status;

	if (argc < 7)
		errx(RIG_FAILED, "usage: attach SOCKET MACHINE JOB UID GID COMMAND...");
	status = run_remotely(atoi(argv[1]), &(struct command){
		.host = argv[2],
		.job = atoi(argv[3]),
		.uid = strtoul(argv[4], NULL, 10),
		.gid = strtoul(argv[5], NULL, 10),
		.arguments = argv + 6,
	});
	return status < 0 ? RIG_FAILED : status;
}
