# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# Functions that every script in a blade has. They start no process, since
# that is the slowest thing that an emulated CPU does.

# holds PATTERN FILE: does the file's first line match?
holds() {
	local line
	# shellcheck disable=SC2053 # It is a pattern.
	{ read -r line <"$2"; } 2>/dev/null && [[ $line == $1 ]]
}

# nap SECONDS
nap() {
	read -rt "$1" <>/dev/nap || true
}

# find_netdev PCI_FOLDER PORT: sets $netdev to the port's interface, not a P_Key child.
find_netdev() {
	local path index
	for path in "$1"/net/*; do
		# shellcheck disable=SC2034 # The caller reads it.
		netdev=${path##*/}
		holds $(($2 - 1)) "$path/dev_port" && read -r index <"$path/ifindex" &&
			holds "$index" "$path/iflink" && return
	done
	unset netdev
	return 1
}

# listening PORT: does a TCP server listen there?
listening() {
	local pattern
	printf -v pattern ':%04X 0+:0000 0A' "$1"
	[[ $(</proc/net/tcp)$(</proc/net/tcp6) =~ $pattern ]]
}
