/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef CARD_WATCH_H
#define CARD_WATCH_H

#include "card.h"

/* Prints a line for each port, @count times; 0 is for ever. */
void watch(struct card **cards, double interval, int count);

#endif
