#include "codecs/tiff/module/tiff_metadata.h"

#include <string.h>

#include "codecs/colour/profile.h"
#include "codecs/tiff/module/tiff_exif.h"

static const uint8_t *keep(hp_reader *reader, const void *data, int64_t bytes, hp_error *error)
{
    uint8_t *copy = hp_arena_alloc(reader->arena, bytes, 1, error);
    return copy ? memcpy(copy, data, bytes) : NULL;
}

static bool read_profile(TIFF *tiff, hp_reader *reader, hp_error *error)
{
    uint32_t bytes;
    uint8_t *data;
    if (!TIFFGetField(tiff, TIFFTAG_ICCPROFILE, &bytes, &data))
        return true;
    if (bytes > HP_MAX_PROFILE_BYTES)
        return hp_profile_too_large(error);
    const uint8_t *profile = keep(reader, data, bytes, error);
    if (profile)
        hp_profile_set(&reader->description.colour, profile, bytes);
    return profile != NULL;
}

static bool read_xmp(TIFF *tiff, hp_reader *reader, hp_error *error)
{
    uint32_t bytes;
    uint8_t *data;
    if (!TIFFGetField(tiff, TIFFTAG_XMLPACKET, &bytes, &data) || !bytes)
        return true;
    if (bytes > HP_MAX_METADATA_BYTES)
        return hp_fail(error, "its XMP is over the limit of %d MiB; leave out --keep-metadata",
                       HP_MAX_METADATA_BYTES >> 20);
    reader->description.metadata.xmp.data = keep(reader, data, bytes, error);
    reader->description.metadata.xmp.size = bytes;
    return reader->description.metadata.xmp.data != NULL;
}

static void read_resolution(TIFF *tiff, hp_resolution *resolution)
{
    float x = 0, y = 0;
    TIFFGetField(tiff, TIFFTAG_XRESOLUTION, &x);
    TIFFGetField(tiff, TIFFTAG_YRESOLUTION, &y);
    int unit = hp_tiff_short(tiff, TIFFTAG_RESOLUTIONUNIT, RESUNIT_INCH);
    double scale = unit == RESUNIT_CENTIMETER ? 2.54 : 1;
    hp_resolution_offer(resolution, (hp_resolution){x * scale, y * scale, unit != RESUNIT_NONE});
}

static bool read_exif(hp_tiff_handle *handle, hp_reader *reader, hp_error *error)
{
    hp_tiff_file file;
    hp_tiff_exif exif;
    if (!hp_tiff_file_open(&file, handle->input, handle->size))
        return hp_input_truncated(error);
    if (!hp_tiff_exif_load(&exif, &file, (int64_t)TIFFCurrentDirOffset(handle->tiff), reader->arena,
                           error))
        return false;
    if (exif.damaged)
        hp_warn(reader->warnings, "some of its tags are damaged, and are left out");
    return hp_tiff_exif_to_block(&exif, &reader->description.metadata, reader->arena, error);
}

bool hp_tiff_read_metadata(hp_tiff_handle *handle, hp_reader *reader, hp_error *error)
{
    TIFF *tiff = handle->tiff;
    reader->description.orientation = hp_tiff_short(tiff, TIFFTAG_ORIENTATION, ORIENTATION_TOPLEFT);
    if (!read_profile(tiff, reader, error))
        return false;
    if (!reader->options.keep_metadata)
        return true;
    read_resolution(tiff, &reader->description.metadata.resolution);
    return read_xmp(tiff, reader, error) && read_exif(handle, reader, error);
}
