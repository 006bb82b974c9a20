// SPDX-License-Identifier: GPL-2.0-only
/*
 * The lab's hand inside a blade. With --agent it runs the host's commands and
 * returns their output. Otherwise it is the guest's cx2lab command, whose
 * arguments the agent passes to the host. agent.py is the other end.
 */
#include <err.h>
#include <fcntl.h>
#include <glob.h>
#include <poll.h>
#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <linux/types.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>

#define MAX_PAYLOAD	(120 * 1024)
#define MAX_FDS		1024

enum frame_kind {
	FRAME_HELLO,
	FRAME_STDOUT,
	FRAME_STDERR,
	FRAME_EXIT,
	FRAME_RUN,
	FRAME_SIGNAL,
	FRAME_REQUEST,
};

struct frame {
	__u32 kind;
	__u32 job;
	__u32 length;
	char payload[MAX_PAYLOAD + 1];
};

#define HEADER_SIZE	offsetof(struct frame, payload)

/* What an open descriptor carries: a job's output, or a request. */
struct source {
	enum frame_kind kind;
	__u32 job;
};

struct child {
	pid_t pid;
	__u32 job;
};

static const struct sockaddr_un agent_address = { AF_UNIX, "/dev/cx2lab" };
static struct pollfd watched[MAX_FDS];
static struct source sources[MAX_FDS];
static struct child children[MAX_FDS];
static struct frame frame;
static int watched_count;
static int host;

static bool read_all(int fd, void *buffer, size_t length)
{
	for (ssize_t done; length; buffer += done, length -= done) {
		done = read(fd, buffer, length);
		if (done <= 0)
			return false;
	}
	return true;
}

static bool read_frame(int fd)
{
	if (!read_all(fd, &frame, HEADER_SIZE) || frame.length > MAX_PAYLOAD)
		return false;
	frame.payload[frame.length] = '\0';
	return read_all(fd, frame.payload, frame.length);
}

static void write_frame(int fd, enum frame_kind kind, __u32 job, size_t length)
{
	const void *next = &frame;

	frame.kind = kind;
	frame.job = job;
	frame.length = length;
	length += HEADER_SIZE;
	for (ssize_t done; length; next += done, length -= done) {
		done = write(fd, next, length);
		if (done < 0)
			return;
	}
}

static void watch(int fd, enum frame_kind kind, __u32 job)
{
	if (fd < 0 || fd >= MAX_FDS)
		errx(1, "too many commands at once");
	while (watched_count <= fd)
		watched[watched_count++].fd = -1;
	watched[fd] = (struct pollfd){ .fd = fd, .events = POLLIN };
	sources[fd] = (struct source){ kind, job };
}

static void unwatch(int fd)
{
	watched[fd].fd = -1;
	close(fd);
}

static int find_source(enum frame_kind kind, __u32 job)
{
	for (int fd = 0; fd < watched_count; fd++)
		if (watched[fd].fd >= 0 && sources[fd].kind == kind && sources[fd].job == job)
			return fd;
	return -1;
}

static struct child *find_child(pid_t pid)
{
	for (int i = 0; i < MAX_FDS; i++)
		if (children[i].pid == pid)
			return &children[i];
	return NULL;
}

static int output_pipe(enum frame_kind kind, __u32 job)
{
	int ends[2];

	if (pipe2(ends, O_CLOEXEC))
		err(1, "pipe");
	fcntl(ends[0], F_SETFL, O_NONBLOCK);
	watch(ends[0], kind, job);
	return ends[1];
}

static void start_job(__u32 job, const char *script)
{
	int output = output_pipe(FRAME_STDOUT, job);
	int errors = output_pipe(FRAME_STDERR, job);
	struct child *child = find_child(0);
	pid_t pid = child ? fork() : -1;
	sigset_t none;

	if (pid < 0)
		err(1, "fork");
	if (!pid) {
		sigemptyset(&none);
		sigprocmask(SIG_SETMASK, &none, NULL);
		setsid();
		dup2(output, STDOUT_FILENO);
		dup2(errors, STDERR_FILENO);
		execl("/bin/bash", "bash", "-ec", script, NULL);
		err(127, "bash");
	}
	*child = (struct child){ pid, job };
	close(output);
	close(errors);
}

static void signal_job(__u32 job, int number)
{
	/* A job that has only just been forked has no process group yet. */
	for (int i = 0; i < MAX_FDS; i++)
		if (children[i].pid && children[i].job == job && kill(-children[i].pid, number))
			kill(children[i].pid, number);
}

/* One read empties a pipe, since the payload is larger than a pipe's buffer. */
static void forward_output(int fd)
{
	ssize_t length = fd < 0 ? -1 : read(fd, frame.payload, MAX_PAYLOAD);

	if (length > 0)
		write_frame(host, sources[fd].kind, sources[fd].job, length);
	else if (!length)
		unwatch(fd);
}

