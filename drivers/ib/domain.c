// SPDX-License-Identifier: GPL-2.0-only
/* Protection domains and XRC domains. */
#include <cx2/memory.h>

#include "context.h"

static int cx2_ib_alloc_pd(struct ib_pd *ibpd, struct ib_udata *udata)
{
	struct cx2_ib_pd *pd = container_of(ibpd, struct cx2_ib_pd, ibpd);
	struct cx2_dev *core = cx2_ib_core(ibpd->device);
	int ret;

	ret = cx2_pd_alloc(core);
	if (ret < 0)
		return ret;
	pd->pdn = ret;

	ret = cx2_ib_write_response(udata, &pd->pdn, sizeof(pd->pdn));
	if (ret)
		cx2_pd_free(core, pd->pdn);
	return ret;
}

static int cx2_ib_dealloc_pd(struct ib_pd *ibpd, struct ib_udata *udata)
{
	cx2_pd_free(cx2_ib_core(ibpd->device), cx2_ib_pdn(ibpd));
	return 0;
}

const struct ib_device_ops cx2_ib_pd_ops = {
	.alloc_pd = cx2_ib_alloc_pd,
	.dealloc_pd = cx2_ib_dealloc_pd,

	INIT_RDMA_OBJ_SIZE(ib_pd, cx2_ib_pd, ibpd),
};

static int cx2_ib_alloc_xrcd(struct ib_xrcd *ibxrcd, struct ib_udata *udata)
{
	static const struct ib_cq_init_attr smallest = { .cqe = 1 };
	struct cx2_dev *core = cx2_ib_core(ibxrcd->device);
	struct cx2_ib_xrcd *xrcd = to_cx2_xrcd(ibxrcd);
	int ret;

	ret = cx2_xrcd_alloc(core);
	if (ret < 0)
		return ret;
	xrcd->xrcdn = ret;

	ret = cx2_pd_alloc(core);
	if (ret < 0)
		goto free_xrcd;
	xrcd->pdn = ret;

	xrcd->cq = ib_create_cq(ibxrcd->device, NULL, NULL, NULL, &smallest);
	ret = PTR_ERR_OR_ZERO(xrcd->cq);
	if (!ret)
		return 0;

	cx2_pd_free(core, xrcd->pdn);
free_xrcd:
	cx2_xrcd_free(core, xrcd->xrcdn);
	return ret;
}

static int cx2_ib_dealloc_xrcd(struct ib_xrcd *ibxrcd, struct ib_udata *udata)
{
	struct cx2_dev *core = cx2_ib_core(ibxrcd->device);
	struct cx2_ib_xrcd *xrcd = to_cx2_xrcd(ibxrcd);

	ib_destroy_cq(xrcd->cq);
	cx2_pd_free(core, xrcd->pdn);
	cx2_xrcd_free(core, xrcd->xrcdn);
	return 0;
}

const struct ib_device_ops cx2_ib_xrcd_ops = {
	.alloc_xrcd = cx2_ib_alloc_xrcd,
	.dealloc_xrcd = cx2_ib_dealloc_xrcd,

	INIT_RDMA_OBJ_SIZE(ib_xrcd, cx2_ib_xrcd, ibxrcd),
};
