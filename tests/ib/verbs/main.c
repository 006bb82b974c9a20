// SPDX-License-Identifier: GPL-2.0-only
/* usage: verbs PORT[,PORT] GROUP_OR_CHECK... */
#include <poll.h>
#include <stdio.h>
#include <sys/wait.h>

#include "check.h"

#define PATIENCE_SECONDS	300

struct ibv_context *context;
struct end a, b;

void require_equal(long long got, long long wanted, const char *what, const char *file,
		   int line)
{
	if (got == wanted)
		return;
	printf("%s:%d: %s is %lld, not %lld (errno: %m)\n", file, line, what, got, wanted);
	exit(1);
}

/* The test on the host waits for this before it acts. */
void tell_host(const char *word)
{
	printf("%s\n", word);
}

void open_context(void)
{
	struct ibv_device **devices = ibv_get_device_list(NULL);

	require(devices && devices[0]);
	context = ibv_open_device(devices[0]);
	require(context);
}

static bool is_port_event(enum ibv_event_type type)
{
	return type == IBV_EVENT_PORT_ACTIVE || type == IBV_EVENT_PORT_ERR ||
	       type == IBV_EVENT_LID_CHANGE || type == IBV_EVENT_PKEY_CHANGE ||
	       type == IBV_EVENT_SM_CHANGE || type == IBV_EVENT_GID_CHANGE ||
	       type == IBV_EVENT_CLIENT_REREGISTER;
}

static struct ibv_async_event take_event(void)
{
	struct ibv_async_event event;

	equal(ibv_get_async_event(context, &event), 0);
	ibv_ack_async_event(&event);
	return event;
}

struct ibv_async_event expect_event(enum ibv_event_type type)
{
	struct ibv_async_event event;

	do {
		event = take_event();
	} while (is_port_event(event.event_type));
	equal(event.event_type, type);
	return event;
}

bool has_event(void)
{
	struct pollfd async = { .fd = context->async_fd, .events = POLLIN };

	while (poll(&async, 1, 0) > 0)
		if (!is_port_event(take_event().event_type))
			return true;
	return false;
}

/* Nothing is destroyed: each exit also tries the kernel's own clean-up. */
static bool passes(const struct check *check)
{
	int status;

	if (!fork()) {
		alarm(PATIENCE_SECONDS);
		open_context();
		check->run();
		exit(0);
	}
	wait(&status);
	printf("%s %s\n", status ? "FAILED" : "ok", check->name);
	return !status;
}

int main(int argc, char **argv)
{
	const struct check *const *check;
	int i, failures = 0, found;
	char *rest;

	require(argc > 2);
	setlinebuf(stdout);
	a.port = strtol(argv[1], &rest, 10);
	b.port = *rest ? atoi(rest + 1) : a.port;

	for (i = 2; i < argc; i++) {
		found = 0;
		for (check = __start_checks; check < __stop_checks; check++) {
			if (strcmp(argv[i], (*check)->group) && strcmp(argv[i], (*check)->name))
				continue;
			found++;
			failures += !passes(*check);
		}
		require(found);
	}
	return !!failures;
}
