#include "codecs/tiff/module/tiff_tags.h"

#include <inttypes.h>
#include <string.h>

#include "codecs/captions.h"
#include "codecs/tiff/module/tiff_map.h"
#include "codecs/tiff/module/tiff_stack.h"

enum { STRIP_BYTES = 256 << 10, MOST_OWN_TAGS = 48 };

/* Adds `count` shorts that are all `value`, and returns them. NULL if there is no memory. */
static uint16_t *add_shorts(hp_tiff_tags *tags, int tag, int64_t count, int value, hp_arena *arena,
                            hp_error *error)
{
    uint16_t *values = hp_arena_alloc(arena, count, sizeof *values, error);
    for (int64_t i = 0; values && i < count; i++)
        values[i] = (uint16_t)value;
    hp_tiff_add(tags, tag, TIFF_SHORT, count, values);
    return values;
}

static bool add_palette(hp_tiff_tags *tags, const hp_tiff_layout *layout, const hp_writer *writer,
                        hp_error *error)
{
    const hp_palette *palette = &writer->description.palette;
    int64_t entries = INT64_C(1) << layout->bits;
    uint16_t *map = add_shorts(tags, TIFFTAG_COLORMAP, 3 * entries, 0, writer->arena, error);
    hp_tiff_entry input = hp_tiff_native_tag(&layout->native, TIFFTAG_COLORMAP);
    int64_t known = input.count / 3;
    for (int64_t c = 0; map && c < 3; c++) {
        uint16_t *levels = map + c * entries;
        if (known)
            memcpy(levels, (const uint16_t *)input.values + c * known, hp_min(known, entries) * 2);
        /* The description has only the high 8 bits of the input's colours. */
        for (int i = 0; i < palette->entries; i++)
            if (levels[i] >> 8 != palette->rgb[i][c])
                levels[i] = palette->rgb[i][c] * 257;
    }
    for (int i = 0; i < palette->alpha_entries; i++)
        if (palette->alpha[i] != UINT8_MAX)
            hp_warn(writer->warnings, "a TIFF's palette has no alpha; PNG would keep it");
    return map != NULL;
}

static bool add_samples(hp_tiff_tags *tags, const hp_tiff_layout *layout, const hp_writer *writer,
                        hp_error *error)
{
    const hp_description *description = &writer->description;
    hp_arena *arena = writer->arena;
    int samples = layout->samples, alpha = description->alpha ? samples - 1 : 0;
    int colours = samples == 3 + !!alpha || samples == 4 ? 3 : 1;
    if (layout->native.samples == samples && (description->bands || !description->rescaled)) {
        colours = layout->native.colours;
        alpha = alpha ? alpha : layout->native.alpha;
    }
    char kind = hp_type_kind(writer->tensor.type);
    int format = kind == 'f'   ? SAMPLEFORMAT_IEEEFP
                 : kind == 'i' ? SAMPLEFORMAT_INT
                               : SAMPLEFORMAT_UINT;
    hp_tiff_add_number(tags, TIFFTAG_SAMPLESPERPIXEL, TIFF_SHORT, samples);
    hp_tiff_add_number(tags, TIFFTAG_PHOTOMETRIC, TIFF_SHORT,
                       layout->indexed ? PHOTOMETRIC_PALETTE
                       : colours == 3  ? PHOTOMETRIC_RGB
                                       : PHOTOMETRIC_MINISBLACK);
    if (!add_shorts(tags, TIFFTAG_BITSPERSAMPLE, samples, layout->bits, arena, error) ||
        !add_shorts(tags, TIFFTAG_SAMPLEFORMAT, samples, format, arena, error) ||
        (layout->indexed && !add_palette(tags, layout, writer, error)))
        return false;
    if (samples == colours)
        return true;
    uint16_t *kinds = add_shorts(tags, TIFFTAG_EXTRASAMPLES, samples - colours,
                                 EXTRASAMPLE_UNSPECIFIED, arena, error);
    if (kinds && alpha >= colours)
        kinds[alpha - colours] =
            description->premultiplied ? EXTRASAMPLE_ASSOCALPHA : EXTRASAMPLE_UNASSALPHA;
    return kinds != NULL;
}

/* ImageJ's calibration is the resolution, and OME's is often repeated in it. So in a stack it
 * scales with the spacing. */
