/* Reads OpenEXR chunk by chunk, on any number of threads. */
#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "codecs/exr/exr_layout.h"
#include "codecs/exr/module/exr_library.h"
#include "codecs/exr/module/exr_module.h"
#include "codecs/exr/module/exr_zip.h"
#include "codecs/reader.h"
#include "codecs/samples.h"
#include "core/fp16.h"

/* What one thread needs to decode a chunk. */
typedef struct workspace {
    struct workspace *next;
    hp_exr_decoder *decoder;
    uint8_t *samples;
    _Alignas(HP_ALIGNMENT) uint8_t scratch[];
} workspace;

typedef struct {
    hp_exr_layout layout;
    hp_exr_picture picture;
    int *planes; /* for each of the picture's channels, the tensor's */
    int64_t pixel_bytes, chunk_bytes;
    pthread_mutex_t lock; /* guards `idle` */
    workspace *idle;
    atomic_llong changed; /* integers that loading has changed */
    atomic_bool filled;   /* a chunk was missing */
} exr_source;

/* Returns NULL if memory has run out. */
static workspace *take_workspace(exr_source *source)
{
    pthread_mutex_lock(&source->lock);
    workspace *space = source->idle;
    if (space)
        source->idle = space->next;
    pthread_mutex_unlock(&source->lock);
    if (space)
        return space;
    int64_t scratch_bytes = source->picture.deflated
                                ? hp_round_up(hp_exr_zip_scratch_bytes(source->chunk_bytes), 16)
                                : 0;
    space =
        aligned_alloc(HP_ALIGNMENT, sizeof *space + hp_round_up(scratch_bytes + source->chunk_bytes,
                                                                HP_ALIGNMENT));
    if (space)
        *space = (workspace){.samples = space->scratch + scratch_bytes};
    return space;
}

static void return_workspace(exr_source *source, workspace *space)
{
    pthread_mutex_lock(&source->lock);
    space->next = source->idle;
    source->idle = space;
    pthread_mutex_unlock(&source->lock);
}

/* Decodes a chunk that is uncompressed or deflated, in a whole file of one part. */
static bool decode_directly(hp_reader *reader, hp_exr_chunk chunk, workspace *space,
                            hp_error *error)
{
    const exr_source *source = reader->state;
    const hp_exr_picture *picture = &source->picture;
    int64_t column = chunk.x / picture->chunk_width, row = chunk.y / picture->chunk_height;
    int64_t index = row * hp_div_up(picture->width, picture->chunk_width) + column, at;
    /* A chunk starts with its first row, or a tile's place and level, and then its size. */
    int32_t place[4] = {(int32_t)(picture->tiled ? column : picture->top + chunk.y), (int32_t)row};
    int32_t leader[5];
    int64_t numbers = picture->tiled ? 4 : 1, leader_bytes = 4 * (numbers + 1);
    if (!hp_input_read_all(&reader->input, source->layout.table_at + 8 * index, &at, 8, error))
        return false;
    if (at < 0 || at > source->layout.size - leader_bytes)
        return hp_exr_corrupt(error, "its table of chunks is wrong");
    if (!hp_input_read_all(&reader->input, at, leader, leader_bytes, error))
        return false;
    if (memcmp(leader, place, 4 * numbers) != 0)
        return hp_exr_corrupt(error, "a chunk is out of place");
    int64_t packed = leader[numbers], bytes = chunk.width * chunk.height * source->pixel_bytes;
    if (packed <= 0 || packed > bytes || (packed < bytes && picture->uncompressed))
        return hp_exr_corrupt(error, "a chunk has the wrong size");
    if (!hp_input_read_all(&reader->input, at + leader_bytes, space->samples, packed, error))
        return false;
    return packed == bytes || hp_exr_unzip(space->samples, packed, bytes, space->scratch) ||
           hp_exr_corrupt(error, "a chunk cannot be decompressed");
}

static bool decode(hp_reader *reader, hp_exr_chunk chunk, workspace *space, hp_error *error)
{
    exr_source *source = reader->state;
    const hp_exr_picture *picture = &source->picture;
    const hp_exr_layout *layout = &source->layout;
    bool plain_file = layout->last_data.end && !picture->luminance_chroma;
    if (plain_file && (picture->uncompressed || picture->deflated))
        return decode_directly(reader, chunk, space, error);
    hp_exr_outcome outcome =
        hp_exr_decode(&space->decoder, &reader->input, picture, chunk, space->samples, error);
    if (outcome != HP_EXR_MISSING || !reader->options.allow_truncated || plain_file)
        return outcome == HP_EXR_DECODED;
    memset(space->samples, 0, chunk.width * chunk.height * source->pixel_bytes);
    source->filled = true;
    return true;
}

