// SPDX-License-Identifier: GPL-2.0-only
#include "fs2.h"

#define HEADER_ID		0x20	/* chip revision, and the CRC of the whole image */
#define HEADER_FAILSAFE		0x28
#define HEADER_INFO		0x2c
#define HEADER_SIZE		0x30
#define HEADER_GUIDS		0x34
#define HEADER_END		0x38
#define FAILSAFE		0x08
#define CHIP_REVISION		0xb0u
#define CHIP_ID			0x190

#define SECTION_HEADER		16
#define SECTION_NEXT		12
#define LAST_SECTION		0xff000000
#define BOOT_CODE_SIZE		1024
#define MAX_CODE_SECTION	0x8000
#define ROM_BLOCK		512
#define ROM_SIZE		(4 * ROM_BLOCK)
#define VSD_SIZE		208

enum section {
	SECTION_CODE = 1,
	SECTION_CONFIGURATION = 2,
	SECTION_ROM = 5,
	SECTION_GUIDS = 6,
	SECTION_INFO = 10,
};

enum tag {
	TAG_VERSION = 1,
	TAG_DEVICE = 3,
	TAG_PSID = 4,
	TAG_VSD = 5,
	TAG_VSD_VENDOR = 8,
	TAG_CHIPS = 10,
	TAG_TOOL_VERSION = 11,	/* mstflint checks the whole image's CRC only if this is there */
	TAG_END = 0xff,
};

static const u8 magic[] = {
	0x4d, 0x54, 0x46, 0x57, 0x8c, 0xdf, 0xd0, 0x00,
	0xde, 0xad, 0x92, 0x70, 0x41, 0x54, 0xbe, 0xef,
};

/* Polynomial 0x100b. The data is shifted in from below, and 16 zero bits follow it. */
static u16 crc16(const u8 *data, size_t len)
{
	static u16 table[256];
	u16 crc = 0xffff;

	for (int i = table[255] ? 256 : 0; i < 256; i++) {
		table[i] = i << 8;
		for (int bit = 0; bit < 8; bit++)
			table[i] = table[i] << 1 ^ (table[i] & 0x8000 ? 0x100b : 0);
	}
	for (size_t i = 0; i < len + 2; i++)
		crc = (crc << 8 | (i < len ? data[i] : 0)) ^ table[crc >> 8];
	return ~crc;
}

/* The top byte makes the four sum to zero. */
static u32 with_checksum(u32 value)
{
	value &= 0xffffff;
	return value | -(value + (value >> 8) + (value >> 16)) << 24;
}

static void append(GByteArray *out, u32 value)
{
	value = htobe32(value);
	g_byte_array_append(out, (u8 *)&value, sizeof(value));
}

static u8 *append_zeros(GByteArray *out, size_t len)
{
	g_byte_array_set_size(out, out->len + len);
	return memset(out->data + out->len - len, 0, len);
}

static void append_random(GByteArray *out, GRand *random, size_t len)
{
	for (size_t i = 0; i < len; i += sizeof(u32))
		append(out, g_rand_int(random));
}

static void append_boot_block(GByteArray *out, GRand *random)
{
	u32 start = out->len;

	append(out, 0x1000);
	append(out, BOOT_CODE_SIZE / 4);
	append_random(out, random, BOOT_CODE_SIZE + 4);
	append(out, crc16(out->data + start, out->len - start));
}

/* Returns the offset of the body, for end_section(). */
static u32 begin_section(GByteArray *out, enum section type)
{
	put32(append_zeros(out, SECTION_HEADER), type);
	return out->len;
}

static void end_section(GByteArray *out, u32 body, bool last)
{
	u8 *header = out->data + body - SECTION_HEADER;

	put32(header + 4, (out->len - body) / 4);
	put32(header + SECTION_NEXT, last ? LAST_SECTION : out->len + 4);
	append(out, crc16(header, out->data + out->len - header));
}

