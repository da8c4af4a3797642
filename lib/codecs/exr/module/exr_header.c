#include "codecs/exr/module/exr_header.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "codecs/exr/module/exr_meaning.h"

enum { SHORT_NAME_BYTES = 31 };

/* What follows a channel's name in the list of them. */
typedef struct {
    int32_t type, hint_for_lossy_compressions, sampling[2];
} channel_traits;

static const hp_type types[] = {HP_U32, HP_F16, HP_F32}; /* by their codes */

static int compare_channels(const void *a, const void *b)
{
    return strcmp(((const hp_exr_written_channel *)a)->name,
                  ((const hp_exr_written_channel *)b)->name);
}

/* Returns false unless the description has a different name for each channel. */
static bool take_names(const hp_writer *writer, hp_exr_written_channel *channels)
{
    hp_bytes names = writer->description.names;
    int64_t count = writer->tensor.shape.c, at = 0;
    for (int64_t c = 0; c < count; c++) {
        if (at >= names.size)
            return false;
        channels[c] =
            (hp_exr_written_channel){(const char *)names.data + at, c, writer->tensor.type};
        at += (int64_t)strlen(channels[c].name) + 1;
    }
    qsort(channels, count, sizeof *channels, compare_channels);
    for (int64_t c = 1; c < count; c++)
        if (compare_channels(&channels[c - 1], &channels[c]) == 0)
            return false;
    return at == names.size;
}

/* These names load in the tensor's order again. */
static bool make_names(const hp_writer *writer, hp_exr_written_channel *channels, hp_error *error)
{
    const hp_description *description = &writer->description;
    int64_t count = writer->tensor.shape.c;
    const char *letters = count == 1 || (count == 2 && description->alpha) ? "YA"
                          : count > 4                                      ? ""
                          : description->bands && !description->alpha      ? "RGB"
                                                                           : "RGBA";
    int digits = snprintf(NULL, 0, "%" PRId64, count - 1);
    for (int64_t c = 0; c < count; c++) {
        const char *name = c < (int64_t)strlen(letters)
                               ? hp_arena_print(writer->arena, error, "%c", letters[c])
                               : hp_arena_print(writer->arena, error, "C%0*" PRId64, digits, c);
        if (!name)
            return false;
        channels[c] = (hp_exr_written_channel){name, c, writer->tensor.type};
    }
    qsort(channels, count, sizeof *channels, compare_channels);
    return true;
}

/* The value of one of the input's attributes; empty if it had none of that name. */
static hp_bytes find_kept(const hp_writer *writer, const char *name)
{
    hp_bytes kept = writer->description.native;
    for (hp_exr_attribute next; hp_exr_take_attribute(&kept, &next);)
        if (strcmp(next.name, name) == 0)
            return next.value;
    return (hp_bytes){0};
}

/* Channels of several types load as fp32. This gives each its own type again. */
static void restore_types(const hp_writer *writer, hp_exr_written_channel *channels)
{
    hp_bytes list = find_kept(writer, "channels");
    for (int64_t at = 0; at < list.size;) {
        hp_exr_written_channel key = {(const char *)list.data + at}, *found;
        channel_traits traits;
        at += (int64_t)(strnlen(key.name, list.size - at) + 1 + sizeof traits);
        if (at > list.size)
            return;
        memcpy(&traits, list.data + at - sizeof traits, sizeof traits);
        found = bsearch(&key, channels, writer->tensor.shape.c, sizeof key, compare_channels);
        if (found && traits.type >= 0 && traits.type < HP_COUNT(types))
            found->type = types[traits.type];
    }
}

static bool put_attribute(hp_output *file, const char *name, const char *type, const void *value,
                          int64_t bytes, hp_error *error)
{
    return hp_output_write(file, name, (int64_t)strlen(name) + 1, error) &&
           hp_output_write(file, type, (int64_t)strlen(type) + 1, error) &&
           hp_output_write(file, &(int32_t){(int32_t)bytes}, 4, error) &&
           hp_output_write(file, value, bytes, error);
}

static bool put_channels(const hp_writer *writer, const hp_exr_written_channel *channels,
                         hp_output *file, hp_error *error)
{
    int64_t count = writer->tensor.shape.c, bytes = 1;
    for (int64_t c = 0; c < count; c++)
        bytes += (int64_t)(strlen(channels[c].name) + 1 + sizeof(channel_traits));
    char *list = hp_arena_zeroed(writer->arena, bytes, 1, error), *end = list;
    for (int64_t c = 0; list && c < count; c++) {
        channel_traits traits = {.sampling = {1, 1}};
        while (traits.type < HP_COUNT(types) - 1 && types[traits.type] != channels[c].type)
            traits.type++;
        end = mempcpy(stpcpy(end, channels[c].name) + 1, &traits, sizeof traits);
    }
    return list && put_attribute(file, "channels", "chlist", list, bytes, error);
}

