// SPDX-License-Identifier: GPL-2.0-only
/* The control socket: a line of text in, a line of JSON out. */
#include <sys/socket.h>

#include "chassis.h"

#define MAX_LINE	32768

static gboolean client_readable(int fd, GIOCondition condition, void *data)
{
	char buf[MAX_LINE], *end;
	ssize_t len = read(fd, buf, sizeof(buf));
	GString *input = data;

	if (len <= 0 || input->len > MAX_LINE) {
		if (len > 0)
			dprintf(fd, "{\"ok\":false,\"error\":\"the line is too long\"}\n");
		g_string_free(input, true);
		close(fd);
		return G_SOURCE_REMOVE;
	}
	g_string_append_len(input, buf, len);
	while ((end = memchr(input->str, '\n', input->len))) {
		json_t *answer;
		char *text;

		*end = '\0';
		answer = command_run(input->str);
		text = json_dumps(answer, JSON_COMPACT);
		dprintf(fd, "%s\n", text);
		free(text);
		json_decref(answer);
		g_string_erase(input, 0, end + 1 - input->str);
	}
	return G_SOURCE_CONTINUE;
}

static gboolean accept_client(int listener, GIOCondition condition, void *unused)
{
	int fd = accept4(listener, NULL, NULL, SOCK_CLOEXEC);

	if (fd >= 0)
		g_unix_fd_add(fd, G_IO_IN, client_readable, g_string_new(""));
	return G_SOURCE_CONTINUE;
}

bool control_listen(const char *path)
{
	return unix_listen(path, SOCK_STREAM, accept_client, NULL);
}
