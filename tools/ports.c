// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Makes devices, and changes their ports. */
#include <stddef.h>

#include "args.h"
#include "commands.h"
#include "netlink.h"
#include "system.h"

void command_add(void)
{
	const char *device = args_left() ? args_word("a name") : NULL;

	if (!args_left())
		args_fail("add needs a name and at least one interface");
	if (!is_loaded("xroce"))
		output_of("modprobe xroce");
	request_begin(XROCE_CMD_ADD);
	request_put_string(XROCE_A_DEVICE, device);
	while (args_left())
		request_put_string(XROCE_A_INTERFACE, args_word("an interface"));
	request_send(NULL, NULL);
}

void command_port(void)
{
	const char *interface = NULL;
	struct nlmsghdr *msg;
	const char *device;
	uint32_t port;
	bool up;

	device = args_port(&port);
	up = args_match("up");
	if (!up && !args_match("down")) {
		if (!args_match("attach"))
			args_fail("after the port comes 'up', 'down' or 'attach'");
		interface = args_word("the interface");
	}
	args_end();

	msg = request_begin(interface ? XROCE_CMD_PORT_ATTACH : XROCE_CMD_PORT_SET);
	request_put_string(XROCE_A_DEVICE, device);
	mnl_attr_put_u32(msg, XROCE_A_PORT, port);
	if (interface)
		request_put_string(XROCE_A_INTERFACE, interface);
	else
		mnl_attr_put_u8(msg, XROCE_A_ENABLED, up);
	request_send(NULL, NULL);
}
