// SPDX-License-Identifier: GPL-2.0-only
/*
 * run_hash OBJECT INTERFACE: attach hash.bpf.c, wait for a hint, and print it.
 * Hints need a program that is bound to its device, which ip cannot load.
 */
#include <err.h>
#include <net/if.h>
#include <stdio.h>
#include <unistd.h>

#include <bpf/libbpf.h>

int main(int argc, char **argv)
{
	struct bpf_program *program;
	struct bpf_object *object;
	__u32 key = 0, hash = 0;
	int ifindex;

	if (argc != 3)
		errx(2, "usage: run_hash OBJECT INTERFACE");
	ifindex = if_nametoindex(argv[2]);
	object = bpf_object__open(argv[1]);
	if (!ifindex || !object)
		err(1, "%s", ifindex ? argv[1] : argv[2]);

	program = bpf_object__next_program(object, NULL);
	bpf_program__set_ifindex(program, ifindex);
	bpf_program__set_flags(program, BPF_F_XDP_DEV_BOUND_ONLY);
	if (bpf_object__load(object) || !bpf_program__attach_xdp(program, ifindex))
		err(1, "cannot attach the program");

	while (!hash) {
		usleep(50000);
		if (bpf_map__lookup_elem(bpf_object__next_map(object, NULL), &key, sizeof(key),
					 &hash, sizeof(hash), 0))
			err(1, "cannot read the hint");
	}
	printf("%u\n", hash);
	return 0;
}
