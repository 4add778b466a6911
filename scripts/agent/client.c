// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <termios.h>
#include <unistd.h>

#include "client.h"
#include "frame.h"
#include "system.h"

static int server, signals = -1, input = -1;
static bool awaits_ack, raw;
static unsigned int open_outputs = 2;
static struct termios cooked;
static struct frame frame;

int connect_to_router(void)
{
	struct sockaddr_un address = { AF_UNIX, ROUTER_SOCKET };
	int fd = must(socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0));

	if (connect(fd, (struct sockaddr *)&address, sizeof(address)))
		err(RIG_FAILED, "cannot reach the other machines");
	return fd;
}

static void restore_terminal(void)
{
	if (raw)
		tcsetattr(0, TCSADRAIN, &cooked);
	raw = false;
}

/* The command gets the keys only if it has the screen too, and nothing else is in front. */
static uint32_t take_terminal(void)
{
	struct termios modes;

	raw = isatty(1) && tcgetpgrp(0) == getpgrp() && !tcgetattr(0, &cooked);
	if (raw) {
		modes = cooked;
		cfmakeraw(&modes);
		tcsetattr(0, TCSADRAIN, &modes);
		atexit(restore_terminal);
	}
	return raw | isatty(1) << 1 | isatty(2) << 2;
}

static void send_request(const struct command *command)
{
	struct request request = {
		.uid = command->uid,
		.gid = command->gid,
		.umask = umask(0),
		.terminals = take_terminal(),
	};
	char *bytes, *folder = getcwd(NULL, 0);
	size_t length, part;
	FILE *all = open_memstream(&bytes, &length);

	if (!folder || !all)
		err(RIG_FAILED, "cannot find the current folder");
	ioctl(isatty(1) ? 1 : 2, TIOCGWINSZ, &request.size);
	while (command->arguments[request.argc])
		request.argc++;
	fwrite(&request, sizeof(request), 1, all);
	fprintf(all, "%s%c", folder, 0);
	for (char **word = command->arguments; *word; word++)
		fprintf(all, "%s%c", *word, 0);
	for (char **setting = environ; *setting; setting++)
		fprintf(all, "%s%c", *setting, 0);
	must(fclose(all));

	do {
		part = length < MAX_DATA ? length : MAX_DATA;
		send_frame(server, REQUEST, 0, bytes, part);
		bytes += part;
		length -= part;
	} while (part);
}

static void catch_signals(void)
{
	static const int passed[] = {
		SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGWINCH,
	};
	sigset_t set;

	sigemptyset(&set);
	for (size_t i = 0; i < sizeof(passed) / sizeof(passed[0]); i++)
		sigaddset(&set, passed[i]);
	sigprocmask(SIG_BLOCK, &set, NULL);
	signals = must(signalfd(-1, &set, SFD_CLOEXEC));
	signal(SIGPIPE, SIG_IGN);
	/* In the background, a read of the terminal then fails, and so ends the input. */
	signal(SIGTTIN, SIG_IGN);
}

static void pass_signal(void)
{
	struct signalfd_siginfo info;
	struct winsize size;

	must(read(signals, &info, sizeof(info)));
	if (info.ssi_signo != SIGWINCH)
		send_frame(server, SIGNAL, info.ssi_signo, NULL, 0);
	else if (!ioctl(1, TIOCGWINSZ, &size))
		send_frame(server, RESIZE, 0, &size, sizeof(size));
}

static void pass_input(void)
{
	ssize_t length = read(input, frame.data, MAX_DATA);

	send_frame(server, DATA, 0, frame.data, length > 0 ? length : 0);
	awaits_ack = true;
	if (length <= 0)
		input = -1;
}

static void give_output(void)
{
	if (!frame.length)
		open_outputs--;
	else if (write_all(frame.value, frame.data, frame.length))
		send_frame(server, ACK, frame.value, NULL, 0);
	else
		exit(128 + SIGPIPE);
}

/* Returns the status, or -1 if the session has ended. */
static int relay(void)
{
	for (;;) {
		struct pollfd fds[] = {
			{ awaits_ack ? -1 : input, POLLIN, 0 },
			{ signals, POLLIN, 0 },
			{ server, POLLIN, 0 },
		};

		must(poll(fds, 3, -1));
		if (fds[0].revents)
			pass_input();
		if (fds[1].revents)
			pass_signal();
		if (!fds[2].revents)
			continue;
		if (!receive_frame(server, &frame))
			return -1;
		if (frame.type == EXIT)
			return frame.value;
		if (frame.type == ACK)
			awaits_ack = false;
		else
			give_output();
	}
}

/* The command has left children behind. As on one machine, their output still arrives. */
static void stay_for_children(void)
{
	if (!open_outputs || fork())
		return;
	close(0);
	while (open_outputs && receive_frame(server, &frame))
		if (frame.type == DATA)
			give_output();
	exit(0);
}

int run_remotely(int socket, const struct command *command)
{
	const char *text = format("run %s", command->host);
	int status;

	server = socket;
	input = 0;
	catch_signals();
	send_frame(server, OPEN, command->job, text, strlen(text));
	send_request(command);
	status = relay();
	restore_terminal();
	if (status >= 0)
		stay_for_children();
	return status;
}

int ask_host(int socket, const char *text)
{
	server = socket;
	send_frame(server, OPEN, 0, text, strnlen(text, MAX_DATA));
	return relay();
}
