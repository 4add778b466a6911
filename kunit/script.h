/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Reads any bytes as a script of what a hostile peer and a hostile process do to two connected
 * QPs: packets with a valid ICRC, requests, scribbles on the rings, and changes of state.
 *
 * Whatever it is, no memory outside the one open region may change, no byte of that memory or
 * of a batch's unused room may leave in a packet, and after a reset the QPs must work.
 */
#ifndef XROCE_KUNIT_SCRIPT_H
#define XROCE_KUNIT_SCRIPT_H

#include <kunit/test.h>

#define SCRIPT_MAX_LEN	512

struct sim_script {
	u32 len;
	u8 bytes[SCRIPT_MAX_LEN];
};

/* Ends by releasing all that @test has. */
void xroce_script_run(struct kunit *test, const struct sim_script *script);

#endif
