#include "codecs/exr/module/exr_meaning.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool hp_exr_take_attribute(hp_bytes *header, hp_exr_attribute *attribute)
{
    if (!header->size || !header->data[0])
        return false;
    const uint8_t *name = header->data, *end = name + header->size;
    const uint8_t *type = memchr(name, 0, end - name);
    const uint8_t *size = type ? memchr(type + 1, 0, end - type - 1) : NULL;
    uint32_t bytes;
    if (!size || end - size < 5)
        return false;
    memcpy(&bytes, size + 1, 4);
    const uint8_t *value = size + 5;
    if (bytes > end - value)
        return false;
    *attribute = (hp_exr_attribute){
        (const char *)name, (const char *)type + 1, {value, bytes}, {name, value + bytes - name}};
    *header = (hp_bytes){value + bytes, end - value - bytes};
    return true;
}

/* The name of a layer's channel is the layer's, a dot, and its own. Returns the last. */
static const char *own_name(const char *name)
{
    const char *dot = strrchr(name, '.');
    return dot ? dot + 1 : name;
}

static int compare_names(const void *name, const void *channel)
{
    return strcmp(name, ((const hp_exr_channel *)channel)->name);
}

/* The channel that is named `letter` in the layer of channel `c`, or -1. */
static int sibling(hp_exr_channels channels, int c, char letter)
{
    const char *full = channels.at[c].name;
    char name[258]; /* the library takes none of over 255 bytes */
    snprintf(name, sizeof name, "%.*s%c", (int)(own_name(full) - full), full, letter);
    const hp_exr_channel *found =
        bsearch(name, channels.at, channels.count, sizeof *channels.at, compare_names);
    return found ? (int)(found - channels.at) : -1;
}

static int count_siblings(hp_exr_channels channels, int c, const char *letters)
{
    int count = 0;
    for (; *letters; letters++)
        count += sibling(channels, c, *letters) >= 0;
    return count;
}

/* The letters of the colours in the layer of channel `c`, in the order in which they load. There
 * are none in a layer such as A, B and C, or X, Y and Z, where B or Y is no colour. */
static const char *colours_of(hp_exr_channels channels, int c)
{
    return count_siblings(channels, c, "RGB") == 3                  ? "RGBA"
           : count_siblings(channels, c, "RGBYA") == channels.count ? "RGBYA"
                                                                    : "";
}

/* How likely the layer of `c` is to be the picture itself: one with no name, or else with alpha. */
static int rank_layer(hp_exr_channels channels, int c)
{
    if (!*colours_of(channels, c))
        return 0;
    return own_name(channels.at[c].name) == channels.at[c].name
               ? 3
               : 1 + (sibling(channels, c, 'A') >= 0);
}

static void place_colours(hp_exr_channels channels, int c, int *planes, int *next)
{
    for (const char *letter = colours_of(channels, c); *letter; letter++) {
        int found = sibling(channels, c, *letter);
        if (found >= 0 && planes[found] < 0)
            planes[found] = (*next)++;
    }
}

/* The picture's own colours come first. The rest go by name, with each layer's colours in order. */
static void order_channels(hp_exr_channels channels, int *planes)
{
    int first = 0, next = 0;
    for (int c = 0; c < channels.count; c++) {
        planes[c] = -1;
        if (rank_layer(channels, c) > rank_layer(channels, first))
            first = c;
    }
    place_colours(channels, first, planes, &next);
    for (int c = 0; c < channels.count; c++) {
        place_colours(channels, c, planes, &next);
        if (planes[c] < 0)
            planes[c] = next++;
    }
}

/* Whether the tensor's first channels are of one layer, and are named `letters`. */
static bool starts_with(hp_exr_channels channels, const int *planes, const char *letters)
{
    int first = 0;
    while (planes[first])
        first++;
    for (int i = 0; letters[i]; i++) {
        int c = sibling(channels, first, letters[i]);
        if (c < 0 || planes[c] != i)
            return false;
    }
    return true;
}

/* Returns whether the first channels are R, G and B. */
static bool find_roles(hp_exr_channels channels, const int *planes, hp_description *description)
{
    bool rgb = starts_with(channels, planes, "RGB"), gray = starts_with(channels, planes, "Y");
    const char *first = own_name(channels.at[0].name);
    bool one_colour = channels.count == 1 && strlen(first) == 1 && strchr("RGB", *first);
    description->colour.linear = rgb || gray || one_colour;
    int alpha = starts_with(channels, planes, "RGBA") ? 3 : starts_with(channels, planes, "YA");
    description->alpha = alpha && alpha == channels.count - 1;
    description->inner_alpha = description->alpha ? 0 : alpha;
    description->bands = channels.count != 3 * rgb + gray + description->alpha;
    description->gray_bands = gray && description->bands;
    description->premultiplied = true;
    return rgb;
}

