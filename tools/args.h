/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Reads the command line, word by word. A wrong one ends the program with a message and 2. */
#ifndef XROCE_TOOLS_ARGS_H
#define XROCE_TOOLS_ARGS_H

#include <netinet/in.h>
#include <stdbool.h>
#include <stdint.h>

#include "fail.h"

void args_init(char **words);

bool args_left(void);
/* Takes the next word if it is @keyword. */
bool args_match(const char *keyword);
void args_end(void);

/* @what names the argument in messages. */
char *args_word(const char *what);
/* In decimal, or in hexadecimal after 0x. */
uint32_t args_number(const char *what);
double args_seconds(const char *what);
/* As a GID, so IPv4 is mapped. */
struct in6_addr args_address(const char *what);
/* DEVICE/PORT. Returns the device. */
char *args_port(uint32_t *port);

#endif
