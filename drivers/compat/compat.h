/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Makes other kernels look like 6.12, for which the driver is written. Every
 * source file gets this first, after the HAVE_ names that "probes" yields.
 *
 * Each shim includes the kernel's header before it redefines a name from it.
 * Where an operation has another signature, a macro with the name of the
 * driver's function rewrites its definition; tables of operations name the
 * function without parentheses, and so are left alone.
 */
#ifndef CX2_COMPAT_H
#define CX2_COMPAT_H

#include <linux/bitfield.h>

/* Sends the value in "netdev->member = value" to a temporary instead. */
#define CX2_NO_NETDEV_MEMBER(type)	flags |= 0, *(type[1]){}

/* The base kernel */

#ifndef HAVE_BITMAP_READ
#include <linux/bitmap.h>

static inline unsigned long bitmap_read(const unsigned long *map,
					unsigned long start, unsigned long bits)
{
	unsigned long value = 0;

	while (bits--)
		value = value << 1 | test_bit(start + bits, map);
	return value;
}
#endif

#ifndef HAVE_MAPLE_RANGES
#include <linux/maple_tree.h>

/* The kernel's own had no user yet, and fails on an empty tree. */
static inline int cx2_compat_alloc_range(struct maple_tree *tree, unsigned long *start,
					 void *entry, unsigned long size,
					 unsigned long first, unsigned long max, gfp_t gfp)
{
	int err = -EEXIST;
	bool taken;

	while (err == -EEXIST && first + size - 1 <= max) {
		*start = first;
		mtree_lock(tree);
		/* This moves @first past what it finds. */
		taken = mt_find(tree, &first, *start + size - 1);
		mtree_unlock(tree);
		if (!taken)
			err = mtree_insert_range(tree, *start, *start + size - 1, entry, gfp);
	}
	return err == -EEXIST ? -EBUSY : err;
}

#define mtree_alloc_range	cx2_compat_alloc_range
#endif

#ifndef HAVE_STRSCPY_OF_ARRAY
#include <linux/string.h>

#define CX2_STRSCPY(to, from, size, ...)	(strscpy)(to, from, size)
#define strscpy(to, ...)	CX2_STRSCPY(to, __VA_ARGS__, sizeof(to))
#endif

#ifndef HAVE_PCI_IRQ_INTX
#define PCI_IRQ_INTX	PCI_IRQ_LEGACY
#endif

#ifndef HAVE_EXTACK_FORMAT
/* A message must outlive the call here, so one that is formatted is logged. */
#define NL_SET_ERR_MSG_FMT_MOD(extack, fmt, ...) do {		\
	NL_SET_ERR_MSG_MOD(extack, "see the kernel's log");	\
	pr_warn(KBUILD_MODNAME ": " fmt "\n", ##__VA_ARGS__);	\
} while (0)
#endif

/* devlink */

#ifndef HAVE_DEVLINK_PORT_OPS
#include <net/devlink.h>

struct devlink_port_ops {
	int (*port_type_set)(struct devlink_port *port, enum devlink_port_type type);
};

/* The file that registers the ports also has the table that this goes into. */
static const struct devlink_port_ops *cx2_compat_port_ops;

static inline int cx2_compat_port_type_set(struct devlink_port *port,
					   enum devlink_port_type type)
{
	return cx2_compat_port_ops->port_type_set(port, type);
}

static inline int devl_port_register_with_ops(struct devlink *devlink,
					      struct devlink_port *port,
					      unsigned int index,
					      const struct devlink_port_ops *ops)
{
	cx2_compat_port_ops = ops;
	return devl_port_register(devlink, port, index);
}

#define reload_actions	port_type_set = cx2_compat_port_type_set, .reload_actions
#endif

#ifdef HAVE_DEVLINK_FEATURES
#include <net/devlink.h>

static inline void cx2_compat_devlink_register(struct devlink *devlink)
{
	devlink_set_features(devlink, DEVLINK_F_RELOAD);
	devlink_register(devlink);
}

#define devlink_register	cx2_compat_devlink_register
#endif

