/* Reads OpenEXR chunk by chunk, on any number of threads. */
#include <inttypes.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "codecs/exr/module/exr_chunks.h"
#include "codecs/exr/module/exr_meaning.h"
#include "codecs/exr/module/exr_write.h"
#include "codecs/exr/module/exr_zip.h"
#include "codecs/module.h"
#include "codecs/spares.h"
#include "core/fp16.h"

/* What one thread needs to decode a chunk. */
typedef struct {
    hp_spare link;
    hp_exr_decoder *decoder;
    uint8_t *samples;
    _Alignas(HP_ALIGNMENT) uint8_t scratch[];
} workspace;

typedef struct {
    hp_exr_file file;
    int *planes; /* for each of the picture's channels, the tensor's */
    int64_t pixel_bytes, chunk_bytes;
    hp_spares idle;
    atomic_llong changed; /* integers that loading has changed */
    atomic_bool filled;   /* a chunk was missing or damaged */
} exr_source;

/* Returns NULL if memory has run out. */
static workspace *take_workspace(exr_source *source)
{
    workspace *space = hp_spares_take(&source->idle);
    if (space)
        return space;
    int64_t scratch_bytes = hp_round_up(hp_exr_zip_scratch_bytes(source->chunk_bytes), 16);
    space =
        aligned_alloc(HP_ALIGNMENT, sizeof *space + hp_round_up(scratch_bytes + source->chunk_bytes,
                                                                HP_ALIGNMENT));
    if (space)
        *space = (workspace){.samples = space->scratch + scratch_bytes};
    return space;
}

