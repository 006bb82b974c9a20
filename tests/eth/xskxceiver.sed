# SPDX-License-Identifier: GPL-2.0-only
# Mends Linux 6.12's xskxceiver where it fails whatever the driver does.

# The kernel returns invalid descriptors in the completion ring too (af_xdp.rst).
s/xsk->outstanding_tx += valid_frags;/xsk->outstanding_tx += i;/

# It discards an invalid packet up to its last descriptor, so each needs one.
s/XSK_DESC__INVALID_OPTION}/XSK_DESC__INVALID_OPTION \& ~XDP_PKT_CONTD}/
s/2 \* max_frags + 2/2 * max_frags + 3/
s/2 \* max_frags + 1/2 * max_frags + 2/
s/^\tpkt_stream_generate_custom(test, pkts, 2/\tpkts[2 * max_frags + 1].options = 0;&/

# A batch that ends inside a packet is read again, so expect that packet again.
s/^\t\tidx_rx -= nb_frags;/& pkt_stream_cancel(pkt_stream); pkts_sent--;/

# Its three seconds are too few for a checked kernel whose clock is a busy host's.
s/{THREAD_TMOUT, 0}/{atoi(getenv("PATIENCE_SECONDS") ?: "3"), 0}/