static hp_resolution resolution_of(const hp_tiff_native *native, const hp_writer *writer)
{
    hp_spacing was = native->spacing, now = writer->description.spacing;
    hp_resolution given = writer->description.metadata.resolution;
    if (was.x <= 0)
        return given;
    if (now.x <= 0 || now.y <= 0)
        return (hp_resolution){0};
    if (native->stack.kind == HP_STACK_IMAGEJ)
        return (hp_resolution){1 / now.x, 1 / now.y};
    if (!given.in_inches || given.x != given.y)
        return given;
    return (hp_resolution){given.x * was.x / now.x, given.y * was.y / now.y, true};
}

/* TIFF requires one. Without a unit, 1 by 1 says only that pixels are square. */
static bool add_resolution(hp_tiff_tags *tags, hp_resolution resolution, hp_arena *arena,
                           hp_error *error)
{
    uint32_t(*ratios)[2] = hp_arena_alloc(arena, 2, sizeof *ratios, error);
    for (int i = 0; ratios && i < 2; i++) {
        hp_tiff_ratio(resolution.x <= 0 ? 1 : i ? resolution.y : resolution.x, ratios[i]);
        hp_tiff_add(tags, TIFFTAG_XRESOLUTION + i, TIFF_RATIONAL, 1, ratios[i]);
    }
    hp_tiff_add_number(tags, TIFFTAG_RESOLUTIONUNIT, TIFF_SHORT,
                       resolution.in_inches ? RESUNIT_INCH : RESUNIT_NONE);
    return ratios != NULL;
}

static bool add_page_tags(hp_tiff_tags *tags, const hp_tiff_layout *layout, const hp_writer *writer,
                          hp_error *error)
{
    hp_tiff_add_number(tags, TIFFTAG_IMAGEWIDTH, TIFF_LONG, writer->tensor.shape.w);
    hp_tiff_add_number(tags, TIFFTAG_IMAGELENGTH, TIFF_LONG, writer->tensor.shape.h);
    hp_tiff_add_number(tags, TIFFTAG_ROWSPERSTRIP, TIFF_LONG, layout->strip_rows);
    hp_tiff_add(tags, TIFFTAG_STRIPOFFSETS, TIFF_LONG, layout->page_strips, NULL);
    hp_tiff_add(tags, TIFFTAG_STRIPBYTECOUNTS, TIFF_LONG, layout->page_strips, NULL);
    hp_tiff_add_number(tags, TIFFTAG_PLANARCONFIG, TIFF_SHORT, PLANARCONFIG_CONTIG);
    hp_tiff_add_number(tags, TIFFTAG_COMPRESSION, TIFF_SHORT,
                       layout->deflated ? COMPRESSION_ADOBE_DEFLATE : COMPRESSION_NONE);
    if (layout->predicted)
        hp_tiff_add_number(tags, TIFFTAG_PREDICTOR, TIFF_SHORT, PREDICTOR_HORIZONTAL);
    return add_samples(tags, layout, writer, error) && hp_tiff_add_hole(tags, writer, error) &&
           add_resolution(tags, resolution_of(&layout->native, writer), writer->arena, error);
}

/* The stack that the file's pages make. Its sizes are 0 if this page is not to describe one. */
static hp_tiff_stack stack_of(const hp_tiff_layout *layout, const hp_writer *writer)
{
    const hp_tiff_native *native = &layout->native;
    hp_shape shape = writer->tensor.shape;
    hp_tiff_stack stack = {native->stack.kind,
                           {layout->groups, shape.d, shape.n},
                           {1, layout->groups, layout->item_pages}};
    if (layout->whole_stack)
        return native->stack;
    if (!stack.kind && shape.n > 1)
        stack.kind = HP_STACK_IMAGEJ;
    return stack.kind && !writer->sequence ? stack : (hp_tiff_stack){0};
}

/* A comment goes to the tag of the same meaning, unless EXIF has filled that. */
static void add_comments(hp_tiff_tags *tags, hp_bytes comments)
{
    static const struct {
        const char *keyword;
        int tag;
    } places[] = {{"Title", TIFFTAG_DOCUMENTNAME},       {"Description", TIFFTAG_IMAGEDESCRIPTION},
                  {"Comment", TIFFTAG_IMAGEDESCRIPTION}, {"Author", TIFFTAG_ARTIST},
                  {"Copyright", TIFFTAG_COPYRIGHT},      {"Software", TIFFTAG_SOFTWARE}};
    for (const char *keyword, *text; hp_comment_next(&comments, &keyword, &text);)
        for (int i = 0; i < HP_COUNT(places); i++)
            if (strcasecmp(keyword, places[i].keyword) == 0 && !hp_exif_is_layout(text) &&
                !hp_tiff_tags_find(tags, places[i].tag))
                hp_tiff_add_text(tags, places[i].tag, text);
}

static void add_block(hp_tiff_tags *tags, int tag, int type, hp_bytes block)
{
    if (block.data)
        hp_tiff_add(tags, tag, type, block.size, block.data);
}

