/* SPDX-License-Identifier: GPL-2.0-only */
/* Access to the fields of layouts.def. */
#ifndef MT_LAYOUTS_H
#define MT_LAYOUTS_H

#include "base.h"

enum mt_layout {
	LAYOUT_NONE, LAYOUT_PATH, LAYOUT_QP, LAYOUT_RSS, LAYOUT_EQ, LAYOUT_CQ, LAYOUT_SRQ,
	LAYOUT_MPT, LAYOUT_HCA, LAYOUT_STATIC, LAYOUT_MAP, LAYOUT_MTT, LAYOUT_MCG, LAYOUT_HASH,
	LAYOUT_IB_PORT, LAYOUT_GENERAL, LAYOUT_RQP, LAYOUT_MACS, LAYOUT_VLANS, LAYOUT_GIDS,
	LAYOUT_VLAN_FILTER, LAYOUT_NODE, LAYOUT_MAD, LAYOUT_CTRL, LAYOUT_MLX, LAYOUT_AV,
	LAYOUT_REG, LAYOUT_INVAL,
};

/* A FIELD's constant packs its place. The other kinds are plain byte offsets. */
enum {
#include "layouts.def"
};

static inline u32 get_field(const u8 *p, u32 field)
{
	return get_bits(p, field >> 16, field >> 8 & 0xff, field & 0xff);
}

static inline void put_field(u8 *p, u32 field, u32 value)
{
	put_bits(p, field >> 16, field >> 8 & 0xff, field & 0xff, value);
}

static inline u64 get_mtt(const u8 *p, u32 high, u32 low)
{
	return (u64)get_field(p, high) << 32 | get_field(p, low);
}

/* The offset of the first dword with a bit set outside every field, or -1. */
int mt_layout_stray(enum mt_layout layout, const u8 *data, size_t size, u32 *bits);
/* A JSON object of every field, and of stray bits as "unnamed_0xOFFSET". */
void mt_layout_json(GString *json, enum mt_layout layout, const u8 *data, size_t size);

void json_hex(GString *json, const u8 *data, size_t size);
void json_string(GString *json, const char *text);
/* Starts a member, or with no key an element, with a comma unless it is the first. */
void json_key(GString *json, const char *key);
void json_number(GString *json, const char *key, u64 value);

#endif
