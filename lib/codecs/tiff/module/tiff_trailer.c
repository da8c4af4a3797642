#include "codecs/tiff/module/tiff_trailer.h"

#include <math.h>
#include <string.h>
#include <tiff.h>

/* The first two entries, whose values differ from page to page. */
enum { OFFSETS, BYTE_COUNTS, STRIP_TABLES };

static void add(hp_tiff_trailer *trailer, int tag, int type, int64_t count, const void *values)
{
    trailer->entries[trailer->count++] = (hp_tiff_entry){tag, type, count, values};
}

static void add_number(hp_tiff_trailer *trailer, int tag, int type, int64_t number)
{
    trailer->entries[trailer->count++] = (hp_tiff_entry){tag, type, 1, .offset = number};
}

/* Adds `count` shorts that are all `value`, and returns them. NULL if there is no memory. */
static uint16_t *add_shorts(hp_tiff_trailer *trailer, int tag, int64_t count, int value,
                            hp_arena *arena, hp_error *error)
{
    uint16_t *values = hp_arena_alloc(arena, count, sizeof *values, error);
    for (int64_t i = 0; values && i < count; i++)
        values[i] = (uint16_t)value;
    add(trailer, tag, TIFF_SHORT, count, values);
    return values;
}

static bool add_palette(hp_tiff_trailer *trailer, const hp_writer *writer, hp_error *error)
{
    const hp_palette *palette = &writer->description.palette;
    int64_t entries = (int64_t)hp_type_max(writer->tensor.type) + 1;
    uint16_t *map = add_shorts(trailer, TIFFTAG_COLORMAP, 3 * entries, 0, writer->arena, error);
    for (int i = 0; map && i < 3 * palette->entries; i++)
        map[i % 3 * entries + i / 3] = (uint16_t)(palette->rgb[i / 3][i % 3] * 257);
    for (int i = 0; i < palette->alpha_entries; i++)
        if (palette->alpha[i] != UINT8_MAX)
            hp_warn(writer->warnings, "a TIFF's palette has no alpha; PNG would keep it");
    return map != NULL;
}

static bool add_samples(hp_tiff_trailer *trailer, const hp_writer *writer, hp_error *error)
{
    hp_type type = writer->tensor.type;
    int64_t channels = writer->tensor.shape.c;
    bool alpha = writer->description.alpha && channels > 1,
         rgb = channels == 3 + alpha || channels == 4;
    bool indexed = writer->description.palette.entries && hp_type_is_levels(type);
    int64_t extra = channels - (rgb ? 3 : 1);
    int format = hp_type_kind(type) == 'f'   ? SAMPLEFORMAT_IEEEFP
                 : hp_type_kind(type) == 'i' ? SAMPLEFORMAT_INT
                                             : SAMPLEFORMAT_UINT;
    add_number(trailer, TIFFTAG_SAMPLESPERPIXEL, TIFF_SHORT, channels);
    add_number(trailer, TIFFTAG_PHOTOMETRIC, TIFF_SHORT,
               indexed ? PHOTOMETRIC_PALETTE
               : rgb   ? PHOTOMETRIC_RGB
                       : PHOTOMETRIC_MINISBLACK);
    if (!add_shorts(trailer, TIFFTAG_BITSPERSAMPLE, channels, 8 * hp_type_bytes(type),
                    writer->arena, error) ||
        !add_shorts(trailer, TIFFTAG_SAMPLEFORMAT, channels, format, writer->arena, error) ||
        (indexed && !add_palette(trailer, writer, error)))
        return false;
    if (!extra)
        return true;
    uint16_t *kinds = add_shorts(trailer, TIFFTAG_EXTRASAMPLES, extra, EXTRASAMPLE_UNSPECIFIED,
                                 writer->arena, error);
    if (kinds && alpha)
        kinds[extra - 1] =
            writer->description.premultiplied ? EXTRASAMPLE_ASSOCALPHA : EXTRASAMPLE_UNASSALPHA;
    return kinds != NULL;
}

