// SPDX-License-Identifier: GPL-2.0-only
/* Reading and verifying an FS2 image, of which nothing is trusted. */
#include "fs2.h"

#define MIN_CHUNK		0x10000U
#define CHUNK_FAIL_SAFE		0x8
#define CHUNK_SHIFT		0x7
#define MAX_SECTIONS		4096
#define MAX_TAGS		256
#define BOOT_BLOCK_EXTRA	16
#define CRC_POLYNOMIAL		0x100b
#define CRC_START		0xffff

#define ROM_MARK		"mlxsign:"
#define ROM_MARK_SIZE		8
#define ROM_VERSION_SIZE	8

enum info_tag {
	TAG_VERSION	= 1,
	TAG_DEVICE	= 3,
	TAG_PSID	= 4,
	TAG_VENDOR_DATA	= 5,
	TAG_CHIPS	= 10,
	TAG_COMPILER	= 11,	/* comes with a CRC of the whole image */
	TAG_SETTINGS	= 19,
	TAG_END		= 0xff,
};

static const u8 signature[CX2_FS2_SIGNATURE_SIZE] = {
	0x4d, 0x54, 0x46, 0x57, 0x8c, 0xdf, 0xd0, 0x00,
	0xde, 0xad, 0x92, 0x70, 0x41, 0x54, 0xbe, 0xef,
};

static const char truncated[] = "the image is truncated";

static u16 crc_add(u16 crc, const u8 *bytes, u32 length)
{
	int bit;

	for (; length; length--, bytes++)
		for (bit = 7; bit >= 0; bit--)
			crc = (crc << 1 | (*bytes >> bit & 1)) ^
			      (crc >> 15) * CRC_POLYNOMIAL;
	return crc;
}

static u16 crc_end(u16 crc)
{
	static const u8 padding[2];

	return ~crc_add(crc, padding, sizeof(padding));
}

u16 cx2_fs2_crc(const u8 *bytes, u32 length)
{
	return crc_end(crc_add(CRC_START, bytes, length));
}

u32 cx2_fs2_address(u32 start, u32 chunk, u32 at)
{
	return start + at / chunk * 2 * chunk + at % chunk;
}

static const char *read_medium(const struct cx2_fs2_medium *medium, u32 address,
			       u8 *to, u32 length)
{
	if (address > medium->size || length > medium->size - address)
		return truncated;

	if (medium->bytes)
		memcpy(to, medium->bytes + address, length);
	else if (medium->read(medium, address, to, length))
		return "the flash does not answer";
	return NULL;
}

const char *cx2_fs2_read(struct cx2_fs2 *image, u32 at, void *to, u32 length)
{
	const char *fault = NULL;
	u32 address, piece;
	u8 *next = to;

	if (at > CX2_FS2_MAX_SIZE)
		return truncated;

	for (; length && !fault; at += piece, next += piece, length -= piece) {
		address = image->start + at;
		piece = length;
		if (image->interleaved) {
			address = cx2_fs2_address(image->start, image->chunk, at);
			piece = min(length, image->chunk - at % image->chunk);
		}
		fault = read_medium(image->medium, address, next, piece);
	}
	return fault;
}

static const char *read_dword(struct cx2_fs2 *image, u32 at, u32 *value)
{
	u8 bytes[4] = {};
	const char *fault = cx2_fs2_read(image, at, bytes, sizeof(bytes));

	*value = get_unaligned_be32(bytes);
	return fault;
}

static bool sums_to_zero(const u8 *dword)
{
	return !(u8)(dword[0] + dword[1] + dword[2] + dword[3]);
}

static const char *find_signature(struct cx2_fs2 *image)
{
	u8 found[sizeof(signature)];
	const char *fault;

	while (image->start + sizeof(found) <= image->medium->size) {
		fault = cx2_fs2_read(image, 0, found, sizeof(found));
		if (fault || !memcmp(found, signature, sizeof(found)))
			return fault;
		image->start = max(2 * image->start, MIN_CHUNK);
	}
	return "there is no ConnectX (FS2) firmware signature";
}

