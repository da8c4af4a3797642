/* Decides which claimed outputs --skip-existing leaves alone, and which of a manifest's earlier
 * lines stay. All but the first function are thread-safe. */
#ifndef HP_CMD_BATCH_RESUME_H
#define HP_CMD_BATCH_RESUME_H

#include "cmd/batch/unit.h"

/* For a batch with a manifest, before its inputs are chosen: sets its `recipe_key`, and marks as
 * `kept` the earlier lines that must stay, although no input of this run has them. It sets aside or
 * fails the inputs that those lines show to be results. */
void cli_resume_start(cli_batch *batch);

/* Judges the `output` of `input`, which is the unit's or one of its items and gives `format`.
 * Returns CLI_SKIPPED if it is up to date, and then with a manifest sets `record`. Returns CLI_DONE
 * if it is to be made, or CLI_NOT_DONE if neither is safe or the job cannot be planned. It also
 * settles CLI_REPLACES_DOUBTFUL, so call it without --skip-existing too. */
cli_outcome cli_resume_judge(cli_unit *unit, const cli_input *input, cli_output *output,
                             const hp_codec *format, cli_record *record);

/* Returns the record of a unit that has failed or is too small. If its earlier line says that a
 * result replaced the input, it still says so. */
cli_record cli_resume_record_without_result(cli_unit *unit);

/* Whether the claimed `output` was there, and is no older than the file with the stamp `input` and
 * than the side inputs. */
bool cli_resume_is_recent(const cli_batch *batch, const cli_output *output, cli_stamp input);

/* Whether the file with the stamp `input` is as `line` says. One without a stamp, such as a pipe,
 * always is. */
bool cli_resume_has_same_input(const cli_record *line, cli_stamp input);

/* Whether the file at the claimed `output` has the hash that `line` says. It is read only once. */
bool cli_resume_has_same_output(const cli_record *line, cli_output *output);

/* What the header of an output should say. */
typedef struct {
    const hp_codec *format;
    hp_dims dims;
    hp_type type;
    int64_t pictures;
    bool indexed, volume;
    const char *tensor; /* the one that this describes, in a file of several */
} cli_header;

/* Returns that of the planned unit's output, or under --split of each item's. */
cli_header cli_resume_planned(const cli_unit *unit);

/* Whether `file` has the `planned` header. */
bool cli_resume_fits(hp_source file, cli_header planned);

#endif
