/* Reads the primary picture of a HEIC, a row of tiles at a time, on any number of threads. */
#include <assert.h>
#include <stdatomic.h>
#include <string.h>

#include "codecs/heif/heif_describe.h"
#include "codecs/heif/module/heif_layout.h"
#include "codecs/heif/module/heif_pixels.h"
#include "codecs/module.h"

typedef struct {
    hp_heif_file file;
    hp_heif_layout layout;
    int colours; /* 1 or 3 */
    atomic_bool damaged;
} heif_source;

/* What a picture's boxes `colr` say. */
typedef struct {
    hp_bytes profile;
    bool has_codes, full_range;
    int primaries, transfer, matrix;
} stated_colour;

/* What `item` leaves unsaid comes from `other`, since a grid or its tiles may say it for both. */
static stated_colour colour_of(const hp_heif_item *item, const hp_heif_item *other)
{
    stated_colour colour = {0};
    for (int i = 0; i < item->property_count + other->property_count; i++) {
        const hp_heif_box *box = i < item->property_count
                                     ? item->properties[i]
                                     : other->properties[i - item->property_count];
        hp_bytes body = box->body, kind = hp_take_bytes(&body, 4);
        if (strcmp(box->type, "colr") != 0 || !body.size)
            continue;
        if (!colour.profile.size &&
            (!memcmp(kind.data, "prof", 4) || !memcmp(kind.data, "rICC", 4)))
            colour.profile = body;
        if (!colour.has_codes && !memcmp(kind.data, "nclx", 4)) {
            colour.has_codes = true;
            colour.primaries = (int)hp_take(&body, 2);
            colour.transfer = (int)hp_take(&body, 2);
            colour.matrix = (int)hp_take(&body, 2);
            colour.full_range = hp_take(&body, 1) & 0x80;
        }
    }
    return colour;
}

/* A part of the rows that one call fills. */
typedef struct {
    const hp_view *view;
    hp_range columns, rows;
} area;

static void *sample_at(const area *in, int64_t y, int channel)
{
    const hp_tensor *tensor = &in->view->tensor;
    return hp_view_row(in->view, 0, y) +
           (in->columns.first * tensor->shape.c + channel) * hp_type_bytes(tensor->type);
}

/* Sets one channel to a level of 16 bits. */
static void fill(const hp_reader *reader, const area *in, int channel, uint16_t full_level)
{
    int64_t step = reader->tensor.shape.c, end = (in->columns.end - in->columns.first) * step;
    uint32_t level = hp_level_rescale(full_level, UINT16_MAX, reader->description.max_level);
    for (int64_t y = in->rows.first; y < in->rows.end; y++) {
        void *to = sample_at(in, y, channel);
        for (int64_t i = 0; i < end; i += step)
            hp_level_set(to, hp_type_bytes(reader->tensor.type), i, level);
    }
}

static bool draw_decoded(const hp_reader *reader, const hp_heif_tile *tile, hp_hevc_picture picture,
                         const area *in, hp_error *error)
{
    const heif_source *source = reader->state;
    stated_colour stated = colour_of(tile->item, source->file.primary);
    if (stated.has_codes) {
        picture.matrix = stated.matrix;
        picture.full_range = stated.full_range;
    }
    hp_heif_conversion conversion;
    if (tile->is_alpha)
        conversion = hp_heif_alpha_conversion(&picture, reader->description.max_level);
    else if (!hp_heif_colour_conversion(&picture, stated.primaries, &conversion))
        return hp_heic_unsupported(error, "a rare coding of colour, such as ICtCp");
    hp_range columns = {in->columns.first - tile->x, in->columns.end - tile->x};
    for (int64_t y = in->rows.first; y < in->rows.end; y++)
        hp_heif_convert(&picture, &conversion, y - tile->y, columns,
                        sample_at(in, y, tile->is_alpha ? source->colours : 0),
                        reader->tensor.shape.c);
    return true;
}

static bool draw(hp_reader *reader, const hp_heif_tile *tile, const area *in, hp_arena *arena,
                 hp_error *error)
{
    heif_source *source = reader->state;
    hp_hevc_picture picture = {0};
    hp_bytes data;
    if (tile->item && !(hp_heif_read(&source->file, tile->item, arena, &data, error) &&
                        hp_hevc_decode(hp_heif_property(tile->item, "hvcC"), data, tile->width,
                                       tile->height, arena, &picture, error)))
        return false;
    if (picture.plane_count && !tile->is_alpha &&
        (picture.plane_count != source->colours ||
         (1 << picture.planes[0].bits) - 1 != reader->description.max_level))
        picture = (hp_hevc_picture){.damage = "a picture is not as its header says"};
    if (picture.damage && !reader->options.allow_truncated)
        return hp_reader_accept_damage(reader, picture.damage, error);
    if (picture.damage)
        source->damaged = true;
    if (picture.plane_count)
        return draw_decoded(reader, tile, picture, in, error);
    for (int c = 0; c < (tile->is_alpha ? 1 : source->colours); c++)
        fill(reader, in, tile->is_alpha ? source->colours : c, tile->colour[c]);
    return true;
}

