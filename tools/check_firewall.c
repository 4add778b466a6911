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
	const char *list;	/* a command */
	const char *table;	/* for sscanf(), of a line that begins one */
	const char *chain;	/* of a line that says which it is in */
	const char *accepts;	/* regular expressions */
	const char *drops;
	const char *drops_the_rest;
	char *(*fix)(const char *table, const char *chain);
};

static char *fix_nft(const char *table, const char *chain)
{
	if (strstr(table, "firewalld"))
		return "sudo firewall-cmd --add-port=4791/udp";
	return format("sudo nft insert rule %s %s udp dport 4791 accept", quote(table),
		      quote(chain));
}

static char *fix_iptables(const char *table, const char *chain)
{
	return format("sudo iptables -t %s -I %s -p udp --dport 4791 -j ACCEPT", quote(table),
		      quote(chain));
}

static const struct dialect dialects[] = {
	{ "nft list ruleset", "table %255[^{]", " chain %255s",
	  "udp " PORT ".* accept", "udp " PORT ".* (drop|reject)",
	  "hook (input|output) .*policy drop|^\\s*reject with icmpx admin-prohibited$", fix_nft },
	{ "iptables-save", "*%255s", "-A %255s",
	  "-p udp .*" PORT ".* -j ACCEPT", "-p udp .*" PORT ".* -j (DROP|REJECT)",
	  "^:(INPUT|OUTPUT) DROP|^-A (INPUT|OUTPUT) -j (DROP|REJECT)", fix_iptables },
};

struct patterns {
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

/* What one table's rules come to. */
struct table {
	char name[256];
	char chain[256];
	bool accepts;
	const char *drops;	/* in this chain, before any rule accepts it */
	const char *drops_the_rest;
};

static void end_table(const struct dialect *dialect, struct table *table)
{
	const char *chain = table->drops ?: table->accepts ? NULL : table->drops_the_rest;

	if (chain)
		finding("firewall",
			format("The firewall %s UDP port 4791, in the chain %s of %s.",
			       table->drops ? "drops" : "has no rule that lets through", chain,
			       table->name),
			dialect->fix(table->name, chain));
}

static void read_rule(const struct dialect *dialect, const struct patterns *patterns,
		      struct table *table, const char *line)
{
	char chain[sizeof(table->chain)];

	/* iptables gives a chain's policy in a line of its own kind. */
	if (sscanf(line, *line == ':' ? ":%255s" : dialect->chain, chain) == 1)
		snprintf(table->chain, sizeof(table->chain), "%s", chain);
	if (matches(line, &patterns->accepts))
		table->accepts = true;
	else if (!table->accepts && !table->drops && matches(line, &patterns->drops))
		table->drops = format("%s", table->chain);
	else if (!table->drops_the_rest && matches(line, &patterns->drops_the_rest))
		table->drops_the_rest = format("%s", table->chain);
}

/* Returns whether there are any. */
static bool check_rules(const struct dialect *dialect)
{
	char *lines = output_of(dialect->list), *line, name[256];
	struct patterns patterns;
	struct table table = {};

	compile(&patterns.accepts, dialect->accepts);
	compile(&patterns.drops, dialect->drops);
	compile(&patterns.drops_the_rest, dialect->drops_the_rest);
	while ((line = strsep(&lines, "\n"))) {
		if (sscanf(line, dialect->table, name) == 1) {
			end_table(dialect, &table);
			table = (struct table){};
			snprintf(table.name, sizeof(table.name), "%.*s",
				 (int)strlen(name) - (name[strlen(name) - 1] == ' '), name);
		} else {
			read_rule(dialect, &patterns, &table, line);
		}
	}
	end_table(dialect, &table);
	return *table.name;
}

/* nft also shows the rules of today's iptables. */
void check_firewall(void)
{
	if (!check_rules(&dialects[0]))
		check_rules(&dialects[1]);
}
