#include "codecs/tiff/module/tiff_map.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "codecs/metadata/embedded.h"
#include "codecs/metadata/xml.h"

/* A tie point is a position (i, j, k) in the picture and then its place (x, y, z). */
enum { TIE_VALUES = 6, SCALE_VALUES = 3, MATRIX_VALUES = 16, RPC_VALUES = 92 };

/* Where GeoTIFF's position (0, 0) is, along each axis: at the first pixel's corner or its middle.
 * Keys are rows of four: a number, the tag that has the value or else 0, a count and the value. */
static double origin_of(const hp_tiff_native *native)
{
    enum { RASTER_TYPE = 1025, PIXEL_IS_POINT = 2 };
    hp_tiff_entry entry = hp_tiff_native_tag(native, HP_TAG_GEO_KEYS);
    const uint16_t *keys = entry.values;
    for (int64_t i = 4; i + 3 < entry.count; i += 4)
        if (keys[i] == RASTER_TYPE && !keys[i + 1] && keys[i + 3] == PIXEL_IS_POINT)
            return 0.5;
    return 0;
}

/* The same map for positions that are larger by `shift`. */
static hp_matrix shifted(const hp_matrix *map, double shift)
{
    return hp_matrix_then(&(hp_matrix){{{1, 0, -shift}, {0, 1, -shift}, {0, 0, 1}}}, map);
}

/* The map that the tags state, or none. As in GDAL, the first row is the northernmost whatever
 * the sign of the scale. */
static hp_matrix stated_map(const hp_tiff_native *native)
{
    hp_tiff_entry scales = hp_tiff_native_tag(native, HP_TAG_PIXEL_SCALE);
    hp_tiff_entry ties = hp_tiff_native_tag(native, HP_TAG_TIE_POINTS);
    hp_tiff_entry matrix = hp_tiff_native_tag(native, HP_TAG_TRANSFORMATION);
    const double *scale = scales.values, *tie = ties.values, *m = matrix.values;
    hp_matrix map = {0};
    if (scales.count >= 2 && ties.count >= TIE_VALUES && scale[0] != 0 && scale[1] != 0) {
        double x = scale[0], y = -fabs(scale[1]);
        map = (hp_matrix){{{x, 0, tie[3] - tie[0] * x}, {0, y, tie[4] - tie[1] * y}, {0, 0, 1}}};
    } else if (matrix.count == MATRIX_VALUES) {
        map = (hp_matrix){{{m[0], m[1], m[3]}, {m[4], m[5], m[7]}, {0, 0, 1}}};
    }
    for (int i = 0; i < 6; i++)
        if (!isfinite(map.at[i / 3][i % 3]))
            return (hp_matrix){0};
    return shifted(&map, origin_of(native));
}

bool hp_tiff_read_map(hp_reader *reader, hp_tiff_native *native, hp_tiff_file *file,
                      int64_t directory, hp_error *error)
{
    static const int tags[][2] = {
        {HP_TAG_PIXEL_SCALE, TIFF_DOUBLE},    {HP_TAG_TIE_POINTS, TIFF_DOUBLE},
        {HP_TAG_TRANSFORMATION, TIFF_DOUBLE}, {HP_TAG_GEO_KEYS, TIFF_SHORT},
        {HP_TAG_GEO_DOUBLES, TIFF_DOUBLE},    {HP_TAG_GEO_TEXT, TIFF_ASCII},
        {HP_TAG_GDAL_METADATA, TIFF_ASCII},   {HP_TAG_RPC, TIFF_DOUBLE}};
    for (int i = 0; i < HP_COUNT(tags); i++)
        if (!hp_tiff_native_load(native, file, directory, tags[i][0], tags[i][1], reader->arena,
                                 error))
            return false;
    native->to_map = stated_map(native);
    if (!hp_matrix_exists(&native->to_map) &&
        (hp_tiff_native_tag(native, HP_TAG_TIE_POINTS).count >= TIE_VALUES ||
         hp_tiff_native_tag(native, HP_TAG_RPC).count == RPC_VALUES))
        native->to_map = HP_IDENTITY;
    reader->description.to_map = native->to_map;
    return true;
}

