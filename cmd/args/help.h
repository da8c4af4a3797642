/* The help, made from the tables of verbs and options. Each page fits 24 lines of 80 columns. */
#ifndef HP_CMD_ARGS_HELP_H
#define HP_CMD_ARGS_HELP_H

#include "cmd/args/cli.h"

/* A verb's page, or for NULL the overview. Returns the exit status. */
int cli_print_help(const cli_verb *verb);

#endif
