/* Reads WebP. libwebp needs all of the file and all of the picture in memory, but it is given the
 * file piece by piece, so that other threads can work on the first rows meanwhile. */
#include <errno.h>
#include <webp/decode.h>
#include <webp/demux.h>

#include "codecs/colour/profile.h"
#include "codecs/decoded_frame.h"
#include "codecs/metadata/exif.h"
#include "codecs/module.h"
#include "codecs/webp/module/webp_quality.h"
#include "codecs/webp/module/webp_write.h"
#include "codecs/webp/riff.h"

enum { PIECE_BYTES = 32 << 10, LOSSLESS_FORMAT = 2 /* in WebPBitstreamFeatures */ };

#define out_of_memory(error) hp_fail_memory(error, "out of memory decoding it")

typedef struct {
    WebPData file;
    uint8_t *head; /* the file's start, to write to */
    bool cut;
    WebPDemuxer *container;
    WebPIterator frame;       /* the first, which in an animation may not fill the canvas */
    WebPDecoderConfig config; /* its `input` describes that frame */
    WebPIDecoder *decoder;
    uint8_t *pixels; /* of the frame */
    int64_t given_bytes;
    int decoded_rows;
    bool finished;
    uint8_t quality;           /* of its finest lossy frame; this is the description's `native` */
    WebPAnimDecoder *composer; /* only for `compose`, which also moves `frame` on */
} webp_source;

/* For a call of libwebp that has failed, and before which errno was cleared. The library reports
 * many of its failed allocations as damage. */
static bool fail(hp_error *error)
{
    return errno == ENOMEM ? out_of_memory(error)
                           : hp_fail(error, "its WebP data is corrupt; copy or download it again");
}

/* The same for pixels, after which --allow-truncated goes on. */
static bool accept_damage(hp_reader *reader, hp_error *error)
{
    return errno == ENOMEM ? out_of_memory(error)
                           : hp_reader_accept_damage(reader, "its WebP data is corrupt", error);
}

static bool load_file(hp_reader *reader, webp_source *source, hp_error *error)
{
    uint8_t head[HP_SIGNATURE_BYTES];
    if (!hp_input_read_all(&reader->input, 0, head, HP_RIFF_HEAD_BYTES, error))
        return false;
    int64_t stated = hp_webp_stated_size(head), size = hp_input_size(&reader->input, stated, error);
    if (size < 0 || !(source->head = hp_reader_load(reader, 0, size, error)))
        return false;
    source->file = (WebPData){source->head, size};
    source->cut = size < stated;
    int64_t more = hp_input_read(&reader->input, size, head, sizeof head, error);
    if (more >= HP_RIFF_HEAD_BYTES && hp_webp_stated_size(head))
        hp_reader_warn_of_more_pictures(reader);
    return more >= 0 && hp_reader_find_trailer(reader, size, NULL, error);
}

/* Finds the first frame, and describes the picture. */
static bool read_header(hp_reader *reader, webp_source *source, hp_error *error)
{
    WebPBitstreamFeatures canvas, *frame = &source->config.input;
    const WebPData *data = &source->frame.fragment;
    WebPDemuxState state;
    errno = 0;
    source->container = WebPDemuxPartial(&source->file, &state);
    if (!source->container || !WebPDemuxGetFrame(source->container, 1, &source->frame) ||
        WebPGetFeatures(source->file.bytes, source->file.size, &canvas) != VP8_STATUS_OK ||
        WebPGetFeatures(data->bytes, data->size, frame) != VP8_STATUS_OK)
        return source->cut && errno != ENOMEM ? hp_input_truncated(error) : fail(error);
    if (source->frame.x_offset + frame->width > canvas.width ||
        source->frame.y_offset + frame->height > canvas.height)
        return fail(error);
    reader->description.alpha = canvas.has_alpha;
    reader->lossless = frame->format == LOSSLESS_FORMAT;
    if (!hp_reader_set_image(reader, canvas.width, canvas.height, 3 + reader->description.alpha,
                             HP_U8, error) ||
        !hp_reader_check_claim(reader, error))
        return false;
    int64_t pixel_bytes = reader->tensor.shape.c + (frame->format == LOSSLESS_FORMAT ? 4 : 0);
    reader->held_bytes = (int64_t)source->file.size + pixel_bytes * frame->width * frame->height;
    return !source->cut || hp_reader_accept_cut(reader, HP_TRUNCATED, error);
}

