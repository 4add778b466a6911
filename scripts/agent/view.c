// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <sys/file.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "system.h"
#include "view.h"

#define NINE_P		"trans=virtio,version=9p2000.L,msize=512000"

/* Mounts the view on @folder/root. A 9p device can be mounted only once, so each job has one. */
static void mount_view(const char *folder, const char *layer, unsigned int job)
{
	mount_at(folder, "tmpfs", "changes", NULL);
	must(chdir(folder));
	mount_at("host", "9p", format("host%u", job), NINE_P ",ro,cache=loose");
	must(mkdir("upper", 0755));
	must(mkdir("work", 0755));
	must(symlink(format("%u", job), "upper" JOB_LINK));
	mount_at("root", "overlay", "view",
		 format("lowerdir=%s:host,upperdir=upper,workdir=work", layer));
	must(chdir("root"));
}

void enter_first_view(void)
{
	mount_view("/view", "/layer", 0);
	mount_at("proc", "proc", "proc", NULL);
	mount_at("sys", "sysfs", "sysfs", NULL);
	mount("debugfs", "sys/kernel/debug", "debugfs", 0, NULL);
	mount_at("dev", "devtmpfs", "dev", NULL);
	mount_at("dev/pts", "devpts", "devpts", NULL);
	mount_at("dev/shm", "tmpfs", "tmpfs", NULL);
	mount_at("run", "tmpfs", "tmpfs", NULL);
	mount_at("out", "9p", "out", NINE_P);
	mount_at(".layer", NULL, "/layer", NULL);
	must(mount(".", "/", NULL, MS_MOVE, NULL));
	must(chroot("."));

	/* A network namespace that one job adds is then there for the next. */
	mount_at("/run/netns", NULL, "/run/netns", NULL);
	must(mount(NULL, "/run/netns", NULL, MS_SHARED, NULL));
	must(symlink("/proc/self/fd", "/dev/fd"));
	must(symlink("fd/0", "/dev/stdin"));
	must(symlink("fd/1", "/dev/stdout"));
	must(symlink("fd/2", "/dev/stderr"));
}

static char *folder_of(unsigned int job)
{
	return format("/.job%u", job);
}

static char *cgroup_of(unsigned int job)
{
	return format("%s/cgroups/job%u", folder_of(job), job);
}

/* The lock ends with the process, or at its exec(). */
static void lock_jobs(void)
{
	must(flock(must(open("/.layer", O_RDONLY | O_CLOEXEC)), LOCK_EX));
}

void enter_job(unsigned int job)
{
	static const char * const shared[] = { "/proc", "/sys", "/dev", "/run", "/out" };

	if (!job)
		return;
	lock_jobs();
	if (access(cgroup_of(job), F_OK)) {
		mount_view(folder_of(job), "/.layer", job);
		mount_at(format("%s/cgroups", folder_of(job)), "cgroup2", "jobs", NULL);
		must(mkdir(cgroup_of(job), 0755));
	}
	write_file(format("%s/cgroup.procs", cgroup_of(job)), "0");

	must(unshare(CLONE_NEWNS));
	must(chdir(format("%s/root", folder_of(job))));
	for (size_t i = 0; i < sizeof(shared) / sizeof(shared[0]); i++)
		mount_at(shared[i] + 1, NULL, shared[i], NULL);
	/* Otherwise the unmounting of the old root would spread to every copy of this. */
	must(mount(NULL, "/run/netns", NULL, MS_PRIVATE | MS_REC, NULL));
	must(syscall(SYS_pivot_root, ".", "."));
	must(umount2(".", MNT_DETACH));
}

void end_job(unsigned int job)
{
	char *cgroup = cgroup_of(job);

	if (access(cgroup, F_OK))
		return;
	write_file(format("%s/cgroup.kill", cgroup), "1");
	while (rmdir(cgroup) && errno == EBUSY)
		usleep(2000);
	lock_jobs();
	must(umount2(folder_of(job), MNT_DETACH));
}
