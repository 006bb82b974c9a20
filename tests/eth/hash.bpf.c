// SPDX-License-Identifier: GPL-2.0-only
/* Records the receive hash hint of the last IPv4 UDP frame. */
#include <linux/bpf.h>

#include <bpf/bpf_helpers.h>

/* The kernel's own name and value, as its BTF has them. */
enum xdp_rss_hash_type { XDP_RSS_TYPE_L4_IPV4_UDP = 0x29 };

extern int bpf_xdp_metadata_rx_hash(const struct xdp_md *ctx, __u32 *hash,
				    enum xdp_rss_hash_type *type) __ksym;

__u32 last_hash;

SEC("xdp") int hash(struct xdp_md *ctx)
{
	enum xdp_rss_hash_type type = 0;
	__u32 value = 0;

	if (!bpf_xdp_metadata_rx_hash(ctx, &value, &type) && type == XDP_RSS_TYPE_L4_IPV4_UDP)
		last_hash = value;
	return XDP_PASS;
}

char _license[] SEC("license") = "GPL";
