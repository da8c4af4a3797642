/* Running a chain of steps. */
#ifndef HP_CMD_COMMANDS_RUN_H
#define HP_CMD_COMMANDS_RUN_H

#include "cmd/args/options.h"

/* Builds the command's steps, loads their side inputs and runs it. Returns the exit status. */
int cli_run_steps(hp_command *command);

/* Runs a finished recipe that takes no input. */
int cli_run_fill(const hp_command *command, hp_recipe *recipe);

#endif
