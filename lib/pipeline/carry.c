#include "pipeline/carry.h"

#include <inttypes.h>
#include <math.h>

#include "plan/blending.h"
#include "plan/fields.h"

static bool holds_channels(const hp_codec *format, int64_t channels)
{
    return !format->channels || (channels < 32 && format->channels & HP_BIT(channels));
}

static bool check_shape(hp_job *job)
{
    const hp_codec *format = job->format;
    const hp_chain *chain = &job->chain;
    hp_shape shape = hp_chain_shape(chain);
    /* A second or a fourth channel would be taken for alpha, and gray with two bands for RGB. */
    const hp_description *description = &chain->description;
    if (description->bands && !(format->carries & HP_CARRIES_BANDS) &&
        (shape.c > 4 || (shape.c % 2 == 0 && !description->alpha) || description->gray_bands))
        return hp_fail(&job->error,
                       "%s cannot hold its %" PRId64
                       " channels, since they are not just colour and alpha; "
                       "choose some with --channels, or write a TIFF or .npy",
                       format->title, shape.c);
    bool series = format->volumes && job->reader.volume && shape.n == job->reader.tensor.shape.n;
    if ((shape.n > 1 && !series) || (shape.d > 1 && !format->volumes) ||
        (shape.c > 4 && format->channels))
        return hp_fail(
            &job->error,
            "the result has shape %s, but an image is one picture%s; write .npy instead%s",
            hp_chain_shape_text(chain).text, format->channels ? " of 1 to 4 channels" : "",
            shape.n > 1   ? ", or add --split"
            : shape.d > 1 ? ", or a TIFF"
                          : "");
    return !format->max_side || hp_max(shape.w, shape.h) <= format->max_side ||
           hp_fail(&job->error,
                   "the result of %" PRId64 "x%" PRId64 " has a side over %s's limit of %" PRId64
                   "; write PNG instead",
                   shape.w, shape.h, format->title, format->max_side);
}

/* Multiplies the colours by alpha, or divides them by it, as needed to make them `weighted` or
 * not. That needs an alpha that still runs from 0 to 1. */
static bool fit_alpha(hp_job *job, bool weighted)
{
    hp_chain *chain = &job->chain;
    return chain->keeps_type || chain->unscaled || chain->normalized ||
           hp_blending_weight(chain, weighted, &job->error);
}

/* Converts between linear light and sRGB's curve: levels need the curve, and OpenEXR needs linear
 * light. */
static bool fit_curve(hp_job *job, bool levels)
{
    hp_chain *chain = &job->chain;
    bool linear = chain->description.colour.linear;
    bool converts =
        linear ? levels : chain->shows_colours && job->format->carries & HP_CARRIES_LINEAR_LIGHT;
    if (converts && !job->recipe->keep_values && !chain->unscaled)
        return fit_alpha(job, false) && hp_blending_curve(chain, !linear, &job->error);
    chain->description.colour.linear &= !levels;
    return true;
}

/* Lays the picture over white, if the format holds its channels only without the last. */
static bool fit_channels(hp_job *job, hp_type type)
{
    const hp_codec *format = job->format;
    hp_chain *chain = &job->chain;
    int64_t channels = hp_chain_shape(chain).c;
    bool levels = hp_type_is_levels(type);
    if (holds_channels(format, channels))
        return true;
    /* As levels, an array's second or fourth channel is alpha. As floats it may be any data. */
    if (channels % 2 || !holds_channels(format, channels - 1) ||
        !(levels || chain->description.alpha) || chain->keeps_type)
        return hp_fail(&job->error,
                       "the result has shape %s, but %s does not hold %" PRId64
                       " channel%s; write .npy instead",
                       hp_chain_shape_text(chain).text, format->title, channels,
                       channels == 1 ? "" : "s");
    if (job->source.replaced && !job->recipe->drop_extras)
        return hp_fail(&job->error,
                       "replacing it would lose its alpha, which %s does not hold; write the "
                       "result to another file, or add --drop-extras",
                       format->title);
    hp_warn(&job->warnings, "%s has no alpha, so it is flattened onto white; PNG would keep it",
            format->title);
    double white = !chain->unscaled ? 1
                   : levels         ? hp_type_max(type)
                                    : hp_reader_full_level(&job->reader);
    return hp_blending_flatten(chain, (hp_values){&white, 1}, (float)white, &job->error);
}

