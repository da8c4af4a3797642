#include "codecs/heif/module/heif_metadata.h"

#include <string.h>

#include "codecs/colour/profile.h"
#include "codecs/metadata/exif.h"

static bool read_profile(hp_reader *reader, const struct heif_image_handle *image, int64_t bytes,
                         hp_error *error)
{
    if (bytes > HP_MAX_PROFILE_BYTES)
        return hp_profile_too_large(error);
    uint8_t *profile = hp_arena_zeroed(reader->arena, bytes, 1, error);
    if (!profile)
        return false;
    heif_image_handle_get_raw_color_profile(image, profile);
    hp_profile_set(&reader->description.colour, profile, bytes);
    return true;
}

/* In place of a profile, a file may name its primaries and its curve by the codes of PNG's cICP. */
static void read_colour_codes(hp_reader *reader, const struct heif_image_handle *image)
{
    struct heif_color_profile_nclx *codes;
    if (heif_image_handle_get_nclx_color_profile(image, &codes).code)
        return;
    uint8_t primaries = codes->color_primaries, curve = codes->transfer_characteristics;
    heif_nclx_color_profile_free(codes);
    /* Viewers show these as sRGB: what is unspecified, and the codes of ordinary video. */
    if (primaries == heif_color_primaries_unspecified)
        primaries = heif_color_primaries_ITU_R_BT_709_5;
    if (curve == heif_transfer_characteristic_unspecified ||
        curve == heif_transfer_characteristic_ITU_R_BT_709_5 ||
        curve == heif_transfer_characteristic_ITU_R_BT_601_6)
        curve = heif_transfer_characteristic_IEC_61966_2_1;
    if (primaries == heif_color_primaries_ITU_R_BT_709_5 &&
        curve == heif_transfer_characteristic_IEC_61966_2_1)
        return;
    reader->description.colour.chunks[reader->description.colour.chunk_count++] =
        (hp_colour_chunk){"cICP", 4, {primaries, curve, 0, 1}}; /* RGB, of the full range */
    if (reader->options.to_srgb)
        hp_warn(reader->warnings, "its colours are not sRGB, but it has no ICC profile, so "
                                  "--to-srgb leaves them as they are");
}

/* HEIF puts the offset of the TIFF header first. The orientation there only repeats the
 * container's, and is not used. */
static bool keep_exif(hp_reader *reader, const uint8_t *data, int64_t bytes, hp_error *error)
{
    int64_t start = bytes;
    if (bytes >= 4)
        start = 4 + ((int64_t)data[0] << 24 | data[1] << 16 | data[2] << 8 | data[3]);
    if (start >= bytes) {
        hp_warn(reader->warnings, "its EXIF is damaged, and is left out");
        return true;
    }
    start += hp_exif_prefix_bytes(data + start, bytes - start);
    hp_metadata *metadata = &reader->description.metadata;
    metadata->exif.data = data + start;
    metadata->exif.size = bytes - start;
    int unused;
    return hp_exif_read(metadata->exif.data, metadata->exif.size, &unused, &metadata->resolution,
                        error);
}

static bool keep_metadata(hp_reader *reader, const struct heif_image_handle *image, hp_error *error)
{
    hp_metadata *metadata = &reader->description.metadata;
    metadata->upright = reader->description.orientation == 1;
    heif_item_id items[64];
    int count =
        heif_image_handle_get_list_of_metadata_block_IDs(image, NULL, items, HP_COUNT(items));
    for (int i = 0; i < count; i++) {
        const char *type = heif_image_handle_get_metadata_type(image, items[i]);
        const char *content = heif_image_handle_get_metadata_content_type(image, items[i]);
        bool exif = !metadata->exif.data && strcmp(type, "Exif") == 0;
        bool xmp = !metadata->xmp.data && strcmp(content, "application/rdf+xml") == 0;
        int64_t bytes = (int64_t)heif_image_handle_get_metadata_size(image, items[i]);
        if (!bytes || !(exif || xmp))
            continue;
        if (bytes > HP_MAX_METADATA_BYTES) {
            hp_warn(reader->warnings, "its %s is over the limit of %d MiB, and is left out",
                    exif ? "EXIF" : "XMP", HP_MAX_METADATA_BYTES >> 20);
            continue;
        }
        uint8_t *data = hp_arena_zeroed(reader->arena, bytes, 1, error);
        if (!data)
            return false;
        heif_image_handle_get_metadata(image, items[i], data);
        if (exif && !keep_exif(reader, data, bytes, error))
            return false;
        if (!exif) {
            metadata->xmp.data = data;
            metadata->xmp.size = (int64_t)strnlen((const char *)data, bytes);
        }
    }
    return true;
}

bool hp_heif_read_metadata(hp_reader *reader, const struct heif_image_handle *image,
                           hp_error *error)
{
    int64_t profile_bytes = (int64_t)heif_image_handle_get_raw_color_profile_size(image);
    if (!profile_bytes)
        read_colour_codes(reader, image);
    return (!profile_bytes || read_profile(reader, image, profile_bytes, error)) &&
           (!reader->options.keep_metadata || keep_metadata(reader, image, error));
}
