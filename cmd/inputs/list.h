/* A batch's inputs, in the order in which they are worked on. The main thread builds the list, and
 * any thread may then read it. */
#ifndef HP_CMD_INPUTS_LIST_H
#define HP_CMD_INPUTS_LIST_H

#include "cmd/args/options.h"
#include "cmd/files/fingerprint.h"
#include "codecs/codec.h"

enum { CLI_UNNUMBERED = -1 };

/* Where an input lies within a file that the command names: it is a member of a tar archive, a
 * frame, or an item of a result. */
typedef struct {
    const char *of;      /* that file's name */
    const char *label;   /* what messages call the part */
    const char *member;  /* or NULL */
    int64_t frame, item; /* or CLI_UNNUMBERED */
    hp_source source;    /* none for an item */
    const hp_codec *format;
} cli_part;

typedef struct cli_input {
    const char *path; /* as it was given, so "-" for standard input; NULL stands for a fill */
    const char *name; /* its place under the output folder, which it cannot lead out of */
    bool standard_input;
    bool tar;    /* it is a tar archive */
    bool walked; /* it was found in a directory */
    /* It is no picture, but goes into a tar output unchanged, beside a picture of the same name. */
    bool goes_along;
    bool set_aside; /* it lies where this command writes, so it is an output and not worked on */
    bool replaced;  /* its result is to take its place */
    enum { CLI_PICTURE, CLI_ARRAY, CLI_OTHER, CLI_NO_REGULAR_FILE } holds;
    int64_t order;                /* in a tar output */
    const struct cli_input *twin; /* NULL, or a later input that is the same file */
    const char *shard_name;       /* NULL, or the name of another input, whose shard it is in */
    const char *fault;            /* NULL, or why it fails, if that is known already */
    hp_input *started;            /* NULL, or the pipe itself, once its start has been looked at */
    const cli_part *part;         /* NULL in the list, which has only whole files */
} cli_input;

/* Returns the source that reads `input`. */
static inline hp_source cli_input_source(const cli_input *input)
{
    if (input->part)
        return input->part->source;
    return (hp_source){.path = input->standard_input ? NULL : input->path,
                       .standard_input = input->standard_input,
                       .started = input->started};
}

/* Returns what to give the functions of messages.h for `input`. */
static inline const char *cli_input_label(const cli_input *input)
{
    return input->part ? input->part->label : input->path;
}

/* Returns the format of `input`, without reading a pipe. NULL if it is unknown, or a tar's. */
const hp_codec *cli_input_format(const cli_input *input);

/* Returns `name` without any "./" at its start. */
const char *cli_plain_name(const char *name);

/* Returns the key of `name` up to the first dot of its last part. Names that agree that far are one
 * sample, as in WebDataset. */
cli_key cli_sample_of(const char *name);

/* Start it as CLI_NO_INPUTS, and end it with cli_inputs_free. */
typedef struct {
    cli_input *at;
    int64_t count, room;
    bool several;     /* the command names a directory, a list, or more than one file */
    int64_t failures; /* of directories and lists, each of which has had its message */
    hp_input pipe;    /* behind an input that is `started` */
    bool incomplete;  /* an argument or a list gives no input that exists, or cannot be read */
} cli_inputs;

#define CLI_NO_INPUTS ((cli_inputs){.pipe.fd = -1})

/* Appends `input`. Its path and name are not copied, so they must outlive the list. */
void cli_inputs_add(cli_inputs *inputs, cli_input input);

/* Prints the warning `text` about the directory or list at `path`. `shared` is the command's shared
 * options: --quiet hides the warning, and --strict counts it among the failures. */
void cli_inputs_warn(cli_inputs *inputs, const hp_arg *shared, const char *path, const char *text);

void cli_inputs_free(cli_inputs *inputs);

#endif
