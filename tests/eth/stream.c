// SPDX-License-Identifier: GPL-2.0-only
/*
 * A numbered UDP stream, to find frames that are lost, duplicated or damaged.
 *
 *   stream echo [GROUP INTERFACE-ADDRESS]
 *   stream send ADDRESS SIZE [COUNT]
 *
 * The sender runs until it has sent COUNT datagrams or gets SIGTERM, and then
 * prints its tally as JSON. It keeps fewer in flight than the smallest ring
 * holds, so a guest that is starved of CPU does not lose any by overflow.
 */
#include <arpa/inet.h>
#include <err.h>
#include <poll.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define PORT		7400
#define FLOWS		16
#define WINDOW		24
#define BURST		4
#define TICK_MS		4
#define GIVE_UP_SECONDS	8
#define MAX_COUNT	(1 << 22)
#define MAX_SIZE	16384

enum fate { IN_FLIGHT, ECHOED, WRITTEN_OFF };

static uint8_t fates[MAX_COUNT];
static uint32_t sent, echoed, duplicated, damaged, in_flight;
static struct pollfd flows[FLOWS];
static sig_atomic_t stopping;

static void stop(int signal)
{
	stopping = 1;
}

static struct in_addr parse_address(const char *text)
{
	struct in_addr address;

	if (!inet_aton(text, &address))
		errx(2, "%s is not an IPv4 address", text);
	return address;
}

static int udp_socket(void)
{
	int fd = socket(AF_INET, SOCK_DGRAM, 0), room = 4 << 20;

	if (fd < 0 || setsockopt(fd, SOL_SOCKET, SO_RCVBUFFORCE, &room, sizeof(room)))
		err(1, "socket");
	return fd;
}

static void echo(char **group)
{
	struct sockaddr_in peer = { .sin_family = AF_INET, .sin_port = htons(PORT) };
	static uint8_t data[MAX_SIZE];
	int fd = udp_socket();

	if (group[0]) {
		struct ip_mreq join = { parse_address(group[0]), parse_address(group[1]) };

		if (setsockopt(fd, IPPROTO_IP, IP_ADD_MEMBERSHIP, &join, sizeof(join)))
			err(1, "join");
	}
	if (bind(fd, (void *)&peer, sizeof(peer)))
		err(1, "bind");

	for (;;) {
		socklen_t size = sizeof(peer);
		ssize_t len = recvfrom(fd, data, sizeof(data), 0, (void *)&peer, &size);

		if (len >= 0)
			sendto(fd, data, len, 0, (void *)&peer, size);
	}
}

static void fill(uint8_t *data, size_t size, uint32_t number)
{
	memcpy(data, &number, sizeof(number));
	for (size_t i = sizeof(number); i < size; i++)
		data[i] = number + i + i / 251;
}

static void tally(const uint8_t *data, size_t len, size_t size)
{
	static uint8_t expected[MAX_SIZE];
	uint32_t number;

	memcpy(&number, data, sizeof(number));
	fill(expected, size, number);
	if (len != size || number >= sent || memcmp(data, expected, size)) {
		damaged++;
	} else if (fates[number] == ECHOED) {
		duplicated++;
	} else {
		in_flight -= fates[number] == IN_FLIGHT;
		fates[number] = ECHOED;
		echoed++;
	}
}

static void collect(size_t size)
{
	static uint8_t data[MAX_SIZE];
	ssize_t len;

	poll(flows, FLOWS, 0);
	for (int i = 0; i < FLOWS; i++)
		while (flows[i].revents &&
		       (len = recv(flows[i].fd, data, sizeof(data), MSG_DONTWAIT)) >= 0)
			tally(data, len, size);
}

/* Free the window of what has been out for too long. A late echo still counts. */
static void write_off(void)
{
	static uint32_t oldest, overdue;
	static time_t since;

	if (time(NULL) - since < GIVE_UP_SECONDS)
		return;

	for (; oldest < overdue; oldest++) {
		if (fates[oldest] == IN_FLIGHT) {
			fates[oldest] = WRITTEN_OFF;
			in_flight--;
		}
	}
	overdue = sent;
	since = time(NULL);
}

static void send_stream(struct in_addr to, size_t size, uint32_t count)
{
	struct sockaddr_in peer = { AF_INET, htons(PORT), to };
	static uint8_t data[MAX_SIZE];

	signal(SIGTERM, stop);
	for (int i = 0; i < FLOWS; i++)
		flows[i] = (struct pollfd){ .fd = udp_socket(), .events = POLLIN };

	while (in_flight || (sent < count && !stopping)) {
		for (int i = 0; i < BURST && in_flight < WINDOW && sent < count && !stopping; i++) {
			fill(data, size, sent);
			sendto(flows[sent % FLOWS].fd, data, size, 0, (void *)&peer, sizeof(peer));
			sent++;
			in_flight++;
		}
		poll(NULL, 0, TICK_MS);
		collect(size);
		write_off();
	}
	printf("{\"sent\": %u, \"lost\": %u, \"duplicated\": %u, \"damaged\": %u}\n",
	       sent, sent - echoed, duplicated, damaged);
}

int main(int argc, char **argv)
{
	if ((argc == 2 || argc == 4) && !strcmp(argv[1], "echo"))
		echo(argv + 2);

	if ((argc == 4 || argc == 5) && !strcmp(argv[1], "send")) {
		unsigned long count = argv[4] ? strtoul(argv[4], NULL, 0) : MAX_COUNT;
		unsigned long size = strtoul(argv[3], NULL, 0);

		if (size < sizeof(uint32_t) || size > MAX_SIZE || count > MAX_COUNT)
			errx(2, "SIZE is from 4 to %d, and COUNT at most %d", MAX_SIZE, MAX_COUNT);
		send_stream(parse_address(argv[2]), size, count);
		return 0;
	}
	errx(2, "usage: stream echo [GROUP INTERFACE-ADDRESS] | send ADDRESS SIZE [COUNT]");
}