static void append_guids(GByteArray *out, u64 guid)
{
	u64 mac = (guid >> 16 & 0xffffff000000) | (guid & 0xffffff);
	u32 body = begin_section(out, SECTION_GUIDS);

	for (int i = 0; i < 6; i++)
		put64(append_zeros(out, sizeof(guid)), i < 4 ? guid + i : mac + i - 4);
	end_section(out, body, false);
	put32(out->data + HEADER_GUIDS, body);
}

static u8 *append_tag(GByteArray *out, enum tag tag, u32 len)
{
	append(out, (u32)tag << 24 | len);
	return append_zeros(out, len);
}

static void append_version(GByteArray *out, enum tag tag, const u16 version[3])
{
	u8 *value = append_tag(out, tag, 8);

	put16(value, version[0]);
	put16(value + 4, version[1]);
	put16(value + 6, version[2]);
}

static void append_info(GByteArray *out, const struct fs2_image *image)
{
	u32 body = begin_section(out, SECTION_INFO);

	append_version(out, TAG_VERSION, image->version);
	put32(append_tag(out, TAG_DEVICE, 4), image->device_id);
	memcpy(append_tag(out, TAG_PSID, FS2_PSID_SIZE), image->psid, strlen(image->psid));
	append_tag(out, TAG_VSD, VSD_SIZE);
	put32(append_tag(out, TAG_VSD_VENDOR, 4), 0x15b3);
	put32(append_tag(out, TAG_CHIPS, 4), CHIP_REVISION << 16 | CHIP_ID);
	append_version(out, TAG_TOOL_VERSION, (u16[]){ 1, 0, 0 });
	append_tag(out, TAG_END, 0);
	end_section(out, body, false);
	put32(out->data + HEADER_INFO, with_checksum(body));
}

/* A PCI option ROM with the signature of a PXE ROM for both kinds of port. */
static void append_rom(GByteArray *out, const struct fs2_image *image)
{
	const u16 *version = image->rom_version;
	u32 signature[] = {
		htole32(0x10 << 16 | version[0]),
		htole32((u32)version[1] << 16 | version[2]),
		htole32((u32)image->device_id << 16 | 0xff),
	};
	u32 body = begin_section(out, SECTION_ROM);
	u8 *rom = append_zeros(out, ROM_SIZE);

	put16(rom, 0x55aa);
	rom[2] = ROM_SIZE / ROM_BLOCK;
	memcpy(rom + 0x40, "mlxsign:", 8);
	memcpy(rom + 0x48, signature, sizeof(signature));
	for (int i = 0; i < ROM_SIZE - 1; i++)
		rom[ROM_SIZE - 1] -= rom[i];
	end_section(out, body, false);
}

static void append_filler(GByteArray *out, enum section type, GRand *random, u32 len, bool last)
{
	u32 body = begin_section(out, type);

	append_random(out, random, len);
	end_section(out, body, last);
}

GByteArray *fs2_build(const struct fs2_image *image)
{
	GRand *random = g_rand_new_with_seed(image->seed);
	GByteArray *out = g_byte_array_new();
	u32 len;

	memcpy(append_zeros(out, HEADER_END), magic, sizeof(magic));
	append_boot_block(out, random);
	append_boot_block(out, random);
	append_filler(out, SECTION_CONFIGURATION, random, 256, false);
	append_guids(out, image->guid);
	append_info(out, image);
	if (image->rom_version[0] || image->rom_version[1] || image->rom_version[2])
		append_rom(out, image);
	for (u32 left = image->code_size; left; left -= len) {
		len = MIN(left, MAX_CODE_SECTION);
		append_filler(out, SECTION_CODE, random, len, false);
	}
	append_filler(out, SECTION_CONFIGURATION, random, 64, true);
	g_rand_free(random);

	if (image->log_chunk)
		put32(out->data + HEADER_FAILSAFE,
		      with_checksum(FAILSAFE | (image->log_chunk - FS2_MIN_LOG_CHUNK)));
	put32(out->data + HEADER_SIZE, out->len);
	put32(out->data + HEADER_ID, CHIP_REVISION << 24 | 0xffff);
	put16(out->data + HEADER_ID + 2, crc16(out->data, out->len));
	return out;
}