#ifdef HAVE_DEVLINK_DRIVER_NAME
#define cx2_devlink_name_put(req)	devlink_info_driver_name_put(req, KBUILD_MODNAME)
#else
#define cx2_devlink_name_put(req)	0
#endif

#ifndef HAVE_NETDEV_DEVLINK_PORT
#include <linux/netdevice.h>
#include <net/devlink.h>

#define SET_NETDEV_DEVLINK_PORT(ndev, port)	((ndev)->ml_priv = (port))

static inline int cx2_compat_register_netdev(struct net_device *ndev)
{
	int err = register_netdev(ndev);

	if (!err)
		devlink_port_type_eth_set(ndev->ml_priv, ndev);
	return err;
}

static inline void cx2_compat_unregister_netdev(struct net_device *ndev)
{
	devlink_port_type_clear(ndev->ml_priv);
	unregister_netdev(ndev);
}

#define register_netdev		cx2_compat_register_netdev
#define unregister_netdev	cx2_compat_unregister_netdev
#endif

#ifdef HAVE_GRACE_IN_OPS
#include <net/devlink.h>

/* Our reporters have no grace period, which is the default. */
#define devlink_health_reporter_create(devlink, ops, grace, priv) ({	\
	BUILD_BUG_ON(grace);						\
	devlink_health_reporter_create(devlink, ops, priv);		\
})
#endif

/* ethtool */

#ifndef HAVE_ETHTOOL_PUTS
#define ethtool_puts(data, text)	ethtool_sprintf(data, "%s", text)
#endif

#ifndef HAVE_RXFH_PARAM
#include <linux/netdevice.h>

struct ethtool_rxfh_param {
	u8 hfunc;
	u32 *indir;
	u8 *key;
};

static inline int cx2_compat_get_rxfh(struct net_device *ndev, u32 *indir, u8 *key, u8 *hfunc,
				      int (*get)(struct net_device *, struct ethtool_rxfh_param *))
{
	struct ethtool_rxfh_param rxfh = { .indir = indir, .key = key };
	int err = get(ndev, &rxfh);

	if (hfunc)
		*hfunc = rxfh.hfunc;
	return err;
}

#define cx2_get_rxfh(...) cx2_get_rxfh_param(__VA_ARGS__);			\
static int cx2_get_rxfh(struct net_device *ndev, u32 *indir, u8 *key, u8 *hfunc) \
{										\
	return cx2_compat_get_rxfh(ndev, indir, key, hfunc, cx2_get_rxfh_param); \
}										\
static int cx2_get_rxfh_param(__VA_ARGS__)

#define cx2_set_rxfh(...) cx2_set_rxfh_param(__VA_ARGS__);			\
static int cx2_set_rxfh(struct net_device *ndev, const u32 *indir,		\
			const u8 *key, const u8 hfunc)				\
{										\
	struct ethtool_rxfh_param rxfh = { hfunc, (u32 *)indir, (u8 *)key };	\
										\
	return cx2_set_rxfh_param(ndev, &rxfh, NULL);				\
}										\
static int cx2_set_rxfh_param(__VA_ARGS__)
#endif

/* Two questions left get_rxnfc for operations of their own, one after the other. */
#ifdef HAVE_RXFH_FIELDS_OP
#include <linux/ethtool.h>
#include <linux/netdevice.h>

static inline u32 cx2_compat_ring_count(struct net_device *ndev)
{
	struct ethtool_rxnfc info = { .cmd = ETHTOOL_GRXRINGS };

	ndev->ethtool_ops->get_rxnfc(ndev, &info, NULL);
	return info.data;
}

static inline int cx2_compat_rxfh_fields(struct net_device *ndev,
					 struct ethtool_rxfh_fields *fields)
{
	struct ethtool_rxnfc info = { .cmd = ETHTOOL_GRXFH, .flow_type = fields->flow_type };
	int err = ndev->ethtool_ops->get_rxnfc(ndev, &info, NULL);

	fields->data = info.data;
	return err;
}

