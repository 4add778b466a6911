/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * An opcode is a transport in its top three bits and an operation in the rest.
 * Its traits say what it does and which headers follow the BTH.
 */
#ifndef XROCE_WIRE_OPCODE_H
#define XROCE_WIRE_OPCODE_H

#include <linux/bits.h>
#include <linux/types.h>
#include <rdma/ib_pack.h>

#define XROCE_TRANSPORT_MASK	GENMASK(7, 5)
#define XROCE_OPERATION_MASK	GENMASK(4, 0)
#define XROCE_OPCODE_XRC	0xa0
#define XROCE_OPCODE_CNP	0x81

enum xroce_trait {
	XROCE_SEND		= BIT(0),
	XROCE_WRITE		= BIT(1),
	XROCE_READ		= BIT(2),
	XROCE_ATOMIC		= BIT(3),
	XROCE_READ_RESPONSE	= BIT(4),
	XROCE_ATOMIC_ACK	= BIT(5),
	XROCE_ACK		= BIT(6),

	XROCE_FIRST		= BIT(7),
	XROCE_LAST		= BIT(8),

	XROCE_DETH		= BIT(9),
	XROCE_XRCETH		= BIT(10),
	XROCE_RETH		= BIT(11),
	XROCE_AETH		= BIT(12),
	XROCE_IMMDT		= BIT(13),
	XROCE_IETH		= BIT(14),
	XROCE_FLUSH		= BIT(15),
	XROCE_ATOMIC_WRITE	= BIT(16),
	XROCE_CNP		= BIT(17),

	XROCE_ONLY		= XROCE_FIRST | XROCE_LAST,
	/* An ACK does not complete these requests. Each has a response of its own. */
	XROCE_ANSWERED		= XROCE_READ | XROCE_ATOMIC | XROCE_FLUSH | XROCE_ATOMIC_WRITE,
	XROCE_REQUEST		= XROCE_SEND | XROCE_WRITE | XROCE_ANSWERED,
	XROCE_PAYLOAD		= XROCE_SEND | XROCE_WRITE | XROCE_READ_RESPONSE,
	XROCE_WITH_DATA		= XROCE_PAYLOAD | XROCE_ATOMIC_WRITE,
};

/* Returns 0 for an opcode that this driver does not know. */
u32 xroce_opcode_traits(u8 opcode);

/*
 * Returns the operation for one packet of a send, a write or a read response. @traits has one of
 * those three, the packet's XROCE_FIRST and XROCE_LAST, and the message's XROCE_IMMDT or
 * XROCE_IETH.
 */
u8 xroce_data_operation(u32 traits);

#endif
