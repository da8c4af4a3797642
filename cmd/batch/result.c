#include "cmd/batch/result.h"

#include <stdlib.h>

#include "cmd/manifest/line.h"
#include "cmd/memory.h"

void cli_result_add_line(cli_result *result, char *line)
{
    if (result->line_count == result->line_room) {
        result->line_room = 2 * result->line_room + 1; /* most results have one */
        result->lines = cli_reallocate(result->lines, result->line_room, sizeof(char *));
    }
    result->lines[result->line_count++] = line;
}

void cli_result_drop_lines(cli_result *result)
{
    while (result->line_count > 0)
        free(result->lines[--result->line_count]);
}

void cli_result_revoke(cli_result *result, cli_batch *batch, const cli_input *input,
                       const hp_error *error)
{
    cli_progress_count(&batch->progress, CLI_DONE, -1);
    cli_progress_count(&batch->progress, CLI_NOT_DONE, 1);
    result->outcome = CLI_NOT_DONE;
    cli_result_drop_lines(result);
    if (batch->manifest)
        cli_result_add_line(result,
                            cli_json_line(cli_manifest_line_of_failure(input, error, NULL)));
}

void cli_result_free(cli_result *result)
{
    cli_result_drop_lines(result);
    free(result->lines);
    free(result->bytes.data);
    free(result->moments.at);
}