#ifdef HAVE_RING_COUNT_OP
#define get_rxnfc	get_rx_ring_count = cx2_compat_ring_count, \
			.get_rxfh_fields = cx2_compat_rxfh_fields, .get_rxnfc
#else
#define get_rxnfc	get_rxfh_fields = cx2_compat_rxfh_fields, .get_rxnfc
#endif
#endif

/* Queues and buffers */

#ifndef HAVE_QUEUE_NAPI
#define netif_queue_set_napi(ndev, queue, type, napi)	((void)(ndev), (void)(napi))
#define netif_napi_set_irq(napi, irq)			((void)(irq))
#endif

#ifndef HAVE_QUEUE_STATS
#include <linux/netdevice.h>
#include <net/netdev_queues.h>

/* Some kernels have these with fewer counters. They go unused all the same. */
#define netdev_queue_stats_rx	cx2_compat_queue_stats
#define netdev_queue_stats_tx	cx2_compat_queue_stats
#define netdev_stat_ops		cx2_compat_stat_ops
#define stat_ops		CX2_NO_NETDEV_MEMBER(const void *)

struct cx2_compat_queue_stats {
	u64 packets, bytes, alloc_fail, csum_none, hw_gso_packets, stop, wake;
};

struct cx2_compat_stat_ops {
	const void *get_queue_stats_rx, *get_queue_stats_tx, *get_base_stats;
};
#endif

#ifndef HAVE_PREEMPTIBLE_TCS
#include <net/pkt_cls.h>

#define preemptible_tcs	flags & 0
#endif

#ifdef HAVE_DIM_BY_POINTER
#include <linux/dim.h>

#define net_dim(dim, sample)	net_dim(dim, &(sample))
#endif

#ifndef HAVE_FRAG_FILL
#include <linux/skbuff.h>

static inline void skb_frag_fill_page_desc(skb_frag_t *frag, struct page *page,
					   int offset, int size)
{
	__skb_frag_set_page(frag, page);
	skb_frag_off_set(frag, offset);
	skb_frag_size_set(frag, size);
}
#endif

#ifndef HAVE_POOL_UNLINKING
#include <net/page_pool/helpers.h>

#ifndef PP_FLAG_PAGE_FRAG
#define PP_FLAG_PAGE_FRAG	0
#endif

/* A pool that cannot be taken from its NAPI is never given to one. */
struct cx2_compat_pool_params {
	unsigned int flags, pool_size, max_len;
	int nid;
	struct device *dev;
	enum dma_data_direction dma_dir;
	const void *napi, *netdev;
};

static inline struct page_pool *cx2_compat_pool_create(const struct cx2_compat_pool_params *ours)
{
	const struct page_pool_params params = {
		.flags = ours->flags | PP_FLAG_PAGE_FRAG,
		.pool_size = ours->pool_size,
		.max_len = ours->max_len,
		.nid = ours->nid,
		.dev = ours->dev,
		.dma_dir = ours->dma_dir,
	};

	return page_pool_create(&params);
}

#define page_pool_params	cx2_compat_pool_params
#define page_pool_create	cx2_compat_pool_create
#define page_pool_disable_direct_recycling(pool)	((void)(pool))
#endif

/* XDP and AF_XDP */

#ifndef HAVE_XDP_FEATURES
#include <linux/netdevice.h>

#define xdp_features	CX2_NO_NETDEV_MEMBER(u32)

enum {
	NETDEV_XDP_ACT_BASIC, NETDEV_XDP_ACT_REDIRECT, NETDEV_XDP_ACT_NDO_XMIT,
	NETDEV_XDP_ACT_XSK_ZEROCOPY, NETDEV_XDP_ACT_RX_SG, NETDEV_XDP_ACT_NDO_XMIT_SG,
};
#endif

#ifndef HAVE_XDP_HASH_TYPE
#include <linux/netdevice.h>

enum xdp_rss_hash_type {
	XDP_RSS_L3_IPV4, XDP_RSS_L3_IPV6, XDP_RSS_L4, XDP_RSS_L4_TCP, XDP_RSS_L4_UDP,
};

