#include "codecs/tiff/module/tiff_handle.h"

#include <errno.h>
#include <string.h>

#include "core/sizes.h"

/* Shows libtiff a header that leads straight to the directory. Its own way there counts those
 * before it, which over all pages takes quadratic time. */
static void lead_to_directory(const hp_tiff_handle *handle, uint8_t *bytes, int64_t count)
{
    uint8_t header[HP_TIFF_BIG_HEADER_BYTES];
    int64_t left =
        (handle->form.big ? HP_TIFF_BIG_HEADER_BYTES : HP_TIFF_HEADER_BYTES) - handle->position;
    if (left <= 0)
        return;
    hp_tiff_make_header(header, handle->form, handle->directory);
    memcpy(bytes, header + handle->position, hp_min(left, count));
}

static tmsize_t on_read(thandle_t context, void *to, tmsize_t bytes)
{
    hp_tiff_handle *handle = context;
    int64_t there = hp_clamp(handle->size - handle->position, 0, bytes);
    handle->trouble.ran_out |= there < bytes;
    if (there &&
        !hp_input_read_all(handle->input, handle->position, to, there, &handle->trouble.cause)) {
        handle->trouble.unreadable = true;
        return 0;
    }
    lead_to_directory(handle, to, there);
    handle->position += there;
    return there;
}

static tmsize_t on_write(thandle_t context, void *from, tmsize_t bytes)
{
    (void)context, (void)from, (void)bytes;
    return 0;
}

static toff_t on_seek(thandle_t context, toff_t offset, int whence)
{
    hp_tiff_handle *handle = context;
    offset += whence == SEEK_CUR ? handle->position : whence == SEEK_END ? handle->size : 0;
    if (offset > HP_TOO_LARGE)
        return (toff_t)-1;
    handle->position = (int64_t)offset;
    return offset;
}

static int on_close(thandle_t context)
{
    (void)context;
    return 0;
}

static toff_t on_size(thandle_t context)
{
    return ((const hp_tiff_handle *)context)->size;
}

/* The errors of an allocation have no code of their own, so errno tells them. */
static HP_PRINTF(4, 0) int on_error(TIFF *tiff, void *context, const char *function,
                                    const char *format, va_list arguments)
{
    (void)tiff, (void)function;
    hp_tiff_trouble *trouble = &((hp_tiff_handle *)context)->trouble;
    trouble->no_memory |= errno == ENOMEM;
    if (trouble->cause.text[0])
        return 1;
    vsnprintf(trouble->cause.text, sizeof trouble->cause.text, format, arguments);
    for (char *letter = trouble->cause.text; *letter; letter++)
        if (*letter < ' ' || *letter > '~')
            *letter = ' ';
    return 1;
}

/* Most warnings are of tags that libtiff does not know, or has put right. */
static int on_warning(TIFF *tiff, void *context, const char *function, const char *format,
                      va_list arguments)
{
    (void)tiff, (void)arguments;
    static const char *const decoders[] = {"JPEGLib",    "LibJpeg",    "JBIG",
                                           "Fax3Decode", "Fax4Decode", "PackBitsDecode"};
    hp_tiff_trouble *trouble = &((hp_tiff_handle *)context)->trouble;
    trouble->no_memory |= errno == ENOMEM;
    trouble->patched_over |= strstr(format, "Improper JPEG strip") != NULL;
    for (int i = 0; function && i < HP_COUNT(decoders); i++)
        trouble->patched_over |= strncmp(function, decoders[i], strlen(decoders[i])) == 0;
    return 1;
}

void hp_tiff_begin(hp_tiff_handle *handle)
{
    handle->trouble = (hp_tiff_trouble){0};
    errno = 0;
}

bool hp_tiff_fail(const hp_tiff_handle *handle, hp_error *error)
{
    const hp_tiff_trouble *trouble = &handle->trouble;
    if (trouble->unreadable) {
        *error = trouble->cause;
        return false;
    }
    if (trouble->no_memory || errno == ENOMEM)
        return hp_fail_memory(error, "out of memory decoding the TIFF");
    if (trouble->ran_out)
        return hp_input_truncated(error);
    return hp_tiff_corrupt(error, trouble->cause.text[0] ? trouble->cause.text : "bad data");
}

bool hp_tiff_go_to(hp_tiff_handle *handle, int64_t offset, hp_error *error)
{
    if (handle->tiff && handle->directory == offset)
        return true;
    hp_tiff_close(handle);
    handle->directory = offset;
    handle->position = 0;
    hp_tiff_begin(handle);
    TIFFOpenOptions *options = TIFFOpenOptionsAlloc();
    if (!options)
        return hp_tiff_fail(handle, error);
    TIFFOpenOptionsSetErrorHandlerExtR(options, on_error, handle);
    TIFFOpenOptionsSetWarningHandlerExtR(options, on_warning, handle);
    /* To read, with no mapping of the file and no chopping of its strips. */
    handle->tiff = TIFFClientOpenExt("TIFF", "rmc", handle, on_read, on_write, on_seek, on_close,
                                     on_size, NULL, NULL, options);
    TIFFOpenOptionsFree(options);
    return (handle->tiff && !hp_tiff_system_failed(handle)) || hp_tiff_fail(handle, error);
}

void hp_tiff_close(hp_tiff_handle *handle)
{
    if (handle->tiff)
        TIFFClose(handle->tiff);
    handle->tiff = NULL;
}

int hp_tiff_short(TIFF *tiff, uint32_t tag, int otherwise)
{
    uint16_t value;
    return TIFFGetField(tiff, tag, &value) ? value : otherwise;
}

int64_t hp_tiff_long(TIFF *tiff, uint32_t tag, int64_t otherwise)
{
    uint32_t value;
    return TIFFGetField(tiff, tag, &value) ? value : otherwise;
}
