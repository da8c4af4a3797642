/* Where outputs go, and in which format. */
#ifndef HP_CMD_ARGS_DESTINATION_H
#define HP_CMD_ARGS_DESTINATION_H

#include "cmd/args/options.h"

typedef struct {
    enum { CLI_TO_NOWHERE, CLI_TO_FILE, CLI_TO_STREAM, CLI_TO_DIRECTORY } kind;
    const char *path;
    hp_format format; /* HP_FORMAT_NONE where it follows each input's */
} cli_destination;

/* Reads -o and -f, and refuses the options that the format would ignore. */
cli_destination cli_destination_of(const hp_command *command);

/* The format that an input of this format gets. */
hp_format cli_output_format(const cli_destination *destination, hp_format input);

/* The path for the input called `name`, whose extension is replaced only if the format changes.
 * NULL on failure. */
const char *cli_output_path(const cli_destination *destination, const char *name, hp_format input,
                            hp_arena *arena, hp_error *error);

#endif