static bool read_rows(hp_reader *reader, const hp_view *view, hp_range rows, hp_error *error)
{
    const heif_source *source = reader->state;
    area all = {view, reader->wanted[HP_AXIS_W], hp_overlap(rows, reader->wanted[HP_AXIS_H])};
    if (source->layout.alpha) /* only some tiles may have it */
        fill(reader, &all, source->colours, UINT16_MAX);
    for (const hp_heif_tile *tile = source->layout.tiles; tile; tile = tile->next) {
        area in = {view, hp_overlap(all.columns, tile->columns), hp_overlap(all.rows, tile->rows)};
        hp_arena arena = {0};
        bool ok = in.columns.first >= in.columns.end || in.rows.first >= in.rows.end ||
                  draw(reader, tile, &in, &arena, error);
        hp_arena_free(&arena);
        if (!ok)
            return false;
    }
    for (int64_t y = all.rows.first; source->layout.premultiplied && y < all.rows.end; y++)
        hp_heif_unpremultiply(sample_at(&all, y, 0), all.columns.end - all.columns.first,
                              source->colours + 1, reader->description.max_level);
    return true;
}

static void report(const hp_reader *reader, hp_warnings *warnings)
{
    heif_source *source = reader->state;
    if (source->damaged && !source->file.cut)
        hp_warn(warnings, "the file is damaged: its HEVC data is invalid; some pixels are wrong");
}

/* A call takes as many rows as the tallest tile has, so none is decoded more than twice, and those
 * of an ordinary grid only once. */
static void plan_bands(hp_reader *reader, const hp_heif_layout *layout)
{
    enum { BYTES_PER_PIXEL = 5 }; /* its planes, and libde265's tables */
    for (const hp_heif_tile *tile = layout->tiles; tile; tile = tile->next) {
        reader->least_rows = hp_max(reader->least_rows, tile->rows.end - tile->rows.first);
        reader->held_bytes =
            hp_max(reader->held_bytes, tile->width * tile->height * BYTES_PER_PIXEL *
                                           hp_type_bytes(reader->tensor.type));
    }
    reader->ordered = false;
}

static bool describe(hp_reader *reader, heif_source *source, hp_error *error)
{
    enum { CHROMA_FORMAT_AT = 16 };
    const hp_heif_layout *layout = &source->layout;
    hp_bytes settings = hp_heif_property(layout->first_coded, "hvcC");
    hp_take_bytes(&settings, CHROMA_FORMAT_AT);
    source->colours = hp_take(&settings, 1) & 3 ? 3 : 1;
    int bits = 8 + (int)(hp_take(&settings, 1) & 7);
    hp_heif_frame frame = layout->frame;
    reader->description.alpha = layout->alpha;
    reader->description.max_level = (1 << bits) - 1;
    reader->description.orientation = frame.orientation;
    stated_colour colour = colour_of(source->file.primary, layout->first_coded);
    return hp_reader_set_image(reader, frame.columns.end - frame.columns.first,
                               frame.rows.end - frame.rows.first, source->colours + layout->alpha,
                               bits > 8 ? HP_U16 : HP_U8, error) &&
           hp_heif_set_colour(reader, colour.profile, colour.primaries, colour.transfer, error) &&
           hp_heif_describe(reader, &source->file, error);
}

static bool open_reader(hp_reader *reader, hp_error *error)
{
    heif_source *source = hp_arena_zeroed(reader->arena, 1, sizeof *source, error);
    if (!source || !hp_heif_open(&source->file, &reader->input, reader->arena, error))
        return false;
    const hp_heif_file *file = &source->file;
    if (!file->primary && file->sequence)
        return hp_fail(error, "it is a sequence of frames with no still picture; export its frames "
                              "as PNG");
    if (!hp_heif_lay_out(file, hp_heif_max_pixels(reader), reader->arena, &source->layout, error))
        return file->cut && !error->out_of_memory && hp_input_truncated(error);
    assert(file->primary); /* or it could not have been laid out */
    if (!describe(reader, source, error) ||
        (file->cut && !hp_reader_accept_cut(reader, HP_TRUNCATED, error)))
        return false;
    plan_bands(reader, &source->layout);
    reader->state = source;
    reader->read = read_rows;
    reader->report = report;
    return true;
}

static const hp_codec_functions functions = {open_reader};
HP_MODULE(&functions);
