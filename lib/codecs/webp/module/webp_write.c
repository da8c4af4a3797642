/* Writes WebP. libwebp takes only whole pictures, so the rows are gathered first. */
#include <errno.h>
#include <stdlib.h>
#include <webp/encode.h>
#include <webp/mux.h>

#include "codecs/metadata/exif.h"
#include "codecs/webp/module/webp_write.h"

#define out_of_memory(error) hp_fail_memory(error, "out of memory encoding a WebP")

typedef struct {
    WebPConfig config;
    WebPPicture picture;
    WebPMemoryWriter encoded;
    hp_metadata metadata;
    hp_bytes profile;
} webp_sink;

/* What lasts from one frame to the next. */
typedef struct {
    WebPMux *container;
    WebPPicture shown; /* the last frame */
} animation;

static bool encode(webp_sink *sink, WebPPicture *picture, hp_error *error)
{
    picture->writer = WebPMemoryWrite;
    picture->custom_ptr = &sink->encoded;
    errno = 0; /* libwebp overlooks some failed allocations, and then gives a corrupt file */
    if (WebPEncode(&sink->config, picture) && errno != ENOMEM)
        return true;
    if (picture->error_code == VP8_ENC_ERROR_PARTITION0_OVERFLOW ||
        picture->error_code == VP8_ENC_ERROR_PARTITION_OVERFLOW ||
        picture->error_code == VP8_ENC_ERROR_FILE_TOO_BIG)
        return hp_fail(error, "the result has more detail than a WebP holds; lower --quality, or "
                              "write PNG instead");
    return out_of_memory(error);
}

static bool add_chunk(WebPMux *container, const char *name, hp_bytes chunk)
{
    return !chunk.data || !chunk.size ||
           WebPMuxSetChunk(container, name, &(WebPData){chunk.data, chunk.size}, 1) == WEBP_MUX_OK;
}

static bool add_metadata(WebPMux *container, const webp_sink *sink)
{
    return add_chunk(container, "ICCP", sink->profile) &&
           add_chunk(container, "EXIF", sink->metadata.exif) &&
           add_chunk(container, "XMP ", sink->metadata.xmp);
}

static bool write_file(hp_writer *writer, WebPMux *container, hp_error *error)
{
    WebPData file = {0};
    bool ok = WebPMuxAssemble(container, &file) == WEBP_MUX_OK ? true : out_of_memory(error);
    if (ok && file.size > UINT32_MAX)
        ok = hp_fail(error, "the result is over WebP's limit of 4 GiB; lower --quality, or add "
                            "--frames to write a file for each frame");
    ok = ok && hp_output_write(writer->output, file.bytes, (int64_t)file.size, error);
    WebPDataClear(&file);
    return ok;
}

static bool write_still(hp_writer *writer, webp_sink *sink, hp_error *error)
{
    if (!encode(sink, &sink->picture, error))
        return false;
    WebPMux *container = WebPMuxCreate(&(WebPData){sink->encoded.mem, sink->encoded.size}, 0);
    bool ok = container && add_metadata(container, sink) ? write_file(writer, container, error)
                                                         : out_of_memory(error);
    WebPMuxDelete(container);
    return ok;
}

static void release_animation(void *state)
{
    animation *self = state;
    WebPMuxDelete(self->container);
    WebPPictureFree(&self->shown);
    free(self);
}

static bool start_animation(hp_writer *writer, const webp_sink *sink)
{
    animation *self = calloc(1, sizeof *self);
    if (!self)
        return false;
    writer->sequence->state = self;
    writer->sequence->release = release_animation;
    self->container = WebPMuxNew();
    WebPMuxAnimParams playing = {.loop_count =
                                     (int)hp_min(writer->description.playback.loops, UINT16_MAX)};
    return self->container && add_metadata(self->container, sink) &&
           WebPMuxSetAnimationParams(self->container, &playing) == WEBP_MUX_OK;
}

/* Sets the least columns and rows that hold every pixel in which two frames differ, or one pixel if
 * none does. WebP wants them to start at even numbers. */
static void find_change(const WebPPicture *a, const WebPPicture *b, hp_range *columns,
                        hp_range *rows)
{
    *columns = *rows = (hp_range){INT64_MAX, 0};
    for (int64_t y = 0; y < a->height; y++) {
        const uint32_t *ours = a->argb + y * a->argb_stride, *theirs = b->argb + y * b->argb_stride;
        int64_t first = 0, end = a->width;
        while (first < end && ours[first] == theirs[first])
            first++;
        while (first < end && ours[end - 1] == theirs[end - 1])
            end--;
        if (first == end)
            continue;
        *columns = (hp_range){hp_min(columns->first, first & ~1), hp_max(columns->end, end)};
        *rows = (hp_range){hp_min(rows->first, y & ~1), y + 1};
    }
    if (!rows->end)
        *columns = *rows = (hp_range){0, 1};
}