/* A job ends with its shell, even if a daemon that it started keeps the pipes. */
static void reap_jobs(int signals)
{
	struct signalfd_siginfo info;
	int status;
	pid_t pid;

	read_all(signals, &info, sizeof(info));
	while ((pid = waitpid(-1, &status, WNOHANG)) > 0) {
		struct child *child = find_child(pid);

		if (!child)
			continue;
		forward_output(find_source(FRAME_STDOUT, child->job));
		forward_output(find_source(FRAME_STDERR, child->job));
		frame.payload[0] = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
		write_frame(host, FRAME_EXIT, child->job, 1);
		child->pid = 0;
	}
}

static void serve_host(void)
{
	if (!read_frame(host))
		errx(1, "the host has gone");
	if (frame.kind == FRAME_RUN)
		start_job(frame.job, frame.payload);
	else if (frame.kind == FRAME_SIGNAL)
		signal_job(frame.job, frame.payload[0]);
	else
		write_frame(find_source(FRAME_REQUEST, frame.job), frame.kind, 0, frame.length);
}

static void serve_source(int fd)
{
	if (sources[fd].kind != FRAME_REQUEST)
		forward_output(fd);
	else if (read_frame(fd))
		write_frame(host, FRAME_REQUEST, sources[fd].job, frame.length);
	else
		unwatch(fd);
}

/* The port's device appears, and then connects, a moment after its driver loads. */
static int open_host_port(void)
{
	struct pollfd port = { .fd = -1, .events = POLLOUT };
	glob_t found;

	while (glob("/dev/vport*p1", 0, NULL, &found))
		usleep(10000);
	while ((port.fd = open(found.gl_pathv[0], O_RDWR | O_CLOEXEC)) < 0)
		usleep(10000);
	while (poll(&port, 1, -1) < 0 || port.revents & POLLHUP)
		usleep(10000);
	globfree(&found);
	return port.fd;
}

static int listen_for_requests(void)
{
	int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);

	if (bind(fd, (const void *)&agent_address, sizeof(agent_address)) || listen(fd, SOMAXCONN))
		err(1, "%s", agent_address.sun_path);
	return fd;
}

static int catch_child_exits(void)
{
	sigset_t blocked;

	sigemptyset(&blocked);
	sigaddset(&blocked, SIGCHLD);
	sigaddset(&blocked, SIGPIPE);
	sigprocmask(SIG_SETMASK, &blocked, NULL);
	return signalfd(-1, &blocked, SFD_CLOEXEC);
}

static int run_agent(const char *folder)
{
	int listener = listen_for_requests();
	int signals = catch_child_exits();
	__u32 requests = 0;

	if (chdir(folder) || !freopen("/dev/null", "r", stdin))
		err(1, "%s", folder);
	host = open_host_port();
	watch(host, FRAME_HELLO, 0);
	watch(signals, FRAME_HELLO, 0);
	watch(listener, FRAME_HELLO, 0);
	write_frame(host, FRAME_HELLO, 0, 0);

	for (;;) {
		if (poll(watched, watched_count, -1) < 0)
			continue;
		for (int fd = 0; fd < watched_count; fd++) {
			if (watched[fd].fd < 0 || !watched[fd].revents)
				continue;
			if (fd == host)
				serve_host();
			else if (fd == signals)
				reap_jobs(signals);
			else if (fd == listener)
				watch(accept4(fd, NULL, NULL, SOCK_CLOEXEC), FRAME_REQUEST,
				      ++requests);
			else
				serve_source(fd);
		}
	}
}

static int run_request(char **words)
{
	int agent = socket(AF_UNIX, SOCK_STREAM, 0);
	size_t length = 0;

	for (; *words; words++) {
		if (length + strlen(*words) >= MAX_PAYLOAD)
			errx(2, "the command is longer than %d bytes", MAX_PAYLOAD);
		length = stpcpy(frame.payload + length, *words) + 1 - frame.payload;
	}
	if (connect(agent, (const void *)&agent_address, sizeof(agent_address)))
		err(2, "%s", agent_address.sun_path);
	write_frame(agent, FRAME_REQUEST, 0, length);

	while (read_frame(agent)) {
		if (frame.kind == FRAME_EXIT)
			return (__u8)frame.payload[0];
		fwrite(frame.payload, 1, frame.length,
		       frame.kind == FRAME_STDOUT ? stdout : stderr);
		fflush(stdout);
	}
	errx(2, "the agent has gone");
}

int main(int argc, char **argv)
{
	if (argc == 3 && !strcmp(argv[1], "--agent"))
		return run_agent(argv[2]);
	return run_request(argv + 1);
}
