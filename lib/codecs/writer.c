/* Prepares the metadata of an output, and leaves out any picture in it. */
#include "codecs/writer.h"

#include <string.h>

#include "codecs/metadata/embedded.h"
#include "codecs/metadata/exif.h"
#include "codecs/metadata/xmp.h"

/* Each of the next two returns the length of the item at `at`, or 0 if it is not all there, and
 * tells whether it is one to keep. */

/* A data set of IPTC is a marker, the numbers of its record and of itself, a length and a value.
 * Only the first two records describe a picture, and three sets of the second are its preview. */
static int64_t measure_data_set(const uint8_t *at, int64_t left, bool *kept)
{
    enum {
        MARKER = 0x1c,
        HEAD_BYTES = 5,
        EXTENDED = 0x8000,
        FIRST_PREVIEW = 200,
        LAST_PREVIEW = 202
    };
    if (left < HEAD_BYTES || at[0] != MARKER)
        return 0;
    int64_t head = HEAD_BYTES, length = at[3] << 8 | at[4];
    if (length & EXTENDED) { /* the rest of it counts the bytes of the real length */
        int64_t end = hp_min(HEAD_BYTES + length - EXTENDED, left);
        for (length = 0; head < end && length <= left; head++)
            length = length << 8 | at[head];
    }
    if (head + length > left)
        return 0;
    bool is_preview = at[1] == 2 && at[2] >= FIRST_PREVIEW && at[2] <= LAST_PREVIEW;
    *kept = at[1] <= 2 && !is_preview && !hp_may_hold_picture(at + head, length);
    return head + length;
}

static int64_t measure_comment(const uint8_t *at, int64_t left, bool *kept)
{
    const uint8_t *middle = memchr(at, 0, left);
    const uint8_t *end = middle ? memchr(middle + 1, 0, left - (middle + 1 - at)) : NULL;
    if (!end)
        return 0;
    *kept = !hp_may_hold_picture(middle + 1, end - middle - 1);
    return end + 1 - at;
}

static bool drop_pictures(hp_bytes *list, int64_t (*measure)(const uint8_t *, int64_t, bool *),
                          hp_arena *arena, hp_error *error)
{
    if (!list->data)
        return true;
    uint8_t *copy = hp_arena_alloc(arena, list->size + 1, 1, error);
    if (!copy)
        return false;
    int64_t size = 0, length;
    bool kept = false;
    for (int64_t at = 0; (length = measure(list->data + at, list->size - at, &kept));
         at += length) {
        if (kept) {
            memcpy(copy + size, list->data + at, length);
            size += length;
        }
    }
    *list = (hp_bytes){size ? copy : NULL, size};
    return true;
}

bool hp_writer_metadata(const hp_writer *writer, hp_metadata *metadata, hp_error *error)
{
    const hp_metadata *given = &writer->description.metadata;
    hp_arena *arena = writer->arena;
    *metadata = *given;
    hp_picture_facts picture = {
        .width = writer->tensor.shape.w,
        .height = writer->tensor.shape.h,
        .resolution = metadata->resolution,
        .turned = writer->applied_orientation > 1 || given->upright,
    };
    if ((given->exif.data && !hp_exif_update(&metadata->exif, &picture, arena, error)) ||
        (given->xmp.data && !hp_xmp_update(&metadata->xmp, &picture, arena, error)))
        return false;
    if (given->exif.data && !metadata->exif.data)
        hp_warn(writer->warnings, "its EXIF is damaged, and is left out");
    if (given->xmp.size && !metadata->xmp.data)
        hp_warn(writer->warnings, "its XMP is damaged or not in UTF-8, and is left out");
    return drop_pictures(&metadata->iptc, measure_data_set, arena, error) &&
           drop_pictures(&metadata->text, measure_comment, arena, error);
}

int hp_writer_quality(const hp_writer *writer)
{
    const hp_write_options *options = &writer->options;
    const uint8_t *input = writer->description.native.data;
    bool follows_input = input && options->as_fine_as_input && !options->quality_given;
    return (int)hp_max(options->quality, follows_input ? *input : 0);
}
