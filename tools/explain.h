/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Says in a sentence what the kernel says in a word. */
#ifndef XROCE_TOOLS_EXPLAIN_H
#define XROCE_TOOLS_EXPLAIN_H

/* Explains a wait, a cause or a counter. Returns NULL if there is no sentence for @word. */
const char *explain(const char *word);

#endif
