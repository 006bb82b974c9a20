# SPDX-License-Identifier: GPL-2.0-only
"""What mlx_cx2 tells the chip, against what stock does. See Documentation/comparison.md."""