static const char *open_header(struct cx2_fs2 *image,
			       const struct cx2_fs2_medium *medium, u8 *header)
{
	const char *fault;
	u32 chunk;

	*image = (struct cx2_fs2){ .medium = medium };
	if (medium->size > CX2_FS2_MAX_SIZE)
		return "the file is larger than any flash (16 MiB)";

	fault = find_signature(image) ?:
		cx2_fs2_read(image, 0, header, CX2_FS2_HEADER_SIZE);
	if (fault)
		return fault;
	if (!sums_to_zero(header + CX2_FS2_CHECKED_CHUNK) ||
	    !sums_to_zero(header + CX2_FS2_CHECKED_INFO))
		return "the image is corrupt: wrong checksum in its header";

	chunk = get_unaligned_be32(header + CX2_FS2_CHECKED_CHUNK);
	if (chunk & CHUNK_FAIL_SAFE)
		image->chunk = MIN_CHUNK << (chunk & CHUNK_SHIFT);
	if (image->start && image->start != image->chunk)
		return "the image is corrupt: it begins in neither of the first two chunks";
	return NULL;
}

static const char *skip_boot_block(struct cx2_fs2 *image, u32 *at)
{
	const char *fault;
	u32 dwords;

	image->looked_at = *at;
	fault = read_dword(image, *at + 4, &dwords);
	if (fault)
		return fault;
	if (dwords > CX2_FS2_MAX_SIZE / 4)
		return "the image is corrupt: a boot block has an impossible size";

	*at += 4 * dwords + BOOT_BLOCK_EXTRA;
	return NULL;
}

/* A second boot block shows only by not beginning like a section. */
static const char *skip_boot_blocks(struct cx2_fs2 *image)
{
	u32 *at = &image->first_section;
	const char *fault;
	u32 type;

	*at = CX2_FS2_HEADER_SIZE;
	fault = skip_boot_block(image, at) ?: read_dword(image, *at, &type);
	if (fault || (type >= CX2_FS2_TYPE_FIRST && type <= CX2_FS2_TYPE_LAST))
		return fault;
	return skip_boot_block(image, at);
}

u32 cx2_fs2_body_size(const struct cx2_fs2_section *section)
{
	u32 size = be32_to_cpu(section->dwords);

	if (be32_to_cpu(section->type) == CX2_FS2_TYPE_BYTES)
		return (size + 3) & ~3U;
	return 4 * size;
}

/* Read the section at *@at, and move *@at to the next, or to zero at the end. */
static const char *next_section(struct cx2_fs2 *image, u32 *at, u32 *type,
				struct cx2_fs2_span *body)
{
	struct cx2_fs2_section section;
	const char *fault;
	u32 next;

	image->looked_at = *at;
	fault = cx2_fs2_read(image, *at, &section, sizeof(section));
	if (fault)
		return fault;
	if (be32_to_cpu(section.dwords) > CX2_FS2_MAX_SIZE)
		return "the image is corrupt: a section has an impossible size";

	*type = be32_to_cpu(section.type);
	body->at = *at + CX2_FS2_HEAD;
	body->size = cx2_fs2_body_size(&section);

	next = be32_to_cpu(section.next);
	*at = next == CX2_FS2_LAST ? 0 : next;
	if (*at && *at != body->at + body->size + CX2_FS2_TAIL)
		return "the image is corrupt: its chain of sections is broken";
	return NULL;
}

static struct cx2_fs2_span *known_section(struct cx2_fs2 *image, u32 type)
{
	switch (type) {
	case CX2_FS2_TYPE_ROM:
		return &image->rom;
	case CX2_FS2_TYPE_GUIDS:
		return &image->guids;
	case CX2_FS2_TYPE_INFO:
		return &image->info;
	}
	return NULL;
}

static const char *list_sections(struct cx2_fs2 *image)
{
	u32 at = image->first_section, count = 0, type, last;
	struct cx2_fs2_span body, *known;
	const char *fault;

	do {
		if (++count > MAX_SECTIONS)
			return "the image has more than 4096 sections";
		fault = next_section(image, &at, &type, &body);
		if (fault)
			return fault;

		known = known_section(image, type);
		if (known && !known->at)
			*known = body;
	} while (at);

	image->size = body.at + body.size + CX2_FS2_TAIL;
	return read_dword(image, image->size - 4, &last);
}

