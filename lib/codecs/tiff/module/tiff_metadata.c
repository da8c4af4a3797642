#include "codecs/tiff/module/tiff_metadata.h"

#include <string.h>

#include "codecs/captions.h"
#include "codecs/colour/profile.h"
#include "codecs/metadata/exif.h"
#include "codecs/tiff/module/tiff_native.h"
#include "codecs/tiff/tiff_pages.h"

/* Finds a tag whose value is a block of bytes, whatever type it claims. */
static bool find_block(hp_tiff_file *file, int64_t directory, int tag, hp_tiff_entry *entry)
{
    if (!hp_tiff_find_tag(file, directory, tag, entry))
        return false;
    entry->count = hp_tiff_value_bytes(entry);
    entry->type = TIFF_UNDEFINED;
    return entry->count > 0;
}

static bool read_profile(hp_reader *reader, hp_tiff_file *file, int64_t directory, hp_error *error)
{
    hp_tiff_entry entry;
    if (!find_block(file, directory, TIFFTAG_ICCPROFILE, &entry))
        return true;
    if (entry.count > HP_MAX_PROFILE_BYTES)
        return hp_profile_too_large(error);
    if (!hp_tiff_load_values(file, &entry, reader->arena, error))
        return false;
    hp_profile_set(&reader->description.colour, entry.values, entry.count);
    return true;
}

static bool read_block(hp_reader *reader, hp_tiff_file *file, int64_t directory, int tag,
                       hp_bytes *block, hp_error *error)
{
    hp_tiff_entry entry;
    if (!find_block(file, directory, tag, &entry))
        return true;
    if (entry.count > HP_MAX_METADATA_BYTES) {
        hp_metadata_over_limit(reader, tag == TIFFTAG_XMLPACKET          ? "XMP"
                                       : tag == TIFFTAG_IMAGEDESCRIPTION ? "description"
                                                                         : "IPTC");
        return true;
    }
    if (!hp_tiff_load_values(file, &entry, reader->arena, error))
        return false;
    *block = (hp_bytes){entry.values, entry.count};
    return true;
}

bool hp_tiff_read_metadata(hp_reader *reader, hp_tiff_file *file, int64_t directory,
                           hp_error *error)
{
    hp_metadata *metadata = &reader->description.metadata;
    hp_exif_read_directory(file, directory, &reader->description.orientation,
                           &metadata->resolution);
    if (!read_profile(reader, file, directory, error))
        return false;
    if (!reader->options.keep_metadata)
        return true;
    bool damaged;
    if (!hp_exif_from_page(file, directory, &metadata->exif, &damaged, reader->arena, error))
        return false;
    if (damaged)
        hp_warn(reader->warnings, "some of its tags are damaged, and are left out");
    hp_bytes resources = {0};
    if (!read_block(reader, file, directory, TIFFTAG_XMLPACKET, &metadata->xmp, error) ||
        !read_block(reader, file, directory, TIFFTAG_RICHTIFFIPTC, &metadata->iptc, error) ||
        !read_block(reader, file, directory, TIFFTAG_PHOTOSHOP, &resources, error))
        return false;
    if (!metadata->iptc.data && resources.data)
        metadata->iptc = hp_photoshop_find_iptc(resources);
    return true;
}

static const char *extras_in_sub_directories(hp_tiff_file *file, const hp_tiff_entry *entry)
{
    for (int64_t i = 0; i < entry->count; i++)
        if (hp_tiff_subfile_flags(file, hp_tiff_number(file, entry, i)) != FILETYPE_REDUCEDIMAGE)
            return "a further picture or mask under its page";
    return NULL;
}

/* Whether a description is left behind though it says more than the pages themselves do. ImageJ's
 * and OME's are judged where they are read. tifffile's is an array's shape, and perhaps more. */
static bool is_lost(const char *text, int64_t samples)
{
    int axes = 1;
    for (const char *at = text; (at = strchr(at, ',')); at++)
        axes++;
    bool only_shape = text[0] == '{' ? !strstr(text, ", \"") : text[0] == 's';
    bool one_row_of_pages = only_shape && axes <= (samples > 1 ? 4 : 3);
    return hp_exif_is_layout(text) && !one_row_of_pages && text[0] != 'I' && text[0] != '<';
}

static const char *extras_in_entry(hp_tiff_file *file, const hp_tiff_entry *entry)
{
    enum { FIRST_PRIVATE = 32768, PRINTING = 50341, LERC = 50674, IMAGEJ = 50839, PADDING = 59932 };
    switch (entry->tag) {
    case TIFFTAG_SUBIFD:
        return extras_in_sub_directories(file, entry);
    case TIFFTAG_IMAGESOURCEDATA:
        return "Photoshop's layers";
    case IMAGEJ - 1: /* the lengths of its parts */
    case IMAGEJ:
        return "ImageJ's labels, overlays or colour tables";
    /* These are carried. */
    case TIFFTAG_ICCPROFILE:
    case TIFFTAG_RICHTIFFIPTC:
    case HP_TAG_PIXEL_SCALE:
    case HP_TAG_TIE_POINTS:
    case HP_TAG_TRANSFORMATION:
    case HP_TAG_GEO_KEYS:
    case HP_TAG_GEO_DOUBLES:
    case HP_TAG_GEO_TEXT:
    case HP_TAG_GDAL_METADATA:
    case HP_TAG_GDAL_NODATA:
    case HP_TAG_RPC:
    /* These are about how the pixels are stored, or are a program's settings. */
    case TIFFTAG_MATTEING:
    case TIFFTAG_DATATYPE:
    case TIFFTAG_IMAGEDEPTH:
    case TIFFTAG_TILEDEPTH:
    case TIFFTAG_PHOTOSHOP:
    case LERC:
    case PRINTING:
    case PADDING:
        return NULL;
    default:
        return entry->tag < FIRST_PRIVATE || hp_exif_takes_tag(entry)
                   ? NULL
                   : "private tags of the program that made it";
    }
}

bool hp_tiff_find_extras(hp_reader *reader, hp_tiff_file *file, int64_t directory, hp_error *error)
{
    int64_t count = hp_tiff_count_entries(file, directory);
    for (int64_t i = 0; !reader->extras && i < count; i++) {
        hp_tiff_entry entry;
        if (hp_tiff_entry_at(file, directory, i, &entry))
            reader->extras = extras_in_entry(file, &entry);
    }
    hp_bytes description = {0};
    if (!read_block(reader, file, directory, TIFFTAG_IMAGEDESCRIPTION, &description, error))
        return false;
    if (description.data && is_lost((const char *)description.data,
                                    hp_tiff_integer(file, directory, HP_TAG_SAMPLES, 1)))
        reader->extras = "another program's description of its pages";
    return true;
}
