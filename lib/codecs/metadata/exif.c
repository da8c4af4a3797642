#include "codecs/metadata/exif.h"

#include <libexif/exif-data.h>
#include <stdlib.h>
#include <string.h>

/* libexif skips what it has no memory for, not always with a word in its log, which would leave a
 * photo on its side. Its allocator takes no context. In a loaded module, the default kind of
 * thread-local variable is allocated on first use, and ends the process if that fails. */
static _Thread_local bool starved __attribute__((tls_model("initial-exec")));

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

int64_t hp_exif_prefix_bytes(const uint8_t *data, int64_t bytes)
{
    int64_t length = sizeof HP_EXIF_PREFIX;
    return bytes >= length && memcmp(data, HP_EXIF_PREFIX, strlen(HP_EXIF_PREFIX)) == 0 ? length
                                                                                        : 0;
}

/* The value of a tag of the main picture, or `otherwise`. */
static double number(ExifData *exif, ExifTag tag, double otherwise)
{
    const ExifEntry *entry = exif_content_get_entry(exif->ifd[EXIF_IFD_0], tag);
    ExifByteOrder order = exif_data_get_byte_order(exif);
    if (!entry || entry->size < exif_format_get_size(entry->format))
        return otherwise;
    if (entry->format == EXIF_FORMAT_SHORT)
        return exif_get_short(entry->data, order);
    if (entry->format == EXIF_FORMAT_LONG)
        return exif_get_long(entry->data, order);
    if (entry->format != EXIF_FORMAT_RATIONAL || tag == EXIF_TAG_ORIENTATION)
        return otherwise;
    ExifRational ratio = exif_get_rational(entry->data, order);
    return ratio.denominator ? (double)ratio.numerator / ratio.denominator : otherwise;
}

static hp_resolution resolution_of(ExifData *exif)
{
    enum { INCH = 2, CENTIMETRE = 3 };
    double unit = number(exif, EXIF_TAG_RESOLUTION_UNIT, INCH);
    double scale = unit == CENTIMETRE ? 2.54 : 1;
    return (hp_resolution){number(exif, EXIF_TAG_X_RESOLUTION, 0) * scale,
                           number(exif, EXIF_TAG_Y_RESOLUTION, 0) * scale,
                           unit == INCH || unit == CENTIMETRE};
}

bool hp_exif_read(const uint8_t *data, int64_t bytes, int *orientation, hp_resolution *resolution,
                  hp_error *error)
{
    static const char prefix[] = HP_EXIF_PREFIX;
    int64_t skip = hp_exif_prefix_bytes(data, bytes);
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

        double value = number(exif, EXIF_TAG_ORIENTATION, 1);
        if (value >= 1 && value <= 8)
            *orientation = (int)value;
        if (!resolution->in_inches)
            hp_resolution_offer(resolution, resolution_of(exif));
    }
    exif_data_unref(exif);
    exif_mem_unref(allocator);
    free(block);
    return !starved || hp_fail_memory(error, "out of memory reading its EXIF data");
}
