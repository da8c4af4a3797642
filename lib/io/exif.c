/* The one EXIF tag that matters here. */
#include <libexif/exif-data.h>
#include <stdlib.h>
#include <string.h>

#include "io/codecs.h"

/* libexif skips what it has no memory for, not always with a word in its log, which would leave a
 * photo on its side. Its allocator takes no context. */
static _Thread_local bool starved;

static void *allocate(ExifLong bytes)
{
    void *memory = calloc(bytes, 1);
    starved |= !memory;
    return memory;
}

static void *reallocate(void *old, ExifLong bytes)
{
    void *memory = realloc(old, bytes);
    starved |= !memory && bytes > 0;
    return memory;
}

bool hp_exif_orientation(const uint8_t *data, int64_t bytes, int *orientation, hp_error *error)
{
    static const uint8_t prefix[6] = {'E', 'x', 'i', 'f', 0, 0};
    int64_t skip = bytes >= 6 && memcmp(data, prefix, 4) == 0 ? 6 : 0;
    uint8_t *block = malloc(sizeof prefix + bytes - skip);
    starved = !block;
    ExifMem *allocator = exif_mem_new(allocate, reallocate, free);
    ExifData *exif = exif_data_new_mem(allocator);
    *orientation = 1;
    if (block && exif) {
        memcpy(block, prefix, sizeof prefix);
        memcpy(block + sizeof prefix, data + skip, bytes - skip);
        exif_data_unset_option(exif, EXIF_DATA_OPTION_FOLLOW_SPECIFICATION);
        exif_data_load_data(exif, block, (unsigned)(sizeof prefix + bytes - skip));

        ExifEntry *entry = exif_content_get_entry(exif->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION);
        ExifByteOrder order = exif_data_get_byte_order(exif);
        int64_t value = 1;
        if (entry && entry->format == EXIF_FORMAT_SHORT && entry->size >= 2)
            value = exif_get_short(entry->data, order);
        else if (entry && entry->format == EXIF_FORMAT_LONG && entry->size >= 4)
            value = exif_get_long(entry->data, order);
        if (value >= 1 && value <= 8)
            *orientation = (int)value;
    }
    exif_data_unref(exif);
    exif_mem_unref(allocator);
    free(block);
    return !starved || hp_fail(error, "out of memory reading its EXIF data");
}
