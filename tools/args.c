// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <arpa/inet.h>
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "args.h"

static char **next;

struct options options;

/* As with iproute2, an option has one dash or two, and may be shortened. */
static bool read_option(const char *word)
{
	const struct {
		const char *name;
		bool *flag;
	} known[] = {
		{ "json", &options.json }, { "pretty", &options.pretty },
		{ "details", &options.details }, { "help", &options.help },
		{ "version", &options.version }, { "Version", &options.version },
	};
	const char *name = word + (word[1] == '-' ? 2 : 1);

	if (!strcmp(word, "-jp") || !strcmp(word, "-pj"))
		return read_option("-j") && read_option("-p");
	for (size_t i = 0; *name && i < sizeof(known) / sizeof(known[0]); i++) {
		if (!strncmp(known[i].name, name, strlen(name))) {
			*known[i].flag = true;
			return true;
		}
	}
	return false;
}

/* Whether @word can be the program. All options but one of a command that runs it have a value. */
static bool ends_options(const char *word, const char *previous)
{
	return !strcmp(word, "--") ||
	       (*word != '-' && (*previous != '-' || strchr(previous, '=') ||
				 !strcmp(previous, "--fail-each")));
}

void args_init(char **words, const char *runner)
{
	char **kept = words;
	bool in_program = false;

	/*
	 * An unknown option stays in the list: it may be a name, or a number with its own message.
	 */
	for (next = words; *words; words++) {
		if (kept > next && **next && !strncmp(runner, *next, strlen(*next)))
			in_program |= ends_options(*words, kept[-1]);
		if (in_program || **words != '-' || !read_option(*words))
			*kept++ = *words;
	}
	*kept = NULL;
}

bool args_next_is(const char *keyword)
{
	return *next && !strcmp(*next, keyword);
}

const char *args_peek(void)
{
	return *next;
}

bool args_left(void)
{
	return *next;
}

bool args_match(const char *keyword)
{
	if (!args_next_is(keyword))
		return false;
	next++;
	return true;
}

bool args_option(const char *name)
{
	size_t len = strlen(name);
	char *end;

	if (!*next || strncmp(*next, "--", 2) || strncmp(*next + 2, name, len))
		return false;
	end = *next + 2 + len;
	if (*end == '=')
		*next = end + 1;
	else if (!*end)
		next++;
	return *end == '=' || !*end;
}

char **args_command(void)
{
	if (!args_match("--") && *next && **next == '-')
		args_fail("there is no option '%s'", *next);
	if (!*next)
		args_fail("the program is missing");
	return next;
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

/* Reads a number that is not negative, and leaves @unit at what follows it. */
static double parse_amount(const char *word, char **unit)
{
	double value = strtod(word, unit);

	return isdigit((unsigned char)*word) || *word == '.' ? value : -1;
}

uint32_t args_microseconds(const char *what)
{
	char *word = args_word(what), *unit;
	double value = parse_amount(word, &unit);
	double scale = !strcmp(unit, "s") ? 1e6 : !strcmp(unit, "ms") ? 1e3 : !strcmp(unit, "us");

	if (value < 0 || unit == word || !scale)
		args_fail("'%s' is not a time, such as 500us, 20ms or 1.5s", word);
	/* A value that is too large saturates, and the kernel refuses it with its own limit. */
	return value * scale < UINT32_MAX ? value * scale + 0.5 : UINT32_MAX;
}

uint32_t args_millionths(const char *what)
{
	char *word = args_word(what), *unit;
	double value = parse_amount(word, &unit);

	if (value < 0 || value > 100 || unit == word || strcmp(unit, "%"))
		args_fail("'%s' is not a percentage, such as 5%% or 0.1%%", word);
	return value * 1e4 + 0.5;
}

struct in6_addr args_address(const char *what)
{
	struct in6_addr gid = { .s6_addr = { [10] = 0xff, [11] = 0xff } };
	char *word = args_word(what), *bare = strdupa(word);
	size_t len = strlen(bare);

	if (*bare == '[' && bare[len - 1] == ']') {
		bare[len - 1] = '\0';
		bare++;
	}
	*strchrnul(bare, '%') = '\0';
	if (inet_pton(AF_INET, word, &gid.s6_addr[12]) != 1 && inet_pton(AF_INET6, bare, &gid) != 1)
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

static struct target read_link(void)
{
	struct target target = { .has_port = *next && strchr(*next, '/') };

	/* `rdma` shows a QP that has no port yet as DEVICE/-. */
	if (target.has_port && !strcmp(strchr(*next, '/'), "/-")) {
		*strchr(*next, '/') = '\0';
		target.has_port = false;
	}
	target.device = target.has_port ? args_port(&target.port) : args_word("the device");
	return target;
}

struct target args_target(void)
{
	struct target target = read_link();

	target.has_qpn = args_match("qp") || args_match("lqpn");
	if (target.has_qpn)
		target.qpn = args_number("a QP number");
	return target;
}

const char *args_device_of_qp(void)
{
	const char *device = read_link().device;

	if (!args_match("qp"))
		args_match("lqpn");
	return device;
}
