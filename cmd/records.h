/* A manifest's lines, as halfpix-manifest(5) describes them: making one, and reading them all. */
#ifndef HP_CMD_RECORDS_H
#define HP_CMD_RECORDS_H

#include "cmd/inputs.h"
#include "cmd/json.h"
#include "pipeline/job.h"

/* The line of a job that made its digest. */
json_t *cli_line_of_result(const cli_input *input, const char *output, const hp_job *job);

/* It names no output, since none was made. */
json_t *cli_line_of_failure(const cli_input *input, const hp_error *error);

/* Takes over an earlier run's line. */
json_t *cli_line_of_skip(const cli_input *input, const char *output, json_t *earlier);

/* Turns a line into that of a failure, unless it is one already. */
void cli_line_mark_failed(json_t *line, const char *cause);

/* What a check or a resumed run needs of a line. */
typedef struct {
    const char *name;
    int64_t offset, length; /* of the line in its file */
    hp_format format;       /* HP_FORMAT_NONE if the input failed; then there is nothing below */
    hp_layout layout;
    hp_type type;
    hp_digest_string digest;
    bool met; /* for the caller, to mark those that have an input */
} cli_record;

/* Sorted by name. Of several lines with one name, only the last counts. Starts zeroed. */
typedef struct {
    cli_record *at;
    int64_t count, room;
    int64_t whole_bytes; /* of the file, up to the end of its last whole line */
} cli_records;

/* With `resuming`, a last line that has no end is taken for one that a kill cut short. */
bool cli_records_read(cli_records *records, const char *path, bool resuming, hp_error *error);

/* NULL if there is none. */
cli_record *cli_records_find(const cli_records *records, const char *name);

void cli_records_free(cli_records *records);

#endif
