// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <arpa/inet.h>
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "args.h"

static char **next;

void args_init(char **words)
{
	next = words;
}

bool args_left(void)
{
	return *next;
}

bool args_match(const char *keyword)
{
	if (!*next || strcmp(*next, keyword))
		return false;
	next++;
	return true;
}

void args_end(void)
{
	if (*next)
		args_fail("'%s' was not expected here", *next);
}

char *args_word(const char *what)
{
	if (!*next)
		args_fail("%s is missing", what);
	return *next++;
}

static uint32_t parse_number(const char *word, const char *what)
{
	unsigned long long value;
	char *end;

	value = strtoull(word, &end, strncasecmp(word, "0x", 2) ? 10 : 16);
	if (!isdigit((unsigned char)*word) || *end || value > UINT32_MAX)
		args_fail("'%s' is not %s", word, what);
	return value;
}

uint32_t args_number(const char *what)
{
	return parse_number(args_word(what), what);
}

double args_seconds(const char *what)
{
	char *word = args_word(what), *end;
	double value = strtod(word, &end);

	if (end == word || *end || !(value >= 0))
		args_fail("'%s' is not a number of seconds", word);
	return value;
}

struct in6_addr args_address(const char *what)
{
	struct in6_addr gid = { .s6_addr = { [10] = 0xff, [11] = 0xff } };
	char *word = args_word(what);

	if (inet_pton(AF_INET, word, &gid.s6_addr[12]) != 1 && inet_pton(AF_INET6, word, &gid) != 1)
		args_fail("'%s' is not an IP address", word);
	return gid;
}

char *args_port(uint32_t *port)
{
	char *word = args_word("DEVICE/PORT"), *slash = strrchr(word, '/');

	if (!slash)
		args_fail("'%s' is not a port, such as xr0/1", word);
	*slash = '\0';
	*port = parse_number(slash + 1, "a port number");
	return word;
}
