/* Splits text into words, as a shell would. */
#ifndef HP_OPTIONS_WORDS_H
#define HP_OPTIONS_WORDS_H

#include "options/option.h"

typedef struct {
    const char *const *at;
    int count;
} hp_words;

/* White space separates words, except inside '...' or "..." or after a backslash. Nothing is
 * expanded. The words are in the parser's arena; there are none if it fails. */
hp_words hp_words_split(hp_parser *parser, const char *text);

/* Copies `count` words into the parser's arena. There are none if it fails. */
hp_words hp_words_copy(hp_parser *parser, const char *const *words, size_t count);

#endif
