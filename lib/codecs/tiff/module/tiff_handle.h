/* libtiff over an hp_input. A handle serves one thread at a time, and several may share an input.
 * libtiff's messages are kept in the handle, and never printed. */
#ifndef HP_CODECS_TIFF_MODULE_TIFF_HANDLE_H
#define HP_CODECS_TIFF_MODULE_TIFF_HANDLE_H

#include <tiffio.h>

#include "codecs/metadata/directory.h"

#if TIFFLIB_VERSION < 20221213
#error "libtiff 4.5 is the first whose error handlers are not global."
#endif

/* What has gone wrong since hp_tiff_begin. */
typedef struct {
    bool ran_out;      /* libtiff read past the file's end */
    bool unreadable;   /* the input failed, as `cause` says */
    bool no_memory;    /* an allocation failed */
    bool patched_over; /* a decoder met damage, and made up pixels to go on */
    hp_error cause;    /* the first complaint */
} hp_tiff_trouble;

/* Starts zeroed but for the first three fields, and must stay where it is once it is in use. */
typedef struct {
    hp_input *input;
    int64_t size; /* all of these bytes can be read */
    hp_tiff_form form;
    TIFF *tiff;
    int64_t directory, position;
    hp_tiff_trouble trouble;
} hp_tiff_handle;

/* Opens the directory at `offset`. Close the handle in the end, whether or not this succeeds. */
bool hp_tiff_go_to(hp_tiff_handle *handle, int64_t offset, hp_error *error);
void hp_tiff_close(hp_tiff_handle *handle);

/* Call before a libtiff function whose failure hp_tiff_fail is to explain. */
void hp_tiff_begin(hp_tiff_handle *handle);
bool hp_tiff_fail(const hp_tiff_handle *handle, hp_error *error);

/* Whether the trouble lies with the machine and not with the file. */
static inline bool hp_tiff_system_failed(const hp_tiff_handle *handle)
{
    return handle->trouble.no_memory || handle->trouble.unreadable;
}

/* A tag of the current directory that libtiff gives as one number of that size, or `otherwise`. */
int hp_tiff_short(TIFF *tiff, uint32_t tag, int otherwise);
int64_t hp_tiff_long(TIFF *tiff, uint32_t tag, int64_t otherwise);

#define hp_tiff_corrupt(error, cause)                                                              \
    hp_fail(error, "the TIFF is corrupt (%.300s); copy or download it again", cause)

#endif
