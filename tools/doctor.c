// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* `xroce doctor` */
#include <stdio.h>
#include <unistd.h>

#include "args.h"
#include "commands.h"
#include "doctor.h"
#include "json.h"

static unsigned int findings;

void finding(const char *check, const char *problem, const char *fix)
{
	findings++;
	if (!options.json) {
		printf("! %s\n    %s\n", problem, fix);
		return;
	}
	json_open_item();
	json_text("check", check);
	json_text("problem", problem);
	json_text("fix", fix);
	json_close('}');
}

/* Checks a device that has a port in this namespace. Stores its name in @found if it works here. */
static void check_device(struct census *census, void *found)
{
	struct record *port = NULL;
	bool here = false;

	while ((port = census_next(census, XROCE_RES_PORT, port)))
		here |= !!text_of(port, "interface");
	if (here || serves_container(census))
		*(const char **)found = census->device;
	if (!here)
		return;
	if (text_of(census->of[XROCE_RES_DEVICE].record, "error")) {
		finding("device", format("%s was made to fail. Remove it, and add it again.",
					 census->device),
			format("sudo rdma link del %s", quote(census->device)));
		return;
	}
	while ((port = census_next(census, XROCE_RES_PORT, port)))
		check_port(census, port);
	check_paths(census);
}

void command_doctor(void)
{
	const char *device = NULL;
	bool loaded;

	args_end();
	loaded = check_module();
	if (loaded)
		take_census(NULL, XROCE_CMD_STATUS_GET, check_device, &device);
	if (!device)
		check_udp_port();
	if (loaded && !device)
		finding("device", "This network namespace has no xroce device.",
			format("sudo rdma link add xr0 type xroce netdev %s",
			       quote(likely_interface())));
	check_provider(device);
	check_locked_memory();
	check_firewall();

	json_end_list();
	if (!options.json && !findings)
		puts("Nothing is wrong here. If a connection hangs, see: xroce status");
	if (!options.json && geteuid())
		puts("Only root can check the firewall.");
	if (findings)
		exit(EXIT_FAILURE);
}
