# SPDX-License-Identifier: GPL-2.0-only
"""An emulated M1000e chassis: blades, ConnectX-2 cards and switches."""
