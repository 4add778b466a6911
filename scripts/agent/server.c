// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "server.h"
#include "spawn.h"
#include "system.h"
#include "view.h"

/* No pipe or terminal holds more. What comes after it is from a child that the command has left. */
#define MAX_BACKLOG	(1024 * 1024)

static int client, streams[3];
static pid_t command;
static int status = -1;
static bool exit_sent;
static struct frame input;	/* what is still to be written begins at @written */
static size_t written;
static bool awaits_ack[3];
static size_t backlog[3];	/* how much more may precede the EXIT */

static struct request *receive_request(size_t *length)
{
	static struct frame frame;
	char *request;
	FILE *parts = open_memstream(&request, length);

	do {
		if (!receive_frame(client, &frame))
			return NULL;
		fwrite(frame.data, 1, frame.length, parts);
	} while (frame.length);
	return fclose(parts) ? NULL : (struct request *)request;
}

static void close_stream(int fd)
{
	close(streams[fd]);
	streams[fd] = -1;
}

static void write_input(void)
{
	ssize_t done = write(streams[0], input.data + written, input.length - written);

	/* Without an ACK, the client reads no more. */
	if (done < 0 && errno != EAGAIN)
		close_stream(0);
	written += done > 0 ? done : 0;
	if (written == input.length)
		send_frame(client, ACK, 0, NULL, 0);
}

static void read_output(int fd)
{
	static char data[MAX_DATA];
	ssize_t length = read(streams[fd], data, sizeof(data));

	if (length < 0 && errno == EAGAIN) {
		backlog[fd] = 0;
		return;
	}
	length = length < 0 ? 0 : length;
	send_frame(client, DATA, fd, data, length);
	awaits_ack[fd] = true;
	backlog[fd] -= length && (size_t)length < backlog[fd] ? (size_t)length : backlog[fd];
	if (!length)
		close_stream(fd);
}

static bool obey_client(void)
{
	static struct frame frame;

	if (!receive_frame(client, &frame))
		return false;
	if (frame.type == ACK) {
		awaits_ack[frame.value] = false;
	} else if (frame.type == DATA && frame.length) {
		input = frame;
		written = 0;
	} else if (frame.type == DATA) {
		close_stream(0);
	} else if (frame.type == SIGNAL && status < 0) {
		/* The command may not have its own process group yet. */
		if (kill(-command, frame.value))
			kill(command, frame.value);
	} else if (frame.type == RESIZE) {
		ioctl(streams[1], TIOCSWINSZ, frame.data);
	}
	return true;
}

static void reap(int signals)
{
	struct signalfd_siginfo unused;
	int how;

	must(read(signals, &unused, sizeof(unused)));
	if (waitpid(command, &how, WNOHANG) != command)
		return;
	status = WIFEXITED(how) ? WEXITSTATUS(how) : 128 + WTERMSIG(how);
	for (int fd = 1; fd < 3; fd++)
		backlog[fd] = streams[fd] < 0 ? 0 : MAX_BACKLOG;
}

/* Returns false if the client has gone. */
static bool step(int signals)
{
	struct pollfd fds[] = {
		{ written < input.length ? streams[0] : -1, POLLOUT, 0 },
		{ awaits_ack[1] ? -1 : streams[1], POLLIN, 0 },
		{ awaits_ack[2] ? -1 : streams[2], POLLIN, 0 },
		{ signals, POLLIN, 0 },
		{ client, POLLIN, 0 },
	};
	bool draining = (backlog[1] && !awaits_ack[1]) || (backlog[2] && !awaits_ack[2]);

	must(poll(fds, 5, draining ? 0 : -1));
	if (fds[0].revents)
		write_input();
	for (int fd = 1; fd < 3; fd++)
		if (fds[fd].revents || (backlog[fd] && !awaits_ack[fd]))
			read_output(fd);
	if (fds[3].revents)
		reap(signals);
	if (status >= 0 && !exit_sent && !backlog[1] && !backlog[2]) {
		send_frame(client, EXIT, status, NULL, 0);
		exit_sent = true;
	}
	return !fds[4].revents || obey_client();
}

int serve(int socket, const struct frame *first)
{
	struct request *request;
	sigset_t blocked;
	size_t length;
	int signals;

	client = socket;
	if (first->length == strlen("end") && !memcmp(first->data, "end", first->length)) {
		end_job(first->value);
		return 0;
	}
	request = receive_request(&length);
	if (!request)
		return 0;

	sigemptyset(&blocked);
	sigaddset(&blocked, SIGCHLD);
	sigaddset(&blocked, SIGPIPE);
	sigprocmask(SIG_BLOCK, &blocked, NULL);
	signals = must(signalfd(-1, &blocked, SFD_CLOEXEC));
	command = spawn(request, length, first->value, streams);
	if (streams[2] < 0)
		send_frame(client, DATA, 2, NULL, 0);

	while (step(signals))
		continue;
	if (status < 0 && kill(-command, SIGKILL))
		kill(command, SIGKILL);
	return 0;
}
