/* Guessing what a mistyped word was meant to be. */
#ifndef HP_CMD_SUGGEST_H
#define HP_CMD_SUGGEST_H

#include <stddef.h>

/* Start with the word and its length, and the rest zeroed. */
typedef struct {
    const char *word;
    size_t length;
    const char *best; /* NULL while nothing is near enough */
    size_t distance;
} cli_guess;

void cli_guess_try(cli_guess *guess, const char *candidate);

#endif
