# SPDX-License-Identifier: GPL-2.0-only
"""What stock and mlx_cx2 cost, side by side. Documentation/performance.md has the method."""
