// SPDX-License-Identifier: GPL-2.0-only
/* A channel's NAPI, its interrupts and their moderation. */
#include <linux/filter.h>

#include "xdp.h"

/* DIM decides every 64 interrupts, and each sample reads the clock. */
#define CX2_DIM_SAMPLE_INTERVAL	16

static u32 cx2_lane_receive(struct cx2_lane *lane, u32 budget)
{
	u32 left, done = 0;

	/* After a queue that used up the budget, the others go first. */
	for (left = lane->nr_rqs; left && done < budget; left--) {
		done += cx2_rq_poll(&lane->rqs[lane->next_rq], budget - done);
		if (++lane->next_rq == lane->nr_rqs)
			lane->next_rq = 0;
	}
	if (lane->redirected) {
		lane->redirected = false;
		xdp_do_flush();
	}
	return done;
}

static void cx2_lane_reap(struct cx2_lane *lane, int budget)
{
	struct cx2_sq *sq;

	cx2_for_each_sq(sq, lane) {
		if (cx2_sq_is_idle(sq) && !cx2_eth_cq_pending(&sq->cq))
			continue;
		if (sq->txq)
			cx2_sq_poll(sq, budget);
		else if (budget)
			cx2_sq_poll_xdp(sq, budget);
	}
}

/* Arming is MMIO, so it is done only for a CQ that has fired. */
static void cx2_channel_arm_cq(struct cx2_eth_cq *cq, void __iomem *doorbells)
{
	if (READ_ONCE(cq->armed))
		return;

	WRITE_ONCE(cq->armed, true);
	cx2_cq_arm(&cq->core, cq->record.cpu, doorbells, READ_ONCE(cq->cons),
		   CX2_CQ_ARM_ANY);
}

static void cx2_lane_arm(struct cx2_lane *lane, void __iomem *doorbells)
{
	struct cx2_rq *rq;
	struct cx2_sq *sq;

	cx2_for_each_rq(rq, lane)
		cx2_channel_arm_cq(&rq->cq, doorbells);
	cx2_for_each_sq(sq, lane)
		cx2_channel_arm_cq(&sq->cq, doorbells);
}

static void cx2_channel_sample(struct cx2_channel *ch)
{
	struct dim_sample sample = {};
	u64 packets = 0, bytes = 0;

	if (++ch->interrupts % CX2_DIM_SAMPLE_INTERVAL ||
	    !READ_ONCE(ch->eth->tuning.adaptive))
		return;

	cx2_tally_read(&ch->rx_stats.traffic, &packets, &bytes);
	dim_update_sample(ch->interrupts, packets, bytes, &sample);
	net_dim(&ch->dim, sample);
}

static int cx2_channel_poll(struct napi_struct *napi, int budget)
{
	struct cx2_channel *ch = container_of(napi, struct cx2_channel, napi);
	struct cx2_lane *live = ch->live, *retiring = ch->retiring;
	void __iomem *doorbells = ch->eth->dev->doorbells;
	bool again = false;
	int done = 0;

	if (unlikely(retiring))
		cx2_lane_reap(retiring, budget);
	if (likely(live))
		cx2_lane_reap(live, budget);
	if (unlikely(!budget))
		return 0;

	/* The older frames are in the retiring lane. */
	if (unlikely(retiring)) {
		done = cx2_lane_receive(retiring, budget);
		if (retiring->xdp_sq)
			cx2_sq_flush(retiring->xdp_sq);
	}
	if (likely(live)) {
		done += cx2_lane_receive(live, budget - done);
		if (live->xsk)
			again = cx2_xsk_service(live, budget);
		if (live->xdp_sq)
			cx2_sq_flush(live->xdp_sq);
	}
	if (done == budget || again)
		return budget;

	if (done)
		cx2_channel_sample(ch);
	/* From here the lanes may be unhooked, but RCU keeps them alive. */
	if (napi_complete_done(napi, done)) {
		if (unlikely(retiring))
			cx2_lane_arm(retiring, doorbells);
		if (likely(live))
			cx2_lane_arm(live, doorbells);
	}
	return done;
}

void cx2_channel_schedule(struct cx2_channel *ch)
{
	local_bh_disable();
	napi_schedule(&ch->napi);
	local_bh_enable();
}

/* The NAPI is enabled exactly while the channel has a lane and is not paused. */
void cx2_channel_pause(struct cx2_channel *ch)
{
	if (ch->live || ch->retiring)
		napi_disable(&ch->napi);
}

void cx2_channel_resume(struct cx2_channel *ch)
{
	if (!ch->live && !ch->retiring)
		return;

	napi_enable(&ch->napi);
	/* Make up for the interrupts of the pause, and arm new CQs. */
	cx2_channel_schedule(ch);
}

int cx2_channel_moderate(struct cx2_channel *ch,
			 struct cx2_moderation moderation)
{
	struct cx2_rq *rq;
	int err;

	lockdep_assert_held(&ch->eth->lock);
	ch->moderation = moderation;
	if (!ch->live)
		return 0;

	cx2_for_each_rq(rq, ch->live) {
		err = cx2_eth_cq_moderate(&rq->cq, moderation);
		if (err)
			return err;
	}
	return 0;
}

static void cx2_channel_dim_work(struct work_struct *work)
{
	struct cx2_channel *ch = container_of(work, struct cx2_channel, dim.work);
	struct cx2_eth *eth = ch->eth;
	struct dim_cq_moder advice;

	advice = net_dim_get_rx_moderation(ch->dim.mode, ch->dim.profile_ix);
	mutex_lock(&eth->lock);
	if (eth->tuning.adaptive && advice.usec != ch->moderation.usecs)
		cx2_channel_moderate(ch, (struct cx2_moderation){
			.usecs = advice.usec,
			.count = eth->tuning.rx.count,
		});
	mutex_unlock(&eth->lock);
	ch->dim.state = DIM_START_MEASURE;
}

void cx2_channel_init(struct cx2_eth *eth, u16 index)
{
	struct cx2_channel *ch = &eth->channels[index];

	ch->eth = eth;
	ch->index = index;
	ch->moderation = eth->tuning.rx;
	ch->dim.mode = DIM_CQ_PERIOD_MODE_START_FROM_EQE;
	INIT_WORK(&ch->dim.work, cx2_channel_dim_work);
	u64_stats_init(&ch->rx_stats.traffic.sync);
	u64_stats_init(&ch->xdp_stats.traffic.sync);
	netif_napi_add(eth->ndev, &ch->napi, cx2_channel_poll);
}
