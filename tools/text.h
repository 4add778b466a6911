/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Text as people type it: files of lines, and words that are one of a list. */
#ifndef XROCE_TOOLS_TEXT_H
#define XROCE_TOOLS_TEXT_H

#include <stdbool.h>
#include <stddef.h>

#define BLANKS " \t"

char *trim(char *text);
/* Returns all the lines, trimmed and without comments, and then NULL. They lie in @text. */
char **split_lines(char *text);
/* The same for a file, or standard input for "-". @what names its kind in messages. */
char **read_lines(const char *path, const char *what);

/* Whether the two are the same but for their case, and for - and _ signs. */
bool same_word(const char *a, const char *b);
/* Lists the @count words, as in "a, b or c". Any that is NULL is left out. */
char *list_words(const char * const *words, size_t count);
/* Returns the index of @word. If there is none, it fails with @where, @what and the choices. */
size_t choose(const char *word, const char * const *words, size_t count, const char *where,
	      const char *what);
/* Reads an errno's name or number. */
int parse_errno(const char *word, const char *where);
const char *errno_name(int number);
/* Reads a speed in Gbit/s, which may have a unit, and returns Mbit/s. */
unsigned int parse_speed(const char *word, const char *where);

/* Makes the text of a file, as it is when the tool is built, the string @symbol. */
#define EMBED(symbol, path)							\
	__asm__(".pushsection .rodata\n" #symbol ": .incbin \"" path "\"\n"	\
		".byte 0\n.popsection");					\
	extern const char symbol[] __attribute__((visibility("hidden")))

#endif
