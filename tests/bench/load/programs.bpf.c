// SPDX-License-Identifier: GPL-2.0-only
/* The smallest XDP programs that show that they ran. */
#include <linux/bpf.h>
#include <linux/if_ether.h>
#include <bpf/bpf_helpers.h>

struct {
	__uint(type, BPF_MAP_TYPE_XSKMAP);
	__uint(max_entries, 1);
	__type(key, int);
	__type(value, int);
} sockets SEC(".maps");

long frames;

SEC("xdp") int drop(struct xdp_md *frame)
{
	frames++;
	return XDP_DROP;
}

SEC("xdp") int pass(struct xdp_md *frame)
{
	return XDP_PASS;
}

SEC("xdp") int reflect(struct xdp_md *frame)
{
	struct ethhdr *header = (void *)(long)frame->data;

	if ((void *)(header + 1) > (void *)(long)frame->data_end)
		return XDP_DROP;
	__builtin_memcpy(header->h_dest, header->h_source, ETH_ALEN);
	frames++;
	return XDP_TX;
}

SEC("xdp") int to_socket(struct xdp_md *frame)
{
	return bpf_redirect_map(&sockets, 0, XDP_DROP);
}

SEC("license") const char licence[] = "GPL";