static bool add_first_tags(hp_tiff_layout *layout, const hp_writer *writer, hp_error *error)
{
    const hp_description *description = &writer->description;
    const hp_tiff_native *native = &layout->native;
    hp_tiff_tags *tags = &layout->first, *exif = &layout->exif.parts[HP_EXIF_MAIN];
    hp_metadata metadata;
    if (!hp_writer_metadata(writer, &metadata, error) ||
        (metadata.exif.data &&
         !hp_exif_for_page(&layout->exif, metadata.exif, writer->arena, error)))
        return false;
    tags->entries =
        hp_arena_alloc(writer->arena, MOST_OWN_TAGS + exif->count, sizeof *tags->entries, error);
    if (!tags->entries)
        return false;
    tags->count = layout->further.count;
    memcpy(tags->entries, layout->further.entries, tags->count * sizeof *tags->entries);

    /* Levels load from 0 to 1, and all else by value. */
    hp_type was = description->stored_type, type = writer->tensor.type;
    bool same_values = !description->rescaled && native->samples == layout->samples &&
                       (was == type || !(hp_type_is_levels(was) || hp_type_is_levels(type)));
    hp_tiff_stack stack = stack_of(layout, writer);
    if (!hp_tiff_add_map(tags, writer, native, same_values, error) ||
        (hp_tiff_stack_pages(&stack) &&
         !hp_tiff_add_stack(tags, writer, native, &stack, layout->samples, same_values, error)))
        return false;
    add_block(tags, TIFFTAG_ICCPROFILE, TIFF_UNDEFINED, description->colour.profile);
    add_block(tags, TIFFTAG_XMLPACKET, TIFF_BYTE, metadata.xmp);
    add_block(tags, TIFFTAG_RICHTIFFIPTC, TIFF_UNDEFINED, metadata.iptc);
    for (int i = 0; i < exif->count; i++)
        if (!hp_tiff_tags_find(tags, exif->entries[i].tag))
            tags->entries[tags->count++] = exif->entries[i];
    add_comments(tags, metadata.text);
    *exif = *tags; /* so that making EXIF's parts points the page at them */
    return true;
}

bool hp_tiff_lay_out(hp_tiff_layout *layout, const hp_writer *writer, hp_error *error)
{
    const hp_tiff_native *native = &layout->native;
    hp_shape shape = writer->tensor.shape;
    if (shape.c > UINT16_MAX)
        return hp_fail(error,
                       "the result has %" PRId64 " channels, over TIFF's limit of %d; write .npy "
                       "instead",
                       shape.c, UINT16_MAX);
    int top = writer->tensor.type == HP_BOOL ? 1 : writer->description.max_level;
    *layout =
        (hp_tiff_layout){.samples = (int)shape.c,
                         .bits = top ? hp_level_bits(top) : 8 * hp_type_bytes(writer->tensor.type)};
    hp_tiff_native_unpack(writer->description.native, &layout->native);
    if (native->volume && native->stack.size[HP_STACK_CHANNEL] > 1)
        layout->samples = shape.c % native->samples ? 1 : native->samples;
    layout->groups = (int)shape.c / layout->samples;
    layout->item_pages = shape.d * layout->groups;
    layout->row_bytes = hp_div_up(shape.w * layout->samples * layout->bits, 8);
    layout->strip_rows = hp_clamp(STRIP_BYTES / layout->row_bytes, 1, shape.h);
    layout->page_strips = hp_div_up(shape.h, layout->strip_rows);
    layout->deflated = writer->options.small || (native->deflated && !writer->options.small_given);
    bool long_palette = hp_tiff_native_tag(native, TIFFTAG_COLORMAP).count > 3 * 256 &&
                        writer->tensor.type == HP_U16 && shape.c == 1;
    bool levels = hp_type_is_levels(writer->tensor.type);
    layout->indexed = long_palette || (levels && writer->description.palette.entries);
    /* Neighbouring indices are not near in value. */
    layout->predicted = layout->deflated && levels && !layout->indexed && !top;
    layout->whole_stack = writer->sequence && writer->sequence->index == 0 &&
                          native->relative_size == 0 && shape.n * layout->item_pages == 1 &&
                          hp_tiff_stack_pages(&native->stack) == writer->sequence->count;
    layout->further.entries =
        hp_arena_alloc(writer->arena, MOST_OWN_TAGS, sizeof(hp_tiff_entry), error);
    return layout->further.entries && add_page_tags(&layout->further, layout, writer, error) &&
           add_first_tags(layout, writer, error);
}