static bool list_names(hp_reader *reader, hp_exr_channels channels, const int *planes,
                       hp_error *error)
{
    const char **names = hp_arena_alloc(reader->arena, channels.count, sizeof *names, error);
    int64_t bytes = 0;
    for (int c = 0; names && c < channels.count; c++) {
        names[planes[c]] = channels.at[c].name;
        bytes += (int64_t)strlen(channels.at[c].name) + 1;
    }
    char *end = names ? hp_arena_alloc(reader->arena, bytes, 1, error) : NULL;
    reader->description.names = (hp_bytes){(const uint8_t *)end, bytes};
    for (int c = 0; end && c < channels.count; c++)
        end = stpcpy(end, names[c]) + 1;
    return end;
}

/* Copies the value of an attribute that has this name and size. */
static bool take(const hp_exr_attribute *attribute, const char *name, void *value, int64_t bytes)
{
    return strcmp(attribute->name, name) == 0 && attribute->value.size == bytes &&
           memcpy(value, attribute->value.data, bytes);
}

static bool differs_from_srgb(const float xy[8])
{
    static const float srgb[8] = {0.64f, 0.33f, 0.3f, 0.6f, 0.15f, 0.06f, 0.3127f, 0.329f};
    bool differs = false;
    for (int i = 0; i < 8; i++)
        differs |= fabsf(xy[i] - srgb[i]) > 0.0002f;
    return differs && xy[7] > 0;
}

/* Returns whether the description now holds what `attribute` says. */
static bool understand(const hp_exr_attribute *attribute, const hp_exr_picture *picture, bool rgb,
                       hp_description *description)
{
    int32_t box[4];
    float ratio, xy[8];
    if (take(attribute, "displayWindow", box, sizeof box)) {
        hp_windows windows = {true,
                              {(double)picture->left, (double)picture->top},
                              {box[0], box[1]},
                              {box[2] + 1.0, box[3] + 1.0}};
        if (picture->left || picture->top || box[0] || box[1] || box[2] != picture->width - 1 ||
            box[3] != picture->height - 1)
            description->windows = windows;
        return true;
    }
    if (take(attribute, "pixelAspectRatio", &ratio, sizeof ratio)) {
        if (ratio > 0 && ratio != 1)
            description->metadata.resolution = (hp_resolution){1, ratio};
        return true;
    }
    if (!rgb || !take(attribute, "chromaticities", xy, sizeof xy) || !differs_from_srgb(xy))
        return false;
    description->colour.chromaticities =
        (hp_chromaticities){{xy[6], xy[7]}, {xy[0], xy[1]}, {xy[2], xy[3]}, {xy[4], xy[5]}};
    return true;
}

/* False for an attribute that describes how the input is stored, or sums up its pixels. */
static bool stays_true(const hp_exr_attribute *attribute)
{
    static const char *const untrue[] = {
        "chunkCount",    "compression",         "dataWindow",         "deepImageState",
        "displayWindow", "dwaCompressionLevel", "lineOrder",          "maxSamplesPerPixel",
        "tiles",         "originalDataWindow",  "pixelAspectRatio",   "type",
        "version",       "oiio:AverageColor",   "oiio:ConstantColor", "oiio:SHA-1",
    };
    for (int i = 0; i < HP_COUNT(untrue); i++)
        if (strcmp(attribute->name, untrue[i]) == 0)
            return false;
    return strcmp(attribute->type, "preview") != 0;
}

bool hp_exr_read_meaning(hp_reader *reader, const hp_exr_file *file, int *planes, hp_error *error)
{
    enum { HEADER_AT = 8 };
    hp_description *description = &reader->description;
    hp_exr_channels channels = file->picture.channels;
    order_channels(channels, planes);
    bool rgb = find_roles(channels, planes, description);
    int64_t size = file->layout.header_end - HEADER_AT, kept = 0;
    uint8_t *bytes = hp_reader_load(reader, HEADER_AT, size, error);
    if (!bytes)
        return false;
    hp_bytes header = {bytes, size};
    for (hp_exr_attribute next; hp_exr_take_attribute(&header, &next);) {
        if (understand(&next, &file->picture, rgb, description) || !stays_true(&next))
            continue;
        memmove(bytes + kept, next.whole.data, next.whole.size);
        kept += next.whole.size;
    }
    if (reader->options.keep_native)
        description->native = (hp_bytes){bytes, kept};
    return list_names(reader, channels, planes, error);
}
