#include "codecs/heif/heif_describe.h"

#include <string.h>

#include "codecs/captions.h"
#include "codecs/colour/profile.h"
#include "codecs/metadata/exif.h"

bool hp_heif_set_colour(hp_reader *reader, hp_bytes profile, int primaries, int transfer,
                        hp_error *error)
{
    if (profile.size > HP_MAX_PROFILE_BYTES)
        return hp_profile_too_large(error);
    if (profile.size)
        hp_profile_set(&reader->description.colour, profile.data, profile.size);
    else
        reader->description.colour = hp_colour_of_video(primaries, transfer);
    return true;
}

/* Leaves `data` empty if there is no `item`, or it is too large. */
static bool read_metadata(hp_reader *reader, const hp_heif_file *file, const hp_heif_item *item,
                          hp_bytes *data, hp_error *error)
{
    if (item && !hp_heif_read(file, item, reader->arena, data, error))
        return false;
    if (item && data->size > HP_MAX_METADATA_BYTES) {
        hp_metadata_over_limit(reader, item->is_xmp ? "XMP" : "EXIF");
        *data = (hp_bytes){0};
    }
    return true;
}

static bool keep_metadata(hp_reader *reader, const hp_heif_file *file, hp_error *error)
{
    hp_metadata *metadata = &reader->description.metadata;
    hp_bytes exif = {0}, xmp = {0};
    if (!read_metadata(reader, file, file->primary->exif, &exif, error) ||
        !read_metadata(reader, file, file->primary->xmp, &xmp, error))
        return false;
    /* The orientation in either only repeats the container's. */
    metadata->upright = reader->description.orientation == 1;
    if (xmp.size)
        metadata->xmp = (hp_bytes){xmp.data, (int64_t)strnlen((const char *)xmp.data, xmp.size)};
    if (!exif.size)
        return true;
    hp_take_bytes(&exif, hp_take(&exif, 4)); /* the offset of its TIFF header */
    if (!exif.size) {
        hp_warn(reader->warnings, "its EXIF is damaged, and is left out");
        return true;
    }
    metadata->exif = hp_exif_without_prefix(exif);
    int unused;
    hp_exif_read(exif.data, exif.size, &unused, &metadata->resolution);
    return true;
}

/* What an item adds to the primary picture; NULL if it is a picture of its own. */
static const char *name_addition(const hp_heif_item *item)
{
    if (strcmp(item->type, "tmap") == 0 || hp_heif_role_has(item, "gainmap"))
        return "a gain map";
    if (hp_heif_role_has(item, "depth") || hp_heif_role_has(item, "2015:auxid:2"))
        return "a depth map";
    if (hp_heif_property(item, "auxC").size)
        return "an auxiliary picture, such as a matte";
    return item->is_hidden ? "a hidden picture" : NULL;
}

static void find_extras(hp_reader *reader, const hp_heif_file *file)
{
    bool pictures = false, tone_mapped = false;
    for (const hp_heif_item *item = file->items; item < file->items + file->item_count; item++) {
        if (item == file->primary || item->is_part || item->is_thumbnail ||
            !hp_heif_property(item, "ispe").size || hp_heif_is_alpha(item))
            continue;
        const char *addition = name_addition(item);
        pictures |= !addition;
        if (addition && !tone_mapped) /* a tone map's own picture is only called hidden */
            reader->extras = addition;
        tone_mapped |= strcmp(item->type, "tmap") == 0;
    }
    if (file->video)
        reader->extras = "a video";
    /* A gain map need not be hidden, and then looks like any other picture. */
    if (file->sequence || (pictures && !tone_mapped)) {
        reader->extras = file->sequence ? "a sequence of frames" : "further pictures";
        reader->unread_pictures = true;
        hp_warn(reader->warnings, "it holds more pictures or frames, and only its primary one is "
                                  "read; give each a file of its own");
    }
}

bool hp_heif_describe(hp_reader *reader, const hp_heif_file *file, hp_error *error)
{
    find_extras(reader, file);
    if (!file->primary)
        return true;
    if (reader->options.keep_metadata && !keep_metadata(reader, file, error))
        return false;
    hp_bytes pasp = hp_heif_property(file->primary, "pasp");
    double width = (double)hp_take(&pasp, 4), height = (double)hp_take(&pasp, 4);
    hp_resolution *resolution = &reader->description.metadata.resolution;
    /* That is a pixel's shape. EXIF's resolution says more, unless it calls the pixels square. */
    if (width > 0 && height > 0 && width != height && resolution->x == resolution->y)
        *resolution = (hp_resolution){height, width};
    return true;
}