/* A frame stores only the part that has changed. WebPAnimEncoder would do that too, but it merges
 * frames that are equal, and changes the colours under an alpha of 0. */
static bool write_frame(hp_writer *writer, webp_sink *sink, hp_error *error)
{
    const hp_sequence *sequence = writer->sequence;
    WebPPicture *picture = &sink->picture, part;
    if (sequence->index == 0 && !start_animation(writer, sink))
        return out_of_memory(error);
    animation *self = sequence->state;
    hp_range columns = {0, picture->width}, rows = {0, picture->height};
    if (sequence->index > 0) {
        if (picture->width != self->shown.width || picture->height != self->shown.height)
            return hp_fail(error, "the results of its frames differ in size; add --frames");
        find_change(picture, &self->shown, &columns, &rows);
    }
    WebPMuxFrameInfo frame = {.x_offset = (int)columns.first,
                              .y_offset = (int)rows.first,
                              .duration = writer->description.playback.milliseconds,
                              .id = WEBP_CHUNK_ANMF,
                              .dispose_method = WEBP_MUX_DISPOSE_NONE,
                              .blend_method = WEBP_MUX_NO_BLEND};
    if (!WebPPictureView(picture, frame.x_offset, frame.y_offset, (int)columns.end - frame.x_offset,
                         (int)rows.end - frame.y_offset, &part))
        return out_of_memory(error);
    bool ok = encode(sink, &part, error);
    WebPPictureFree(&part);
    frame.bitstream = (WebPData){sink->encoded.mem, sink->encoded.size};
    if (!ok || WebPMuxPushFrame(self->container, &frame, 1) != WEBP_MUX_OK)
        return ok && out_of_memory(error);
    WebPPicture older = self->shown;
    self->shown = *picture;
    *picture = older; /* which is freed with the writer */
    return sequence->index + 1 < sequence->count || write_file(writer, self->container, error);
}

static bool write_rows(hp_writer *writer, const hp_view *view, hp_range rows, hp_error *error)
{
    webp_sink *sink = writer->state;
    hp_shape shape = writer->tensor.shape;
    int64_t green = shape.c < 3 ? 0 : 1, blue = 2 * green; /* WebP has no gray */
    for (int64_t y = rows.first; y < rows.end; y++) {
        const uint8_t *in = hp_view_row(view, 0, y);
        uint32_t *out = sink->picture.argb + y * sink->picture.argb_stride;
        for (int64_t x = 0; x < shape.w; x++, in += shape.c) {
            uint32_t alpha = shape.c % 2 ? 255 : in[shape.c - 1];
            out[x] = alpha << 24 | in[0] << 16 | in[green] << 8 | in[blue];
        }
    }
    return rows.end < shape.h ||
           (writer->sequence ? write_frame : write_still)(writer, sink, error);
}

static void release(hp_writer *writer)
{
    webp_sink *sink = writer->state;
    WebPPictureFree(&sink->picture);
    WebPMemoryWriterClear(&sink->encoded);
}

/* WebP holds a resolution only in EXIF, so without any it gets a block for that alone. */
static bool choose_metadata(const hp_writer *writer, webp_sink *sink, hp_error *error)
{
    static const uint8_t blank[] = {'I', 'I', 42, 0, 8, 0, 0, 0, 0, 0}; /* a directory of no tags */
    hp_metadata *metadata = &sink->metadata;
    if (!hp_writer_metadata(writer, metadata, error))
        return false;
    if (metadata->iptc.data)
        hp_warn(writer->warnings, "WebP holds no IPTC, so it is left out; JPEG would keep it");
    hp_resolution resolution = metadata->resolution;
    if (metadata->exif.data || (resolution.x == resolution.y && !resolution.in_inches))
        return true;
    metadata->exif = (hp_bytes){blank, sizeof blank};
    return hp_exif_update(&metadata->exif, &(hp_picture_facts){.resolution = resolution},
                          writer->arena, error);
}

bool hp_webp_open_writer(hp_writer *writer, hp_error *error)
{
    webp_sink *sink = hp_arena_zeroed(writer->arena, 1, sizeof *sink, error);
    if (!sink || !choose_metadata(writer, sink, error))
        return false;
    if (!WebPConfigInit(&sink->config) || !WebPPictureInit(&sink->picture))
        return hp_fail(error, "libwebp is of another version; build halfpix again");
    WebPMemoryWriterInit(&sink->encoded);
    sink->profile = writer->description.colour.profile;
    writer->state = sink;
    writer->write = write_rows;
    writer->release = release;
    /* `exact` keeps the colours under an alpha of 0. */
    sink->config.lossless = sink->config.exact = writer->options.lossless;
    if (!writer->options.lossless)
        sink->config.quality = (float)hp_writer_quality(writer);
    sink->picture.use_argb = 1;
    sink->picture.width = (int)writer->tensor.shape.w;
    sink->picture.height = (int)writer->tensor.shape.h;
    return WebPPictureAlloc(&sink->picture) || out_of_memory(error);
}
