#include "codecs/exr/exr_layout.h"
#include "codecs/table.h"

/* An OpenEXR file has no end marker, but a deflated chunk ends with a checksum that is not zero. */
static bool is_whole(hp_input *file)
{
    enum { ZLIB_FIRST_BYTE = 0x78 };
    hp_exr_layout layout;
    hp_error unused;
    if (!hp_exr_layout_read(file, &layout, &unused) || layout.cut)
        return false;
    hp_range data = layout.last_data;
    uint8_t first;
    uint32_t checksum;
    return data.first == data.end ||
           (hp_input_read_all(file, data.first, &first, 1, &unused) &&
            hp_input_read_all(file, data.end - 4, &checksum, 4, &unused) &&
            (first != ZLIB_FIRST_BYTE || checksum != 0));
}

const hp_codec hp_exr_codec = {
    .name = "exr",
    .title = "OpenEXR",
    .extensions = {".exr"},
    .signatures = {HP_SIGNATURE(0, HP_EXR_SIGNATURE)},
    .image = true,
    .types = HP_FLOAT_TYPES | HP_BIT(HP_U32),
    .carries = HP_CARRIES_BANDS | HP_CARRIES_RESOLUTION | HP_CARRIES_LINEAR_LIGHT,
    .planar = true,
    .premultiplied = true,
    .is_whole = is_whole,
    .module = "exr",
};
