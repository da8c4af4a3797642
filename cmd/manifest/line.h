/* Makes and edits one line of a manifest, a JSON object that halfpix-manifest(5) describes. The
 * caller owns each line that is returned. `output` is always the output's path. These are
 * thread-safe, and exit if memory runs out. */
#ifndef HP_CMD_MANIFEST_LINE_H
#define HP_CMD_MANIFEST_LINE_H

#include "cmd/files/fingerprint.h"
#include "cmd/inputs/list.h"
#include "cmd/term/json.h"
#include "pipeline/job.h"

enum { CLI_MANIFEST_VERSION = 1 };

/* Returns the line of `input`, whose `job` has run and made its digest. */
json_t *cli_manifest_line_of_result(const cli_input *input, const char *output, const hp_job *job);

/* Returns the line of `input`, which has failed with `error`. `replacement` is NULL, or an earlier
 * line which says that an output replaced this input. That line is freed, and what it says of the
 * output is kept. */
json_t *cli_manifest_line_of_failure(const cli_input *input, const hp_error *error,
                                     json_t *replacement);

/* Returns the line of the skipped `input`, with the details of its `earlier` line, which is
 * freed. */
json_t *cli_manifest_line_of_skip(const cli_input *input, const char *output, json_t *earlier);

/* Adds to `line` the fingerprints of the output and of the input that it replaces. One that is
 * zeroed is left out. */
void cli_manifest_line_set_fingerprints(json_t *line, const cli_fingerprint *output,
                                        const cli_fingerprint *input);

/* Turns the earlier `line` of a part into that of one which is skipped, with this run's paths. */
void cli_manifest_line_mark_skipped(json_t *line, const char *input, const char *output);

/* Sets the `index` at which the line's result starts in a stack. Returns how many items it takes
 * there. */
int64_t cli_manifest_line_set_index(json_t *line, int64_t index);

/* Whether the status of `line` is "failed". */
bool cli_manifest_line_is_failure(const json_t *line);

/* Turns `line` into that of a failure, whose message is `cause`. */
void cli_manifest_line_mark_failed(json_t *line, const char *cause);

/* Whether `line`, which may be any JSON value, has the keys that every version's lines have. */
bool cli_manifest_line_has_required_keys(const json_t *line);

#endif
