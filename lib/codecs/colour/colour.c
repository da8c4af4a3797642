#include "codecs/colour/colour.h"

#include <string.h>

#include "codecs/colour/cms.h"
#include "codecs/colour/conversion.h"

static bool profile_is_for(hp_bytes profile, const char *space)
{
    enum { SPACE_AT = 16, HEADER_BYTES = 128 };
    return profile.size >= HEADER_BYTES && memcmp(profile.data + SPACE_AT, space, 4) == 0;
}

/* How many of the first channels make the colour. Beside bands, a gray profile may say so. */
static int count_colours(const hp_description *description, const hp_tensor *tensor)
{
    if (description->palette.entries || description->cmyk)
        return description->cmyk ? 4 : 3;
    bool gray = tensor->shape.c - description->alpha < 3 ||
                (description->bands && profile_is_for(description->colour.profile, "GRAY"));
    return gray ? 1 : 3;
}

static void recolour(const hp_reader *reader, const hp_view *in, const hp_view *out, hp_range rows)
{
    hp_conversion_run(reader->conversion, in, out, rows);
}

static void recolour_palette(const hp_conversion *conversion, hp_palette *palette)
{
    hp_view entries = {.tensor = {{1, 3, 1, 1, palette->entries}, HP_U8, true},
                       .data = (uint8_t *)palette->rgb,
                       .capacity = 1};
    hp_conversion_run(conversion, &entries, &entries, (hp_range){0, 1});
}

/* The palette that holds the reader's colours, or NULL if its rows do. */
static hp_palette *palette_of(hp_reader *reader)
{
    if (reader->description.palette.entries)
        return &reader->description.palette;
    return reader->conversion ? reader->conversion->expanded : NULL;
}

/* Gives the reader its `conversion`, which remembers the file's colour space, if it has none. */
static bool begin_conversion(hp_reader *reader, hp_error *error)
{
    const hp_description *description = &reader->description;
    if (reader->conversion)
        return true;
    reader->conversion = hp_arena_alloc(reader->arena, 1, sizeof *reader->conversion, error);
    if (!reader->conversion)
        return false;
    hp_type type = reader->tensor.type;
    int max_level = description->palette.entries ? UINT8_MAX
                    : !hp_type_is_levels(type)   ? 0
                    : description->max_level     ? description->max_level
                                                 : (int)hp_type_max(type);
    *reader->conversion = (hp_conversion){.source = description->colour,
                                          .colours = count_colours(description, &reader->tensor),
                                          .max_level = max_level};
    return true;
}

/* Makes the conversion take effect, with samples of `type` as its result. */
static void end_conversion(hp_reader *reader, hp_type type, bool to_linear)
{
    hp_description *description = &reader->description;
    description->colour = (hp_colour){.linear = to_linear};
    if (palette_of(reader)) {
        recolour_palette(reader->conversion, palette_of(reader));
        return;
    }
    reader->recolour = recolour;
    reader->recoloured.type = type;
    reader->recoloured.shape.c = reader->tensor.shape.c - description->cmyk;
}

/* Unless --to-srgb has `asked_for` it, a profile is ignored if it would change nothing. So is one
 * that cannot be used, since viewers then show the samples as sRGB. */
static bool convert_by_profile(hp_reader *reader, hp_type type, bool to_linear, bool asked_for,
                               hp_error *error)
{
    hp_conversion *conversion = reader->conversion;
    hp_type working = hp_type_is_levels(type) ? type : HP_F32;
    hp_cms_request request = {conversion->source.profile, conversion->colours, working, working};
    if (!conversion->guard && !(conversion->guard = hp_cms_guard_open(reader->arena, error)))
        return false;
    /* Levels may turn out to be sRGB already, and floats to be linear light. */
    bool unchanged = false;
    request.to_linear = conversion->max_level == 0;
    if (!asked_for && !hp_cms_changes_nothing(conversion->guard, &request, &unchanged, error))
        return false;
    if (unchanged) {
        reader->description.colour = (hp_colour){.linear = request.to_linear};
        return true;
    }
    request.to_linear = to_linear;
    if (!hp_cms_transform(conversion->guard, &request, &conversion->transform, error))
        return false;
    if (conversion->transform)
        end_conversion(reader, type, to_linear);
    else if (asked_for)
        return hp_fail(error,
                       "its ICC profile cannot be used; leave out --to-srgb to keep the samples");
    else
        reader->description.colour = (hp_colour){.profile_unusable = true};
    return true;
}

