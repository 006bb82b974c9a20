/* SPDX-License-Identifier: GPL-2.0-only */
/* The one way to run a firmware command. */
#ifndef CX2_CORE_CMD_H
#define CX2_CORE_CMD_H

#include <cx2/dev.h>
#include <cx2/hw/opcodes.h>

/*
 * @in and @out are any kernel memory, the stack too: they are copied to and
 * from mailboxes, so a command allocates nothing. The rest of the input
 * mailbox is zero.
 */
struct cx2_cmd {
	enum cx2_op op;
	u8 op_modifier;
	bool quiet;		/* a refusal is expected: do not log it */
	u32 modifier;
	u64 param;		/* the input, if there is no @in */
	const void *in;
	void *out;
	u16 in_size;
	u16 out_size;
	u64 result;		/* the output, if there is no @out */
	u8 status;		/* enum cx2_status, if firmware answered */
};

#define CX2_IN(object)	.in = &(object), .in_size = sizeof(object)
#define CX2_OUT(object)	.out = &(object), .out_size = sizeof(object)

/*
 * Sleeps. Returns -EIO on a failed card, -EOPNOTSUPP if firmware lacks the
 * command, or the errno for its status. A timeout fails the card, and so does
 * any error from a command that takes memory back from the chip (HW2SW_*,
 * UNMAP_* and the like): either way that memory may then be freed.
 */
int cx2_cmd_run(struct cx2_dev *dev, struct cx2_cmd *cmd);

/* cx2_cmd(dev, QUERY_CQ, .modifier = cqn, CX2_OUT(cqc)) */
#define cx2_cmd(dev, name, ...) \
	cx2_cmd_run(dev, &(struct cx2_cmd){ .op = CX2_CMD_##name, __VA_ARGS__ })

int cx2_cmd_up(struct cx2_dev *dev);
void cx2_cmd_down(struct cx2_dev *dev);
void cx2_cmd_use_events(struct cx2_dev *dev);
void cx2_cmd_use_polling(struct cx2_dev *dev);
void cx2_cmd_complete(struct cx2_dev *dev, u16 token, u8 status, u64 result);

#endif /* CX2_CORE_CMD_H */
