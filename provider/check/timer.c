// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "completion.h"
#include "schedule.h"
#include "sleep.h"
#include "threads.h"
#include "timer.h"

#define IDLE_MS		1000

/* It is found by the address of its context. */
struct channel {
	struct object object;
	struct ibv_comp_channel *ibv;
	bool watched;
};

static const struct object_kind channel_kind;
static int epoll_fd = -1, timer_fd;
static uint64_t next_wake = NEVER;
static unsigned int armed_cqs;
static bool running;

static void must(bool ok)
{
	if (!ok) {
		perror("xroce check: cannot run the checker's thread");
		abort();
	}
}

static void read_channel(const struct channel *channel)
{
	struct ib_uverbs_comp_event_desc event;

	if (channel && channel->object.kind == &channel_kind &&
	    read(channel->ibv->fd, &event, sizeof(event)) == sizeof(event))
		announce(find_object((void *)(uintptr_t)event.cq_handle));
}

/* A process lives until its last thread ends, and this one must not be that. */
static bool is_left_alone(void)
{
	static uint64_t next_look;

	if (now() < next_look)
		return false;
	next_look = now() + IDLE_MS * MSEC;
	return !access("/proc/self/task", F_OK) && !count_threads();
}

static void *keep_moving(void *unused)
{
	bool idle = false;

	(void)unused;
	pthread_setname_np(pthread_self(), CHECKER_THREAD);
	while (!idle) {
		struct epoll_event event = {};
		int count = epoll_wait(epoll_fd, &event, 1, IDLE_MS);
		uint64_t expirations;

		lock();
		if (event.data.ptr) {
			read_channel(find_object(event.data.ptr));
		} else if (count > 0 && read(timer_fd, &expirations, sizeof(expirations)) > 0) {
			next_wake = NEVER;
			schedule_timer();
			look_for_sleepers();
		}
		idle = (count <= 0 && next_wake == NEVER && !armed_cqs) || is_left_alone();
		running = !idle;
		unlock();
	}
	return NULL;
}

static void watch(int fd, void *data)
{
	must(!epoll_ctl(epoll_fd, EPOLL_CTL_ADD, fd,
			&(struct epoll_event){ .events = EPOLLIN, .data.ptr = data }));
}

static void start_thread(void)
{
	sigset_t all, old;
	pthread_t thread;

	if (running)
		return;
	if (epoll_fd < 0) {
		epoll_fd = epoll_create1(EPOLL_CLOEXEC);
		timer_fd = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK);
		watch(timer_fd, NULL);
	}
	/* The program's signals are for its own threads. */
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &old);
	errno = pthread_create(&thread, NULL, keep_moving, NULL);
	must(!errno);
	pthread_sigmask(SIG_SETMASK, &old, NULL);
	pthread_detach(thread);
	running = true;
}

void wake_at(uint64_t time)
{
	struct itimerspec when = { .it_value = { time / (1000 * MSEC), time % (1000 * MSEC) } };

	if (time >= next_wake)
		return;
	start_thread();
	next_wake = time;
	timerfd_settime(timer_fd, TFD_TIMER_ABSTIME, &when, NULL);
}

static void close_channel(struct object *object)
{
	struct channel *channel = (struct channel *)object;

	if (channel->watched)
		epoll_ctl(epoll_fd, EPOLL_CTL_DEL, channel->ibv->fd, NULL);
	ibv_destroy_comp_channel(channel->ibv);
}

static const struct object_kind channel_kind = { "channel", .release = close_channel };

struct ibv_comp_channel *private_channel(struct ibv_context *context)
{
	struct channel *channel = find_object(context);
	struct ibv_comp_channel *ibv = channel ? channel->ibv : ibv_create_comp_channel(context);

	if (ibv && !channel) {
		fcntl(ibv->fd, F_SETFL, O_NONBLOCK);
		channel = add_object(sizeof(*channel), &(struct object){
			.ibv = context, .kind = &channel_kind, .context = context,
		});
		channel->ibv = ibv;
	}
	return ibv;
}

void set_armed(struct checked_cq *cq, enum arming armed)
{
	struct channel *channel = armed ? find_object(cq->object.context) : NULL;

	armed_cqs += !!armed - !!cq->armed;
	cq->armed = armed;
	if (!channel)
		return;
	start_thread();
	if (!channel->watched)
		watch(channel->ibv->fd, cq->object.context);
	channel->watched = true;
}

bool any_armed(void)
{
	return armed_cqs;
}

void forget_thread(void)
{
	struct object *object;

	if (epoll_fd >= 0) {
		close(epoll_fd);
		close(timer_fd);
	}
	epoll_fd = -1;
	next_wake = NEVER;
	running = false;
	TAILQ_FOREACH(object, &objects, link) {
		if (object->kind == &channel_kind) {
			((struct channel *)object)->watched = false;
		} else if (object->kind == &cq_kind) {
			disarm((struct checked_cq *)object);
			stop_patrolling((struct checked_cq *)object);
		}
	}
}
