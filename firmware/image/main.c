// SPDX-License-Identifier: GPL-2.0-only
/* cx2image: writes a synthetic firmware image, which only the model can boot. */
#include <err.h>
#include <stdio.h>

#include "flash/fs2.h"

static char *version = "2.9.1000", *rom = "3.3.400", *psid = "DEL08F0120009", *flash;
static gint64 guid = 0x0002c90300000100;
static int device = 0x673c, size_kib = 150, chunk_kib = 64, seed = 1;

static const GOptionEntry options[] = {
	{ "version", 0, 0, G_OPTION_ARG_STRING, &version, "Firmware version", "2.9.1000" },
	{ "rom", 0, 0, G_OPTION_ARG_STRING, &rom, "Boot ROM version; 0.0.0 for none", "3.3.400" },
	{ "psid", 0, 0, G_OPTION_ARG_STRING, &psid, "Board identifier", "DEL08F0120009" },
	{ "device", 0, 0, G_OPTION_ARG_INT, &device, "PCI device id", "0x673c" },
	{ "guid", 0, 0, G_OPTION_ARG_INT64, &guid, "Node GUID", "0x0002c90300000100" },
	{ "size", 0, 0, G_OPTION_ARG_INT, &size_kib, "KiB of code", "150" },
	{ "chunk", 0, 0, G_OPTION_ARG_INT, &chunk_kib, "KiB in a chunk, or 0 for not fail-safe",
	  "64" },
	{ "seed", 0, 0, G_OPTION_ARG_INT, &seed, "Seed of the code's bytes", "1" },
	{ "flash", 0, 0, G_OPTION_ARG_STRING, &flash,
	  "Write a whole flash, with the image in these chunks", "even|odd" },
	{}
};

static void parse_version(const char *text, u16 *parts)
{
	char rest;

	if (sscanf(text, "%hu.%hu.%hu%c", &parts[0], &parts[1], &parts[2], &rest) != 3)
		errx(2, "a version has three numbers, unlike %s", text);
}

static struct fs2_image describe(void)
{
	struct fs2_image image = {
		.device_id = device,
		.guid = guid,
		.log_chunk = chunk_kib ? g_bit_nth_lsf(chunk_kib, -1) + 10 : 0,
		.code_size = size_kib * 1024u,
		.seed = seed,
	};

	parse_version(version, image.version);
	parse_version(rom, image.rom_version);
	if (g_strlcpy(image.psid, psid, sizeof(image.psid)) > FS2_PSID_SIZE)
		errx(2, "a PSID has at most %d characters", FS2_PSID_SIZE);
	if (size_kib < 0 || size_kib > 16384)
		errx(2, "--size is 0 to 16384");
	if (chunk_kib && (chunk_kib & (chunk_kib - 1) || image.log_chunk < FS2_MIN_LOG_CHUNK ||
			  image.log_chunk > FS2_MAX_LOG_CHUNK))
		errx(2, "--chunk is 0, or a power of two from 64 to 1024");
	if (flash && strcmp(flash, "even") && strcmp(flash, "odd"))
		errx(2, "--flash is even or odd");
	return image;
}

int main(int argc, char **argv)
{
	GOptionContext *context = g_option_context_new("FILE");
	static u8 chip[FLASH_SIZE];
	struct fs2_image image;
	GError *error = NULL;
	GByteArray *built;

	g_option_context_add_main_entries(context, options, NULL);
	if (!g_option_context_parse(context, &argc, &argv, &error))
		errx(2, "%s", error->message);
	if (argc != 2)
		errx(2, "usage: cx2image [OPTION]... FILE");
	image = describe();
	built = fs2_build(&image);
	memset(chip, 0xff, sizeof(chip));
	if (flash && !fs2_place(chip, built, image.log_chunk, !strcmp(flash, "odd")))
		errx(2, "the image does not fit in the %s chunks", flash);
	if (!g_file_set_contents(argv[1], (char *)(flash ? chip : built->data),
				 flash ? sizeof(chip) : built->len, &error))
		errx(1, "%s", error->message);
	return 0;
}