hp_hole hp_tiff_read_hole(hp_tiff_file *file, int64_t directory, hp_type type)
{
    char text[400], *end; /* the least double has over 300 digits */
    hp_tiff_text_start(file, directory, HP_TAG_GDAL_NODATA, text, sizeof text);
    double value = strtod(text, &end), range = ldexp(1, 8 * hp_type_bytes(type));
    char kind = hp_type_kind(type);
    /* The largest integers of 64 bits round up to the range itself. */
    double least = kind == 'i' ? -range / 2 : 0, most = least + range - 1;
    if (end == text || (kind != 'f' && !(value == rint(value) && value >= least && value <= most)))
        return (hp_hole){0};
    if (type == HP_F32 && isfinite(value)) /* few digits may round the largest float up */
        value = fmax(fmin(value, FLT_MAX), -FLT_MAX);
    return (hp_hole){HP_HOLE_VALUE, value};
}

bool hp_tiff_add_hole(hp_tiff_tags *tags, const hp_writer *writer, hp_error *error)
{
    hp_type type = writer->tensor.type;
    double value = writer->description.hole.value;
    if (writer->description.hole.kind != HP_HOLE_VALUE)
        return true;
    /* On its way through fp32, the largest integer of a type rounds up and out of it. */
    char kind = hp_type_kind(type);
    uint64_t most = UINT64_MAX >> (64 - 8 * hp_type_bytes(type) + (kind == 'i'));
    const char *text = isnan(value)  ? "nan"
                       : kind == 'f' ? hp_arena_print(writer->arena, error, "%.17g", value)
                       : value < (double)most
                           ? hp_arena_print(writer->arena, error, "%.0f", value)
                           : hp_arena_print(writer->arena, error, "%" PRIu64, most);
    if (text)
        hp_tiff_add_text(tags, HP_TAG_GDAL_NODATA, text);
    return text != NULL;
}

/* Adds `count` doubles, the first of which are those of the input's tag, and returns them. */
static double *add_doubles(hp_tiff_tags *tags, const hp_tiff_native *native, int tag, int64_t count,
                           hp_arena *arena, hp_error *error)
{
    hp_tiff_entry was = hp_tiff_native_tag(native, tag);
    double *values = hp_arena_zeroed(arena, count, sizeof *values, error);
    if (values && was.count)
        memcpy(values, was.values, hp_min(was.count, count) * sizeof *values);
    hp_tiff_add(tags, tag, TIFF_DOUBLE, count, values);
    return values;
}

static bool add_transform(hp_tiff_tags *tags, const hp_writer *writer, const hp_tiff_native *native,
                          hp_error *error)
{
    hp_arena *arena = writer->arena;
    hp_matrix map = shifted(&writer->description.to_map, -origin_of(native));
    if (map.at[0][1] != 0 || map.at[1][0] != 0 || map.at[0][0] < 0 || map.at[1][1] > 0) {
        double *m = add_doubles(tags, native, HP_TAG_TRANSFORMATION, MATRIX_VALUES, arena, error);
        for (int i = 0; m && i < 6; i++)
            m[i / 3 * 4 + (i % 3 == 2 ? 3 : i % 3)] = map.at[i / 3][i % 3];
        if (m)
            m[MATRIX_VALUES - 1] = 1;
        return m != NULL;
    }
    double *scale = add_doubles(tags, native, HP_TAG_PIXEL_SCALE, SCALE_VALUES, arena, error);
    double *tie = add_doubles(tags, native, HP_TAG_TIE_POINTS, TIE_VALUES, arena, error);
    for (int i = 0; scale && tie && i < 2; i++) {
        scale[i] = fabs(map.at[i][i]);
        tie[i] = 0;
        tie[3 + i] = map.at[i][2];
    }
    return scale && tie;
}

/* In the next two, `move` takes a position in the input to the output. */

static bool add_control_points(hp_tiff_tags *tags, const hp_writer *writer,
                               const hp_tiff_native *native, const hp_matrix *move, hp_error *error)
{
    int64_t count = hp_tiff_native_tag(native, HP_TAG_TIE_POINTS).count / TIE_VALUES * TIE_VALUES;
    if (!count)
        return true;
    double origin = origin_of(native);
    double *ties = add_doubles(tags, native, HP_TAG_TIE_POINTS, count, writer->arena, error);
    for (int64_t i = 0; ties && i < count; i += TIE_VALUES) {
        hp_position at =
            hp_matrix_apply(move, (hp_position){ties[i] + origin, ties[i + 1] + origin});
        ties[i] = at.x - origin;
        ties[i + 1] = at.y - origin;
    }
    return ties != NULL;
}