static bool holds_palette(const hp_job *job, hp_type type)
{
    return job->format->carries & HP_CARRIES_PALETTE && job->chain.tensor.shape.c == 1 &&
           type == HP_U8;
}

/* There is no warning under --depth 16 in a format that has palettes, since the user chose that. */
static void warn_of_lost_palette(hp_job *job, hp_type type)
{
    bool has_palettes = job->format->carries & HP_CARRIES_PALETTE;
    if (job->chain.description.palette.entries && !holds_palette(job, type) &&
        job->chain.tensor.shape.c == 1 && !(has_palettes && job->recipe->depth == 16))
        hp_warn(&job->warnings, "%s%s holds no palette, so only the indices are written; %s",
                job->format->title, has_palettes ? " of floats" : "",
                has_palettes ? "--depth 8 would keep it" : "PNG would keep it");
}

/* The map from the rows as the input stores them to those of the output; none unless affine. */
static hp_matrix whole_move(const hp_job *job)
{
    hp_matrix steps = hp_chain_matrix(&job->chain, HP_EVERY_ITEM);
    hp_matrix move = hp_matrix_then(&job->chain.turn, &steps), back = hp_matrix_inverse(&move);
    return hp_matrix_is_affine(&move) && hp_matrix_exists(&back) ? move : (hp_matrix){0};
}

/* The width and height of an output's pixel, where the input's are `size`. `back` is the map from
 * the output to the input. */
static hp_position pixel_size(const hp_matrix *back, hp_position size)
{
    double sides[2];
    for (int axis = 0; axis < 2; axis++) {
        double x = back->at[0][axis] * size.x, y = back->at[1][axis] * size.y;
        sides[axis] = sqrt(x * x + y * y);
    }
    return (hp_position){sides[0], sides[1]};
}

/* Unequal resolutions give the picture its shape, so they follow the steps. Equal ones are only a
 * note of the size to print at, which stays as it is. */
static hp_resolution moved_resolution(const hp_job *job, const hp_matrix *back)
{
    hp_resolution was = job->chain.description.metadata.resolution;
    if (was.x == was.y)
        return job->reader.options.keep_metadata ? was : (hp_resolution){0};
    if (!hp_matrix_exists(back))
        return job->chain.turn.at[0][0] == 0 ? (hp_resolution){was.y, was.x, was.in_inches} : was;
    hp_position size = pixel_size(back, (hp_position){was.y, was.x});
    return (hp_resolution){was.x * was.y / size.x, was.x * was.y / size.y, was.in_inches};
}

static bool check_place(hp_job *job)
{
    const hp_description *description = &job->chain.description;
    unsigned carries = job->format->carries;
    bool mapped = hp_matrix_exists(&description->to_map) && carries & HP_CARRIES_MAP;
    if (!mapped && description->metadata.resolution.x == description->metadata.resolution.y)
        return true;
    hp_matrix move = whole_move(job), back = hp_matrix_inverse(&move);
    if (mapped && !hp_matrix_exists(&move))
        hp_warn(&job->warnings,
                "its place on the map is dropped, since the steps are no affine map");
    hp_resolution resolution = moved_resolution(job, &back);
    return carries & HP_CARRIES_RESOLUTION || job->recipe->keep_values ||
           !(fabs(resolution.x - resolution.y) > resolution.x / 100) ||
           hp_fail(
               &job->error,
               "its pixels are oblong, which %s cannot say, so it would look stretched; write PNG "
               "or TIFF, make them square with resize --scale 1,%.3g, or add --keep-values",
               job->format->title, resolution.x / resolution.y);
}

bool hp_carry_plan(hp_job *job, hp_type type)
{
    hp_chain *chain = &job->chain;
    bool levels = hp_type_is_levels(type);
    job->warnings.hinted[HP_HINT_CLIPPED_IMAGE] |= chain->normalized && levels;
    if (chain->description.hole.kind == HP_HOLE_LOST && job->format->carries & HP_CARRIES_HOLE)
        return hp_fail(&job->error,
                       "after arithmetic, or as a palette's colours, no one value marks its holes, "
                       "as %s needs; "
                       "write .npy, or add --keep-values to take them as plain numbers",
                       job->format->title);
    warn_of_lost_palette(job, type);
    return check_shape(job) && check_place(job) && fit_curve(job, levels) &&
           fit_channels(job, type) && fit_alpha(job, job->format->premultiplied);
}

