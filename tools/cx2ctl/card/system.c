// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <unistd.h>

#include "system.h"

#define LOG_RECORD_SIZE	8192

char *attribute(const char *folder, const char *name)
{
	g_autofree char *path = g_build_filename(folder, name, NULL);
	char *text;

	if (!folder || !g_file_get_contents(path, &text, NULL, NULL))
		return NULL;
	return g_strstrip(text);
}

int64_t attribute_number(const char *folder, const char *name)
{
	g_autofree char *text = attribute(folder, name);

	return text && g_ascii_isdigit(*text) ? g_ascii_strtoll(text, NULL, 0) : -1;
}

int attribute_write(const char *folder, const char *name, const char *text)
{
	g_autofree char *path = g_build_filename(folder, name, NULL);
	int fd = open(path, O_WRONLY), error;

	if (fd < 0)
		return errno;
	error = dprintf(fd, "%s\n", text) < 0 ? errno : 0;
	close(fd);
	return error;
}

char **paths_matching(const char *pattern)
{
	glob_t found;

	if (glob(pattern, 0, NULL, &found))
		return g_new0(char *, 1);
	return found.gl_pathv;
}

GByteArray *read_whole(const char *path, size_t limit)
{
	GByteArray *content = g_byte_array_new();
	int fd = open(path, O_RDONLY);
	uint8_t block[1 << 16];
	ssize_t got;

	while (fd >= 0 && (got = read(fd, block, sizeof(block))) > 0) {
		g_byte_array_append(content, block, got);
		if (content->len > limit)
			die("%s: larger than the limit of %s", path,
			    g_format_size_full(limit, G_FORMAT_SIZE_IEC_UNITS));
	}
	if (fd < 0 || got < 0)
		die("%s: %s", path, g_strerror(errno));
	close(fd);
	return content;
}

void write_whole(const char *path, const void *bytes, size_t size)
{
	GError *error = NULL;

	if (!access(path, F_OK) && !g_file_test(path, G_FILE_TEST_IS_REGULAR))
		die("%s exists and is not a plain file", path);
	if (!g_file_set_contents_full(path, bytes, size,
				      G_FILE_SET_CONTENTS_CONSISTENT |
				      G_FILE_SET_CONTENTS_DURABLE, 0644, &error))
		die("cannot write %s: %s", path, error->message);
}

bool run_program(char **output, const char *const *argv)
{
	/* The tools that we run are not on an ordinary user's path. */
	char *path = format("%s:/usr/sbin:/sbin", g_getenv("PATH") ?: "/usr/bin:/bin");
	char **environment = g_environ_setenv(g_get_environ(), "PATH", path, TRUE);
	char *printed;
	int status;

	if (!g_spawn_sync(NULL, (char **)argv, environment,
			  G_SPAWN_SEARCH_PATH_FROM_ENVP |
			  (output ? G_SPAWN_STDERR_TO_DEV_NULL : 0),
			  NULL, NULL, &printed, NULL, &status, NULL))
		return false;

	if (output)
		*output = printed;
	else
		fputs(printed, stderr);
	return !status;
}

static int log_fd(void)
{
	static int fd = -1;

	if (fd < 0)
		fd = open("/dev/kmsg", O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	return fd;
}

void kernel_log_skip(void)
{
	lseek(log_fd(), 0, SEEK_END);
}

GPtrArray *kernel_log(const char *text)
{
	GPtrArray *lines = g_ptr_array_new();
	char record[LOG_RECORD_SIZE], *line;
	ssize_t got;

	/* EPIPE says only that old records were overwritten. */
	while ((got = read(log_fd(), record, sizeof(record) - 1)) > 0 ||
	       (got < 0 && errno == EPIPE)) {
		record[MAX(got, 0)] = '\0';
		*strchrnul(record, '\n') = '\0';
		line = strchr(record, ';');
		if (line && strstr(line, text))
			g_ptr_array_add(lines, g_strdup(line + 1));
	}
	return lines;
}

const char *kernel_says(const char *address, const char *otherwise)
{
	const char *prefix = format("mlx_cx2 %s: ", address);
	GPtrArray *lines = kernel_log(prefix);

	for (int i = lines->len - 1; i >= 0; i--) {
		const char *message = strstr(lines->pdata[i], prefix) + strlen(prefix);

		/* The driver core adds that, after the driver has said why. */
		if (!g_str_has_prefix(message, "probe with driver"))
			return message;
	}
	return otherwise;
}

void need_root(const char *task)
{
	if (geteuid())
		die("only root can %s", task);
}

bool confirm(const char *question)
{
	char *answer = NULL;
	size_t size;

	fflush(stdout);
	fprintf(stderr, "%s [y/N] ", question);
	if (getline(&answer, &size, stdin) < 0) {
		fputs("no answer; --yes gives one in advance\n", stderr);
		return false;
	}
	g_strstrip(answer);
	return !g_ascii_strcasecmp(answer, "y") || !g_ascii_strcasecmp(answer, "yes");
}

void say(const char *fmt, ...)
{
	va_list args;

	if (json_wanted)
		return;
	va_start(args, fmt);
	vprintf(fmt, args);
	va_end(args);
	putchar('\n');
}

void show_fact(json_t *object, const char *key, const char *label, const char *value)
{
	json_object_set_new(object, key, json_text(value));
	if (value)
		say("  %-16s%s", label, value);
}

int finish(json_t *value, int status)
{
	if (json_wanted)
		json_print(value);
	return status;
}
