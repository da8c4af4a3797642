/* What a line of a manifest says, as halfpix-manifest(5) defines it. Only this file knows the keys.
 * These functions are thread-safe. */
#ifndef HP_CMD_MANIFEST_RECORD_H
#define HP_CMD_MANIFEST_RECORD_H

#include "cmd/files/fingerprint.h"
#include "cmd/inputs/list.h"
#include "cmd/term/json.h"
#include "cmd/term/progress.h"
#include "pipeline/job.h"

enum { CLI_MANIFEST_VERSION = 1 };

/* A record's texts, each of which may be NULL. It does not own them. */
enum { CLI_NAME, CLI_INPUT, CLI_OUTPUT, CLI_ERROR, CLI_PART_OF, CLI_MEMBER, CLI_TEXTS };

/* The array that an input gave. Zeroed, it stands for none. */
typedef struct {
    const hp_codec *format;
    hp_layout layout;
    hp_type type;
    hp_dims shape, grid;
    int64_t pictures; /* 0 unless there are several */
    hp_digest_string digest;
    bool has_transform;
    double transform[4];
    hp_matrix matrix;
} cli_result;

typedef struct {
    const char *text[CLI_TEXTS];
    cli_outcome status;
    int64_t frame, item, index, images; /* or CLI_UNNUMBERED */
    cli_result result;
    cli_fingerprint output;
    cli_key input_hash; /* only if the output replaced the input */
    cli_key recipe;
    cli_stamp input;
    bool written; /* the manifest has this line already */
} cli_record;

/* Returns the record of `input`, as yet without a result. `output` may be NULL. */
cli_record cli_record_of(const cli_input *input, const char *output, cli_outcome status);

/* Sets the result from `job`, which has run and made its digest. */
void cli_record_set_result(cli_record *record, const hp_job *job);

/* Takes the output and the result away, and sets the `status` and the text of the `error`. */
void cli_record_revoke(cli_record *record, cli_outcome status, const char *error);

/* Returns the line with its newline, for the caller to free. */
char *cli_record_print(const cli_record *record);

/* Whether `line`, which may be any JSON value, has the keys that every version's lines have. */
bool cli_record_is_line(const json_t *line);

/* Whether `text` agrees with the start of every printed line, for as far as it goes. */
bool cli_record_could_start(const char *text);

/* Sets `record` from `line`, with its texts in `arena`. Returns the key whose value is not valid,
 * or NULL. */
const char *cli_record_read(cli_record *record, const json_t *line, hp_arena *arena);

#endif
