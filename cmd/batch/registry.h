/* The one place that knows what a batch reads and writes. Every output is claimed here, and is put
 * in place from here. Files are known by their identity, so no spelling, link or letter case lets a
 * run replace a file that it has written, or an input that it may not.
 *
 * All but the first and last two functions are thread-safe. One that fails sets `error`. */
#ifndef HP_CMD_BATCH_REGISTRY_H
#define HP_CMD_BATCH_REGISTRY_H

#include "cmd/batch/batch.h"

typedef struct {
    cli_target target;
    cli_stamp before; /* of the file that was there when it was claimed */
    enum {
        CLI_REPLACES_OUTPUT, /* nothing, or a file that the command does not read */
        CLI_REPLACES_OWN,    /* the input that it is made from, under --force */
        CLI_REPLACES_READ,   /* a side input, or an input of an output that all share; likewise */
        /* A file that was set aside as an earlier output. It could be a file of the user's instead.
           Until that is ruled out, only the same bytes may replace it. */
        CLI_REPLACES_DOUBTFUL,
    } replaces;
    cli_file file;
    bool placed;                 /* a regular file has been put in place */
    cli_fingerprint fingerprint; /* with a manifest, once it is in place */
    hp_arena arena;
} cli_output;

/* Makes the batch's registry, before its inputs are chosen or any file has changed. It sets aside
 * the inputs that are the command's own outputs. It exits with a usage error if two inputs would
 * write one file, even in different shards, or if the steps could run twice on a file. */
void cli_registry_start(cli_batch *batch);

/* Whether an output's line is to be in the manifest before the output is in place. */
bool cli_registry_writes_lines_ahead(const cli_batch *batch);

/* Claims `target` as the `output` of `input`, or of all inputs if that is NULL. */
bool cli_output_claim(cli_output *output, cli_batch *batch, const cli_input *input,
                      cli_target target, hp_error *error);

/* Opens the claimed output's `file`, with any directories that it needs. Close the output whether
 * or not this succeeds. Closing discards a file that is not in place. */
bool cli_output_open(cli_output *output, const cli_batch *batch, hp_error *error);
void cli_output_close(cli_output *output);

/* Puts the open output in place. `record` is NULL, or its line, which gets the hashes. */
bool cli_output_commit(cli_output *output, cli_batch *batch, cli_record *record, hp_error *error);

/* Removes the file at `path`, which an earlier run wrote, unless this one claims or reads it. */
void cli_registry_remove_stale(cli_batch *batch, const char *path);

/* After all outputs have been claimed: fails each input that was set aside, but is none of them. */
void cli_registry_check_set_aside(cli_batch *batch);

void cli_registry_free(cli_registry *self);

#endif
