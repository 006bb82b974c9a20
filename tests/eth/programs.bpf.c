// SPDX-License-Identifier: GPL-2.0-only
/* XDP programs for the tests. They act on the numbered stream, and pass the rest. */
#include <linux/bpf.h>
#include <linux/if_ether.h>
#include <linux/in.h>
#include <linux/ip.h>
#include <linux/udp.h>

#include <bpf/bpf_endian.h>
#include <bpf/bpf_helpers.h>

#define STREAM_PORT	7400
#define DETOUR		32

struct headers {
	struct ethhdr eth;
	struct iphdr ip;
	struct udphdr udp;
} __attribute__((packed));

static struct headers *stream_headers(struct xdp_md *ctx)
{
	struct headers *h = (void *)(long)ctx->data;

	if ((void *)(h + 1) > (void *)(long)ctx->data_end ||
	    h->eth.h_proto != bpf_htons(ETH_P_IP) || h->ip.protocol != IPPROTO_UDP ||
	    h->udp.dest != bpf_htons(STREAM_PORT))
		return NULL;
	return h;
}

/* Swapping leaves both checksums right. */
static void turn_around(struct headers *h)
{
	struct headers old = *h;

	__builtin_memcpy(h->eth.h_dest, old.eth.h_source, ETH_ALEN);
	__builtin_memcpy(h->eth.h_source, old.eth.h_dest, ETH_ALEN);
	h->ip.daddr = old.ip.saddr;
	h->ip.saddr = old.ip.daddr;
	h->udp.dest = old.udp.source;
	h->udp.source = old.udp.dest;
}

SEC("xdp") int single(struct xdp_md *ctx)
{
	return XDP_PASS;
}

SEC("xdp.frags") int pass(struct xdp_md *ctx)
{
	return XDP_PASS;
}

SEC("xdp.frags") int drop(struct xdp_md *ctx)
{
	return stream_headers(ctx) ? XDP_DROP : XDP_PASS;
}

SEC("xdp.frags") int reflect(struct xdp_md *ctx)
{
	struct headers *h = stream_headers(ctx);

	if (!h)
		return XDP_PASS;
	turn_around(h);
	return XDP_TX;
}

/* Reflects a frame that starts earlier than the one received, and is as long. */
SEC("xdp") int shift(struct xdp_md *ctx)
{
	__u32 len = ctx->data_end - ctx->data;
	struct headers *h = stream_headers(ctx);
	__u8 frame[sizeof(*h) + 100];

	if (!h || len != sizeof(frame))
		return XDP_PASS;
	turn_around(h);
	if (bpf_xdp_load_bytes(ctx, 0, frame, sizeof(frame)) ||
	    bpf_xdp_adjust_head(ctx, -DETOUR) || bpf_xdp_adjust_tail(ctx, -DETOUR) ||
	    bpf_xdp_store_bytes(ctx, 0, frame, sizeof(frame)))
		return XDP_ABORTED;
	return XDP_TX;
}

SEC("xdp.frags") int redirect(struct xdp_md *ctx)
{
	struct headers *h = stream_headers(ctx);

	if (!h)
		return XDP_PASS;
	turn_around(h);
	return bpf_redirect(ctx->ingress_ifindex, 0);
}

char _license[] SEC("license") = "GPL";