/* Two fail-safe images share the flash, chunk by chunk in turn. */
static u32 flash_address(u32 offset, u8 log_chunk, bool odd)
{
	u32 within = BIT(log_chunk) - 1;

	return log_chunk ? (offset & ~within) << 1 | odd << log_chunk | (offset & within) : offset;
}

bool fs2_place(u8 *flash, const GByteArray *built, u8 log_chunk, bool odd)
{
	if (built->len > FLASH_SIZE >> !!log_chunk || (odd && !log_chunk))
		return false;
	for (u32 i = 0; i < built->len; i++)
		flash[flash_address(i, log_chunk, odd)] = built->data[i];
	return true;
}

int fs2_find(const u8 *flash)
{
	for (u32 start = 0; start < FLASH_SIZE; start = start ? start * 2 : BIT(FS2_MIN_LOG_CHUNK))
		if (!memcmp(flash + start, magic, sizeof(magic)))
			return start;
	return -1;
}

static void read_info(struct fs2_image *image, const u8 *tag, const u8 *end)
{
	for (u32 len; end - tag >= 4 && end - tag - 4 >= (len = get32(tag) & 0xffffff);
	     tag += 4 + len) {
		if (tag[0] == TAG_VERSION && len >= 8) {
			image->version[0] = get16(tag + 4);
			image->version[1] = get16(tag + 8);
			image->version[2] = get16(tag + 10);
		} else if (tag[0] == TAG_DEVICE && len >= 4) {
			image->device_id = get32(tag + 4);
		} else if (tag[0] == TAG_PSID && len >= FS2_PSID_SIZE) {
			memcpy(image->psid, tag + 4, FS2_PSID_SIZE);
		}
	}
}

/* Boot blocks and sections both give their size in their second dword, and end in a CRC. */
static bool read_parts(struct fs2_image *image, const u8 *data, u32 size)
{
	u32 at = HEADER_END, next;

	for (int part = 0; at != LAST_SECTION; part++, at = next) {
		bool boot = part < 2;
		const u8 *body;
		u64 len;

		if (at > size - SECTION_HEADER)
			return false;
		len = 4ull * get32(data + at + 4) + SECTION_HEADER - (boot ? 4 : 0);
		if (at + len + 4 > size || get32(data + at + len) != crc16(data + at, len))
			return false;
		next = boot ? at + len + 4 : get32(data + at + SECTION_NEXT);
		body = data + at + SECTION_HEADER;
		if (next <= at)
			return false;
		if (!boot && get32(data + at) == SECTION_INFO)
			read_info(image, body, data + at + len);
		if (!boot && get32(data + at) == SECTION_GUIDS && len >= SECTION_HEADER + 8)
			image->guid = get64(body);
	}
	return image->device_id && image->guid;
}

bool fs2_load(const u8 *flash, u32 start, struct fs2_image *image)
{
	u32 failsafe, size;
	bool whole;
	u8 *data;

	if (start > FLASH_SIZE - HEADER_END)
		return false;
	failsafe = get32(flash + start + HEADER_FAILSAFE);
	size = get32(flash + start + HEADER_SIZE);
	*image = (struct fs2_image){
		.log_chunk = failsafe & FAILSAFE ? FS2_MIN_LOG_CHUNK + (failsafe & 7) : 0,
	};
	if (failsafe != with_checksum(failsafe) || image->log_chunk > FS2_MAX_LOG_CHUNK ||
	    (start && (!image->log_chunk || start != BIT(image->log_chunk))) ||
	    size < HEADER_END || size > FLASH_SIZE >> !!image->log_chunk)
		return false;
	data = g_malloc(size);
	for (u32 i = 0; i < size; i += BIT(FS2_MIN_LOG_CHUNK))
		memcpy(data + i, flash + flash_address(i, image->log_chunk, start),
		       MIN(size - i, BIT(FS2_MIN_LOG_CHUNK)));
	whole = read_parts(image, data, size);
	g_free(data);
	return whole;
}