static bool decode(hp_reader *reader, hp_exr_chunk chunk, workspace *space, hp_error *error)
{
    exr_source *source = reader->state;
    const hp_exr_file *file = &source->file;
    int64_t bytes = chunk.width * chunk.height * source->pixel_bytes;
    bool done = false;
    hp_exr_outcome outcome =
        file->picture.luminance_chroma
            ? HP_EXR_DECODED
            : hp_exr_unpack(file, chunk, space->samples, space->scratch, &done, error);
    if (outcome == HP_EXR_DECODED && !done) {
        memset(space->samples, 0, bytes); /* the library may leave some unwritten */
        outcome = hp_exr_decode(&space->decoder, file, chunk, space->samples, error);
    }
    if (outcome != HP_EXR_DAMAGED)
        return outcome == HP_EXR_DECODED;
    if (!reader->options.allow_truncated) {
        hp_error cause = *error;
        return hp_reader_accept_damage(reader, cause.text, error);
    }
    memset(space->samples, 0, bytes);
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
        for (int c = 0; c < source->file.picture.channels.count; c++) {
            hp_type stored = source->file.picture.channels.at[c].type;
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
    const hp_exr_picture *picture = &source->file.picture;
    int64_t width = picture->chunk_width, height = picture->chunk_height;
    hp_range columns = reader->wanted[HP_AXIS_W];
    rows = hp_overlap(rows, reader->wanted[HP_AXIS_H]);
    if (rows.first >= rows.end)
        return true;
    workspace *space = take_workspace(source);
    bool ok = space || hp_exr_out_of_memory(error);
    for (int64_t y = rows.first / height * height; ok && y < rows.end; y += height) {
        for (int64_t x = columns.first / width * width; ok && x < columns.end; x += width) {
            hp_exr_chunk chunk = hp_exr_chunk_at(picture, x, y);
            ok = decode(reader, chunk, space, error);
            if (ok)
                deliver(reader, chunk, space->samples, view);
        }
    }
    if (space)
        hp_spares_put(&source->idle, &space->link);
    if (ok && source->changed && reader->options.kept_types & HP_BIT(HP_U32))
        return hp_fail(error, "it has large integers beside floats, and no one type keeps both; "
                              "give them a file of their own, or add convert-fp32 to round them");
    return ok;
}

static void report(const hp_reader *reader, hp_warnings *warnings)
{
    exr_source *source = reader->state;
    int64_t changed = source->changed;
    if (source->filled && !source->file.cut)
        hp_warn(warnings, "the file is damaged: some chunks cannot be decoded, and are zeros");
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
    for (workspace *space; (space = hp_spares_take(&source->idle));) {
        hp_exr_decoder_close(space->decoder);
        free(space);
    }
}

/* The library allocates a whole tile and the whole table before it reads either. */
static bool check_chunks(exr_source *source, hp_error *error)
{
    enum { ORDINARY_TILE_PIXELS = 4096 * 4096 };
    const hp_exr_picture *picture = &source->file.picture;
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
    return source->file.layout.table_at + 8 * picture->all_chunks <= source->file.layout.size ||
           hp_input_truncated(error);
}

/* The library reads the chunks around each that it decodes, so all are checked beforehand. */
static bool check_luminance_chroma(hp_reader *reader, exr_source *source, hp_error *error)
{
    hp_exr_file *file = &source->file;
    workspace *space = take_workspace(source);
    if (!space)
        return hp_exr_out_of_memory(error);
    hp_exr_outcome outcome = HP_EXR_DECODED;
    for (int64_t i = 0; outcome != HP_EXR_FAILED && i < file->chunks; i++) {
        hp_exr_chunk chunk = hp_exr_chunk_at(&file->picture, 0, i * file->picture.chunk_height);
        bool unused;
        outcome = hp_exr_unpack(file, chunk, space->samples, space->scratch, &unused, error);
        if (outcome == HP_EXR_DAMAGED)
            file->offsets[i] = file->layout.size;
    }
    hp_spares_put(&source->idle, &space->link);
    /* Chroma is interpolated from many rows around, which each call decodes again. */
    reader->least_rows = hp_min(hp_round_up(256, reader->least_rows), file->picture.height);
    return outcome != HP_EXR_FAILED;
}

static bool describe(hp_reader *reader, exr_source *source, hp_error *error)
{
    enum { DEFLATE_RATIO = 1032 }; /* the most by which that shrinks anything */
    const hp_exr_picture *picture = &source->file.picture;
    hp_exr_channels channels = picture->channels;
    hp_type stored = channels.at[0].type;
    for (int c = 0; c < channels.count; c++) {
        source->pixel_bytes += hp_type_bytes(channels.at[c].type);
        if (channels.at[c].type != stored)
            stored = HP_F32;
    }
    if (!hp_reader_set_image(reader, picture->width, picture->height, channels.count,
                             hp_reader_delivered_type(reader, stored), error))
        return false;
    reader->description.stored_type = stored;
    reader->tensor.interleaved = reader->ordered = false;
    reader->least_rows = hp_min(picture->chunk_height, picture->height);
    if (picture->has_levels)
        reader->extras = "smaller copies of the picture";
    if (source->file.layout.parts > 1)
        hp_reader_warn_of_more_pictures(reader);
    bool tiny = source->file.layout.size <
                hp_mul(picture->width * picture->height, source->pixel_bytes) / DEFLATE_RATIO;
    source->planes = hp_arena_alloc(reader->arena, channels.count, sizeof(int), error);
    return source->planes && (!tiny || hp_reader_check_claim(reader, error)) &&
           hp_exr_read_meaning(reader, &source->file, source->planes, error);
}

static bool open_reader(hp_reader *reader, hp_error *error)
{
    exr_source *source = hp_arena_zeroed(reader->arena, 1, sizeof *source, error);
    if (!source)
        return false;
    hp_exr_file *file = &source->file;
    file->input = &reader->input;
    if (!hp_exr_layout_read(file->input, &file->layout, error) ||
        !hp_exr_describe(file->input, &file->layout, &file->picture, reader->arena, error) ||
        !describe(reader, source, error) || !check_chunks(source, error) ||
        !hp_exr_find_chunks(file, reader->arena, error) ||
        (file->cut && !hp_reader_accept_cut(reader, HP_TRUNCATED, error)))
        return false;
    source->idle = (hp_spares){PTHREAD_MUTEX_INITIALIZER};
    reader->state = source;
    reader->read = read_rows;
    reader->report = report;
    reader->release = release;
    return !file->picture.luminance_chroma || check_luminance_chroma(reader, source, error);
}

static const hp_codec_functions functions = {open_reader, hp_exr_open_writer};
HP_MODULE(&functions);
