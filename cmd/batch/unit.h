/* A unit is what a batch hands to a thread. Units are made in input order, and end in it. */
#ifndef HP_CMD_BATCH_UNIT_H
#define HP_CMD_BATCH_UNIT_H

#include "cmd/batch/result.h"
#include "codecs/tar/tar.h"

typedef struct cli_container cli_container; /* in container.h */

typedef struct {
    enum {
        CLI_UNIT_INPUT,  /* a file, an image in an archive, or a frame */
        CLI_UNIT_MEMBER, /* any other member of an archive, which is only passed on */
        CLI_UNIT_END,    /* the end of a container */
    } kind;
    int64_t index;            /* among the batch's chosen inputs, of the file or its container */
    const cli_input *input;   /* NULL for a member that is passed on */
    cli_container *container; /* NULL for a file */
    cli_result result;

    /* The rest is for parts. */
    hp_tar_member member;
    uint8_t *frame;  /* owns the bytes of one */
    double progress; /* through the container, from 0 to 1 */
    hp_arena arena;  /* owns `input` */
} cli_unit;

#endif