/* The area is at most one 64 KiB sector, and its padding comes on top. */
static u64 settings_size(const u8 *tag, u32 size)
{
	u64 sector = MIN_CHUNK;

	if (size >= 12)
		sector = 1024ULL << min(get_unaligned_be32(tag + 8), 14U);
	return min(get_unaligned_be32(tag) * sector, (u64)MIN_CHUNK) +
	       get_unaligned_be32(tag + 4) * sector;
}

static const char *read_tag(struct cx2_fs2 *image, u8 tag,
			    struct cx2_fs2_span body)
{
	u8 value[CX2_FS2_PSID_SIZE] = {};
	const char *fault;
	int i;

	fault = cx2_fs2_read(image, body.at, value,
			     min(body.size, (u32)sizeof(value)));
	switch (tag) {
	case TAG_VERSION:
		image->version[0] = get_unaligned_be16(value);
		image->version[1] = get_unaligned_be16(value + 4);
		image->version[2] = get_unaligned_be16(value + 6);
		break;
	case TAG_DEVICE:
		image->device = get_unaligned_be16(value + 2);
		break;
	case TAG_PSID:
		for (i = 0; i < CX2_FS2_PSID_SIZE && value[i]; i++)
			if (value[i] < ' ' || value[i] > '~')
				return "the image is corrupt: its PSID is not text";
		memcpy(image->psid, value, CX2_FS2_PSID_SIZE);
		break;
	case TAG_VENDOR_DATA:
		image->vendor_data = body;
		break;
	case TAG_CHIPS:
		image->chips = body;
		break;
	case TAG_COMPILER:
		image->promises_crc = true;
		break;
	case TAG_SETTINGS:
		image->settings_size = settings_size(value, body.size);
		break;
	}
	return fault;
}

static const char *read_info(struct cx2_fs2 *image)
{
	u32 at = image->info.at, end = at + image->info.size, count, head;
	struct cx2_fs2_span body;
	const char *fault;

	for (count = 0; at < end && count < MAX_TAGS; count++) {
		image->looked_at = at;
		fault = read_dword(image, at, &head);
		if (fault || head >> 24 == TAG_END)
			return fault;

		body.at = at + 4;
		body.size = head & 0xffffff;
		if (body.size % 4 || body.size > end - body.at)
			break;
		fault = read_tag(image, head >> 24, body);
		if (fault)
			return fault;
		at = body.at + body.size;
	}
	return "the image is corrupt: its info section is malformed";
}

static const char *read_ids(struct cx2_fs2 *image)
{
	u8 ids[8 * CX2_FS2_IDS];
	const char *fault;
	int i;

	if (image->guids.size != 8 * CX2_FS2_MACS &&
	    image->guids.size != sizeof(ids))
		return "the image's GUID section is not that of a ConnectX adapter";

	memset(ids, 0xff, sizeof(ids));
	fault = cx2_fs2_read(image, image->guids.at, ids, image->guids.size);
	for (i = 0; i < CX2_FS2_IDS; i++)
		image->ids[i] = get_unaligned_be64(ids + 8 * i);
	image->blank_ids = image->ids[CX2_FS2_NODE_GUID] == ~0ULL;
	return fault;
}

static const char *open_body(struct cx2_fs2 *image, const u8 *header)
{
	const char *fault = skip_boot_blocks(image) ?: list_sections(image);
	u32 info = get_unaligned_be32(header + CX2_FS2_CHECKED_INFO) & 0xffffff;

	if (fault)
		return fault;

	image->looked_at = 0;
	if (!image->guids.at || !image->info.at)
		return "the image lacks its GUID section or its info section";
	if (get_unaligned_be32(header + CX2_FS2_SIZE) != image->size ||
	    get_unaligned_be32(header + CX2_FS2_GUIDS) != image->guids.at ||
	    info != image->info.at)
		return "the image is corrupt: its header disagrees with its sections";

	return read_ids(image) ?: read_info(image);
}

const char *cx2_fs2_open_flash(struct cx2_fs2 *image,
			       const struct cx2_fs2_medium *flash)
{
	u8 header[CX2_FS2_HEADER_SIZE];
	const char *fault = open_header(image, flash, header);

	image->interleaved = image->chunk;
	return fault ?: open_body(image, header);
}

