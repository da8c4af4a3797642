/* Reads a manifest into an index: an entry for each name, with what --check and --skip-existing
 * need of its line. The lines themselves stay on the disk, since there may be millions. */
#ifndef HP_CMD_MANIFEST_INDEX_H
#define HP_CMD_MANIFEST_INDEX_H

#include <stdatomic.h>

#include "cmd/files/fingerprint.h"
#include "pipeline/job.h"

typedef struct {
    const char *name;       /* of the input; it lasts until the program ends */
    const char *whole;      /* that of the file which it is a part of, or else the same */
    int64_t offset, length; /* of the line in its file */
    const hp_codec *format; /* NULL if the input failed; the next three are then unset */
    hp_layout layout;
    hp_type type;
    hp_digest_string digest;
    bool predates_hashes;                        /* it is of release 1.0, and lacks the next two */
    cli_fingerprint output;                      /* zeroed if the line has none */
    char input_hash[CLI_FINGERPRINT_DIGITS + 1]; /* empty unless the output replaced the input */
    int64_t images;                              /* in its tar archive; 0 if it is in none */
    atomic_bool met;                             /* for the caller: an input has this name */
    bool kept;                                   /* for the caller: none has, but the line stays */
} cli_manifest_entry;

/* Start it zeroed, and end it with cli_manifest_index_free. */
typedef struct {
    cli_manifest_entry *at; /* sorted by name; of several lines with one name, the last counts */
    int64_t count, room;
    cli_manifest_entry **by_whole; /* the same, sorted by `whole` and then as in the file */
    cli_manifest_entry **strays;   /* for the caller to fill in, and freed with the rest */
    int64_t stray_count;
    int64_t whole_bytes; /* of the file, up to the end of its last whole line */
    bool unended;        /* that line has no newline */
} cli_manifest_index;

/* Which faulty lines are passed over. */
typedef enum {
    CLI_FORGIVE_NONE,
    CLI_FORGIVE_CUTS, /* a last line that a kill cut short, and the zeros that a power cut leaves */
    CLI_FORGIVE_ALL,
} cli_forgiveness;

/* Fills `index` from the manifest at `source`. Returns false with `error` set if that cannot be
 * read, or has a faulty line that `forgiveness` does not cover. For the main thread. */
bool cli_manifest_index_read(cli_manifest_index *index, hp_source source,
                             cli_forgiveness forgiveness, hp_error *error);

/* Returns the entry of the input called `name`, which the index owns, or NULL. Thread-safe. */
cli_manifest_entry *cli_manifest_index_find(const cli_manifest_index *index, const char *name);

typedef struct {
    cli_manifest_entry *const *at;
    int64_t count;
} cli_manifest_entries;

/* Returns the entries of the input called `name` and of its parts, in the order of their lines.
 * Thread-safe. */
cli_manifest_entries cli_manifest_index_find_all(const cli_manifest_index *index, const char *name);

void cli_manifest_index_free(cli_manifest_index *index);

#endif
