// SPDX-License-Identifier: GPL-2.0-only
/* pcap files. InfiniBand goes inside ERF records, as ibdump writes it. */
#include "chassis.h"

#define PCAP_MAGIC		0xa1b2c3d4
#define LINKTYPE_ETHERNET	1
#define LINKTYPE_ERF		197
#define ERF_INFINIBAND		21
#define ERF_VARYING_LENGTH	0x04

struct erf_header {
	u64 time;
	u8 type, flags;
	u16 record_length, lost, wire_length;
};

static guint flush_source;

static gboolean flush(void *unused)
{
	flush_source = 0;
	fflush(NULL);
	return G_SOURCE_REMOVE;
}

static FILE *create(const char *path, enum wire_kind kind)
{
	struct {
		u32 magic;
		u16 major, minor;
		u32 zone, accuracy, snap_length, link_type;
	} header = {
		PCAP_MAGIC, 2, 4, 0, 0, 65535, kind == WIRE_IB ? LINKTYPE_ERF : LINKTYPE_ETHERNET
	};
	FILE *file = fopen(path, "we");

	if (file) {
		fwrite(&header, sizeof(header), 1, file);
		fflush(file);
	}
	return file;
}

void capture_stop(struct port *port)
{
	g_clear_pointer(&port->capture, fclose);
}

bool capture_start(struct port *port, const char *path)
{
	capture_stop(port);
	port->capture_kind = port->kind;
	port->capture = create(path, port->kind);
	return port->capture;
}

static void write_record(FILE *file, enum wire_kind kind, const u8 *packet, size_t len)
{
	u64 now = g_get_real_time(), seconds = now / G_USEC_PER_SEC, usecs = now % G_USEC_PER_SEC;
	size_t extra = kind == WIRE_IB ? sizeof(struct erf_header) : 0;
	u32 record[] = { seconds, usecs, extra + len, extra + len };
	struct erf_header erf = {
		.time = GUINT64_TO_LE(seconds << 32 | (usecs << 32) / G_USEC_PER_SEC),
		.type = ERF_INFINIBAND,
		.flags = ERF_VARYING_LENGTH,
		.record_length = g_htons(extra + len),
		.wire_length = g_htons(len),
	};

	fwrite(record, sizeof(record), 1, file);
	fwrite(&erf, 1, extra, file);
	fwrite(packet, 1, len, file);
	if (!flush_source)
		flush_source = g_idle_add(flush, NULL);
}

void capture_packet(struct port *port, const u8 *packet, size_t len)
{
	FILE **recording = &port->recordings[port->kind];

	if (port->capture && port->capture_kind == port->kind)
		write_record(port->capture, port->kind, packet, len);
	if (!chassis.capture_dir || !port->bay[0])
		return;
	if (!*recording) {
		char *path = g_strdup_printf("%s/%s-%s.pcap", chassis.capture_dir, port->name,
					     port->kind == WIRE_IB ? "ib" : "eth");

		*recording = create(path, port->kind);
		if (!*recording)
			err(1, "cannot write %s", path);
		g_free(path);
	}
	write_record(*recording, port->kind, packet, len);
}
