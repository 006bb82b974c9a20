// SPDX-License-Identifier: GPL-2.0-only
/* cx2ctl selftest. Its report goes to strangers, so it identifies no machine. */
#include <stdio.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "commands.h"
#include "devlink.h"
#include "selftest.h"

#define LINK_WAIT_TENTHS	100
#define LOG_LINES		40

/* MACs, GUIDs, GIDs and IP addresses, and interfaces named after a MAC. */
#define ADDRESSES	"(?:[[:xdigit:]]{0,4}:){3,}[[:xdigit:]]{1,4}|" \
			"[[:xdigit:]]{1,4}::[[:xdigit:]:]*|" \
			"[[:xdigit:]]{12,}|(?:\\d{1,3}\\.){3}\\d{1,3}"

struct report {
	GString *text;
	json_t *tests;		/* of the card under test */
	int counts[FAILED + 1];
	bool may_disturb;
};

static G_GNUC_PRINTF(2, 3) void add_line(struct report *report, const char *fmt, ...)
{
	va_list args;
	char *line;

	va_start(args, fmt);
	line = g_strdup_vprintf(fmt, args);
	va_end(args);
	g_string_append_printf(report->text, "%s\n", line);
	say("%s", line);
	fflush(stdout);
}

static void add_fact(struct report *report, json_t *object, const char *key, const char *value)
{
	json_object_set_new(object, key, json_text(value));
	add_line(report, "  %-12s%s", key, value ?: "-");
}

static void add_test(struct report *report, const char *name, struct outcome outcome)
{
	static const char *const verdicts[] = { "passed", "skipped", "failed" };

	report->counts[outcome.verdict]++;
	add_line(report, "  %-9s%s: %s", verdicts[outcome.verdict], name, outcome.detail);
	json_array_append_new(report->tests, json_pack("{ssssso}", "test", name,
						       "result", verdicts[outcome.verdict],
						       "detail", json_text(outcome.detail)));
}

static struct outcome without_link(const struct card_port *port)
{
	return skipped(port_link(port) == LINK_INITIALIZING ?
		       "no subnet manager has activated the port" : "the port has no link");
}

static struct outcome try_ethernet(struct report *report, const struct card_port *port,
				   bool in_use)
{
	if (port_link(port) != LINK_ACTIVE)
		return without_link(port);
	if (in_use && !report->may_disturb &&
	    !confirm(format("%s is in use, and a loopback test cuts it off for a moment. Test it?",
			    port->netdev)))
		return skipped("the port is in use");
	return test_ethernet_loopback(port);
}

static void raise_link(const struct card_port *port)
{
	if (set_interface(port, true))
		return;
	for (int i = 0; i < LINK_WAIT_TENTHS && port_link(port) != LINK_ACTIVE; i++)
		g_usleep(G_USEC_PER_SEC / 10);
}

static void test_port(struct report *report, const struct card_port *port)
{
	bool idle = port_link(port) == LINK_DISABLED;

	if (idle)
		raise_link(port);
	if (is(port->type, "eth") && port->netdev)
		add_test(report, format("port %d Ethernet loopback", port->number),
			 try_ethernet(report, port, !idle));
	add_test(report, format("port %d RDMA loopback", port->number),
		 port_link(port) == LINK_ACTIVE ? test_rdma_loopback(port) : without_link(port));
	if (idle)
		set_interface(port, false);
}

static void describe_card(struct report *report, json_t *object, struct card *card)
{
	struct card_info info = card_info(card);

	add_line(report, "Card %s", card->address);
	add_fact(report, object, "chip", format("MT%d %X", card->device, card->revision));
	add_fact(report, object, "subsystem",
		 format("%04x:%04x", (int)attribute_number(card->folder, "subsystem_vendor"),
			(int)attribute_number(card->folder, "subsystem_device")));
	add_fact(report, object, "part", info.part);
	add_fact(report, object, "psid", info.psid);
	add_fact(report, object, "firmware", info.running);
	add_fact(report, object, "stored", info.stored);
	add_fact(report, object, "pcie", card_pcie_link(card, "current"));
	add_fact(report, object, "driver", card->driver);
	for (struct card_port *port = card->ports; port->card; port++)
		add_fact(report, object, format("port%d", port->number),
			 format("%s (wanted %s, sensed %s), %s, %s", port->type, port->wanted,
				port_sensed(port), link_names[port_link(port)],
				port_rate(port) ?: "no rate"));
}

