// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <pty.h>
#include <pwd.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#include "spawn.h"
#include "system.h"
#include "view.h"

static void become(const struct request *request)
{
	const struct passwd *user = request->uid ? getpwuid(request->uid) : NULL;

	must(user ? initgroups(user->pw_name, request->gid) : setgroups(1, &request->gid));
	must(setgid(request->gid));
	must(setuid(request->uid));
	umask(request->umask);
}

static void run(struct request *request, size_t length, unsigned int job, const int ends[3])
{
	char **strings = split_strings(request->strings, length - sizeof(*request));
	char *folder = strings[0];
	sigset_t none;

	program_invocation_short_name = "run";
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	setsid();
	for (int fd = 0; fd < 3; fd++)
		must(dup2(ends[fd], fd));
	if (request->terminals & 1)
		must(ioctl(0, TIOCSCTTY, 0));
	enter_job(job);
	if (chdir(folder))
		err(RIG_FAILED, "%s", folder);
	become(request);

	/* The arguments move up, over the folder, to make room for the NULL behind them. */
	for (uint32_t i = 0; i < request->argc; i++)
		strings[i] = strings[i + 1];
	strings[request->argc] = NULL;
	environ = strings + request->argc + 1;
	execute(strings);
}

static void open_terminal(const struct request *request, int *master, int *slave)
{
	struct termios modes;

	must(openpty(master, slave, NULL, NULL, &request->size));
	fcntl(*master, F_SETFD, FD_CLOEXEC);
	fcntl(*slave, F_SETFD, FD_CLOEXEC);
	/* The client's own terminal is raw only if it gives the input too. */
	tcgetattr(*slave, &modes);
	if (!(request->terminals & 1))
		modes.c_oflag &= ~OPOST;
	tcsetattr(*slave, TCSANOW, &modes);
}

pid_t spawn(struct request *request, size_t length, unsigned int job, int streams[3])
{
	int ends[3], pair[2], master = -1, slave = -1;
	pid_t pid;

	if (request->terminals)
		open_terminal(request, &master, &slave);
	for (int fd = 0; fd < 3; fd++) {
		if (request->terminals & 1 << fd) {
			ends[fd] = must(fcntl(slave, F_DUPFD_CLOEXEC, 0));
			streams[fd] = fd == 2 && request->terminals & 1 << 1 ? -1 :
				      must(fcntl(master, F_DUPFD_CLOEXEC, 0));
		} else {
			must(pipe2(pair, O_CLOEXEC));
			ends[fd] = pair[!!fd];
			streams[fd] = pair[!fd];
		}
		/* So that the command can open /dev/stdout and the like. */
		must(fchown(ends[fd], request->uid, request->gid));
		fcntl(streams[fd], F_SETFL, O_NONBLOCK);
	}

	pid = must(fork());
	if (!pid)
		run(request, length, job, ends);
	for (int fd = 0; fd < 3; fd++)
		close(ends[fd]);
	close(master);
	close(slave);
	return pid;
}