/* Converts `count` samples to fp32. Returns how many are lost, as hp_decode_opaque counts them. */
static int64_t widen(const uint8_t *from, hp_type type, float *to, int64_t count,
                     hp_narrowing narrowing)
{
    if (type == HP_F16) {
        for (int64_t x = 0; x < count; x++)
            to[x] = hp_half_widen(((const uint16_t *)from)[x]);
        return 0;
    }
    uint32_t aligned[1024]; /* a row may follow an odd number of halves */
    int64_t lost = 0;
    for (int64_t x = 0; x < count; x += HP_COUNT(aligned)) {
        int64_t part = hp_min(count - x, HP_COUNT(aligned));
        memcpy(aligned, from + x * sizeof *aligned, part * sizeof *aligned);
        lost += hp_decode_opaque(type, aligned, to + x, part, narrowing);
    }
    return lost;
}

static void deliver(hp_reader *reader, hp_exr_chunk chunk, const uint8_t *samples,
                    const hp_view *view)
{
    exr_source *source = reader->state;
    hp_type loaded = reader->tensor.type;
    for (int64_t y = chunk.y; y < chunk.y + chunk.height; y++) {
        for (int c = 0; c < source->picture.channel_count; c++) {
            hp_type stored = source->picture.channels[c].type;
            void *to = hp_view_row(view, source->planes[c], y) + chunk.x * hp_type_bytes(loaded);
            if (stored == loaded)
                memcpy(to, samples, chunk.width * hp_type_bytes(stored));
            else
                source->changed +=
                    widen(samples, stored, to, chunk.width, reader->options.narrowing);
            samples += chunk.width * hp_type_bytes(stored);
        }
    }
}

static bool read_rows(hp_reader *reader, const hp_view *view, hp_range rows, hp_error *error)
{
    exr_source *source = reader->state;
    int64_t width = source->picture.chunk_width, height = source->picture.chunk_height;
    hp_range columns = reader->wanted[HP_AXIS_W];
    rows.first = hp_max(rows.first, reader->wanted[HP_AXIS_H].first);
    rows.end = hp_min(rows.end, reader->wanted[HP_AXIS_H].end);
    if (rows.first >= rows.end)
        return true;
    workspace *space = take_workspace(source);
    bool ok = space || hp_fail_memory(error, "out of memory decoding the OpenEXR file");
    for (int64_t y = rows.first / height * height; ok && y < rows.end; y += height) {
        for (int64_t x = columns.first / width * width; ok && x < columns.end; x += width) {
            hp_exr_chunk chunk = {x, y, hp_min(width, source->picture.width - x),
                                  hp_min(height, source->picture.height - y)};
            ok = decode(reader, chunk, space, error);
            if (ok)
                deliver(reader, chunk, space->samples, view);
        }
    }
    if (space)
        return_workspace(source, space);
    return ok;
}

static void report(const hp_reader *reader, hp_warnings *warnings)
{
    exr_source *source = reader->state;
    int64_t changed = source->changed;
    if (source->filled && !source->layout.cut)
        hp_warn(warnings, HP_TRUNCATED "; any pixels that are missing are filled in");
    if (changed)
        hp_warn(warnings, "loading it as floats changed %" PRId64 " large integer%s; %s", changed,
                changed == 1 ? "" : "s",
                reader->description.stored_type == HP_U32
                    ? "--keep-type keeps them"
                    : "give them a file of their own, and add --keep-type");
}

static void release(hp_reader *reader)
{
    exr_source *source = reader->state;
    for (workspace *space = source->idle, *next; space; space = next) {
        next = space->next;
        hp_exr_decoder_close(space->decoder);
        free(space);
    }
    pthread_mutex_destroy(&source->lock);
}

/* The channel that is named `letter`, or -1. */
static int find_channel(const hp_exr_picture *picture, char letter)
{
    for (int c = 0; c < picture->channel_count; c++)
        if (picture->channels[c].name[0] == letter && !picture->channels[c].name[1])
            return c;
    return -1;
}