static hp_bytes find_chunk(const webp_source *source, const char *name)
{
    WebPChunkIterator found;
    if (!WebPDemuxGetChunk(source->container, name, 1, &found))
        return (hp_bytes){0};
    hp_bytes chunk = {found.chunk.bytes, (int64_t)found.chunk.size};
    WebPDemuxReleaseChunkIterator(&found);
    return chunk;
}

static bool read_metadata(hp_reader *reader, const webp_source *source, hp_error *error)
{
    hp_description *description = &reader->description;
    hp_bytes profile = find_chunk(source, "ICCP"), exif = find_chunk(source, "EXIF");
    if (profile.size > HP_MAX_PROFILE_BYTES)
        return hp_profile_too_large(error);
    if (profile.data)
        hp_profile_set(&description->colour, profile.data, profile.size);
    hp_exif_read(exif.data, exif.size, &description->orientation,
                 &description->metadata.resolution);
    if (reader->options.keep_metadata) {
        description->metadata.exif = hp_exif_without_prefix(exif);
        description->metadata.xmp = find_chunk(source, "XMP ");
    }
    return true;
}

static bool start_decoding(hp_reader *reader, webp_source *source, hp_error *error)
{
    const WebPBitstreamFeatures *frame = &source->config.input;
    WebPDecoderOptions *options = &source->config.options;
    options->use_scaling = reader->reduction > 1;
    options->scaled_width = frame->width / reader->reduction;
    options->scaled_height = frame->height / reader->reduction;
    int64_t stride = options->scaled_width * reader->tensor.shape.c;
    source->pixels = hp_arena_alloc(reader->arena, options->scaled_height, stride, error);
    if (!source->pixels)
        return false;
    WebPDecBuffer *output = &source->config.output;
    output->colorspace = reader->description.alpha ? MODE_RGBA : MODE_RGB;
    output->is_external_memory = 1;
    output->u.RGBA = (WebPRGBABuffer){source->pixels, (int)stride, stride * options->scaled_height};
    source->decoder = WebPIDecode(NULL, 0, &source->config);
    return source->decoder || out_of_memory(error);
}

/* Goes on until `rows` of the frame are there, or else to the end of its data. */
static bool decode_up_to(hp_reader *reader, webp_source *source, int64_t rows, hp_error *error)
{
    const WebPData *data = &source->frame.fragment;
    int64_t size = (int64_t)data->size;
    /* Lossless data is slower to decode in pieces, but damage spoils all of a piece. */
    int64_t piece = reader->lossless && !reader->options.allow_truncated ? size : PIECE_BYTES;
    while (!source->finished && source->decoded_rows < rows) {
        source->given_bytes = hp_min(source->given_bytes + piece, size);
        errno = 0;
        VP8StatusCode status = WebPIUpdate(source->decoder, data->bytes, source->given_bytes);
        bool ran_out = status == VP8_STATUS_SUSPENDED && source->given_bytes == size;
        if (status == VP8_STATUS_OUT_OF_MEMORY)
            return out_of_memory(error);
        bool damaged =
            ran_out ? !source->cut : status != VP8_STATUS_OK && status != VP8_STATUS_SUSPENDED;
        if (damaged && !accept_damage(reader, error))
            return false;
        source->finished = ran_out || status != VP8_STATUS_SUSPENDED;
        WebPIDecGetRGB(source->decoder, &source->decoded_rows, NULL, NULL, NULL);
    }
    return true;
}

static bool read_rows(hp_reader *reader, const hp_view *view, hp_range rows, hp_error *error)
{
    webp_source *source = reader->state;
    int64_t top = source->frame.y_offset, channels = reader->tensor.shape.c;
    bool last = rows.end == reader->tensor.shape.h;
    if ((!source->decoder && !start_decoding(reader, source, error)) ||
        !decode_up_to(reader, source, last ? INT64_MAX : rows.end - top, error))
        return false;
    int64_t stride = source->config.output.u.RGBA.stride;
    int64_t row_bytes = hp_tensor_row_bytes(&reader->tensor);
    for (int64_t y = rows.first; y < rows.end; y++) {
        uint8_t *row = hp_view_row(view, 0, y);
        bool decoded = y >= top && y - top < source->decoded_rows;
        if (!decoded || stride < row_bytes)
            memset(row, 0, row_bytes);
        if (decoded)
            memcpy(row + source->frame.x_offset * channels, source->pixels + (y - top) * stride,
                   stride);
    }
    return true;
}