static json_t *test_card(struct report *report, struct card *card)
{
	json_t *object = json_pack("{ss}", "address", card->address);

	describe_card(report, object, card);
	report->tests = json_array();
	json_object_set_new(object, "tests", report->tests);
	if (!is(card->driver, OUR_DRIVER)) {
		add_test(report, "driver",
			 failed(OUR_DRIVER " does not have the card; see 'cx2ctl doctor'"));
		return object;
	}

	add_test(report, "commands", test_commands(card));
	add_test(report, "interrupts", test_interrupts(card));
	for (struct card_port *port = card->ports; port->card; port++)
		test_port(report, port);
	return object;
}

static json_t *describe_host(struct report *report)
{
	json_t *object = json_object();
	struct utsname host;

	uname(&host);
	add_line(report, "Host");
	add_fact(report, object, "system", g_get_os_info(G_OS_INFO_KEY_PRETTY_NAME));
	add_fact(report, object, "kernel", format("%s %s", host.release, host.machine));
	add_fact(report, object, "machine", attribute("/sys/class/dmi/id", "product_name"));
	add_fact(report, object, "iommu",
		 *paths_matching("/sys/kernel/iommu_groups/*") ? "on" : "off");
	add_fact(report, object, "release", CX2_VERSION);
	return object;
}

static json_t *add_log(struct report *report)
{
	GRegex *addresses = g_regex_new(ADDRESSES, G_REGEX_RAW, 0, NULL);
	GPtrArray *lines = kernel_log(OUR_DRIVER, LOG_DEBUG);
	json_t *log = json_array();

	add_line(report, "Kernel log");
	for (int i = MAX((int)lines->len - LOG_LINES, 0); i < lines->len; i++) {
		const char *line = lines->pdata[i];

		/* The command line can name disks and hosts. */
		if (strstr(line, "ommand line:"))
			continue;
		line = g_regex_replace_literal(addresses, line, -1, 0, "[removed]", 0, NULL);
		add_line(report, "  %s", line);
		json_array_append_new(log, json_text(line));
	}
	return log;
}

int selftest_main(int argc, char **argv)
{
	struct report report = { g_string_new(NULL) };
	const char *path = NULL, *name;
	gboolean yes = FALSE;
	const GOptionEntry options[] = {
		{ "output", 'o', 0, G_OPTION_ARG_FILENAME, &path,
		  "Also write the report to this new file", "FILE" },
		{ "yes", 'y', 0, G_OPTION_ARG_NONE, &yes, "Test ports in use without asking" },
		{}
	};
	const struct syntax syntax = { "[CARD]", "Test commands, interrupts and loopback.",
				       options, 0, 1 };
	json_t *result, *tested = json_array();
	struct card **cards;

	name = *parse_options(&syntax, argv);
	cards = cards_named(name);
	need_root("test a card");
	if (path && !access(path, F_OK))
		die("%s exists; name a new file for the report", path);

	report.may_disturb = yes;
	result = json_pack("{soso}", "host", describe_host(&report), "cards", tested);
	for (; *cards; cards++)
		json_array_append_new(tested, test_card(&report, *cards));
	json_object_set_new(result, "log", add_log(&report));
	add_line(&report, "%d passed, %d skipped, %d failed", report.counts[PASSED],
		 report.counts[SKIPPED], report.counts[FAILED]);

	if (path)
		write_whole(path, report.text->str, report.text->len);
	return finish(result, report.counts[FAILED] ? EXIT_FINDINGS : EXIT_CLEAN);
}
