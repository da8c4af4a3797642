/* The commands that stand alone, and all that may be said on the command line. */
#ifndef HP_CMD_COMMANDS_COMMANDS_H
#define HP_CMD_COMMANDS_COMMANDS_H

#include "options/grammar.h"

/* The library's steps and options, with the program's commands and options. */
extern const hp_grammar cli_grammar;

#endif
