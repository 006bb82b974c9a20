// SPDX-License-Identifier: GPL-2.0-only
/* cx2chassis: the switches and cables between emulated blades. */
#include <signal.h>
#include <sys/prctl.h>

#include "chassis.h"

struct chassis chassis;

static char *directory, **commands;

static const GOptionEntry options[] = {
	{ "dir", 0, 0, G_OPTION_ARG_FILENAME, &directory,
	  "Make the sockets \"wire\" and \"control\" here", "DIR" },
	{ "pcap", 0, 0, G_OPTION_ARG_FILENAME, &chassis.capture_dir,
	  "Record every card port's packets here", "DIR" },
	{ "command", 'c', 0, G_OPTION_ARG_FILENAME_ARRAY, &commands,
	  "Run this control command first; may be repeated", "LINE" },
	{}
};

static void parse_options(int argc, char **argv)
{
	GOptionContext *context = g_option_context_new("- switches for emulated blades");
	GError *error = NULL;

	g_option_context_add_main_entries(context, options, NULL);
	if (!g_option_context_parse(context, &argc, &argv, &error))
		errx(2, "%s", error->message);
	if (!directory || argc > 1)
		errx(2, "usage: cx2chassis --dir DIR [--pcap DIR] [-c LINE]...");
	if (chassis.capture_dir && g_mkdir_with_parents(chassis.capture_dir, 0777))
		err(1, "cannot make %s", chassis.capture_dir);
	g_option_context_free(context);
}

static void run_first_commands(void)
{
	for (char **line = commands; line && *line; line++) {
		json_t *answer = command_run(*line), *error = json_object_get(answer, "error");

		if (error)
			errx(2, "%s: %s", *line, json_string_value(error));
		json_decref(answer);
	}
}

static void listen_on(const char *name, bool (*listen)(const char *path))
{
	char *path = g_build_filename(directory, name, NULL);

	if (!listen(path))
		err(1, "cannot listen on %s", path);
	g_free(path);
}

static void remove_sockets(void)
{
	for (guint i = 0; i < chassis.sockets->len; i++)
		unlink(chassis.sockets->pdata[i]);
}

static gboolean quit(void *unused)
{
	g_main_loop_quit(chassis.loop);
	return G_SOURCE_REMOVE;
}

int main(int argc, char **argv)
{
	parse_options(argc, argv);
	chassis.loop = g_main_loop_new(NULL, false);
	chassis.nodes = g_tree_new((GCompareFunc)strcmp);
	chassis.cards = g_tree_new((GCompareFunc)strcmp);
	chassis.sockets = g_ptr_array_new();
	atexit(remove_sockets);

	signal(SIGPIPE, SIG_IGN);
	g_unix_signal_add(SIGTERM, quit, NULL);
	g_unix_signal_add(SIGINT, quit, NULL);
	prctl(PR_SET_PDEATHSIG, SIGTERM);

	run_first_commands();
	listen_on("wire", cards_listen);
	listen_on("control", control_listen);
	puts("ready");
	fflush(stdout);
	g_main_loop_run(chassis.loop);
	return 0;
}
