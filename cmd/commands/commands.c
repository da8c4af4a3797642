#include "cmd/commands/commands.h"

#include "cmd/args/help.h"
#include "cmd/args/options.h"
#include "steps/steps.h"

/* Each is defined in the file of its name. */
extern const hp_verb cli_fill, cli_info, cli_compare, cli_explain, cli_devices;

static const hp_verb *const commands[] = {&cli_fill,    &cli_info, &cli_compare, &cli_explain,
                                          &cli_devices, &cli_help, NULL};

const hp_grammar cli_grammar = {{hp_steps, commands}, {hp_shared_options, cli_options}};
