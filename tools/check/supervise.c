// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../args.h"
#include "../system.h"
#include "calls.h"
#include "supervise.h"

/* Processes that outlive the program get this long to end. */
#define GRACE_MS	5000

static char folder[] = P_tmpdir "/xroce-check.XXXXXX";
static char *run_path;
static struct check_run *run;
static int run_fd, listener, signals;
static sigset_t old_mask;

static void must(bool ok, const char *what)
{
	if (!ok)
		fail("cannot make %s in %s: %s", what, P_tmpdir, strerror(errno));
}

static void remove_files(void)
{
	if (run)
		unlink(run->socket.sun_path);
	unlink(run_path);
	rmdir(folder);
}

static void take_signals(void)
{
	static const int taken[] = { SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM };
	sigset_t set;

	sigemptyset(&set);
	for (size_t i = 0; i < sizeof(taken) / sizeof(taken[0]); i++)
		sigaddset(&set, taken[i]);
	signal(SIGCHLD, SIG_DFL);
	signals = signalfd(-1, &set, SFD_CLOEXEC);
	/* A closed standard error must not end the tool before the program. */
	sigaddset(&set, SIGPIPE);
	sigprocmask(SIG_BLOCK, &set, &old_mask);
}

/*
 * A program may change its user, so both files are open to all. But the folder cannot be listed,
 * and only the environment has the name of the file, which has the secret for the socket.
 */
struct check_run *open_run(void)
{
	uint64_t name, secret;
	void *map;

	take_signals();
	must(getentropy(&name, sizeof(name)) == 0 && getentropy(&secret, sizeof(secret)) == 0 &&
	     mkdtemp(folder), "a folder");
	run_path = format("%s/%016llx", folder, (unsigned long long)name);
	atexit(remove_files);

	run_fd = open(run_path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	must(run_fd >= 0 && !(errno = posix_fallocate(run_fd, 0, sizeof(*run))), "a file");
	map = mmap(NULL, sizeof(*run), PROT_READ | PROT_WRITE, MAP_SHARED, run_fd, 0);
	must(map != MAP_FAILED, "a file");
	run = map;
	run->version = CHECK_VERSION;
	run->secret = secret;
	run->socket.sun_family = AF_UNIX;
	snprintf(run->socket.sun_path, sizeof(run->socket.sun_path), "%s/socket", folder);

	listener = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	must(!bind(listener, (struct sockaddr *)&run->socket, sizeof(run->socket)) &&
	     !listen(listener, SOMAXCONN) && !chmod(run->socket.sun_path, 0666) &&
	     !fchmod(run_fd, 0666) && !chmod(folder, 0711), "a socket");
	setenv(CHECK_VARIABLE, run_path, true);
	return run;
}

static void take_finding(void)
{
	int fd = accept4(listener, NULL, NULL, SOCK_CLOEXEC);
	struct check_finding finding;
	struct check_answer answer = {};
	struct ucred sender;

	if (fd < 0)
		return;
	setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){ .tv_sec = GRACE_MS / 1000 },
		   sizeof(struct timeval));
	if (!getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &sender, &(socklen_t){ sizeof(sender) }) &&
	    recv(fd, &finding, sizeof(finding), 0) == sizeof(finding) &&
	    finding.secret == run->secret && finding.kind <= CONTROL_CALL &&
	    finding.num_calls <= CHECK_MAX_CALLS) {
		if (finding.kind < NUM_FINDING_KINDS)
			answer = add_finding(run, sender.pid, &finding);
		else
			add_call(run, sender.pid, &finding);
		send(fd, &answer, sizeof(answer), MSG_NOSIGNAL);
	}
	close(fd);
}

void serve(pid_t child, int timeout, bool *interrupted)
{
	struct pollfd fds[] = { { listener, POLLIN, 0 }, { signals, POLLIN, 0 } };
	struct signalfd_siginfo info;

	poll(fds, 2, timeout);
	if (fds[0].revents)
		take_finding();
	if (!fds[1].revents || read(signals, &info, sizeof(info)) < 0 || info.ssi_signo == SIGCHLD)
		return;
	*interrupted = true;
	/* A terminal sends its signals to the program too. */
	if (child && info.ssi_code != SI_KERNEL)
		kill(child, info.ssi_signo);
}

pid_t spawn(char **command, bool quiet)
{
	posix_spawn_file_actions_t actions;
	posix_spawnattr_t attributes;
	pid_t child;
	int err;

	posix_spawn_file_actions_init(&actions);
	for (int fd = 0; quiet && fd <= STDERR_FILENO; fd++)
		posix_spawn_file_actions_addopen(&actions, fd, "/dev/null", O_RDWR, 0);
	if (options.json)
		posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
	posix_spawnattr_setsigmask(&attributes, &old_mask);
	err = posix_spawnp(&child, command[0], &actions, &attributes, command, environ);
	if (err)
		exit_with(err == ENOENT ? 127 : 126, "cannot run %s: %s", quote(command[0]),
			  strerror(err));
	posix_spawn_file_actions_destroy(&actions);
	posix_spawnattr_destroy(&attributes);
	return child;
}

static bool all_have_ended(void)
{
	return !flock(run_fd, LOCK_EX | LOCK_NB) && !flock(run_fd, LOCK_UN);
}

int shell_status(int status)
{
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

int supervise(char **command, bool *interrupted)
{
	pid_t child = spawn(command, false);
	int status, waited = 0;

	while (waitpid(child, &status, WNOHANG) != child)
		serve(child, -1, interrupted);
	for (; !all_have_ended() && waited < GRACE_MS && !*interrupted; waited += TICK_MS)
		serve(0, TICK_MS, interrupted);
	if (waited >= GRACE_MS)
		fputs("xroce check: a process is still running, and may yet go wrong\n",
		      stderr);
	settle_findings(run);
	return shell_status(status);
}
