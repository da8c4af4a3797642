/* Guessing what a mistyped word was meant to be, and listing what it could be. */
#ifndef HP_OPTIONS_SUGGEST_H
#define HP_OPTIONS_SUGGEST_H

#include "options/option.h"

/* "a, b or c". Starts zeroed, and stops growing when it is full. */
typedef struct {
    char text[HP_MESSAGE_BYTES];
    size_t last_joint;
} hp_list;

/* Appends `prefix` and `word` as one more item. */
void hp_list_add(hp_list *list, const char *prefix, const char *word);

/* A search for the candidate that was meant. Set the first three fields, and zero the rest. */
typedef struct {
    const char *word;
    size_t length;
    const char *dashes; /* to list before each candidate, or NULL */
    hp_list all;
    hp_list nearest; /* empty while nothing is near enough */
    size_t distance;
} hp_guess;

/* Whether the word is this candidate, which is otherwise noted. */
bool hp_guess_try(hp_guess *guess, const char *candidate);

/* Refuses the word as no `kind` of thing, such as "step", and offers the nearest candidates. */
void hp_guess_refuse(const hp_guess *guess, const char *kind, hp_parser *parser);

#endif
