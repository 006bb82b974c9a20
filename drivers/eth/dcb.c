// SPDX-License-Identifier: GPL-2.0-only
/* Priority flow control. The chip has no ETS, and firmware speaks no DCBX. */
#include <net/dcbnl.h>

#include "netdev.h"

#define CX2_DCBX_MODE	(DCB_CAP_DCBX_HOST | DCB_CAP_DCBX_VER_IEEE)

static int cx2_dcb_get_pfc(struct net_device *ndev, struct ieee_pfc *pfc)
{
	struct cx2_eth *eth = netdev_priv(ndev);

	pfc->pfc_cap = CX2_ETH_PRIORITIES;
	pfc->pfc_en = eth->flow_control.tx_pfc;
	return 0;
}

static int cx2_dcb_set_pfc(struct net_device *ndev, struct ieee_pfc *pfc)
{
	struct cx2_eth *eth = netdev_priv(ndev);
	struct cx2_eth_flow_control fc = eth->flow_control;

	fc.rx_pfc = pfc->pfc_en;
	fc.tx_pfc = pfc->pfc_en;
	return cx2_eth_set_flow_control(eth, &fc);
}

static u8 cx2_dcb_get_mode(struct net_device *ndev)
{
	return CX2_DCBX_MODE;
}

/* Returns non-zero to refuse. */
static u8 cx2_dcb_set_mode(struct net_device *ndev, u8 mode)
{
	return mode != CX2_DCBX_MODE;
}

const struct dcbnl_rtnl_ops cx2_dcb_ops = {
	.ieee_getpfc	= cx2_dcb_get_pfc,
	.ieee_setpfc	= cx2_dcb_set_pfc,
	.getdcbx	= cx2_dcb_get_mode,
	.setdcbx	= cx2_dcb_set_mode,
};