struct xdp_metadata_ops {
	const void *xmo_rx_hash;
};
#endif

#ifdef HAVE_FRAGS_INFO
#include <net/xdp.h>

#define xdp_update_skb_shared_info	xdp_update_skb_frags_info
#define xdp_buff_is_frag_pfmemalloc	xdp_buff_get_skb_flags
#endif

#ifndef HAVE_XSK_GET_FRAG
#include <linux/netdevice.h>
#include <net/xdp_sock_drv.h>

/* No zero-copy here: the bind fails, and sockets fall back to copying. */
#define xsk_pool_dma_map(pool, dev, attrs)	(-EOPNOTSUPP)
#define xsk_buff_get_frag(first)		(first)
#endif

#ifndef HAVE_XSK_FRAGS
#include <linux/netdevice.h>
#include <net/xdp_sock_drv.h>

#undef XSK_CHECK_PRIV_TYPE
#define XSK_CHECK_PRIV_TYPE(type)	((void)sizeof(type))
#define XDP_UMEM_SG_FLAG		0
#define xsk_is_eop_desc(desc)		({ (void)(desc); true; })
#define xsk_buff_add_frag(frag)		((void)(frag))
#define xdp_zc_max_segs			CX2_NO_NETDEV_MEMBER(u32)
#endif

#ifndef HAVE_XSK_FRAG_STEP
#define xsk_pool_get_rx_frag_step	xsk_pool_get_rx_frame_size
#endif

#ifdef HAVE_XSK_SYNC_WITH_POOL
#include <net/xdp_sock_drv.h>

static inline void cx2_compat_xsk_sync(struct xdp_buff *xdp)
{
	xsk_buff_dma_sync_for_cpu(xdp, container_of(xdp, struct xdp_buff_xsk, xdp)->pool);
}

#define xsk_buff_dma_sync_for_cpu	cx2_compat_xsk_sync
#endif

#ifdef HAVE_XSK_ADD_TO_HEAD
#include <net/xdp_sock_drv.h>

/* The kernel's now also fills in the head's fragment, which the driver has done. */
static inline void cx2_compat_xsk_add_frag(struct xdp_buff *xdp)
{
	struct xdp_buff_xsk *frag = container_of(xdp, struct xdp_buff_xsk, xdp);

	list_add_tail(&frag->list_node, &frag->pool->xskb_list);
}

#define xsk_buff_add_frag	cx2_compat_xsk_add_frag
#endif

/* RDMA */

#ifdef HAVE_CQ_WITH_UDATA
#include <rdma/uverbs_ioctl.h>

#define cx2_ib_create_cq(...) cx2_ib_create_cq_bundle(__VA_ARGS__);		\
static int cx2_ib_create_cq(struct ib_cq *cq, const struct ib_cq_init_attr *init, \
			    struct ib_udata *udata)				\
{										\
	return cx2_ib_create_cq_bundle(cq, init, !udata ? NULL :		\
		container_of(udata, struct uverbs_attr_bundle, driver_udata));	\
}										\
static int cx2_ib_create_cq_bundle(__VA_ARGS__)
#endif

#ifdef HAVE_UMEM_GET_VA
#include <rdma/ib_umem.h>

#define ib_umem_get	ib_umem_get_va
#endif

#ifdef HAVE_RESIZE_USER_CQ
#include <rdma/ib_verbs.h>
#include <rdma/mlx4-abi.h>

#define resize_cq	resize_user_cq
#define cx2_ib_resize_cq(cq, entries, udata)	cx2_ib_resize_cq(cq, unsigned entries, udata)
#endif

#ifdef HAVE_MR_WITH_DMAH
/* Only a driver that allocates DMA handles is ever given one. */
#define cx2_ib_reg_user_mr(pd, start, length, iova, access, udata) \
	cx2_ib_reg_user_mr(pd, start, length, iova, access, struct ib_dmah *dmah, udata)
#endif

#endif /* CX2_COMPAT_H */
