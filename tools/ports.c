// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Makes devices, and changes their ports. */
#include <net/if.h>

#include "args.h"
#include "commands.h"
#include "netlink.h"
#include "profile.h"
#include "system.h"

/* An interface may have any name, even a setting's. */
static bool next_is_interface(void)
{
	if (!args_left() || if_nametoindex(args_peek()))
		return args_left();
	if (!is_setting(args_peek()))
		fail("there is no interface named %s, nor such a setting. Those are %s.",
		     args_peek(), list_settings());
	return false;
}

void command_add(void)
{
	const char *device = args_left() ? args_word("a name") : NULL;
	const char **interfaces = NULL;
	struct xroce_profile profile;
	struct nlmsghdr *msg;
	size_t count = 0;

	if (!args_left() || (is_setting(args_peek()) && !if_nametoindex(args_peek())))
		args_fail("add needs a name and at least one interface");
	do {
		interfaces = resize(interfaces, count + 1, sizeof(*interfaces));
		interfaces[count++] = args_word("an interface");
	} while (next_is_interface());
	profile = args_profile();

	if (!is_loaded("xroce"))
		output_of("modprobe xroce");
	msg = request_begin(XROCE_CMD_ADD);
	mnl_attr_put(msg, XROCE_A_PROFILE, sizeof(profile), &profile);
	request_put_string(XROCE_A_DEVICE, device);
	for (size_t i = 0; i < count; i++)
		request_put_string(XROCE_A_INTERFACE, interfaces[i]);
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
