// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "net/receive.h"
#include "net/transmit.h"

#define MAX_LENGTH	4096
/* So many at a time, and then the CPU gets a rest. */
#define BURST		64
#define REST		(50 * NSEC_PER_USEC)

static void free_packet(struct xroce_late_packet *late)
{
	consume_skb(late->skb);
	kfree(late);
}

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
		free_packet(late);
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
	hrtimer_init(&line->timer, CLOCK_MONOTONIC, HRTIMER_MODE_ABS_SOFT);
	line->timer.function = release_due;
}

void xroce_delay_cleanup(struct xroce_delay_line *line)
{
	struct xroce_late_packet *late, *next;

	hrtimer_cancel(&line->timer);
	list_for_each_entry_safe(late, next, &line->packets, link)
		free_packet(late);
}

/* The original may point at memory that its owner gets back. */
static struct sk_buff *copy_of(const struct sk_buff *skb, u32 offset, u32 len)
{
	struct sk_buff *copy;

	copy = alloc_skb(XROCE_HEADROOM + len + XROCE_MAX_TRAILER_LEN, GFP_ATOMIC | __GFP_NOWARN);
	if (!copy)
		return NULL;
	skb_reserve(copy, XROCE_HEADROOM);
	skb_copy_bits(skb, offset, skb_put_zero(copy, len), min(len, skb->len - offset));
	memcpy(copy->cb, skb->cb, sizeof(struct xroce_stamp));
	return copy;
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

bool xroce_delay(struct xroce_delay_line *line, const struct xroce_late_packet *how,
		 const struct sk_buff *skb, u32 offset, u32 len, u32 delay)
{
	struct xroce_late_packet *late = kmemdup(how, sizeof(*how), GFP_ATOMIC | __GFP_NOWARN);

	if (!late)
		return false;
	late->skb = copy_of(skb, offset, len);
	late->due = ktime_get_ns() + (u64)delay * NSEC_PER_USEC;
	if (late->skb && insert(line, late))
		return true;
	free_packet(late);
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
