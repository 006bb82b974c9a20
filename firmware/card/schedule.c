// SPDX-License-Identifier: GPL-2.0-only
/* Any number of timers on the host's one, and work that waits for the top of the stack. */
#include "core.h"

u64 mt_now(struct mt25408 *card)
{
	return card->host.now(card->opaque);
}

static int by_deadline(const void *a, const void *b, void *unused)
{
	const struct mt_timer *left = a, *right = b;

	return (left->deadline > right->deadline) - (left->deadline < right->deadline);
}

void mt_timer_cancel(struct mt25408 *card, struct mt_timer *timer)
{
	if (timer->place)
		g_sequence_remove(timer->place);
	timer->place = NULL;
}

void mt_timer_arm(struct mt25408 *card, struct mt_timer *timer, u64 delay_ns)
{
	mt_timer_cancel(card, timer);
	/* Never now, or a timer that arms itself would not let a stopped clock move. */
	timer->deadline = mt_now(card) + MAX(delay_ns, 1);
	timer->place = g_sequence_insert_sorted(card->core->timers, timer, by_deadline, NULL);
}

static struct mt_timer *first_timer(struct mt_core *core)
{
	if (g_sequence_is_empty(core->timers))
		return NULL;
	return g_sequence_get(g_sequence_get_begin_iter(core->timers));
}

void mt_work_queue(struct mt25408 *card, struct mt_work *work)
{
	if (work->link.data)
		return;
	work->link.data = work;
	g_queue_push_tail_link(&card->core->work, &work->link);
}

void mt_work_cancel(struct mt25408 *card, struct mt_work *work)
{
	if (work->link.data)
		g_queue_unlink(&card->core->work, &work->link);
	work->link.data = NULL;
}

static void run_work(struct mt25408 *card)
{
	struct mt_work *work;

	while ((work = g_queue_peek_head(&card->core->work))) {
		mt_work_cancel(card, work);
		work->fn(card, work);
	}
}

void mt_timers_run(struct mt25408 *card)
{
	u64 now = mt_now(card);
	struct mt_timer *timer;

	card->core->host_deadline = MT25408_NEVER;
	while ((timer = first_timer(card->core)) && timer->deadline <= now) {
		mt_timer_cancel(card, timer);
		timer->fn(card, timer);
		run_work(card);
	}
}

/* The host's timer only ever moves earlier: firing for nothing is cheaper than moving it. */
void mt_settle(struct mt25408 *card)
{
	struct mt_core *core = card->core;
	struct mt_timer *timer;

	run_work(card);
	timer = first_timer(core);
	if (timer && timer->deadline < core->host_deadline) {
		core->host_deadline = timer->deadline;
		card->host.set_timer(card->opaque, timer->deadline);
	}
}
