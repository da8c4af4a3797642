/* What an attempt leaves to be dealt with in input order. */
#ifndef HP_CMD_BATCH_RESULT_H
#define HP_CMD_BATCH_RESULT_H

#include "cmd/batch/state.h"

/* Start it as CLI_NO_RESULT. It owns what it points at. */
typedef struct {
    cli_outcome outcome;
    char **lines; /* of the manifest, or in a dry run the paths of the outputs */
    int64_t line_count, line_room;
    bool fresh; /* the manifest does not have those lines yet */

    hp_buffer bytes;            /* a file or an entry of a stack, which must wait for its turn */
    const hp_codec *format;     /* of that file */
    hp_stack_entry entry;       /* describes that entry */
    hp_channel_moments moments; /* with --stats */
} cli_result;

#define CLI_NO_RESULT ((cli_result){.bytes = HP_EMPTY_BUFFER})

/* Appends `line`, and takes it over. */
void cli_result_add_line(cli_result *result, char *line);

/* Frees the lines, and leaves none. */
void cli_result_drop_lines(cli_result *result);

/* Turns the `result` of `input`, which has been counted as done, into a failure with `error`. The
 * caller prints that. */
void cli_result_revoke(cli_result *result, cli_batch *batch, const cli_input *input,
                       const hp_error *error);

void cli_result_free(cli_result *result);

#endif
