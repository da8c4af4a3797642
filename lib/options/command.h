/* A command, with its words sorted into verbs, options and inputs.
 *
 * A command is one or more *clauses* joined by `then`. A clause is a *verb*, such as resize, with
 * its own options. *Shared* options and the inputs may stand anywhere after the first verb. */
#ifndef HP_OPTIONS_COMMAND_H
#define HP_OPTIONS_COMMAND_H

#include "options/grammar.h"

typedef struct {
    const hp_verb *verb;
    hp_arg *args;        /* one for each row of the verb's options */
    const char *subject; /* the word that follows, for a verb that has one */
    int inputs_before;   /* how many inputs came before that word */
} hp_clause;

struct hp_command {
    const hp_grammar *grammar;
    hp_parser *parser;
    hp_clause *clauses;
    int clause_count;
    hp_arg *shared; /* one for each shared option, numbered as by hp_grammar_option */
    const char **inputs;
    int input_count;
    bool makes_tensor; /* some verb, as it was typed, does */
};

#endif
