// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The guest's first process. It mounts the host's files, and then runs what the host asks for. */
#include <fcntl.h>
#include <glob.h>
#include <net/if.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "router.h"
#include "system.h"
#include "view.h"

/* Their names give their order. */
static void load_modules(void)
{
	glob_t modules = {};

	glob("/modules/*", 0, NULL, &modules);
	for (size_t i = 0; i < modules.gl_pathc; i++) {
		int fd = must(open(modules.gl_pathv[i], O_RDONLY));

		if (syscall(SYS_finit_module, fd, "", 0))
			err(RIG_FAILED, "%s", modules.gl_pathv[i]);
		close(fd);
	}
	globfree(&modules);
}

/* The port appears only when the host has told the driver of it. */
static int open_port(void)
{
	glob_t ports;
	int fd;

	while (glob("/dev/vport*p1", 0, NULL, &ports))
		usleep(10000);
	fd = must(open(ports.gl_pathv[0], O_RDWR | O_CLOEXEC));
	globfree(&ports);
	return fd;
}

static void raise_loopback(void)
{
	struct ifreq lo = { .ifr_name = "lo", .ifr_flags = IFF_UP };
	int fd = must(socket(AF_INET, SOCK_DGRAM, 0));

	must(ioctl(fd, SIOCSIFFLAGS, &lo));
	close(fd);
}

int main(void)
{
	load_modules();
	enter_first_view();
	raise_loopback();
	write_file("/proc/sys/kernel/hostname", "guest");
	write_file("/proc/sys/kernel/printk", "7");
	must(setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){ RLIM_INFINITY, RLIM_INFINITY }));
	route(open_port());
}
