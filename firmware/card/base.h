/* SPDX-License-Identifier: GPL-2.0-only */
/* Integer types, big-endian access, timers and deferred work. */
#ifndef MT_BASE_H
#define MT_BASE_H

#include <endian.h>
#include <glib.h>
#include <string.h>

#include "mt25408.h"

typedef uint8_t u8;
typedef uint16_t u16;
typedef uint32_t u32;
typedef uint64_t u64;

#define BIT(n)		(1ull << (n))
#define ARRAY_SIZE(a)	G_N_ELEMENTS(a)
#define container_of(ptr, type, member) ((type *)((char *)(ptr) - offsetof(type, member)))

#define USEC	1000ull
#define MSEC	(1000 * USEC)
#define SEC	(1000 * MSEC)

static inline u16 get16(const void *p)
{
	u16 v;

	memcpy(&v, p, sizeof(v));
	return be16toh(v);
}

static inline u32 get32(const void *p)
{
	u32 v;

	memcpy(&v, p, sizeof(v));
	return be32toh(v);
}

static inline u64 get64(const void *p)
{
	u64 v;

	memcpy(&v, p, sizeof(v));
	return be64toh(v);
}

static inline void put16(void *p, u16 v)
{
	v = htobe16(v);
	memcpy(p, &v, sizeof(v));
}

static inline void put32(void *p, u32 v)
{
	v = htobe32(v);
	memcpy(p, &v, sizeof(v));
}

static inline void put64(void *p, u64 v)
{
	v = htobe64(v);
	memcpy(p, &v, sizeof(v));
}

/* Bits hi..lo of the big-endian dword at byte offset off, as the PRM names fields. */
static inline u32 get_bits(const u8 *p, unsigned int off, unsigned int hi, unsigned int lo)
{
	return (get32(p + off) >> lo) & (BIT(hi - lo + 1) - 1);
}

static inline void put_bits(u8 *p, unsigned int off, unsigned int hi, unsigned int lo, u32 v)
{
	u32 mask = (BIT(hi - lo + 1) - 1) << lo;

	put32(p + off, (get32(p + off) & ~mask) | ((v << lo) & mask));
}

/* Zero both of these, then set fn. Cancel them before freeing what holds them. */
struct mt_timer {
	void (*fn)(struct mt25408 *card, struct mt_timer *timer);
	u64 deadline;
	GSequenceIter *place;		/* NULL unless armed */
};

struct mt_work {
	void (*fn)(struct mt25408 *card, struct mt_work *work);
	GList link;			/* link.data is NULL unless queued */
};

u64 mt_now(struct mt25408 *card);
void mt_timer_arm(struct mt25408 *card, struct mt_timer *timer, u64 delay_ns);
void mt_timer_cancel(struct mt25408 *card, struct mt_timer *timer);

/* Work runs in order, from the top of the stack, before the host gets control back. */
void mt_work_queue(struct mt25408 *card, struct mt_work *work);
void mt_work_cancel(struct mt25408 *card, struct mt_work *work);

#endif