/* TIFF requires one. Without a unit, 1 by 1 says only that pixels are square. */
static bool add_resolution(hp_tiff_trailer *trailer, hp_resolution resolution, hp_arena *arena,
                           hp_error *error)
{
    uint32_t(*ratios)[2] = hp_arena_alloc(arena, 2, sizeof *ratios, error);
    if (!ratios)
        return false;
    for (int i = 0; i < 2; i++) {
        double value = resolution.x > 0 ? fmin(i ? resolution.y : resolution.x, UINT32_MAX) : 1;
        uint32_t scale = 1;
        while (scale < 1000000 && value * scale != rint(value * scale) && value * scale < 1e8)
            scale *= 10;
        ratios[i][0] = (uint32_t)fmax(rint(value * scale), 1);
        ratios[i][1] = scale;
        add(trailer, i ? TIFFTAG_YRESOLUTION : TIFFTAG_XRESOLUTION, TIFF_RATIONAL, 1, ratios[i]);
    }
    add_number(trailer, TIFFTAG_RESOLUTIONUNIT, TIFF_SHORT,
               resolution.in_inches ? RESUNIT_INCH : RESUNIT_NONE);
    return true;
}

static bool load_exif(hp_tiff_trailer *trailer, const hp_writer *writer,
                      const hp_metadata *metadata, hp_error *error)
{
    hp_input block;
    hp_tiff_file file;
    hp_source source = {.bytes = metadata->exif.data, .size = metadata->exif.size};
    bool ok = hp_input_open(&block, source, error);
    trailer->exif.damaged = ok && !hp_tiff_file_open(&file, &block, source.size);
    if (ok && !trailer->exif.damaged)
        ok = hp_tiff_exif_load(&trailer->exif, &file, file.first, writer->arena, error);
    hp_input_close(&block);
    if (ok && trailer->exif.damaged)
        hp_warn(writer->warnings, "some of its EXIF is damaged, and is left out");
    return ok;
}

bool hp_tiff_trailer_open(hp_tiff_trailer *trailer, const hp_writer *writer, hp_error *error)
{
    const hp_colour *colour = &writer->description.colour;
    hp_metadata metadata;
    trailer->tables =
        hp_arena_alloc(writer->arena, trailer->strips_per_page, 2 * sizeof(int64_t), error);
    if (!trailer->tables)
        return false;
    trailer->count = STRIP_TABLES;
    add_number(trailer, TIFFTAG_IMAGEWIDTH, TIFF_LONG, writer->tensor.shape.w);
    add_number(trailer, TIFFTAG_IMAGELENGTH, TIFF_LONG, writer->tensor.shape.h);
    add_number(trailer, TIFFTAG_ROWSPERSTRIP, TIFF_LONG, trailer->strip_rows);
    add_number(trailer, TIFFTAG_PLANARCONFIG, TIFF_SHORT, PLANARCONFIG_CONTIG);
    add_number(trailer, TIFFTAG_COMPRESSION, TIFF_SHORT,
               trailer->deflated ? COMPRESSION_ADOBE_DEFLATE : COMPRESSION_NONE);
    if (trailer->predicted)
        add_number(trailer, TIFFTAG_PREDICTOR, TIFF_SHORT, PREDICTOR_HORIZONTAL);
    if (!add_samples(trailer, writer, error) || !hp_writer_metadata(writer, &metadata, error) ||
        !add_resolution(trailer, metadata.resolution, writer->arena, error))
        return false;
    trailer->page_count = trailer->count;
    if (colour->profile.data)
        add(trailer, TIFFTAG_ICCPROFILE, TIFF_UNDEFINED, colour->profile.size,
            colour->profile.data);
    if (metadata.xmp.data)
        add(trailer, TIFFTAG_XMLPACKET, TIFF_BYTE, metadata.xmp.size, metadata.xmp.data);
    return !metadata.exif.data || load_exif(trailer, writer, &metadata, error);
}

