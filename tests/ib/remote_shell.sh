#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# What mpirun uses in place of ssh. The test has a shell listen in the other blade.
host=$1
shift
echo "$*" | socat -t 600 - "TCP:$host:7000"