/* Converts from the file's colour space to sRGB, or to linear light with its primaries. */
static bool convert(hp_reader *reader, bool to_linear, bool asked_for, hp_error *error)
{
    if (!begin_conversion(reader, error))
        return false;
    hp_conversion *conversion = reader->conversion;
    const hp_colour *source = &conversion->source;
    const char *remedy = asked_for ? "leave out --to-srgb" : "add --keep-values";
    hp_space space = hp_space_of(source, conversion->colours == 1);
    hp_type type = palette_of(reader) ? HP_U8 : reader->tensor.type;
    if (space.kind == HP_SPACE_UNKNOWN)
        return hp_fail(error,
                       "its colour space is not one that halfpix can convert (H.273 primaries %d "
                       "and transfer %d); %s to keep the samples",
                       source->primaries, source->transfer, remedy);
    if (hp_type_is_opaque(type) || type == HP_BF16)
        return hp_fail(error, "the colours of %s samples cannot be converted; %s to keep them",
                       hp_type_name(type), remedy);
    to_linear &= !palette_of(reader);
    if (to_linear && hp_type_is_levels(type))
        type = HP_F32;
    conversion->premultiplied = reader->description.alpha && reader->description.premultiplied &&
                                !(source->linear && to_linear) && !conversion->max_level;
    if (space.kind == HP_SPACE_PROFILE)
        return convert_by_profile(reader, type, to_linear, asked_for, error);
    conversion->formula =
        hp_formula_make(&space, conversion->max_level, to_linear, reader->arena, error);
    if (conversion->formula)
        end_conversion(reader, type, to_linear);
    return conversion->formula != NULL;
}

bool hp_colour_open(hp_reader *reader, hp_error *error)
{
    hp_colour *colour = &reader->description.colour;
    int colours = count_colours(&reader->description, &reader->tensor);
    const char *space = colours == 1 ? "GRAY" : colours == 3 ? "RGB " : "CMYK";
    reader->recoloured = reader->tensor;
    if (colour->profile.data && !profile_is_for(colour->profile, space)) {
        colour->profile = (hp_bytes){0};
        colour->profile_unusable = true;
    }
    if (reader->options.to_srgb) {
        if (colour->profile_unusable)
            hp_warn(reader->warnings,
                    "its ICC profile is damaged or not for its channels, and is ignored");
        colour->profile_unusable = false; /* so that a writer does not say it again */
        if (hp_space_of(colour, colours == 1).kind != HP_SPACE_SRGB)
            return convert(reader, false, true, error);
    }
    if (!reader->description.cmyk)
        return true;
    bool unusable = colour->profile_unusable;
    if (!begin_conversion(reader, error))
        return false;
    end_conversion(reader, reader->tensor.type, false);
    colour->profile_unusable = unusable;
    return true;
}

void hp_colour_close(hp_reader *reader)
{
    if (reader->conversion)
        hp_cms_guard_close(reader->conversion->guard);
    reader->conversion = NULL;
}

static void expand_indices(const hp_reader *reader, const hp_view *in, const hp_view *out,
                           hp_range rows)
{
    const hp_palette *palette = reader->conversion->expanded;
    hp_shape shape = out->tensor.shape;
    for (int64_t z = 0; z < shape.d; z++)
        for (int64_t y = rows.first; y < rows.end; y++) {
            const uint8_t *indices = hp_view_row(in, z, y);
            uint8_t *pixel = hp_view_row(out, z, y);
            for (int64_t x = 0; x < shape.w; x++, pixel += shape.c) {
                int index = indices[x];
                memcpy(pixel, palette->rgb[index], 3);
                if (shape.c == 4)
                    pixel[3] = index < palette->alpha_entries ? palette->alpha[index] : UINT8_MAX;
            }
        }
}

bool hp_colour_expand_palette(hp_reader *reader, hp_error *error)
{
    hp_description *description = &reader->description;
    if (!description->palette.entries)
        return true;
    hp_palette *palette = hp_arena_alloc(reader->arena, 1, sizeof *palette, error);
    if (!palette || !begin_conversion(reader, error))
        return false;
    *palette = description->palette;
    description->palette = (hp_palette){0};
    if (description->hole.kind) { /* that was an index */
        description->hole = (hp_hole){HP_HOLE_LOST};
        reader->extras = "a nodata index";
    }
    description->alpha = palette->alpha_entries > 0;
    reader->conversion->expanded = palette;
    reader->recolour = expand_indices;
    reader->recoloured = (hp_tensor){reader->tensor.shape, HP_U8, true};
    reader->recoloured.shape.c = 3 + description->alpha;
    reader->dims = hp_dims_from_shape(reader->recoloured.shape, reader->dims.rank, false);
    return true;
}

