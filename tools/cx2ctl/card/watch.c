// SPDX-License-Identifier: GPL-2.0-only
/* Live rates and errors. This can run for days, so it frees what it takes. */
#include <stdio.h>
#include <unistd.h>

#include "watch.h"

#define ROW	"%-14s%-6s%-14s%12s%12s%8s"
#define CELL_SIZE	32

/* InfiniBand counts data in dwords, and a 32-bit counter stops at its top. */
#define IB_DATA_UNIT	4
#define IB_SATURATED	UINT32_MAX

/* Each counter is -1 if it cannot be read. */
struct sample {
	struct card_port *port;
	int64_t microseconds, received, sent, errors;
};

static int64_t sum(const char *folder, const char *const *names)
{
	int64_t total = 0, value;

	for (; *names; names++) {
		value = attribute_number(folder, *names);
		if (value < 0)
			return -1;
		total += value;
	}
	return total;
}

static int64_t ib_bytes(const struct card_port *port, const char *name)
{
	int64_t dwords = attribute_number(port->rdma_folder, name);

	return dwords < 0 || dwords == IB_SATURATED ? -1 : dwords * IB_DATA_UNIT;
}

static struct sample take_sample(struct card_port *port)
{
	static const char *const ib_errors[] = {
		"counters/symbol_error", "counters/link_error_recovery", "counters/link_downed",
		"counters/port_rcv_errors", "counters/port_xmit_discards", NULL
	};
	static const char *const eth_errors[] = {
		"statistics/rx_errors", "statistics/tx_errors", "statistics/rx_missed_errors", NULL
	};
	struct sample sample = { port, g_get_monotonic_time() };

	if (is(port->type, "ib")) {
		sample.received = ib_bytes(port, "counters/port_rcv_data");
		sample.sent = ib_bytes(port, "counters/port_xmit_data");
		sample.errors = sum(port->rdma_folder, ib_errors);
	} else {
		sample.received = attribute_number(port->netdev_folder, "statistics/rx_bytes");
		sample.sent = attribute_number(port->netdev_folder, "statistics/tx_bytes");
		sample.errors = sum(port->netdev_folder, eth_errors);
	}
	return sample;
}

/* Null also when the counter was reset in between. */
static json_t *growth(int64_t before, int64_t now, double scale)
{
	if (before < 0 || now < before)
		return json_null();
	return json_integer((now - before) * scale);
}

static const char *cell(char *text, const json_t *value, double unit, int decimals)
{
	snprintf(text, CELL_SIZE, "%.*f", decimals, json_number_value(value) / unit);
	return json_is_null(value) ? "-" : text;
}

static void print_change(const struct sample *before, const struct sample *now)
{
	double to_bit_rate = 8.0 * G_USEC_PER_SEC / (now->microseconds - before->microseconds);
	json_t *received = growth(before->received, now->received, to_bit_rate);
	json_t *sent = growth(before->sent, now->sent, to_bit_rate);
	json_t *errors = growth(before->errors, now->errors, 1);
	char texts[3][CELL_SIZE];
	const struct card_port *port = now->port;
	const char *link = link_names[port_link(port)];
	json_t *line = json_pack("{sssisssososo}", "address", port->card->address,
				 "port", port->number, "link", link,
				 "rx_bits_per_second", received, "tx_bits_per_second", sent,
				 "errors", errors);

	say(ROW, port->card->address, port->number == 1 ? "1" : "2", link,
	    cell(texts[0], received, 1e6, 1), cell(texts[1], sent, 1e6, 1),
	    cell(texts[2], errors, 1, 0));
	if (json_wanted) {
		json_dumpf(line, stdout, JSON_COMPACT);
		putchar('\n');
	}
	json_decref(line);
}

/* A running card's port that changed its type or name has other counters. */
static bool has_moved(const struct card_port *port)
{
	g_autofree char *name = format("mlx4_port%d", port->number);
	g_autofree char *setting = attribute(port->card->folder, name);
	g_autofree char *rdma = format("%s/infiniband", port->card->folder);
	const char *folder = is(port->type, "ib") ? port->rdma_folder : port->netdev_folder;

	return setting && !access(rdma, F_OK) &&
	       (!strstr(setting, port->type) || !folder || access(folder, F_OK));
}

static void follow(struct sample *sample)
{
	struct card_port *port = sample->port;
	struct card *card;

	if (!has_moved(port))
		return;
	card = find_card(port->card->address);
	if (card && card->port_count >= port->number)
		*sample = take_sample(&card->ports[port->number - 1]);
}

void watch(struct card **cards, double interval, int count)
{
	GArray *samples = g_array_new(FALSE, FALSE, sizeof(struct sample));

	for (; *cards; cards++) {
		for (struct card_port *port = (*cards)->ports; port->card; port++) {
			struct sample first = take_sample(port);

			g_array_append_val(samples, first);
		}
	}
	if (!samples->len)
		die("no driver offers a port to watch; see 'cx2ctl doctor'");

	say("\n" ROW, "CARD", "PORT", "LINK", "RX Mb/s", "TX Mb/s", "ERRORS");
	for (int64_t round = 0; !fflush(stdout) && (!count || round < count); round++) {
		g_usleep(interval * G_USEC_PER_SEC);
		for (int i = 0; i < samples->len; i++) {
			struct sample *before = &g_array_index(samples, struct sample, i);
			struct sample now = take_sample(before->port);

			print_change(before, &now);
			*before = now;
			follow(before);
		}
	}
}
