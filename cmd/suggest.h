/* Guessing what a mistyped word was meant to be, and listing what it could be. */
#ifndef HP_CMD_SUGGEST_H
#define HP_CMD_SUGGEST_H

#include "core/error.h"

/* "a, b or c". Starts zeroed, and stops growing when it is full. */
typedef struct {
    char text[HP_MESSAGE_BYTES];
    size_t last_joint;
} cli_list;

void cli_list_add(cli_list *list, const char *prefix, const char *word);

/* Start with the first three, and the rest zeroed. */
typedef struct {
    const char *word;
    size_t length;
    const char *dashes; /* to list before each candidate, or NULL */
    cli_list all;
    cli_list nearest; /* empty while nothing is near enough */
    size_t distance;
} cli_guess;

/* Whether the word is this candidate, which is otherwise noted. */
bool cli_guess_try(cli_guess *guess, const char *candidate);

/* The usage error for a word that is no `kind` of thing, such as a command. */
_Noreturn void cli_guess_fail(const cli_guess *guess, const char *kind);

#endif
