/* SPDX-License-Identifier: GPL-2.0-only */
/* Numbers, context memory and look-up for QPs, CQs, SRQs and MPTs. */
#ifndef CX2_CORE_OBJECT_H
#define CX2_CORE_OBJECT_H

#include <cx2/dev.h>

/* Takes the lowest free number. Events can find @object from now on. */
int cx2_object_add(struct cx2_dev *dev, enum cx2_kind kind, void *object,
		   u32 *number);
int cx2_object_add_at(struct cx2_dev *dev, enum cx2_kind kind, void *object,
		      u32 number);
/* Also waits for any event handler that has found the object. */
void cx2_object_remove(struct cx2_dev *dev, enum cx2_kind kind, u32 number);

/* In an event handler the result stays valid until the handler returns. */
static inline void *cx2_object_find(struct cx2_dev *dev, enum cx2_kind kind,
				    u32 number)
{
	return xa_load(&dev->objects[kind], number);
}

int cx2_objects_up(struct cx2_dev *dev);
void cx2_objects_down(struct cx2_dev *dev);

#endif /* CX2_CORE_OBJECT_H */
