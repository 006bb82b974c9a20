/* SPDX-License-Identifier: GPL-2.0-only */
/* Fields as the InfiniBand specification counts them: bit 0 is sent first. */
#ifndef WIRE_BITS_H
#define WIRE_BITS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef uint8_t u8;
typedef uint16_t u16;
typedef uint32_t u32;
typedef uint64_t u64;

#define BITS(offset, width)	((offset) << 8 | (width))
#define BITS_OFFSET(field)	((field) >> 8)
#define BITS_WIDTH(field)	((field) & 0xff)

static inline u64 bits_max(unsigned int field)
{
	return ~0ULL >> (64 - BITS_WIDTH(field));
}

static inline u64 bits_get(const u8 *buf, unsigned int field)
{
	unsigned int end = BITS_OFFSET(field) + BITS_WIDTH(field);
	u64 value = 0;

	for (unsigned int i = BITS_OFFSET(field) / 8; i * 8 < end; i++)
		value = value << 8 | buf[i];
	return value >> (-end % 8) & bits_max(field);
}

static inline void bits_set(u8 *buf, unsigned int field, u64 value)
{
	unsigned int end = BITS_OFFSET(field) + BITS_WIDTH(field);
	u64 mask = bits_max(field) << (-end % 8);

	value <<= -end % 8;
	for (unsigned int i = (end - 1) / 8; mask; i--, mask >>= 8, value >>= 8)
		buf[i] = (buf[i] & ~mask) | (value & mask);
}

static inline void bits_set_saturated(u8 *buf, unsigned int field, u64 value)
{
	bits_set(buf, field, value < bits_max(field) ? value : bits_max(field));
}

static inline void bits_copy(u8 *to, const u8 *from, unsigned int field)
{
	bits_set(to, field, bits_get(from, field));
}

#endif