static int count_channels(const hp_exr_picture *picture, const char *letters)
{
    int count = 0;
    for (; *letters; letters++)
        count += find_channel(picture, *letters) >= 0;
    return count;
}

/* Colours come first and alpha next. But in a file with channels such as A, B and C, or X, Y and Z,
 * those letters are only names. Returns whether the last channel is alpha. */
static bool order_channels(const hp_exr_picture *picture, int *planes)
{
    int count = picture->channel_count, next = 0;
    const char *leading = count_channels(picture, "RGB") == 3         ? "RGBA"
                          : count_channels(picture, "RGBYA") == count ? "RGBYA"
                                                                      : "";
    for (int c = 0; c < count; c++)
        planes[c] = -1;
    for (const char *letter = leading; *letter; letter++) {
        int c = find_channel(picture, *letter);
        if (c >= 0)
            planes[c] = next++;
    }
    bool alpha = next == count && (count == 2 || count == 4) && find_channel(picture, 'A') >= 0;
    for (int c = 0; c < count; c++)
        if (planes[c] < 0)
            planes[c] = next++;
    return alpha;
}

/* The library allocates a whole tile and the whole table before it reads either. */
static bool check_chunks(exr_source *source, hp_error *error)
{
    enum { ORDINARY_TILE_PIXELS = 4096 * 4096 };
    const hp_exr_picture *picture = &source->picture;
    int64_t pixels = hp_mul(picture->chunk_width, picture->chunk_height);
    if (picture->tiled &&
        pixels > hp_max(4 * picture->width * picture->height, ORDINARY_TILE_PIXELS))
        return hp_exr_corrupt(error, "its tiles are far larger than its picture");
    source->chunk_bytes = hp_mul(hp_min(picture->chunk_width, picture->width) *
                                     hp_min(picture->chunk_height, picture->height),
                                 source->pixel_bytes);
    if (hp_max(source->chunk_bytes, picture->tiled ? hp_mul(pixels, source->pixel_bytes) : 0) >
        INT32_MAX)
        return hp_exr_corrupt(error, "its chunks are over the format's limit of 2 GiB");
    int64_t chunks = hp_div_up(picture->width, picture->chunk_width) *
                     hp_div_up(picture->height, picture->chunk_height);
    return source->layout.table_at + 8 * chunks <= source->layout.size || hp_input_truncated(error);
}

bool hp_exr_open_reader(hp_reader *reader, hp_error *error)
{
    exr_source *source = hp_arena_zeroed(reader->arena, 1, sizeof *source, error);
    if (!source || !hp_exr_layout_read(&reader->input, &source->layout, error) ||
        !hp_exr_describe(&reader->input, &source->picture, reader->arena, error))
        return false;
    const hp_exr_picture *picture = &source->picture;
    hp_type stored = picture->channels[0].type;
    for (int c = 0; c < picture->channel_count; c++) {
        source->pixel_bytes += hp_type_bytes(picture->channels[c].type);
        if (picture->channels[c].type != stored)
            stored = HP_F32;
    }
    hp_type loaded = hp_reader_delivered_type(reader, stored);
    source->planes = hp_arena_alloc(reader->arena, picture->channel_count, sizeof(int), error);
    if (!source->planes ||
        !hp_reader_set_image(reader, picture->width, picture->height, picture->channel_count,
                             loaded, error) ||
        !check_chunks(source, error) ||
        (source->layout.cut && !hp_reader_accept_cut(reader, HP_TRUNCATED, error)))
        return false;
    if (source->layout.parts > 1)
        hp_reader_warn_of_more_pictures(reader);
    reader->description.stored_type = stored;
    reader->tensor.interleaved = reader->ordered = false;
    reader->description.alpha = order_channels(picture, source->planes);
    reader->description.premultiplied = true;
    /* Chroma is interpolated from many rows around, which each call decodes again. */
    reader->least_rows = hp_min(picture->luminance_chroma ? hp_round_up(256, picture->chunk_height)
                                                          : picture->chunk_height,
                                picture->height);
    pthread_mutex_init(&source->lock, NULL);
    reader->state = source;
    reader->read = read_rows;
    reader->report = report;
    reader->release = release;
    return true;
}
