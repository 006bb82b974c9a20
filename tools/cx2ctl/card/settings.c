// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>
#include <unistd.h>

#include "settings.h"

#define STOCK_FILE	"/etc/rdma/mlx4.conf"
#define STOCK_FILE_LIMIT (1 << 20)
#define BYTE_ORDER_MARK	"\xef\xbb\xbf"
/* The kernel's limit on a string parameter. */
#define MAX_OPTION	1024

const char *port_type_named(const char *name)
{
	static const char *const names[][2] = {
		{ "ib", "infiniband" }, { "eth", "ethernet" }, { "auto", "auto" },
	};

	for (int i = 0; i < G_N_ELEMENTS(names); i++)
		if (!g_ascii_strcasecmp(name, names[i][0]) ||
		    !g_ascii_strcasecmp(name, names[i][1]))
			return names[i][0];
	return NULL;
}

static char **words_of(const char *line)
{
	return g_regex_split_simple("\\s+", g_strstrip(g_strdup(line)), G_REGEX_RAW, 0);
}

/* modprobe knows its folders, their order and the kernel's command line. */
static const char *module_option(const char *module, const char *name)
{
	const char *line_start = format("options %s ", module);
	const char *word_start = format("%s=", name);
	const char *value = NULL;
	char *config;

	/* A kernel that does not exist has no aliases to list as well. */
	if (!run(&config, "modprobe", "--showconfig", "--set-version", "none"))
		die("cannot run 'modprobe --showconfig'; install kmod");

	for (char **line = g_strsplit(config, "\n", 0); *line; line++) {
		if (!g_str_has_prefix(*line, line_start))
			continue;
		for (char **word = words_of(*line); *word; word++)
			if (g_str_has_prefix(g_strdelimit(*word, "-", '_'), word_start))
				value = g_shell_unquote(*word + strlen(word_start), NULL);
	}
	return value;
}

struct setting *settings_entry(GPtrArray *settings, const char *address)
{
	struct setting *added, fallback = { .types = { "auto", "auto" } };

	for (int i = 0; i < settings->len; i++) {
		struct setting *entry = settings->pdata[i];

		if (!g_strcmp0(entry->address, address))
			return entry;
		if (!entry->address)
			fallback = *entry;
	}
	added = g_memdup2(&fallback, sizeof(fallback));
	added->address = address;
	g_ptr_array_add(settings, added);
	return added;
}

/* Returns false, and changes nothing, if a word makes no sense. */
static bool set_types(GPtrArray *settings, const char *card, const char *first,
		      const char *second)
{
	struct setting parsed = { card ? pci_address(card) : NULL,
				  { port_type_named(first), port_type_named(second) } };

	if ((card && !parsed.address) || !parsed.types[0] || !parsed.types[1])
		return false;
	*settings_entry(settings, parsed.address) = parsed;
	return true;
}

GPtrArray *settings_load(void)
{
	const char *option = module_option(OUR_DRIVER, "port_types");
	GPtrArray *settings = g_ptr_array_new();

	for (char **entry = g_strsplit(option ?: "", ",", 0); *entry; entry++) {
		char **sides = g_strsplit(*entry, "=", 2), **types;

		if (!*sides)
			continue;
		types = g_strsplit(sides[1] ?: sides[0], "/", 2);
		if (!*types || !set_types(settings, sides[1] ? sides[0] : NULL, types[0],
					  types[1] ?: types[0]))
			die("modprobe's option port_types=%s is malformed; mend it in /etc/modprobe.d",
			    option);
	}
	return settings;
}

static const char *stock_type(const char *number)
{
	static const char *const types[] = { "auto", "ib", "eth", "auto" };
	guint64 value = 0;

	if (number && !g_ascii_string_to_unsigned(number, 10, 0, 3, &value, NULL))
		return "";
	return types[value];
}

static void add_stock_option(GPtrArray *settings, GPtrArray *skipped)
{
	const char *option = module_option(STOCK_DRIVER, "port_type_array");
	char **numbers = g_strsplit(option ?: "", ",", 2);

	if (*numbers && !set_types(settings, NULL, stock_type(numbers[0]), stock_type(numbers[1])))
		g_ptr_array_add(skipped, format("port_type_array=%s", option));
}

static void add_stock_file(GPtrArray *settings, GPtrArray *skipped)
{
	GByteArray *content = read_whole(STOCK_FILE, STOCK_FILE_LIMIT);
	char *text = g_strndup((char *)content->data ?: "", content->len), **lines;

	if (strlen(text) != content->len) {
		g_ptr_array_add(skipped, STOCK_FILE ", which is not plain text");
		return;
	}
	if (g_str_has_prefix(text, BYTE_ORDER_MARK))
		text += strlen(BYTE_ORDER_MARK);

	lines = g_regex_split_simple("\r\n|\r|\n", text, G_REGEX_RAW, 0);
	for (int i = 0; lines[i]; i++) {
		char **words = words_of(g_strndup(lines[i], strcspn(lines[i], "#")));
		int count = g_strv_length(words);

		if (count && (count < 2 || count > 3 ||
			      !set_types(settings, words[0], words[1], words[2] ?: "auto")))
			g_ptr_array_add(skipped, format("line %d of " STOCK_FILE, i + 1));
	}
}

GPtrArray *settings_of_stock(GPtrArray *skipped)
{
	GPtrArray *settings = g_ptr_array_new();

	add_stock_option(settings, skipped);
	if (!access(STOCK_FILE, R_OK))
		add_stock_file(settings, skipped);
	return settings;
}

const char *settings_text(const GPtrArray *settings)
{
	GString *text = g_string_new(NULL);

	for (int i = 0; i < settings->len; i++) {
		const struct setting *entry = settings->pdata[i];

		g_string_append_printf(text, "%s%s%s%s/%s", i ? "," : "", entry->address ?: "",
				       entry->address ? "=" : "", entry->types[0],
				       entry->types[1]);
	}
	return text->str;
}

void settings_save(const GPtrArray *settings)
{
	const char *option = settings_text(settings);
	const char *content = format("# Written by 'cx2ctl port', which replaces this file whole.\n"
				     "options " OUR_DRIVER " port_types=%s\n", option);

	need_root("store port types");
	if (strlen(option) > MAX_OPTION)
		die("port_types would pass the kernel's limit of %d characters", MAX_OPTION);
	g_mkdir_with_parents(g_path_get_dirname(SETTINGS_FILE), 0755);
	write_whole(SETTINGS_FILE, content, strlen(content));
	if (!is(module_option(OUR_DRIVER, "port_types"), option))
		die("the types are in " SETTINGS_FILE ", but a port_types on the kernel's command line or in a later file of modprobe.d overrides them; remove that one");
}

void settings_refresh_initramfs(void)
{
	const char *tool = "/usr/lib/mlx-cx2/refresh-initramfs";

	/* Without our installation, no initramfs has the driver. */
	if (!access(tool, X_OK) && !run(NULL, tool))
		die("the types are in " SETTINGS_FILE ", but the initramfs could not be rebuilt, and will apply the old ones");
}
