/* Writes WebP. libwebp takes only whole pictures, so the rows are gathered first. */
#include <errno.h>
#include <webp/encode.h>
#include <webp/mux.h>

#include "codecs/webp/module/webp_module.h"

#define out_of_memory(error) hp_fail_memory(error, "out of memory encoding a WebP")

typedef struct {
    WebPConfig config;
    WebPPicture picture;
    WebPMemoryWriter encoded;
    hp_metadata metadata;
    WebPData profile;
} webp_sink;

static bool encode(webp_sink *sink, hp_error *error)
{
    WebPPicture *picture = &sink->picture;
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

static bool add_chunk(WebPMux *container, const char *name, WebPData chunk)
{
    return !chunk.size || WebPMuxSetChunk(container, name, &chunk, 0) == WEBP_MUX_OK;
}

static bool write_file(hp_writer *writer, const webp_sink *sink, hp_error *error)
{
    const hp_metadata *metadata = &sink->metadata;
    WebPData file = {0};
    WebPMux *container = WebPMuxCreate(&(WebPData){sink->encoded.mem, sink->encoded.size}, 0);
    bool ok =
        container && add_chunk(container, "ICCP", sink->profile) &&
        (!metadata->exif.data ||
         add_chunk(container, "EXIF", (WebPData){metadata->exif.data, metadata->exif.size})) &&
        (!metadata->xmp.data ||
         add_chunk(container, "XMP ", (WebPData){metadata->xmp.data, metadata->xmp.size})) &&
        WebPMuxAssemble(container, &file) == WEBP_MUX_OK;
    ok = ok ? hp_output_write(writer->output, file.bytes, (int64_t)file.size, error)
            : out_of_memory(error);
    WebPDataClear(&file);
    WebPMuxDelete(container);
    return ok;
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
    return rows.end < shape.h || (encode(sink, error) && write_file(writer, sink, error));
}

static void release(hp_writer *writer)
{
    webp_sink *sink = writer->state;
    WebPPictureFree(&sink->picture);
    WebPMemoryWriterClear(&sink->encoded);
}

static bool choose_metadata(const hp_writer *writer, webp_sink *sink, hp_error *error)
{
    const hp_colour *colour = &writer->description.colour;
    if (colour->profile.data && writer->tensor.shape.c < 3)
        hp_warn(writer->warnings, "WebP has no gray, so its ICC profile is left out; add "
                                  "--to-srgb, or write a PNG");
    else if (colour->profile.data)
        sink->profile = (WebPData){colour->profile.data, colour->profile.size};
    if (!hp_writer_metadata(writer, &sink->metadata, error))
        return false;
    if (sink->metadata.resolution.in_inches && !sink->metadata.exif.data)
        hp_warn(writer->warnings,
                "WebP holds a resolution only in EXIF, so it is left out; PNG would keep it");
    return true;
}

bool hp_webp_open_writer(hp_writer *writer, hp_error *error)
{
    webp_sink *sink = hp_arena_zeroed(writer->arena, 1, sizeof *sink, error);
    if (!sink || !choose_metadata(writer, sink, error))
        return false;
    if (!WebPConfigInit(&sink->config) || !WebPPictureInit(&sink->picture))
        return hp_fail(error, "libwebp is of another version; build halfpix again");
    WebPMemoryWriterInit(&sink->encoded);
    writer->state = sink;
    writer->write = write_rows;
    writer->release = release;
    /* `exact` keeps the colours under an alpha of 0. */
    sink->config.lossless = sink->config.exact = writer->options.lossless;
    if (!writer->options.lossless)
        sink->config.quality = (float)writer->options.quality;
    sink->picture.use_argb = 1;
    sink->picture.width = (int)writer->tensor.shape.w;
    sink->picture.height = (int)writer->tensor.shape.h;
    return WebPPictureAlloc(&sink->picture) || out_of_memory(error);
}
