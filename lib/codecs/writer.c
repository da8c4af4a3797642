#include "codecs/writer.h"

#include <string.h>

#include "codecs/metadata/exif.h"
#include "codecs/metadata/xmp.h"

static bool update_exif(const hp_writer *writer, hp_metadata *metadata,
                        const hp_picture_facts *picture, hp_error *error)
{
    uint8_t *exif = hp_arena_alloc(writer->arena, metadata->exif.size + 1, 1, error);
    if (!exif)
        return false;
    memcpy(exif, metadata->exif.data, metadata->exif.size);
    metadata->exif.size = hp_exif_update(exif, metadata->exif.size, picture);
    metadata->exif.data = metadata->exif.size ? exif : NULL;
    if (!metadata->exif.data)
        hp_warn(writer->warnings, "its EXIF is damaged, and is left out");
    return true;
}

bool hp_writer_metadata(const hp_writer *writer, hp_metadata *metadata, hp_error *error)
{
    enum { FIRST_TRANSPOSING_ORIENTATION = 5 };
    *metadata = writer->description.metadata;
    hp_picture_facts picture = {
        .width = writer->tensor.shape.w,
        .height = writer->tensor.shape.h,
        .turned = writer->applied_orientation > 1 || metadata->upright,
        .transposed = writer->applied_orientation >= FIRST_TRANSPOSING_ORIENTATION,
    };
    hp_resolution stored = metadata->resolution;
    if (picture.transposed)
        metadata->resolution = (hp_resolution){stored.y, stored.x, stored.in_inches};
    return (!metadata->exif.data || update_exif(writer, metadata, &picture, error)) &&
           (!metadata->xmp.data || hp_xmp_update(metadata, &picture, writer->arena, error));
}
