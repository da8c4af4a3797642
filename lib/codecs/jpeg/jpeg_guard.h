/* Turns libjpeg's errors, which by default end the process, into an hp_error and a longjmp. */
#ifndef HP_CODECS_JPEG_JPEG_GUARD_H
#define HP_CODECS_JPEG_JPEG_GUARD_H

#include <setjmp.h>
#include <stdio.h>

#include <jpeglib.h>

#include <jerror.h>

#include "core/error.h"

typedef struct {
    struct jpeg_error_mgr manager; /* first, so that a codec's `err` leads here */
    jmp_buf escape;                /* set by each call into libjpeg */
    hp_error *error;               /* that call's */
} hp_jpeg_guard;

/* Returns the value for the codec's `err`. A warning counts as an error. */
struct jpeg_error_mgr *hp_jpeg_guard_init(hp_jpeg_guard *guard);

/* Whether the marker that starts a frame is one of lossless JPEG. */
static inline bool hp_jpeg_is_lossless(int marker)
{
    return marker == 0xc3 || marker == 0xc7 || marker == 0xcb || marker == 0xcf;
}

#endif
