// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Reads the firewall's rules as text, and knows two kinds: one that drops port
 * 4791, and one that drops whatever no other rule of its table has let in.
 */
#include <regex.h>
#include <stdio.h>
#include <string.h>

#include "doctor.h"

#define PORT	"dports? [^a-z]*\\b4791\\b"

struct dialect {
	const char *list;	/* after the program's name, makes the command */
	const char *table;	/* for sscanf(), of a line that begins one */
	const char *chain;	/* of a line that says which it is in */
	const char *hooked;	/* regular expressions; the chain sees all input or output */
	const char *accepts;
	const char *drops;
	const char *drops_the_rest;
	char *(*fix)(const char *program, const char *table, const char *chain);
};

static char *fix_nft(const char *program, const char *table, const char *chain)
{
	if (strstr(table, "firewalld"))
		return "sudo firewall-cmd --add-port=4791/udp";
	return format("sudo %s insert rule %s %s udp dport 4791 accept", program, quote(table),
		      quote(chain));
}

static char *fix_iptables(const char *program, const char *table, const char *chain)
{
	return format("sudo %s -t %s -I %s -p udp --dport 4791 -j ACCEPT", program, quote(table),
		      quote(chain));
}

static const struct dialect nft = {
	.list = " list ruleset",
	.table = "table %255[^{]",
	.chain = " chain %255s",
	.hooked = "hook (input|output) ",
	.accepts = "udp " PORT ".* accept",
	.drops = "udp " PORT ".* (drop|reject)",
	.drops_the_rest = "policy drop|^\\s*(counter packets [0-9]+ bytes [0-9]+ )?(drop|reject)",
	.fix = fix_nft,
};

static const struct dialect iptables = {
	.list = "-save",
	.table = "*%255s",
	.chain = "-A %255s",
	.hooked = "^(:|-A )(INPUT|OUTPUT) ",
	.accepts = "-p udp .*" PORT ".* -j ACCEPT",
	.drops = "-p udp .*" PORT ".* -j (DROP|REJECT)",
	.drops_the_rest = "^:[A-Z]+ DROP|^-A [A-Z]+ -j (DROP|REJECT)",
	.fix = fix_iptables,
};

struct patterns {
	regex_t hooked;
	regex_t accepts;
	regex_t drops;
	regex_t drops_the_rest;
};

static void compile(regex_t *regex, const char *pattern)
{
	if (regcomp(regex, pattern, REG_EXTENDED | REG_NOSUB))
		fail("out of memory");
}

static bool matches(const char *line, const regex_t *regex)
{
	return !regexec(regex, line, 0, NULL, 0);
}

/* What the rules of one table amount to. */
struct table {
	char name[256];
	char chain[256];
	bool hooked;		/* that chain */
	bool accepts;
	const char *drops;	/* in this chain, before any rule accepts it */
	const char *drops_the_rest;
};

/* Returns whether the table blocks RoCE. */
static bool end_table(const char *program, const struct dialect *dialect, struct table *table)
{
	const char *chain = table->drops ?: table->accepts ? NULL : table->drops_the_rest;

	if (!chain)
		return false;
	finding("firewall",
		format("The firewall %s UDP port 4791, in the chain %s of %s.",
		       table->drops ? "drops" : "has no rule that lets through", chain,
		       table->name),
		dialect->fix(program, table->name, chain));
	return true;
}

static void read_rule(const struct dialect *dialect, const struct patterns *patterns,
		      struct table *table, const char *line)
{
	char chain[sizeof(table->chain)];

	/* iptables gives a chain's policy in a line of its own kind. */
	if (sscanf(line, *line == ':' ? ":%255s" : dialect->chain, chain) == 1) {
		snprintf(table->chain, sizeof(table->chain), "%s", chain);
		table->hooked = false;
	}
	table->hooked |= matches(line, &patterns->hooked);
	if (matches(line, &patterns->accepts))
		table->accepts = true;
	else if (!table->accepts && !table->drops && matches(line, &patterns->drops))
		table->drops = format("%s", table->chain);
	else if (table->hooked && !table->drops_the_rest &&
		 matches(line, &patterns->drops_the_rest))
		table->drops_the_rest = format("%s", table->chain);
}

/* Returns whether any table blocks RoCE. */
static bool check_rules(const char *program, const struct dialect *dialect)
{
	char *lines = output_of(format("%s%s", program, dialect->list)), *line, name[256];
	struct patterns patterns;
	struct table table = {};
	bool found = false;

	compile(&patterns.hooked, dialect->hooked);
	compile(&patterns.accepts, dialect->accepts);
	compile(&patterns.drops, dialect->drops);
	compile(&patterns.drops_the_rest, dialect->drops_the_rest);
	while ((line = strsep(&lines, "\n"))) {
		if (sscanf(line, dialect->table, name) == 1) {
			found |= end_table(program, dialect, &table);
			table = (struct table){};
			snprintf(table.name, sizeof(table.name), "%.*s",
				 (int)strlen(name) - (name[strlen(name) - 1] == ' '), name);
		} else {
			read_rule(dialect, &patterns, &table, line);
		}
	}
	return end_table(program, dialect, &table) || found;
}

/*
 * nft comes last. It also shows the rules of today's iptables, which only
 * iptables should change. Neither shows those of the legacy one.
 */
void check_firewall(void)
{
	static const char * const programs[] = {
		"iptables", "ip6tables", "iptables-legacy", "ip6tables-legacy", NULL
	};

	for (const char * const *program = programs; *program; program++)
		if (check_rules(*program, &iptables))
			return;
	check_rules("nft", &nft);
}