/* A satellite's camera model gives a row and a column, each as offset + scale * a ratio of
 * polynomials. They count from the middle of the first pixel. */
static bool add_rpc(hp_tiff_tags *tags, const hp_writer *writer, const hp_tiff_native *native,
                    const hp_matrix *move, hp_error *error)
{
    enum { COLUMN_OFFSET = 3, COLUMN_SCALE = 8 }; /* the row's come just before these */
    if (hp_tiff_native_tag(native, HP_TAG_RPC).count != RPC_VALUES)
        return true;
    double turn = fabs(move->at[0][1]) + fabs(move->at[1][0]);
    if (turn > 1e-12 * fabs(move->at[0][0])) {
        hp_warn(writer->warnings, "its RPC coefficients are dropped, since they cannot be turned");
        return true;
    }
    double *rpc = add_doubles(tags, native, HP_TAG_RPC, RPC_VALUES, writer->arena, error);
    for (int axis = 0; rpc && axis < 2; axis++) {
        double *offset = &rpc[COLUMN_OFFSET - axis], scale = move->at[axis][axis];
        *offset = (*offset + 0.5) * scale + move->at[axis][2] - 0.5;
        rpc[COLUMN_SCALE - axis] *= scale;
    }
    return rpc != NULL;
}

static bool add_place(hp_tiff_tags *tags, const hp_writer *writer, const hp_tiff_native *native,
                      hp_error *error)
{
    hp_matrix stated = stated_map(native), back = hp_matrix_inverse(&writer->description.to_map);
    hp_matrix move = hp_matrix_then(&native->to_map, &back);
    return (hp_matrix_exists(&stated) ? add_transform(tags, writer, native, error)
                                      : add_control_points(tags, writer, native, &move, error)) &&
           add_rpc(tags, writer, native, &move, error);
}

/* An item with a `sample` is about that band. The others are notes, like EXIF's. */
static bool still_holds(const hp_xml *item, const hp_tiff_native *native, bool same_values)
{
    if (hp_span_starts(hp_xml_attribute(item, "name"), "STATISTICS_") ||
        hp_span_is_among(hp_xml_attribute(item, "domain"), "IMAGE_STRUCTURE TILING_SCHEME"))
        return false;
    return hp_xml_attribute(item, "sample").text ? same_values : native->all_metadata;
}

static bool add_band_metadata(hp_tiff_tags *tags, const hp_writer *writer,
                              const hp_tiff_native *native, bool same_values, hp_error *error)
{
    static const char head[] = "<GDALMetadata>", tail[] = "</GDALMetadata>";
    hp_tiff_entry was = hp_tiff_native_tag(native, HP_TAG_GDAL_METADATA);
    if (!was.values)
        return true;
    char *text = hp_arena_alloc(writer->arena, was.count + sizeof head + sizeof tail, 1, error);
    if (!text)
        return false;
    char *items = stpcpy(text, head), *to = items;
    for (hp_xml xml = {.rest = was.values}; hp_xml_next(&xml);) {
        if (!hp_xml_opens(&xml, "Item"))
            continue;
        const char *item = xml.whole.text;
        bool kept = still_holds(&xml, native, same_values);
        hp_xml_skip_element(&xml);
        if (kept && !hp_may_hold_picture(item, xml.rest - item))
            to = mempcpy(to, item, xml.rest - item);
    }
    memcpy(to, tail, sizeof tail);
    if (to > items)
        hp_tiff_add_text(tags, HP_TAG_GDAL_METADATA, text);
    return true;
}

bool hp_tiff_add_map(hp_tiff_tags *tags, const hp_writer *writer, const hp_tiff_native *native,
                     bool same_values, hp_error *error)
{
    bool had_place = hp_matrix_exists(&native->to_map);
    bool has_place = had_place && hp_matrix_exists(&writer->description.to_map);
    for (int tag = HP_TAG_GEO_KEYS; has_place == had_place && tag <= HP_TAG_GEO_TEXT; tag++) {
        hp_tiff_entry entry = hp_tiff_native_tag(native, tag);
        if (entry.values)
            hp_tiff_add(tags, tag, entry.type, entry.count, entry.values);
    }
    return (!has_place || add_place(tags, writer, native, error)) &&
           add_band_metadata(tags, writer, native, same_values, error);
}