/* Fills `entries` for the first page or a later one, and returns how many they are. `tables` holds
 * the offsets of its strips and then their lengths, as words of the file. */
static int gather(const hp_tiff_trailer *trailer, bool first, bool big, const uint8_t *tables,
                  hp_tiff_entry *entries)
{
    int count = first ? trailer->count : trailer->page_count, type = big ? TIFF_LONG8 : TIFF_LONG;
    int64_t strips = trailer->strips_per_page;
    memcpy(entries, trailer->entries, count * sizeof *entries);
    entries[OFFSETS] = (hp_tiff_entry){TIFFTAG_STRIPOFFSETS, type, strips, tables};
    entries[BYTE_COUNTS] = (hp_tiff_entry){TIFFTAG_STRIPBYTECOUNTS, type, strips,
                                           tables + strips * hp_tiff_type_bytes(type)};
    for (int i = 0; first && i < trailer->exif.main.count; i++)
        entries[count++] = trailer->exif.main.entries[i];
    return count;
}

enum { MOST_ENTRIES = HP_TIFF_TRAILER_ENTRIES + HP_TIFF_EXIF_MAIN_TAGS };

static int64_t page_bytes(const hp_tiff_trailer *trailer, bool first, bool big)
{
    hp_tiff_entry entries[MOST_ENTRIES];
    int count = gather(trailer, first, big, trailer->tables, entries);
    return hp_tiff_directory_bytes(entries, count, big);
}

bool hp_tiff_trailer_header(const hp_tiff_trailer *trailer, const hp_writer *writer, int64_t end,
                            uint8_t *header)
{
    enum { SLACK = 64 }; /* for the tags that point at the parts of EXIF */
    int64_t size = end + hp_tiff_exif_parts_bytes(&trailer->exif, false) +
                   page_bytes(trailer, true, false) +
                   (writer->tensor.shape.d - 1) * page_bytes(trailer, false, false);
    bool big = size + SLACK > UINT32_MAX;
    memset(header, 0, HP_TIFF_BIG_HEADER_BYTES);
    hp_tiff_make_header(header, big, end + hp_tiff_exif_parts_bytes(&trailer->exif, big));
    return big;
}

bool hp_tiff_trailer_write(hp_tiff_trailer *trailer, const hp_writer *writer, hp_output *output,
                           int64_t end, hp_error *error)
{
    uint8_t header[HP_TIFF_BIG_HEADER_BYTES];
    bool big = hp_tiff_trailer_header(trailer, writer, end, header);
    int64_t bytes = hp_tiff_exif_parts_bytes(&trailer->exif, big), word = big ? 8 : 4;
    uint8_t *room = hp_arena_alloc(writer->arena, bytes + 1, 1, error);
    if (!room)
        return false;
    hp_tiff_exif_make_parts(room, &trailer->exif, big, end);
    if (bytes && !hp_output_write(output, room, bytes, error))
        return false;
    room = hp_arena_alloc(writer->arena, page_bytes(trailer, true, big), 1, error);
    int64_t strips = trailer->strips_per_page, pages = writer->tensor.shape.d;
    for (int64_t z = 0; room && z < pages; z++) {
        for (int64_t i = 0; i < strips; i++) {
            memcpy(trailer->tables + i * word, &trailer->offsets[z * strips + i], word);
            memcpy(trailer->tables + (strips + i) * word, &trailer->bytes[z * strips + i], word);
        }
        hp_tiff_entry entries[MOST_ENTRIES];
        int count = gather(trailer, z == 0, big, trailer->tables, entries);
        end += bytes;
        bytes = hp_tiff_directory_bytes(entries, count, big);
        hp_tiff_make_directory(room, entries, count, big, end, z + 1 < pages ? end + bytes : 0);
        if (!hp_output_write(output, room, bytes, error))
            return false;
    }
    return room != NULL;
}
