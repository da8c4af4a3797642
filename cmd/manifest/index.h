/* Reads a manifest into an index: an entry for each name, with what --check needs of its line. The
 * lines themselves stay on the disk, since there may be millions. */
#ifndef HP_CMD_MANIFEST_INDEX_H
#define HP_CMD_MANIFEST_INDEX_H

#include <stdatomic.h>

#include "cmd/manifest/record.h"

typedef struct {
    const char *name;       /* of the input; it lasts until the program ends */
    const char *whole;      /* that of the file which it is a part of, or else the same */
    int64_t offset, length; /* of the line in its file */
    int64_t order; /* that offset, or the one of an earlier line with this name and output */
    cli_outcome status;
    cli_key output_hash;
    const hp_codec *format; /* these five are its result's */
    hp_layout layout;
    hp_type type;
    hp_digest_string digest;
    bool in_colour;  /* as an image, it has several channels */
    bool replaced;   /* it has an `input_hash` */
    atomic_bool met; /* for the caller: an input has this name */
    bool kept;       /* for the caller: none has, but the line stays */
} cli_manifest_entry;

/* Start it zeroed, and end it with cli_manifest_index_free. */
typedef struct {
    /* Sorted by `whole`, and then by `order`. Of lines with one name, the last counts. */
    cli_manifest_entry *at;
    int64_t count, room;
    cli_table by_name;
    int64_t whole_bytes; /* of the file, up to the end of its last whole line */
    bool unended;        /* that line has no newline */
    bool foreign;        /* the file does not start as a manifest does */
} cli_manifest_index;

/* Which faulty lines are skipped without an error. */
typedef enum {
    CLI_FORGIVE_NONE,
    CLI_FORGIVE_CUTS, /* a last line that a kill cut short, and the zeros that a power cut leaves */
    CLI_FORGIVE_ALL,
} cli_forgiveness;

/* Fills `index` from the manifest at `source`. Returns false with `error` set if that cannot be
 * read, is `foreign`, or has a faulty line that `forgiveness` does not cover.
 * For the main thread. */
bool cli_manifest_index_read(cli_manifest_index *index, hp_source source,
                             cli_forgiveness forgiveness, hp_error *error);

/* Returns the entry of the input called `name`, which the index owns, or NULL. Thread-safe. */
cli_manifest_entry *cli_manifest_index_find(const cli_manifest_index *index, const char *name);

typedef struct {
    cli_manifest_entry *at;
    int64_t count;
} cli_manifest_entries;

/* Returns the entries of the input called `name` and of its parts, in the order of their lines.
 * Thread-safe. */
cli_manifest_entries cli_manifest_index_find_all(const cli_manifest_index *index, const char *name);

void cli_manifest_index_free(cli_manifest_index *index);

#endif