static bool holds_profile(const hp_codec *format, bool gray)
{
    return format->carries & (gray ? HP_CARRIES_GRAY_PROFILE : HP_CARRIES_PROFILE);
}

static bool holds_codes(const hp_codec *format, const hp_space *space)
{
    return format->carries & HP_CARRIES_COLOUR_CODES && !space->narrow_range &&
           (space->from_codes || space->kind == HP_SPACE_UNKNOWN);
}

/* Whether `format` can state a colour space that is not linear light, in one way or another. */
static bool can_state(const hp_codec *format, const hp_space *space, bool gray)
{
    return format->carries & HP_CARRIES_GAMMA || holds_codes(format, space) ||
           (holds_profile(format, gray) &&
            (space->kind == HP_SPACE_PROFILE || hp_space_fits_profile(space)));
}

bool hp_colour_fit(hp_reader *reader, const hp_codec *output, int channels, hp_error *error)
{
    hp_description *description = &reader->description;
    hp_conversion *conversion = reader->conversion;
    bool to_linear = output->carries & HP_CARRIES_LINEAR_LIGHT;
    hp_type stored = description->stored_type;
    /* Integers that are not levels have no white. */
    if (!reader->format->image || (hp_type_kind(stored) != 'f' && !hp_type_is_levels(stored)))
        return true;
    if (description->cmyk) /* unless --to-srgb has used its profile, the inks are only mixed */
        return !conversion->source.profile.data || conversion->transform ||
               convert(reader, to_linear, false, error);
    bool floats = !hp_type_is_levels(reader->tensor.type);
    if (floats && to_linear && reader->recolour) { /* --to-srgb would give them a curve */
        description->colour = conversion->source;
        reader->recolour = NULL;
        conversion->transform = NULL;
    }

    int colours = count_colours(description, hp_reader_result(reader));
    hp_space space = hp_space_of(&description->colour, colours == 1);
    bool same_channels = channels == 0 || channels == colours;
    if (description->colour.linear)
        return !space.own_primaries || (to_linear && same_channels && !reader->options.to_srgb) ||
               convert(reader, true, false, error);
    /* Floats are mostly linear, and would be too coarse in the dark as levels. */
    bool carried = same_channels && can_state(output, &space, colours == 1) &&
                   (!floats || output->types & HP_FLOAT_TYPES);
    return space.kind == HP_SPACE_SRGB || carried || convert(reader, to_linear, false, error);
}

bool hp_colour_restate(hp_writer *writer, hp_error *error)
{
    hp_colour *colour = &writer->description.colour;
    const hp_codec *format = writer->format;
    if (colour->profile_unusable)
        hp_warn(writer->warnings, HP_PROFILE_LEFT_OUT);
    if (colour->linear && format->carries & HP_CARRIES_LINEAR_LIGHT)
        return true;
    if (colour->linear && hp_type_is_levels(writer->tensor.type)) /* they are plain numbers */
        *colour = (hp_colour){0};
    bool gray = count_colours(&writer->description, &writer->tensor) == 1;
    hp_space space = hp_space_of(colour, gray);
    hp_colour stated = *colour;
    bool needs_profile;
    if (format->carries & HP_CARRIES_GAMMA) {
        /* Few readers of such a format know codes yet. */
        needs_profile = space.from_codes && !stated.profile.data && !stated.says_srgb;
    } else if (holds_codes(format, &space)) {
        *colour = (hp_colour){.primaries = stated.primaries, .transfer = stated.transfer};
        needs_profile = false;
    } else {
        bool keeps_profile = space.kind == HP_SPACE_PROFILE && holds_profile(format, gray);
        *colour = (hp_colour){.profile = keeps_profile ? stated.profile : (hp_bytes){0}};
        needs_profile = true;
    }
    return !needs_profile || !holds_profile(format, gray) || !hp_space_fits_profile(&space) ||
           hp_cms_make_profile(&space, gray, &colour->profile, writer->arena, error);
}