/* A file must say if any name in it is long. */
static bool put_start(const hp_writer *writer, const hp_exr_written_channel *channels,
                      hp_output *file, hp_error *error)
{
    enum { VERSION = 2, LONG_NAMES = 1 << 10 };
    int64_t longest = 0;
    for (int64_t c = 0; c < writer->tensor.shape.c; c++)
        longest = hp_max(longest, (int64_t)strlen(channels[c].name));
    hp_bytes kept = writer->description.native;
    for (hp_exr_attribute next; hp_exr_take_attribute(&kept, &next);)
        longest = hp_max(longest, hp_max((int64_t)strlen(next.name), (int64_t)strlen(next.type)));
    int32_t version = VERSION | (longest > SHORT_NAME_BYTES ? LONG_NAMES : 0);
    return hp_output_write(file, HP_EXR_SIGNATURE, 4, error) &&
           hp_output_write(file, &version, 4, error);
}

/* A box is its first column and row, and then its last. */
static bool make_box(hp_position low, hp_position high, int32_t box[4])
{
    const double first[] = {floor(low.x + 0.5), floor(low.y + 0.5)};
    const double end[] = {floor(high.x + 0.5), floor(high.y + 0.5)};
    for (int axis = 0; axis < 2; axis++) {
        if (!(fabs(first[axis]) < INT32_MAX / 2 && fabs(end[axis]) < INT32_MAX / 2))
            return false;
        box[axis] = (int32_t)first[axis];
        box[2 + axis] = (int32_t)fmax(end[axis] - 1, first[axis]);
    }
    return true;
}

static bool put_windows(const hp_writer *writer, hp_output *file, int32_t *top, hp_error *error)
{
    hp_position size = {(double)writer->tensor.shape.w, (double)writer->tensor.shape.h};
    hp_windows windows = writer->description.windows;
    if (!windows.known)
        windows = (hp_windows){.high = size};
    hp_position origin = {floor(windows.origin.x + 0.5), floor(windows.origin.y + 0.5)};
    int32_t data[4], display[4];
    if (!make_box(origin, (hp_position){origin.x + size.x, origin.y + size.y}, data) ||
        !make_box(windows.low, windows.high, display))
        return hp_fail(error,
                       "the result's windows are past OpenEXR's limit; write a TIFF instead");
    *top = data[1];
    return put_attribute(file, "dataWindow", "box2i", data, sizeof data, error) &&
           put_attribute(file, "displayWindow", "box2i", display, sizeof display, error);
}

/* Attributes that every file must have. These values are used unless the input has its own. */
static bool put_screen_window(const hp_writer *writer, hp_output *file, hp_error *error)
{
    const float width = 1, centre[2] = {0};
    return (find_kept(writer, "screenWindowCenter").size ||
            put_attribute(file, "screenWindowCenter", "v2f", centre, sizeof centre, error)) &&
           (find_kept(writer, "screenWindowWidth").size ||
            put_attribute(file, "screenWindowWidth", "float", &width, sizeof width, error));
}

static bool put_others(const hp_writer *writer, hp_output *file, hp_error *error)
{
    hp_chromaticities of = writer->description.colour.chromaticities;
    const float xy[] = {of.red[0],  of.red[1],  of.green[0], of.green[1],
                        of.blue[0], of.blue[1], of.white[0], of.white[1]};
    bool stated = of.white[1] != 0;
    if (stated && !put_attribute(file, "chromaticities", "chromaticities", xy, sizeof xy, error))
        return false;
    hp_bytes kept = writer->description.native;
    for (hp_exr_attribute next; hp_exr_take_attribute(&kept, &next);) {
        bool written =
            !strcmp(next.name, "channels") || (stated && !strcmp(next.name, "chromaticities"));
        if (!written && !hp_output_write(file, next.whole.data, next.whole.size, error))
            return false;
    }
    return true;
}

bool hp_exr_write_header(const hp_writer *writer, hp_output *file, hp_exr_header *header,
                         hp_error *error)
{
    hp_exr_written_channel *channels = header->channels =
        hp_arena_alloc(writer->arena, writer->tensor.shape.c, sizeof *channels, error);
    bool named = channels && take_names(writer, channels);
    if (!channels || (!named && !make_names(writer, channels, error)))
        return false;
    if (named && writer->options.as_fine_as_input && writer->tensor.type == HP_F32 &&
        writer->description.stored_type == HP_F32)
        restore_types(writer, channels);
    hp_resolution resolution = writer->description.metadata.resolution;
    const float ratio =
        resolution.x > 0 ? (float)fmin(fmax(resolution.y / resolution.x, 1e-5), 1e5) : 1;
    const uint8_t zip = 3, top_down = 0;
    return put_start(writer, channels, file, error) &&
           put_channels(writer, channels, file, error) &&
           put_attribute(file, "compression", "compression", &zip, 1, error) &&
           put_windows(writer, file, &header->top, error) &&
           put_attribute(file, "lineOrder", "lineOrder", &top_down, 1, error) &&
           put_attribute(file, "pixelAspectRatio", "float", &ratio, sizeof ratio, error) &&
           put_screen_window(writer, file, error) && put_others(writer, file, error) &&
           hp_output_write(file, "", 1, error);
}
