/* Writes AVIF. libavif encodes the whole picture at once, and on one thread, since its threads
 * would change the file. */
#include <errno.h>
#include <math.h>
#include <string.h>

#include "codecs/avif/module/avif_module.h"
#include "codecs/samples.h"
#include "codecs/writer.h"

typedef struct {
    uint8_t *pixels;
    avifImage *image;
    avifEncoder *encoder;
    avifRWData file;
} avif_sink;

/* Whether a level of 16 bits is what one up to `top` rounds to. In fp32, a near tie goes either
 * way. */
static bool stands_for_level(uint16_t level, uint32_t top)
{
    return fabs((double)hp_level_rescale(level, UINT16_MAX, top) * UINT16_MAX / top - level) < 0.51;
}

/* The least of AV1's depths that holds all `count` levels, or 0. */
static int exact_depth(const uint16_t *levels, int64_t count)
{
    for (int depth = 10; depth <= 12; depth += 2) {
        int64_t i = 0;
        while (i < count && stands_for_level(levels[i], (1u << depth) - 1))
            i++;
        if (i == count)
            return depth;
    }
    return 0;
}

/* That of an input which is an AVIF too, or else zeros. */
static hp_avif_coding input_coding(const hp_writer *writer)
{
    const uint8_t *native = writer->description.native.data;
    return native ? *(const hp_avif_coding *)native : (hp_avif_coding){0};
}

/* Brings the samples to the depth that it returns, or returns 0 if that would lose what must stay.
 * Of the depths over 8, most decoders in hardware know only 10. */
static int fit_depth(const hp_writer *writer, void *pixels)
{
    if (writer->tensor.type == HP_U8)
        return 8;
    uint16_t *levels = pixels;
    int64_t count = hp_shape_count(&writer->tensor.shape);
    int own = input_coding(writer).depth,
        depth = writer->options.as_fine_as_input && own > 10 ? own : 10;
    if (writer->options.lossless) /* blends of an AVIF's own levels may be rounded to its depth */
        depth = own > 8 ? own : exact_depth(levels, count);
    for (int64_t i = 0; depth && i < count; i++)
        levels[i] = (uint16_t)hp_level_rescale(levels[i], UINT16_MAX, (1u << depth) - 1);
    return depth;
}

static avifPixelFormat choose_format(const hp_writer *writer)
{
    const hp_write_options *options = &writer->options;
    bool full =
        options->lossless || options->full_chroma ||
        (options->as_fine_as_input && !options->chroma_given && input_coding(writer).full_chroma);
    return writer->tensor.shape.c < 3 ? AVIF_PIXEL_FORMAT_YUV400
           : full                     ? AVIF_PIXEL_FORMAT_YUV444
                                      : AVIF_PIXEL_FORMAT_YUV420;
}

static bool fill_planes(const hp_writer *writer, avif_sink *sink, hp_error *error)
{
    avifImage *image = sink->image;
    hp_shape shape = writer->tensor.shape;
    if (!hp_avif_allocate_planes(image, shape.c % 2 == 0, error))
        return false;
    if (shape.c < 3) {
        int64_t bytes = hp_type_bytes(writer->tensor.type);
        for (int64_t c = 0; c < shape.c; c++) {
            uint8_t *plane = c ? image->alphaPlane : image->yuvPlanes[0];
            for (int64_t i = 0; i < shape.w * shape.h; i++)
                memcpy(plane + i * bytes, sink->pixels + (i * shape.c + c) * bytes, bytes);
        }
        return true;
    }
    avifRGBImage rgb;
    avifRGBImageSetDefaults(&rgb, image);
    rgb.format = shape.c == 4 ? AVIF_RGB_FORMAT_RGBA : AVIF_RGB_FORMAT_RGB;
    rgb.pixels = sink->pixels;
    rgb.rowBytes = (uint32_t)hp_tensor_row_bytes(&writer->tensor);
    return hp_avif_check_room(0, error) &&
           (avifImageRGBToYUV(image, &rgb) == AVIF_RESULT_OK || hp_avif_out_of_memory(error));
}

static void set_pixel_shape(avifImage *image, hp_resolution resolution)
{
    if (resolution.x == resolution.y)
        return;
    double scale = (1 << 24) / fmax(resolution.x, resolution.y);
    image->transformFlags |= AVIF_TRANSFORM_PASP;
    image->pasp.hSpacing = (uint32_t)fmax(rint(resolution.y * scale), 1);
    image->pasp.vSpacing = (uint32_t)fmax(rint(resolution.x * scale), 1);
}

