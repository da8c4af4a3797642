#include "codecs/writer.h"

#include <string.h>

#include "codecs/metadata/exif.h"
#include "codecs/metadata/xmp.h"

static bool update_exif(const hp_writer *writer, hp_metadata *metadata,
                        const hp_picture_facts *picture, hp_error *error)
{
    uint8_t *exif = hp_arena_alloc(writer->arena, metadata->exif_bytes + 1, 1, error);
    if (!exif)
        return false;
    memcpy(exif, metadata->exif, metadata->exif_bytes);
    metadata->exif_bytes = hp_exif_update(exif, metadata->exif_bytes, picture);
    metadata->exif = metadata->exif_bytes ? exif : NULL;
    if (!metadata->exif)
        hp_warn(writer->warnings, "its EXIF is damaged, and is left out");
    return true;
}

bool hp_writer_metadata(const hp_writer *writer, hp_metadata *metadata, hp_error *error)
{
    enum { FIRST_TRANSPOSING_ORIENTATION = 5 };
    *metadata = writer->metadata ? *writer->metadata : (hp_metadata){0};
    hp_picture_facts picture = {
        .width = writer->tensor.shape.w,
        .height = writer->tensor.shape.h,
        .turned = writer->applied_orientation > 1 || metadata->upright,
        .transposed = writer->applied_orientation >= FIRST_TRANSPOSING_ORIENTATION,
    };
    hp_resolution stored = metadata->resolution;
    if (picture.transposed)
        metadata->resolution = (hp_resolution){stored.y, stored.x, stored.in_inches};
    return (!metadata->exif || update_exif(writer, metadata, &picture, error)) &&
           (!metadata->xmp || hp_xmp_update(metadata, &picture, writer->arena, error));
}