/* The smallest upright box around the one from `low` to `high`, once that is moved. */
static void move_box(const hp_matrix *move, hp_position *low, hp_position *high)
{
    hp_position corners[] = {*low, {low->x, high->y}, {high->x, low->y}, *high};
    *low = *high = hp_matrix_apply(move, corners[0]);
    for (int i = 1; i < HP_COUNT(corners); i++) {
        hp_position at = hp_matrix_apply(move, corners[i]);
        *low = (hp_position){fmin(low->x, at.x), fmin(low->y, at.y)};
        *high = (hp_position){fmax(high->x, at.x), fmax(high->y, at.y)};
    }
}

/* The display window moves with the picture. Its top left corner keeps its coordinates, scaled. */
static hp_windows moved_windows(hp_windows was, const hp_matrix *move)
{
    hp_position low = {was.low.x - was.origin.x, was.low.y - was.origin.y};
    hp_position high = {was.high.x - was.origin.x, was.high.y - was.origin.y};
    move_box(move, &low, &high);
    hp_position size = {high.x - low.x, high.y - low.y};
    hp_position corner = {was.low.x * size.x / (was.high.x - was.low.x),
                          was.low.y * size.y / (was.high.y - was.low.y)};
    return (hp_windows){
        true, {corner.x - low.x, corner.y - low.y}, corner, {corner.x + size.x, corner.y + size.y}};
}

static void move_place(const hp_job *job, hp_description *description)
{
    hp_matrix move = whole_move(job), back = hp_matrix_inverse(&move);
    bool windows = description->windows.known && hp_matrix_exists(&move);
    description->windows = windows ? moved_windows(description->windows, &move) : (hp_windows){0};
    description->to_map = hp_matrix_then(&back, &description->to_map);
    hp_spacing *spacing = &description->spacing;
    hp_position size = pixel_size(&back, (hp_position){spacing->x, spacing->y});
    *spacing = (hp_spacing){size.x, size.y, spacing->z};
    description->metadata.resolution = moved_resolution(job, &back);
}

/* The hole as the output stores it. */
static void store_hole(const hp_chain *chain, hp_description *description)
{
    hp_type type = chain->tensor.type;
    double *value = &description->hole.value;
    if (description->hole.kind != HP_HOLE_VALUE || chain->keeps_type)
        return;
    hp_field_round_holes(description, type);
    double range =
        description->max_level ? (float)description->max_level : hp_chain_range(chain, type);
    if (hp_type_is_levels(type))
        *value = fmin(fmax(rint(*value * range), 0), hp_type_max(type));
}

/* The largest level of a replaced file that keeps an odd one, such as 4095; otherwise 0. Up to 4
 * bits are too few for blends, or for a border that is not black or white. */
static int kept_max_level(const hp_job *job)
{
    const hp_recipe *recipe = job->recipe;
    const hp_reader *reader = &job->reader;
    int top = reader->stretched_from ? reader->stretched_from : hp_reader_short_range(reader);
    /* Bools are kept only where the steps just move samples, and any border is 0 or 1. */
    bool moves = recipe->read.kept_types & HP_BIT(HP_BOOL);
    bool same_type = job->format == reader->format && job->chain.tensor.type == reader->tensor.type;
    bool asks_for_type = recipe->depth || recipe->makes_tensor || recipe->unscaled;
    return job->source.replaced && same_type && !asks_for_type && (moves || top > 15) ? top : 0;
}

hp_description hp_carry_description(const hp_job *job)
{
    const hp_chain *chain = &job->chain;
    hp_description description = chain->description;
    description.premultiplied &= description.alpha;
    if (!job->reader.options.keep_metadata)
        description.metadata = (hp_metadata){.upright = false};
    if (job->format != job->reader.format)
        description.native = (hp_bytes){0};
    description.max_level = kept_max_level(job);
    move_place(job, &description);
    store_hole(chain, &description);

    hp_palette *palette = &description.palette;
    if (palette->entries && holds_palette(job, chain->tensor.type)) {
        /* PNG needs an entry for every index, so any that the steps have brought in get black. */
        float level = chain->added_level;
        palette->entries = (int)hp_max(palette->entries, level < 255 ? (int)(level + 1.5f) : 256);
    } else if (palette->entries) {
        *palette = (hp_palette){0};
        description.colour = (hp_colour){0};
    }
    return description;
}
