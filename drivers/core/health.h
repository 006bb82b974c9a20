/* SPDX-License-Identifier: GPL-2.0-only */
/* Noticing that a card has failed, and bringing it back. */
#ifndef CX2_CORE_HEALTH_H
#define CX2_CORE_HEALTH_H

#include "fw.h"

struct cx2_health {
	struct cx2_dev *dev;
	struct devlink_health_reporter *reporter;
	struct delayed_work watch;
	struct delayed_work recover;

	/* The last failure, written by whoever fenced the card. */
	char reason[96];
	u32 errors[CX2_MAX_ERROR_DWORDS];
	unsigned int error_dwords;

	/* Under the devlink lock. */
	bool unreported;
	unsigned int strikes;	/* restarts since the card last ran steadily */
	unsigned long up_since;
	unsigned long next_try;
};

/* Without the devlink lock. */
int cx2_health_add(struct cx2_dev *dev);
void cx2_health_remove(struct cx2_dev *dev);

int cx2_watch_up(struct cx2_dev *dev);
void cx2_watch_down(struct cx2_dev *dev);
int cx2_health_up(struct cx2_dev *dev);

/* Forget earlier failures, and have the card started if it is wanted up. */
void cx2_recover_afresh(struct cx2_dev *dev);

#endif /* CX2_CORE_HEALTH_H */
