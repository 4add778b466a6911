// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "host.h"
#include "system.h"

static const char *own_name;

static bool is_host(const char *name)
{
	return *name && *name != '.' && !strchr(name, '/') &&
	       !access(format(HOSTS "/%s", name), F_OK);
}

static bool is_anothers_device(const char *device)
{
	return !strncmp(device, "xr_", 3) && is_host(device + 3) && strcmp(device + 3, own_name);
}

/* @folder is that of a character device in sysfs. */
static bool serves_anothers_device(const char *folder)
{
	FILE *file = fopen(format("%s/ibdev", folder), "re");
	char device[NAME_MAX + 1];
	bool found = file && fscanf(file, "%255s", device) == 1;

	if (file)
		fclose(file);
	return found && is_anothers_device(device);
}

static void copy_class_entry(const char *from, const char *to)
{
	char target[PATH_MAX] = {};

	if (!is_anothers_device(basename(from)) && !serves_anothers_device(from))
		must(symlink(readlink(from, target, sizeof(target) - 1) > 0 ? target : from, to));
}

/* libibverbs lists only the devices that have a node. */
static void copy_node(const char *from, const char *to)
{
	struct stat node;

	if (stat(from, &node) || !S_ISCHR(node.st_mode) ||
	    serves_anothers_device(format(HOSTS "/.sys/dev/char/%u:%u", major(node.st_rdev),
					  minor(node.st_rdev))))
		return;
	must(mknod(to, node.st_mode, node.st_rdev));
	must(chmod(to, node.st_mode));
}

/* Covers the folder @path with one that has what @copy takes from it. */
static void filter(const char *path, void (*copy)(const char *from, const char *to))
{
	const char *whole = format(HOSTS "/.%s", path + 1);
	DIR *folder = opendir(whole);
	const struct dirent *entry;

	if (!folder)
		return;
	mount_at(path, "tmpfs", own_name, "mode=755");
	while ((entry = readdir(folder)))
		if (*entry->d_name != '.')
			copy(format("%s/%s", whole, entry->d_name),
			     format("%s/%s", path, entry->d_name));
	closedir(folder);
}

/* A sysfs shows the interfaces of the namespace that has mounted it. */
static void show_interfaces(void)
{
	mount_at(HOSTS "/.own", "sysfs", own_name, NULL);
	mount_at("/sys/class/net", NULL, HOSTS "/.own/class/net", NULL);
	mount_at("/sys/devices/virtual/net", NULL, HOSTS "/.own/devices/virtual/net", NULL);
}

static void join(const char *path)
{
	int fd = open(path, O_RDONLY);

	if (fd < 0 || setns(fd, 0))
		err(RIG_FAILED, "%s", path);
	close(fd);
}

void enter_host(const char *name)
{
	if (!is_host(name))
		errx(2, "there is no host %s", name);
	own_name = name;
	join(format("/run/netns/%s", name));
	join(format(HOSTS "/%s/uts", name));
	join(format(HOSTS "/%s/ipc", name));
	must(unshare(CLONE_NEWNS));

	mount_at("/dev/shm", NULL, format(HOSTS "/%s/shm", name), NULL);
	/* UCX takes two processes with one boot ID for neighbours, whatever their hosts' names. */
	mount_at("/proc/sys/kernel/random/boot_id", NULL, format(HOSTS "/%s/boot_id", name), NULL);
	show_interfaces();
	filter("/dev/infiniband", copy_node);
	filter("/sys/class/infiniband", copy_class_entry);
	filter("/sys/class/infiniband_verbs", copy_class_entry);
	filter("/sys/class/infiniband_mad", copy_class_entry);
}
