/* Tells what a file or a member of an archive holds: a picture, an array, a tar archive or none of
 * those. One that is named like a picture is one even if it is broken, so that it fails by name. */
#ifndef HP_CMD_INPUTS_KIND_H
#define HP_CMD_INPUTS_KIND_H

#include "cmd/inputs/list.h"

typedef struct {
    const hp_codec *format; /* NULL if it is in none that is read */
    bool picture;
    bool faulty; /* it is a picture in another format, or cannot be read and so may be one */
} cli_kind;

/* Returns the kind of the open `file`, which is called `name`. If that is `faulty`, sets `error`.
 * Thread-safe. */
cli_kind cli_kind_of(const char *name, hp_input *file, hp_error *error);

/* Returns the input for `path`, as yet without a name. Only a regular file whose name tells no
 * format is opened. This and the next are for the main thread. */
cli_input cli_input_at(const char *path);

/* If the only input is a pipe whose name tells nothing, waits for its start to see whether it is a
 * tar archive. Several pipes are left alone, since their writer may fill one before it opens the
 * next. */
void cli_inputs_look_into_pipe(cli_inputs *inputs);

#endif
