/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * How a program in the guest talks to the rig: it writes lines to the unused
 * end of the card's config space, and each takes effect before the write ends.
 *
 *   begin, end COUNT	a window around COUNT operations
 *   meter count|attribute	only count instructions, or attribute them too
 *   bus slow|instant		whether doorbells take time
 *   cable on|off		join the two ports
 *
 * Any other line goes to the model.
 */
#ifndef CONSOLE_H
#define CONSOLE_H

#define CONSOLE_OFFSET	0xf00

#endif