const char *cx2_fs2_open_file(struct cx2_fs2 *image,
			      const struct cx2_fs2_medium *file)
{
	bool power_of_two = !(file->size & (file->size - 1));
	u8 header[CX2_FS2_HEADER_SIZE];
	const char *fault;
	u32 size;

	fault = open_header(image, file, header);
	if (fault)
		return fault;

	/* A release's file has the image's size; a flash has room for two. */
	size = get_unaligned_be32(header + CX2_FS2_SIZE);
	image->interleaved = image->chunk &&
			     (image->start || (power_of_two && size <= file->size / 2));
	return open_body(image, header);
}

static const char *crc_range(struct cx2_fs2 *image, u32 at, u32 end, u16 *crc)
{
	const char *fault;
	u8 block[256];
	u32 piece;

	for (; at < end; at += piece) {
		piece = min(end - at, (u32)sizeof(block));
		fault = cx2_fs2_read(image, at, block, piece);
		if (fault)
			return fault;
		*crc = crc_add(*crc, block, piece);
	}
	return NULL;
}

/* Check the bytes from @at against the CRC that follows them, at @end. */
static const char *verify_range(struct cx2_fs2 *image, u32 at, u32 end)
{
	u16 crc = CRC_START;
	const char *fault;
	u32 stored;

	image->looked_at = at;
	fault = crc_range(image, at, end, &crc) ?: read_dword(image, end, &stored);
	if (fault || stored == crc_end(crc))
		return fault;

	/* A release leaves its GUIDs and their CRC to whoever burns it. */
	if (image->blank_ids && stored == CX2_FS2_NO_CRC &&
	    at + CX2_FS2_HEAD == image->guids.at)
		return NULL;
	return "the image is corrupt: a section fails its CRC";
}

const char *cx2_fs2_verify_section(struct cx2_fs2 *image,
				   struct cx2_fs2_span body)
{
	return verify_range(image, body.at - CX2_FS2_HEAD, body.at + body.size);
}

/* The CRC of the whole is taken with all ones in its own place. */
static const char *verify_whole(struct cx2_fs2 *image)
{
	u8 header[CX2_FS2_HEADER_SIZE];
	const char *fault;
	u16 stored, crc;

	image->looked_at = 0;
	fault = cx2_fs2_read(image, 0, header, sizeof(header));
	if (fault)
		return fault;

	stored = get_unaligned_be16(header + CX2_FS2_CRC + 2);
	if (stored == CX2_FS2_NO_CRC || (!stored && !image->promises_crc))
		return NULL;

	put_unaligned_be16(CX2_FS2_NO_CRC, header + CX2_FS2_CRC + 2);
	crc = crc_add(CRC_START, header, sizeof(header));
	fault = crc_range(image, sizeof(header), image->size, &crc);
	if (fault || stored == crc_end(crc))
		return fault;
	return "the image is corrupt: it fails its overall CRC";
}

const char *cx2_fs2_verify(struct cx2_fs2 *image)
{
	u32 at = CX2_FS2_HEADER_SIZE, block, type;
	const char *fault = NULL;
	struct cx2_fs2_span body;

	while (!fault && at < image->first_section) {
		block = at;
		fault = skip_boot_block(image, &at) ?:
			verify_range(image, block, at - CX2_FS2_TAIL);
	}
	while (!fault && at)
		fault = next_section(image, &at, &type, &body) ?:
			cx2_fs2_verify_section(image, body);
	return fault ?: verify_whole(image);
}

/* The version follows a mark anywhere in the ROM, and is little-endian. */
bool cx2_fs2_rom_version(struct cx2_fs2 *image, u16 version[3])
{
	const u32 needed = ROM_MARK_SIZE + ROM_VERSION_SIZE;
	u32 at = image->rom.at, end = at + image->rom.size, piece, i;
	u8 block[256];

	while (end - at >= needed) {
		piece = min(end - at, (u32)sizeof(block));
		if (cx2_fs2_read(image, at, block, piece))
			return false;

		for (i = 0; i + needed <= piece; i++, at++) {
			const u8 *found = block + i + ROM_MARK_SIZE;

			if (memcmp(block + i, ROM_MARK, ROM_MARK_SIZE))
				continue;
			version[0] = found[0];
			version[1] = found[6];
			version[2] = found[5] << 8 | found[4];
			return true;
		}
	}
	return false;
}
