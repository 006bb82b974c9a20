/* SPDX-License-Identifier: GPL-2.0-only */
/* Found only if the kernel has no header of this name. */
#include <net/page_pool.h>
