// SPDX-License-Identifier: GPL-2.0-only
/* Sends one frame of each shape that a send descriptor can have, each on an idle queue. */
#include <arpa/inet.h>
#include <err.h>
#include <linux/if_ether.h>
#include <linux/if_packet.h>
#include <linux/sockios.h>
#include <linux/virtio_net.h>
#include <net/if.h>
#include <netinet/ip.h>
#include <netinet/ip6.h>
#include <netinet/tcp.h>
#include <stddef.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/uio.h>
#include <unistd.h>

#define must(condition)	((condition) ? (void)0 : err(1, "%s", #condition))

static unsigned char frame[20000];
static int fd;

static void send_frame(size_t len, struct virtio_net_hdr offloads)
{
	struct iovec parts[] = { { &offloads, sizeof(offloads) }, { frame, len } };
	int unfinished;

	must(writev(fd, parts, 2) > 0);
	do {
		usleep(20000);
		must(!ioctl(fd, SIOCOUTQ, &unfinished));
	} while (unfinished);
}

static void set_type(int type)
{
	struct ethhdr header = { { 2, 0, 0, 1, 2, 3 }, { 2, 0, 0, 4, 5, 6 }, htons(type) };

	for (size_t i = 0; i < sizeof(frame); i++)
		frame[i] = i;
	memcpy(frame, &header, sizeof(header));
}

/* A segment size of 0 asks for the checksum alone. */
static void send_tcp(int version, size_t options, size_t payload, int segment)
{
	size_t ip_len = version == 4 ? sizeof(struct iphdr) : sizeof(struct ip6_hdr);
	size_t tcp_at = ETH_HLEN + ip_len, headers = tcp_at + sizeof(struct tcphdr) + options;
	struct tcphdr tcp = { .doff = (sizeof(tcp) + options) / 4, .ack = 1 };
	struct iphdr ip4 = {
		.version = 4, .ihl = 5, .protocol = IPPROTO_TCP,
		.tot_len = htons(headers + payload - ETH_HLEN),
	};
	struct ip6_hdr ip6 = {
		.ip6_flow = htonl(6 << 28), .ip6_nxt = IPPROTO_TCP,
		.ip6_plen = htons(headers + payload - tcp_at),
	};
	int gso = version == 4 ? VIRTIO_NET_HDR_GSO_TCPV4 : VIRTIO_NET_HDR_GSO_TCPV6;

	set_type(version == 4 ? ETH_P_IP : ETH_P_IPV6);
	memcpy(frame + ETH_HLEN, version == 4 ? (void *)&ip4 : &ip6, ip_len);
	memcpy(frame + tcp_at, &tcp, sizeof(tcp));
	send_frame(headers + payload, (struct virtio_net_hdr){
		.flags = VIRTIO_NET_HDR_F_NEEDS_CSUM, .csum_start = tcp_at,
		.csum_offset = offsetof(struct tcphdr, check),
		.gso_type = segment ? gso : 0, .gso_size = segment, .hdr_len = headers,
	});
}

int main(int argc, char **argv)
{
	static const size_t lengths[] = { 14, 16, 17, 44, 45, 60, 104, 105, 200, 1514 };
	struct sockaddr_ll address = { AF_PACKET };

	if (argc != 2)
		errx(2, "usage: frames INTERFACE");
	address.sll_ifindex = if_nametoindex(argv[1]);
	fd = socket(AF_PACKET, SOCK_RAW, 0);
	must(!setsockopt(fd, SOL_PACKET, PACKET_VNET_HDR, &(int){ 1 }, sizeof(int)));
	must(!bind(fd, (struct sockaddr *)&address, sizeof(address)));

	set_type(ETH_P_802_EX1);
	for (size_t i = 0; i < sizeof(lengths) / sizeof(*lengths); i++)
		send_frame(lengths[i], (struct virtio_net_hdr){});
	for (int version = 4; version <= 6; version += 2) {
		send_tcp(version, 0, 10, 0);
		send_tcp(version, 0, 1000, 0);
		send_tcp(version, 0, 3000, 1000);
		send_tcp(version, 12, 19000, 1400);
	}
	return 0;
}
