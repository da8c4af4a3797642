/* A manifest's lines, as halfpix-manifest(5) describes them: making one, and reading them all. */
#ifndef HP_CMD_BATCH_RECORDS_H
#define HP_CMD_BATCH_RECORDS_H

#include "cmd/batch/input_list.h"
#include "cmd/term/json.h"
#include "pipeline/job.h"

/* The line of a job that made its digest. */
json_t *cli_line_of_result(const cli_input *input, const char *output, const hp_job *job);

/* It names no output, since none was made. `replacement` is NULL, or an earlier line that tells of
 * the input being replaced: this takes it over, and keeps what it says of the file. */
json_t *cli_line_of_failure(const cli_input *input, const hp_error *error, json_t *replacement);

/* Takes over an earlier run's line. */
json_t *cli_line_of_skip(const cli_input *input, const char *output, json_t *earlier);

/* Adds the fingerprints of the output and of the input that it replaces. Either may be zeroed. */
void cli_line_set_files(json_t *line, const hp_fingerprint *output, const hp_fingerprint *input);

/* Gives a result its `index` in a stack, and returns how many items it takes there. */
int64_t cli_line_set_index(json_t *line, int64_t index);

bool cli_line_is_failure(const json_t *line);

/* Turns a line into that of a failure. */
void cli_line_mark_failed(json_t *line, const char *cause);

/* Whether any JSON value has the keys that mark a manifest's line, of this version or another. */
bool cli_line_is_of_manifest(const json_t *line);

/* What a check or a resumed run needs of a line. */
typedef struct {
    const char *name;
    int64_t offset, length; /* of the line in its file */
    hp_format format;       /* HP_FORMAT_NONE if the input failed; the next three are then unset */
    hp_layout layout;
    hp_type type;
    hp_digest_string digest;
    bool predates_hashes;                       /* it is of release 1.0, and lacks the next two */
    hp_fingerprint output;                      /* zeroed if the line has none */
    char input_hash[HP_FINGERPRINT_DIGITS + 1]; /* empty unless the output replaced the input */
    bool met;                                   /* for the caller: it has an input */
    bool kept;                                  /* for the caller: it stays though it has none */
} cli_record;

/* Sorted by name. Of several lines with one name, only the last counts. Starts zeroed. */
typedef struct {
    cli_record *at;
    int64_t count, room;
    int64_t whole_bytes; /* of the file, up to the end of its last whole line */
    bool unended;        /* that line has no newline */
} cli_records;

/* Which faulty lines are passed over. */
typedef enum {
    CLI_FORGIVE_NONE,
    CLI_FORGIVE_CUTS, /* a last line that a kill cut short, and the zeros that a power cut leaves */
    CLI_FORGIVE_ALL,
} cli_forgiveness;

bool cli_records_read(cli_records *records, const char *path, cli_forgiveness forgiveness,
                      hp_error *error);

/* NULL if there is none. */
cli_record *cli_records_find(const cli_records *records, const char *name);

void cli_records_free(cli_records *records);

#endif
