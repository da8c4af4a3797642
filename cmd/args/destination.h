/* What -o and -f ask for: where outputs go, and in which format. */
#ifndef HP_CMD_ARGS_DESTINATION_H
#define HP_CMD_ARGS_DESTINATION_H

#include "cmd/args/options.h"
#include "cmd/inputs/list.h"

typedef struct {
    enum {
        CLI_TO_NOWHERE, /* no -o, which --bench, --check and --stats allow */
        CLI_TO_FILE,
        CLI_TO_STREAM, /* standard output, or a pipe or device whose name tells no format */
        CLI_TO_DIRECTORY
    } kind;
    const char *path;       /* the value of -o, or NULL */
    const hp_codec *format; /* NULL where it follows each input's */
    bool tar;               /* the file is named .tar, so the results are its members */
} cli_destination;

/* Reads -o and -f from `command`. Exits with a usage error if they tell no output or format, or if
 * the format would ignore another of its options. */
cli_destination cli_destination_of(const hp_command *command);

/* Returns the format that is written for an input whose format is `input`. */
const hp_codec *cli_output_format(const cli_destination *destination, const hp_codec *input);

/* Returns `name` with a new extension only if the format changes from that of its `input`. A new
 * text is in `arena`. */
const char *cli_result_name(const cli_destination *destination, const char *name,
                            const hp_codec *input, hp_arena *arena);

/* Returns the output for `input`, which has `format`. In a directory that is its result's name, or
 * for a tar archive its own, and the path is in `arena`. */
const char *cli_output_path(const cli_destination *destination, const cli_input *input,
                            const hp_codec *format, hp_arena *arena);

#endif
