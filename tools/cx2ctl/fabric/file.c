// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "file.h"

static struct {
	const char *path;
	char *scratch;
	bool replace;
} output;

struct file file_read(const char *path)
{
	FILE *in = strcmp(path, "-") ? fopen(path, "r") : stdin;
	GString *content = g_string_new(NULL);
	struct file file = { .path = path };
	char block[1 << 16];
	struct stat status;
	size_t got;

	if (!in || fstat(fileno(in), &status))
		die("%s: %s", path, g_strerror(errno));
	do {
		if (status.st_size > MAX_BYTES || content->len > MAX_BYTES)
			die("%s: larger than the limit of %d MiB", path, MAX_MIB);
		got = fread(block, 1, sizeof(block), in);
		g_string_append_len(content, block, got);
	} while (got);
	if (ferror(in))
		die("%s: %s", path, g_strerror(errno));
	if (in != stdin)
		fclose(in);
	if (!content->len)
		die("%s: the file is empty", path);

	file.size = content->len;
	file.data = g_string_free(content, FALSE);
	return file;
}

static void remove_scratch(void)
{
	unlink(output.scratch);
}

static G_NORETURN void output_failed(int error)
{
	if (error == EEXIST)
		die("%s exists; give --force to replace it", output.path);
	die("cannot write %s: %s", output.path, g_strerror(error));
}

const char *output_begin(const char *path, bool replace)
{
	struct stat status;
	int fd;

	output.path = path;
	output.replace = replace;
	if (!lstat(path, &status)) {
		if (!S_ISREG(status.st_mode))
			die("%s exists and is not a plain file", path);
		if (!replace)
			output_failed(EEXIST);
	}
	output.scratch = text("%s/.cx2ctl-XXXXXX", g_path_get_dirname(path));
	fd = g_mkstemp_full(output.scratch, O_WRONLY, 0666);
	if (fd < 0)
		output_failed(errno);
	close(fd);
	atexit(remove_scratch);
	return output.scratch;
}

void output_commit(void)
{
	/* Claims the name first, in a way that NFS and FAT support too. */
	if (!output.replace) {
		int fd = open(output.path, O_WRONLY | O_CREAT | O_EXCL, 0666);

		if (fd < 0)
			output_failed(errno);
		close(fd);
	}
	if (rename(output.scratch, output.path))
		output_failed(errno);
}

void file_write(const char *path, const char *content)
{
	FILE *out = fopen(path, "w");

	if (!out || fputs(content, out) < 0 || fclose(out))
		output_failed(errno);
}

const char *file_extension(const char *path)
{
	const char *dot = strrchr(path, '.');

	return dot && !strchr(dot, '/') ? g_ascii_strdown(dot + 1, -1) : "";
}
