/* Splits a command line into clauses, common options and inputs. Values are not yet read. */
#ifndef HP_CMD_ARGS_PARSE_H
#define HP_CMD_ARGS_PARSE_H

#include "cmd/args/cli.h"
#include "cmd/suggest.h"

/* words[0] is the first verb. Exits on a usage error, and after printing help if asked for it. */
void cli_parse(int count, char **words, cli_command *command);

/* The verb that was typed, or NULL once the guess has tried them all. With `steps_only`, a command
 * that stands alone is a usage error. */
const cli_verb *cli_find_verb(cli_guess *typed, bool steps_only);

/* Whether the verb takes this option, which is one of its own or a common one. */
bool cli_verb_takes(const cli_verb *verb, const cli_option *option);

#endif
