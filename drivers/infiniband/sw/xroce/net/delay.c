// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "compat.h"
#include "net/rx.h"
#include "net/tx.h"

#define MAX_LENGTH	4096
/* So many at a time, and then the CPU gets a rest. */
#define BURST		64
#define REST		(50 * NSEC_PER_USEC)

static void set_timer(struct xroce_delay_line *line, u64 earliest)
{
	const struct xroce_late_packet *first;

	lockdep_assert_held(&line->lock);
	first = list_first_entry_or_null(&line->packets, struct xroce_late_packet, link);
	if (first)
		hrtimer_start(&line->timer, ns_to_ktime(max(first->due, earliest)),
			      HRTIMER_MODE_ABS_SOFT);
}

static struct xroce_late_packet *take_due(struct xroce_delay_line *line, u64 now)
{
	struct xroce_late_packet *first;

	spin_lock(&line->lock);
	first = list_first_entry_or_null(&line->packets, struct xroce_late_packet, link);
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
	struct xroce_dev *dev = container_of(timer, struct xroce_dev, delayed.timer);
	struct xroce_delay_line *line = &dev->delayed;
	struct xroce_late_packet *late;
	struct xroce_run run;
	int budget = BURST;

	guard(rcu)();
	xroce_run_begin(&run);
	while (budget-- && (late = take_due(line, run.now))) {
		if (late->inbound)
			xroce_receive_late(&run, dev, late);
		else
			xroce_transmit_late(&run, dev, late);
		kfree(late);
	}
	xroce_run_finish(&run);

	spin_lock(&line->lock);
	set_timer(line, ktime_get_ns() + REST);
	spin_unlock(&line->lock);
	return HRTIMER_NORESTART;
}

void xroce_delay_init(struct xroce_delay_line *line)
{
	spin_lock_init(&line->lock);
	INIT_LIST_HEAD(&line->packets);
	hrtimer_setup(&line->timer, release_due, CLOCK_MONOTONIC, HRTIMER_MODE_ABS_SOFT);
}

void xroce_delay_cleanup(struct xroce_delay_line *line)
{
	struct xroce_late_packet *late, *next;

	hrtimer_cancel(&line->timer);
	list_for_each_entry_safe(late, next, &line->packets, link)
		kfree(late);
}

static bool insert(struct xroce_delay_line *line, struct xroce_late_packet *late)
{
	struct xroce_late_packet *before;
	bool room;

	spin_lock(&line->lock);
	room = line->length < MAX_LENGTH;
	if (room) {
		list_for_each_entry_reverse(before, &line->packets, link)
			if (before->due <= late->due)
				break;
		list_add(&late->link, &before->link);
		line->length++;
		if (list_is_first(&late->link, &line->packets))
			set_timer(line, 0);
	}
	spin_unlock(&line->lock);
	return room;
}

bool xroce_delay(struct xroce_delay_line *line, const struct xroce_late_packet *how, u32 delay)
{
	const struct xroce_bytes *bytes = &how->desc.bytes;
	struct xroce_late_packet *late;

	late = kmalloc(sizeof(*late) + bytes->len, GFP_ATOMIC | __GFP_NOWARN);
	if (!late)
		return false;
	*late = *how;
	xroce_bytes_read(bytes, 0, late + 1, bytes->len);
	xroce_bytes_init(&late->desc.bytes, late + 1, bytes->len);
	late->due = ktime_get_ns() + (u64)delay * NSEC_PER_USEC;
	if (insert(line, late))
		return true;
	kfree(late);
	return false;
}

void xroce_delay_hurry(struct xroce_delay_line *line)
{
	struct xroce_late_packet *late;

	spin_lock_bh(&line->lock);
	list_for_each_entry(late, &line->packets, link)
		late->due = 0;
	set_timer(line, 0);
	spin_unlock_bh(&line->lock);
}
