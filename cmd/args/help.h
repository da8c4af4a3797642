/* The help, made from the tables of verbs and options. Each page fits 24 lines of 80 columns. */
#ifndef HP_CMD_ARGS_HELP_H
#define HP_CMD_ARGS_HELP_H

#include "options/grammar.h"

/* The help command. */
extern const hp_verb cli_help;

/* Prints a verb's page, or for NULL the overview. Returns the exit status. */
int cli_print_help(const hp_grammar *grammar, const hp_verb *verb);

#endif
