/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Reads the command line, word by word. A wrong word ends the program with a message and status 2.
 */
#ifndef XROCE_TOOLS_ARGS_H
#define XROCE_TOOLS_ARGS_H

#include <netinet/in.h>
#include <stdbool.h>
#include <stdint.h>

#include "fail.h"

extern struct options {
	bool json;
	bool pretty;
	bool details;
	bool help;
	bool version;
} options;

/*
 * Takes the common options out of @words, wherever they stand. But if the first other word begins
 * @runner, it takes none after the first word of the program that this command runs.
 */
void args_init(char **words, const char *runner);
bool args_left(void);
const char *args_peek(void);
bool args_next_is(const char *keyword);
/* Takes the next word if it is @keyword. */
bool args_match(const char *keyword);
/* Takes --@name. Its value is the next word, even if it was written as --@name=VALUE. */
bool args_option(const char *name);
void args_end(void);
/* Takes the remaining words as a program and its arguments, which may follow "--". */
char **args_command(void);

/* @what names the argument in messages. */
char *args_word(const char *what);
/* Reads a number in decimal, or in hexadecimal after 0x. */
uint32_t args_number(const char *what);
double args_seconds(const char *what);
/* Reads a time with one of the units s, ms and us. */
uint32_t args_microseconds(const char *what);
/* Reads a percentage. */
uint32_t args_millionths(const char *what);
/* Reads an address as a GID, so IPv4 is mapped. Brackets and a zone are allowed, and ignored. */
struct in6_addr args_address(const char *what);
/* DEVICE/PORT. Returns the device. */
char *args_port(uint32_t *port);

struct target {
	const char *device;
	bool has_port;
	bool has_qpn;
	uint32_t port;
	uint32_t qpn;
};

/* DEVICE[/PORT] [qp QPN] */
struct target args_target(void);
/* DEVICE[/PORT], as a dump has it before a QP's number. Returns the device. */
const char *args_device_of_qp(void);

#endif