/* libwebp composes only a whole file, so a cut one is made to end with its last whole frame. */
static void mend_end(const hp_reader *reader, webp_source *source)
{
    WebPIterator last;
    if (!WebPDemuxGetFrame(source->container, (int)reader->pictures, &last))
        return;
    size_t end = last.fragment.bytes + last.fragment.size - source->file.bytes;
    hp_webp_state_size(source->head, (int64_t)(end + end % 2));
    WebPDemuxReleaseIterator(&last);
}

static bool compose(hp_reader *reader, hp_canvas *canvas, hp_error *error)
{
    webp_source *source = reader->state;
    const WebPData *data = &source->frame.fragment;
    errno = 0;
    if (source->composer) {
        if (!WebPDemuxNextFrame(&source->frame))
            return fail(error);
    } else {
        if (source->cut)
            mend_end(reader, source);
        if (!(source->composer = WebPAnimDecoderNew(&source->file, NULL)))
            return fail(error);
    }
    uint8_t *pixels;
    int unused;
    /* libwebp cannot get past a damaged frame, so the canvas then stays as it is. */
    if (WebPAnimDecoderGetNext(source->composer, &pixels, &unused))
        canvas->pixels = pixels;
    else if (!(canvas->pixels ? accept_damage(reader, error) : fail(error)))
        return false;
    WebPBitstreamFeatures frame;
    canvas->in_colour = true;
    canvas->milliseconds = source->frame.duration;
    canvas->lossless = WebPGetFeatures(data->bytes, data->size, &frame) == VP8_STATUS_OK &&
                       frame.format == LOSSLESS_FORMAT;
    return true;
}

static void describe_animation(hp_reader *reader, const webp_source *source)
{
    WebPIterator last;
    if (WebPDemuxGetFrame(source->container, source->frame.num_frames, &last)) {
        reader->pictures = last.num_frames - !last.complete;
        WebPDemuxReleaseIterator(&last);
    }
    if (reader->pictures < 2)
        return;
    reader->compose = compose;
    reader->description.playback = (hp_playback){
        true, source->frame.duration, (int)WebPDemuxGetI(source->container, WEBP_FF_LOOP_COUNT)};
}

static void record_quality(hp_reader *reader, webp_source *source)
{
    WebPIterator frame;
    for (bool more = WebPDemuxGetFrame(source->container, 1, &frame); more;
         more = WebPDemuxNextFrame(&frame)) {
        hp_bytes chunks = {frame.fragment.bytes, (int64_t)frame.fragment.size};
        source->quality = (uint8_t)hp_max(source->quality, hp_webp_quality_of(chunks));
    }
    WebPDemuxReleaseIterator(&frame);
    reader->description.native = (hp_bytes){&source->quality, 1};
}

static void release(hp_reader *reader)
{
    webp_source *source = reader->state;
    WebPAnimDecoderDelete(source->composer);
    WebPIDelete(source->decoder);
    WebPDemuxReleaseIterator(&source->frame);
    WebPDemuxDelete(source->container);
}

/* libwebp averages over equal shares of a side, so the factor must divide both. That saves time
 * only in a lossy picture, and would weight colours by alpha whatever the command says. The
 * frames of an animation are composed at full size. */
static int choose_reduction(const hp_reader *reader, int64_t most)
{
    if (reader->description.playback.animated)
        return 1;
    const WebPBitstreamFeatures *frame = &((const webp_source *)reader->state)->config.input;
    hp_shape canvas = reader->tensor.shape;
    if (reader->lossless || reader->description.alpha || frame->has_alpha ||
        frame->width < canvas.w || frame->height < canvas.h)
        return 1;
    int64_t factor = hp_max(most, 1);
    while (canvas.w % factor || canvas.h % factor)
        factor--;
    return (int)factor;
}

static bool open_reader(hp_reader *reader, hp_error *error)
{
    webp_source *source = hp_arena_zeroed(reader->arena, 1, sizeof *source, error);
    if (!source)
        return false;
    if (!WebPInitDecoderConfig(&source->config))
        return hp_fail(error, "libwebp is of another version; build halfpix again");
    reader->state = source;
    reader->read = read_rows;
    reader->release = release;
    if (!load_file(reader, source, error) || !read_header(reader, source, error))
        return false;
    describe_animation(reader, source);
    if (reader->options.keep_native)
        record_quality(reader, source);
    return read_metadata(reader, source, error);
}

static const hp_codec_functions functions = {open_reader, hp_webp_open_writer, choose_reduction};
HP_MODULE(&functions);