static bool describe(const hp_writer *writer, avifImage *image, hp_error *error)
{
    const hp_colour *colour = &writer->description.colour;
    hp_bytes profile = colour->profile;
    image->colorPrimaries = colour->primaries ? colour->primaries
                            : profile.size    ? HP_CODE_UNSPECIFIED
                                              : HP_PRIMARIES_SRGB;
    image->transferCharacteristics = colour->transfer ? colour->transfer
                                     : profile.size   ? HP_CODE_UNSPECIFIED
                                                      : HP_TRANSFER_SRGB;
    image->matrixCoefficients = writer->options.lossless && writer->tensor.shape.c >= 3
                                    ? AVIF_MATRIX_COEFFICIENTS_IDENTITY
                                    : AVIF_MATRIX_COEFFICIENTS_BT601;
    hp_metadata metadata;
    if (!hp_writer_metadata(writer, &metadata, error) ||
        !hp_avif_check_room(profile.size + metadata.exif.size + metadata.xmp.size, error))
        return false;
    /* Only later versions return whether these succeed. The second copies an orientation that is
     * still to be applied into the container. */
    (void)avifImageSetProfileICC(image, profile.data, profile.size);
    (void)avifImageSetMetadataExif(image, metadata.exif.data, metadata.exif.size);
    (void)avifImageSetMetadataXMP(image, metadata.xmp.data, metadata.xmp.size);
    set_pixel_shape(image, metadata.resolution);
    return (int64_t)(image->icc.size + image->exif.size + image->xmp.size) ==
               profile.size + metadata.exif.size + metadata.xmp.size ||
           hp_avif_out_of_memory(error);
}

static bool encode(const hp_writer *writer, avif_sink *sink, hp_error *error)
{
    /* libaom's usual speed of 6 takes several times as long, for a file a few percent smaller. */
    enum { SPEED = 8, ENCODER_BYTES = 32 << 20, ENCODER_BYTES_PER_PIXEL = 48 };
    hp_shape shape = writer->tensor.shape;
    int64_t pixel_bytes = ENCODER_BYTES_PER_PIXEL * hp_type_bytes(writer->tensor.type);
    if (!hp_avif_check_room(ENCODER_BYTES + shape.w * shape.h * pixel_bytes, error))
        return false;
    avifEncoder *encoder = sink->encoder = avifEncoderCreate();
    if (!encoder)
        return hp_avif_out_of_memory(error);
    int quality = writer->options.lossless ? 100 : hp_writer_quality(writer);
    encoder->minQuantizer = encoder->maxQuantizer = hp_avif_quantiser(quality);
    encoder->minQuantizerAlpha = encoder->maxQuantizerAlpha = AVIF_QUANTIZER_LOSSLESS;
#if AVIF_VERSION_MAJOR >= 1
    encoder->quality = quality;
    encoder->qualityAlpha = AVIF_QUALITY_LOSSLESS;
#endif
    encoder->speed = SPEED;
    if (writer->options.lossless) /* no other encoder is exact */
        encoder->codecChoice = AVIF_CODEC_CHOICE_AOM;
    errno = 0;
    avifResult result = avifEncoderWrite(encoder, sink->image, &sink->file);
    if (result == AVIF_RESULT_OK)
        return true;
    if (result == AVIF_RESULT_OUT_OF_MEMORY || errno == ENOMEM)
        return hp_avif_out_of_memory(error);
    return hp_fail(error, "libavif cannot encode the result (%s); write PNG instead",
                   *encoder->diag.error ? encoder->diag.error : avifResultToString(result));
}

static bool write_rows(hp_writer *writer, const hp_view *view, hp_range rows, hp_error *error)
{
    avif_sink *sink = writer->state;
    hp_shape shape = writer->tensor.shape;
    int64_t row_bytes = hp_tensor_row_bytes(&writer->tensor);
    for (int64_t y = rows.first; y < rows.end; y++)
        memcpy(sink->pixels + y * row_bytes, hp_view_row(view, 0, y), row_bytes);
    if (rows.end < shape.h)
        return true;
    int depth = fit_depth(writer, sink->pixels);
    if (!depth)
        return hp_fail(error, "the result has more than the 12 bits that a lossless AVIF holds; "
                              "write PNG instead, or add --depth 8 or --quality");
    if (!hp_avif_check_room(0, error))
        return false;
    sink->image =
        avifImageCreate((uint32_t)shape.w, (uint32_t)shape.h, depth, choose_format(writer));
    return (sink->image || hp_avif_out_of_memory(error)) && describe(writer, sink->image, error) &&
           fill_planes(writer, sink, error) && encode(writer, sink, error) &&
           hp_output_write(writer->output, sink->file.data, (int64_t)sink->file.size, error);
}

static void release(hp_writer *writer)
{
    avif_sink *sink = writer->state;
    avifRWDataFree(&sink->file);
    if (sink->encoder)
        avifEncoderDestroy(sink->encoder);
    if (sink->image)
        avifImageDestroy(sink->image);
}

bool hp_avif_open_writer(hp_writer *writer, hp_error *error)
{
    hp_shape shape = writer->tensor.shape;
    if (shape.w * shape.h > (int64_t)AVIF_DEFAULT_IMAGE_SIZE_LIMIT)
        return hp_fail(error, "the result has over the 2^28 pixels that libavif reads; write PNG "
                              "instead");
    avif_sink *sink = hp_arena_zeroed(writer->arena, 1, sizeof *sink, error);
    if (!sink)
        return false;
    sink->pixels =
        hp_arena_alloc(writer->arena, shape.h, hp_tensor_row_bytes(&writer->tensor), error);
    writer->state = sink;
    writer->write = write_rows;
    writer->release = release;
    return sink->pixels;
}
