/* Reads and writes tar archives in one pass, so either may be a pipe. Members are only ever held in
 * memory. The work is libarchive's, in a module. A function that fails sets `error`. */
#ifndef HP_CODECS_TAR_TAR_H
#define HP_CODECS_TAR_TAR_H

#include <sys/stat.h>

#include "io/input.h"
#include "io/output.h"

#define HP_MAX_MEMBER_BYTES (INT64_C(1) << 30)

typedef struct hp_tar_reader hp_tar_reader;
typedef struct hp_tar_writer hp_tar_writer;

/* A member may outlast its reader, and go from thread to thread. A zeroed one stands for none. */
typedef struct {
    const char *name;
    const char *link; /* the name that a link leads to; otherwise NULL */
    bool regular;     /* it is a file with contents */
    uint8_t *bytes;   /* from malloc; the caller may put others in their place */
    int64_t size;
    double progress; /* how much of the archive has been read, from 0 to 1; 0 for a pipe */
    void *header;    /* libarchive's entry */
} hp_tar_member;

typedef struct {
    /* Reads `input`, which is open and must outlast the reader. NULL on failure. */
    hp_tar_reader *(*open_reader)(hp_input *input, hp_error *error);
    /* Sets `member` to the next one, which the caller frees, or to none at the end. An archive
     * without its end mark is a failure. Archives one after another count as one. */
    bool (*read)(hp_tar_reader *reader, hp_tar_member *member, hp_error *error);
    void (*close_reader)(hp_tar_reader *reader);
    /* Sets `member` to a regular file with the `status` of one on the disk, as yet without a name
     * or bytes. Returns false if there is no memory. */
    bool (*new_member)(hp_tar_member *member, const struct stat *status);
    void (*free_member)(hp_tar_member *member);

    /* Writes to `output`, which must outlast the writer. NULL on failure. */
    hp_tar_writer *(*open_writer)(hp_output *output, hp_error *error);
    /* Writes `member` under `name`, with the owner, mode and time that it had. The output then has
     * all of its bytes, and later members do not depend on them. */
    bool (*write)(hp_tar_writer *writer, hp_tar_member *member, const char *name, hp_error *error);
    bool (*write_end)(hp_tar_writer *writer, hp_error *error);
    void (*close_writer)(hp_tar_writer *writer);
} hp_tar_functions;

/* Loads the module. NULL on failure. */
const hp_tar_functions *hp_tar_load(hp_error *error);

/* Whether `path` ends in .tar, in any letter case. */
bool hp_tar_has_extension(const char *path);

/* Sets `is` to whether the open `input` starts like an archive. If it is `named` like one, it is
 * enough that it starts like nothing else. */
bool hp_tar_recognize(hp_input *input, bool named, bool *is, hp_error *error);

/* Whether the regular file at `path` starts and ends like an archive. */
bool hp_tar_looks_whole(const char *path);

#endif
