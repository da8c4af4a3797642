/* Changes EXIF data where it lies. Saving it anew, as libexif does, moves the makers' notes, and
 * most of those hold offsets that only their makers know of. */
#include <libexif/exif-format.h>
#include <libexif/exif-tag.h>
#include <libexif/exif-utils.h>
#include <string.h>

#include "codecs/metadata/exif.h"

/* A directory is a count, its entries, and the offset of the next one. An entry is a tag, a format,
 * a count, and the value or its offset. */
enum { HEADER_BYTES = 8, ENTRY_BYTES = 12, FORMAT_AT = 2, COUNT_AT = 4, VALUE_AT = 8 };

typedef struct {
    uint8_t *data;
    int64_t bytes;
    ExifByteOrder order;
} exif_block;

static bool holds(const exif_block *exif, int64_t at, int64_t bytes)
{
    return at >= HEADER_BYTES && at + bytes <= exif->bytes;
}

/* Where the directory's entries end; 0 if there is no directory there. */
static int64_t entries_end(const exif_block *exif, int64_t directory)
{
    if (!holds(exif, directory, 2))
        return 0;
    return directory + 2 +
           (int64_t)ENTRY_BYTES * exif_get_short(exif->data + directory, exif->order);
}

static uint8_t *find(const exif_block *exif, int64_t directory, ExifTag tag)
{
    int64_t end = entries_end(exif, directory);
    for (int64_t at = directory + 2; at < end && holds(exif, at, ENTRY_BYTES); at += ENTRY_BYTES)
        if (exif_get_short(exif->data + at, exif->order) == tag)
            return exif->data + at;
    return NULL;
}

static bool is_short(const exif_block *exif, const uint8_t *entry)
{
    return exif_get_short(entry + FORMAT_AT, exif->order) == EXIF_FORMAT_SHORT;
}

/* The integer at `index` in an entry; -1 if there is none. */
static int64_t number(const exif_block *exif, const uint8_t *entry, int64_t index)
{
    int64_t count = entry ? exif_get_long(entry + COUNT_AT, exif->order) : 0;
    if (index >= count)
        return -1;
    int64_t size = is_short(exif, entry) ? 2 : 4;
    int64_t at = index * size + (count * size <= 4 ? entry + VALUE_AT - exif->data
                                                   : exif_get_long(entry + VALUE_AT, exif->order));
    if (!holds(exif, at, size))
        return -1;
    return size == 2 ? exif_get_short(exif->data + at, exif->order)
                     : exif_get_long(exif->data + at, exif->order);
}

/* Does nothing if the directory lacks the tag. */
static void set_number(const exif_block *exif, int64_t directory, ExifTag tag, int64_t value)
{
    uint8_t *entry = find(exif, directory, tag);
    if (!entry)
        return;
    bool stays_short = is_short(exif, entry) && value <= UINT16_MAX;
    exif_set_short(entry + FORMAT_AT, exif->order,
                   stays_short ? EXIF_FORMAT_SHORT : EXIF_FORMAT_LONG);
    exif_set_long(entry + COUNT_AT, exif->order, 1);
    exif_set_long(entry + VALUE_AT, exif->order, stays_short ? 0 : (ExifLong)value);
    if (stays_short)
        exif_set_short(entry + VALUE_AT, exif->order, (ExifShort)value);
}

static void swap_values(const exif_block *exif, int64_t directory, ExifTag one, ExifTag other)
{
    uint8_t *a = find(exif, directory, one), *b = find(exif, directory, other);
    for (int i = FORMAT_AT; a && b && i < ENTRY_BYTES; i++) {
        uint8_t byte = a[i];
        a[i] = b[i];
        b[i] = byte;
    }
}

/* Erases the pieces that two tags give the offsets and lengths of. The block ends earlier if one of
 * them was last in it. */
static void erase_pieces(exif_block *exif, int64_t directory, ExifTag offsets_tag,
                         ExifTag lengths_tag)
{
    const uint8_t *offsets = find(exif, directory, offsets_tag);
    const uint8_t *lengths = find(exif, directory, lengths_tag);
    int64_t erased = 0; /* pieces that overlap could otherwise take quadratic time */
    for (int64_t i = 0; erased < exif->bytes; i++) {
        int64_t at = number(exif, offsets, i), bytes = number(exif, lengths, i);
        if (bytes < 0 || !holds(exif, at, 0))
            return;
        if (at + bytes >= exif->bytes) {
            exif->bytes = at;
        } else {
            memset(exif->data + at, 0, bytes);
            erased += bytes;
        }
    }
}

/* The thumbnail is the picture of the second directory. */
static void remove_thumbnail(exif_block *exif, int64_t first_directory)
{
    int64_t link = entries_end(exif, first_directory);
    if (!holds(exif, link, 4))
        return;
    int64_t second = exif_get_long(exif->data + link, exif->order);
    exif_set_long(exif->data + link, exif->order, 0);
    erase_pieces(exif, second, EXIF_TAG_JPEG_INTERCHANGE_FORMAT,
                 EXIF_TAG_JPEG_INTERCHANGE_FORMAT_LENGTH);
    erase_pieces(exif, second, EXIF_TAG_STRIP_OFFSETS, EXIF_TAG_STRIP_BYTE_COUNTS);
}

int64_t hp_exif_update(uint8_t *data, int64_t bytes, const hp_picture_facts *picture)
{
    if (bytes < HEADER_BYTES || (memcmp(data, "II*\0", 4) != 0 && memcmp(data, "MM\0*", 4) != 0))
        return 0;
    exif_block exif = {data, bytes,
                       data[0] == 'I' ? EXIF_BYTE_ORDER_INTEL : EXIF_BYTE_ORDER_MOTOROLA};
    int64_t first = exif_get_long(data + 4, exif.order);
    int64_t photo = number(&exif, find(&exif, first, EXIF_TAG_EXIF_IFD_POINTER), 0);
    if (picture->turned)
        set_number(&exif, first, EXIF_TAG_ORIENTATION, 1);
    if (picture->transposed)
        swap_values(&exif, first, EXIF_TAG_X_RESOLUTION, EXIF_TAG_Y_RESOLUTION);
    set_number(&exif, first, EXIF_TAG_IMAGE_WIDTH, picture->width);
    set_number(&exif, first, EXIF_TAG_IMAGE_LENGTH, picture->height);
    set_number(&exif, photo, EXIF_TAG_PIXEL_X_DIMENSION, picture->width);
    set_number(&exif, photo, EXIF_TAG_PIXEL_Y_DIMENSION, picture->height);
    remove_thumbnail(&exif, first);
    return exif.bytes;
}
