/* The one place that knows what a batch reads and writes. Every output is claimed here, and is put
 * in place from here. So no spelling, link or letter case lets a run replace a file that it has
 * written, or an input that it may not.
 *
 * All but the first two functions are thread-safe. One that fails sets `error`. */
#ifndef HP_CMD_BATCH_REGISTRY_H
#define HP_CMD_BATCH_REGISTRY_H

#include "cmd/batch/batch.h"

typedef struct {
    const char *path;
    cli_stamp before; /* of the file that was there when it was claimed */
    enum {
        CLI_REPLACES_OUTPUT, /* nothing, or a file that the command does not read */
        CLI_REPLACES_OWN,    /* the input that it is made from, under --force */
        CLI_REPLACES_READ,   /* a side input, or an input of an output that all share; likewise */
        /* A file that was set aside as an earlier output. It could be a file of the user's instead.
           Until that is ruled out, only the same bytes may replace it. */
        CLI_REPLACES_DOUBTFUL,
    } replaces;
    cli_file file;               /* to open at `path`, and to close */
    bool placed;                 /* a regular file has been put in place */
    cli_fingerprint fingerprint; /* with a manifest, of the file that is in place, once known */
} cli_output;

cli_registry *cli_registry_new(void);
void cli_registry_free(cli_registry *self);

/* Returns the input whose file an output at `path` would replace, or NULL. For a step's side input,
 * that has a path but no name. */
cli_input *cli_registry_reader(const cli_batch *batch, const char *path);

/* Claims `path` as the `output` of `input`, or of all inputs if that is NULL. */
bool cli_output_claim(cli_output *output, cli_batch *batch, const cli_input *input,
                      const char *path, hp_error *error);

/* Opens the claimed output's `file`, with any directories that it needs. */
bool cli_output_open(cli_output *output, const cli_batch *batch, hp_error *error);

/* Puts the open output in place. `record` is NULL, or its line, which gets the hashes. */
bool cli_output_commit(cli_output *output, cli_batch *batch, cli_record *record, hp_error *error);

/* Whether there is a file at `path` that no output of this run has claimed so far. */
bool cli_registry_is_unclaimed(const cli_batch *batch, const char *path);

#endif
