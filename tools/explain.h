/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Says in a sentence what the kernel says in a word. */
#ifndef XROCE_TOOLS_EXPLAIN_H
#define XROCE_TOOLS_EXPLAIN_H

/* For a wait, a cause or a counter. Returns NULL if the word has to do. */
const char *explain(const char *word);

#endif
