// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "compat.h"
#include "inject/delay.h"

#define MAX_LENGTH	4096
/* The timer releases at most BURST packets, and then leaves the CPU alone for REST. */
#define BURST		64
#define REST		(50 * NSEC_PER_USEC)

static void set_timer(struct xroce_delay_line *line, u64 earliest)
{
	const struct xroce_delayed_packet *first;

	lockdep_assert_held(&line->lock);
	first = list_first_entry_or_null(&line->packets, struct xroce_delayed_packet, link);
	if (first)
		hrtimer_start(&line->timer, ns_to_ktime(max(first->due, earliest)),
			      HRTIMER_MODE_ABS_SOFT);
}

static struct xroce_delayed_packet *take_due(struct xroce_delay_line *line, u64 now)
{
	struct xroce_delayed_packet *first;

	spin_lock(&line->lock);
	first = list_first_entry_or_null(&line->packets, struct xroce_delayed_packet, link);
	if (first && first->due <= now) {
		list_del(&first->link);
		line->length--;
	} else {
		first = NULL;
	}
	spin_unlock(&line->lock);
	return first;
}

static enum hrtimer_restart release_due(struct hrtimer *timer)
{
	struct xroce_delay_line *line = container_of(timer, struct xroce_delay_line, timer);
	struct xroce_delayed_packet *packet;
	struct xroce_run run;
	int budget = BURST;

	guard(rcu)();
	xroce_run_begin(&run);
	while (budget-- && (packet = take_due(line, run.now))) {
		line->release(line, &run, packet);
		kfree(packet);
	}
	xroce_run_finish(&run);

	spin_lock(&line->lock);
	set_timer(line, ktime_get_ns() + REST);
	spin_unlock(&line->lock);
	return HRTIMER_NORESTART;
}

void xroce_delay_init(struct xroce_delay_line *line, xroce_release_fn release)
{
	line->release = release;
	spin_lock_init(&line->lock);
	INIT_LIST_HEAD(&line->packets);
	hrtimer_setup(&line->timer, release_due, CLOCK_MONOTONIC, HRTIMER_MODE_ABS_SOFT);
}

void xroce_delay_cleanup(struct xroce_delay_line *line)
{
	struct xroce_delayed_packet *packet, *next;

	hrtimer_cancel(&line->timer);
	list_for_each_entry_safe(packet, next, &line->packets, link)
		kfree(packet);
}

static bool insert(struct xroce_delay_line *line, struct xroce_delayed_packet *packet)
{
	struct xroce_delayed_packet *before;
	bool room;

	spin_lock(&line->lock);
	room = line->length < MAX_LENGTH;
	if (room) {
		list_for_each_entry_reverse(before, &line->packets, link)
			if (before->due <= packet->due)
				break;
		list_add(&packet->link, &before->link);
		line->length++;
		if (list_is_first(&packet->link, &line->packets))
			set_timer(line, 0);
	}
	spin_unlock(&line->lock);
	return room;
}

bool xroce_delay_add(struct xroce_delay_line *line, const struct xroce_delayed_packet *original,
		     u32 delay)
{
	const struct xroce_bytes *bytes = &original->desc.bytes;
	struct xroce_delayed_packet *packet;

	packet = kmalloc(sizeof(*packet) + bytes->len, GFP_ATOMIC | __GFP_NOWARN);
	if (!packet)
		return false;
	*packet = *original;
	xroce_bytes_read(bytes, 0, packet + 1, bytes->len);
	xroce_bytes_init(&packet->desc.bytes, packet + 1, bytes->len);
	packet->due = ktime_get_ns() + (u64)delay * NSEC_PER_USEC;
	if (insert(line, packet))
		return true;
	kfree(packet);
	return false;
}

void xroce_delay_flush(struct xroce_delay_line *line)
{
	struct xroce_delayed_packet *packet;

	spin_lock_bh(&line->lock);
	list_for_each_entry(packet, &line->packets, link)
		packet->due = 0;
	set_timer(line, 0);
	spin_unlock_bh(&line->lock);
}
