/* Reads the primary picture of an AVIF, or its first frame. libavif decodes it all at once. */
#include <errno.h>
#include <string.h>

#include "codecs/avif/module/av1_quantiser.h"
#include "codecs/avif/module/avif_module.h"
#include "codecs/heif/heif_describe.h"

typedef struct {
    avifDecoder *decoder; /* until the picture is decoded */
    hp_heif_file file;
    hp_heif_frame frame;
    hp_avif_coding coding;
    avifRGBImage rgb;
} avif_source;

static bool corrupt(hp_error *error, const char *cause)
{
    return hp_fail(error, "the AVIF is corrupt (%s); copy or download it again", cause);
}

static bool unsupported(hp_error *error, const char *cause)
{
    return hp_fail(error, "libavif %s does not read this kind of AVIF (%s); convert it to PNG",
                   avifVersion(), cause);
}

/* Returns whether libavif has succeeded. It does not pass on that its decoder ran out of memory, so
 * errno must have been cleared before. */
static bool check(avifDecoder *decoder, avifResult result, hp_error *error)
{
    if (result == AVIF_RESULT_OK)
        return true;
    if (result == AVIF_RESULT_OUT_OF_MEMORY || errno == ENOMEM || errno == EAGAIN)
        return hp_avif_out_of_memory(error);
    for (char *at = decoder->diag.error; *at; at++) /* it may quote the file */
        if (*at < ' ' || *at > '~')
            *at = '?';
    const char *cause = *decoder->diag.error ? decoder->diag.error : avifResultToString(result);
    switch (result) {
    case AVIF_RESULT_NO_CODEC_AVAILABLE:
        return hp_fail(error, "libavif has no decoder of AV1; install one that has dav1d");
    case AVIF_RESULT_NOT_IMPLEMENTED:
    case AVIF_RESULT_UNSUPPORTED_DEPTH:
    case AVIF_RESULT_REFORMAT_FAILED:
    case AVIF_RESULT_INVALID_IMAGE_GRID:
    case AVIF_RESULT_COLOR_ALPHA_SIZE_MISMATCH:
        return unsupported(error, cause);
    default:
        return corrupt(error, cause);
    }
}

/* About what the AV1 decoders take. Old versions of libavif keep one for each tile. */
static int64_t decoder_bytes(const avif_source *source)
{
    enum { TILE_BYTES = 1 << 20 };
    const avifImage *image = source->decoder->image;
    return 4 * (int64_t)image->width * image->height * (image->depth > 8 ? 2 : 1) +
           source->file.item_count * TILE_BYTES;
}

static bool decode(hp_reader *reader, avif_source *source, hp_error *error)
{
    avifDecoder *decoder = source->decoder;
    avifImage *image = decoder->image;
    avifRGBImage *rgb = &source->rgb;
    avifRGBImageSetDefaults(rgb, image);
    rgb->format = decoder->alphaPresent ? AVIF_RGB_FORMAT_RGBA : AVIF_RGB_FORMAT_RGB;
    rgb->rowBytes = rgb->width * avifRGBImagePixelSize(rgb);
    rgb->pixels = hp_arena_alloc(reader->arena, rgb->height, rgb->rowBytes, error);
    bool grid = source->file.primary && source->file.primary->parts.size;
    if (!rgb->pixels || (grid && !hp_avif_allocate_planes(image, decoder->alphaPresent, error)) ||
        !hp_avif_check_room(decoder_bytes(source), error))
        return false;
    bool gray = image->yuvFormat == AVIF_PIXEL_FORMAT_YUV400;
    errno = 0;
    if (!check(decoder, avifDecoderNextImage(decoder), error))
        return false;
    if (image->width != rgb->width || image->height != rgb->height || image->depth != rgb->depth ||
        gray != (image->yuvFormat == AVIF_PIXEL_FORMAT_YUV400))
        return corrupt(error, "its picture is not as its header says");
    if (!hp_avif_check_room(0, error) || !check(decoder, avifImageYUVToRGB(image, rgb), error))
        return false;
    avifDecoderDestroy(decoder);
    source->decoder = NULL;
    return true;
}

static bool read_rows(hp_reader *reader, const hp_view *view, hp_range rows, hp_error *error)
{
    avif_source *source = reader->state;
    if (source->decoder && !decode(reader, source, error))
        return false;
    const avifRGBImage *rgb = &source->rgb;
    int64_t bytes = hp_type_bytes(reader->tensor.type), step = avifRGBImagePixelSize(rgb);
    for (int64_t y = rows.first; y < rows.end; y++) {
        const uint8_t *from = rgb->pixels + (source->frame.rows.first + y) * rgb->rowBytes +
                              source->frame.columns.first * step;
        uint8_t *to = hp_view_row(view, 0, y);
        if (reader->tensor.shape.c >= 3) {
            memcpy(to, from, hp_tensor_row_bytes(&reader->tensor));
            continue;
        }
        for (int64_t x = 0; x < reader->tensor.shape.w; x++, from += step) /* gray is any colour */
            for (const uint8_t *at = from + 2 * bytes; at < from + step; at++)
                *to++ = *at;
    }
    return true;
}

static void release(hp_reader *reader)
{
    avif_source *source = reader->state;
    if (source->decoder)
        avifDecoderDestroy(source->decoder);
}

/* Checks the size of each picture, and lets the AV1 decoder make none that is much larger. */
static bool limit_sizes(const hp_reader *reader, avif_source *source, hp_error *error)
{
    enum { SIZE_SLACK = 1024 };
    const hp_heif_file *file = &source->file;
    int64_t largest = file->sequence ? hp_heif_max_pixels(reader) : 1;
    for (int64_t i = 0; i < file->item_count; i++) {
        hp_heif_frame frame;
        if (!hp_heif_frame_of(&file->items[i], &frame))
            continue;
        if (!hp_shape_check(&(hp_shape){1, 1, 1, frame.height, frame.width},
                            hp_heif_max_pixels(reader), "input", error))
            return false;
        if (frame.width * frame.height > (int64_t)AVIF_DEFAULT_IMAGE_SIZE_LIMIT)
            return unsupported(error, "it has over 2^28 pixels");
        largest = hp_max(largest, (frame.width + SIZE_SLACK) * (frame.height + SIZE_SLACK));
    }
    source->decoder->imageSizeLimit =
        (uint32_t)hp_min(largest, (int64_t)AVIF_DEFAULT_IMAGE_SIZE_LIMIT);
    source->decoder->imageDimensionLimit = 0;
    return true;
}

/* The bits of its box av1C that tell a picture's depth; 0 for a grid. */
static uint64_t depth_flags(const hp_heif_item *item)
{
    hp_bytes settings = hp_heif_property(item, "av1C");
    return settings.size ? 1 | (hp_take(&settings, 3) & 0x60) : 0;
}

/* Names what libavif would call corrupt, or leave out. */
static bool check_primary(avif_source *source, hp_error *error)
{
    const hp_heif_item *primary = source->file.primary, *alpha = primary->alpha;
    if (!hp_heif_frame_of(primary, &source->frame))
        return corrupt(error, "its picture has no size");
    if (strcmp(primary->type, "iovl") == 0 || strcmp(primary->type, "iden") == 0)
        return unsupported(error, "its picture is an overlay of others, or a view of one");
    hp_heif_frame own;
    bool sized = alpha && hp_heif_frame_of(alpha, &own);
    if ((sized && (own.width != source->frame.width || own.height != source->frame.height)) ||
        (alpha && depth_flags(alpha) & depth_flags(primary) & 1 &&
         depth_flags(alpha) != depth_flags(primary)))
        return unsupported(error, "its alpha has another size or depth than its picture");
    return true;
}

/* The first tile of a grid, or else the primary picture. NULL if there is none. */
static const hp_heif_item *first_coded(const hp_heif_file *file)
{
    hp_bytes parts = file->primary ? file->primary->parts : (hp_bytes){0};
    return parts.size ? hp_heif_take_item(file, &parts) : file->primary;
}

static bool record_coding(hp_reader *reader, avif_source *source, hp_error *error)
{
    const avifImage *image = source->decoder->image;
    const hp_heif_item *item = first_coded(&source->file);
    hp_bytes units = {0};
    if (item && !hp_heif_read(&source->file, item, reader->arena, &units, error))
        return false;
    int quantiser = hp_av1_quantiser(units);
    bool gray = image->yuvFormat == AVIF_PIXEL_FORMAT_YUV400;
    hp_avif_coding *coding = &source->coding;
    *coding = (hp_avif_coding){1, (uint8_t)image->depth,
                               !gray && image->yuvFormat != AVIF_PIXEL_FORMAT_YUV420};
    while (4 * hp_avif_quantiser(coding->quality) > quantiser)
        coding->quality++;
    reader->description.native = (hp_bytes){(const uint8_t *)coding, sizeof *coding};
    /* Any other matrix has rounded the colours before they were coded. */
    reader->lossless =
        gray ? quantiser == 0 : image->matrixCoefficients == AVIF_MATRIX_COEFFICIENTS_IDENTITY;
    return true;
}

static bool describe(hp_reader *reader, avif_source *source, hp_error *error)
{
    const avifImage *image = source->decoder->image;
    hp_description *description = &reader->description;
    hp_heif_frame *frame = &source->frame;
    if (frame->width != image->width || frame->height != image->height) /* those of a sequence */
        *frame = (hp_heif_frame){
            image->width, image->height, {0, image->width}, {0, image->height}, .orientation = 1};
    description->alpha = source->decoder->alphaPresent;
    const hp_heif_item *coded = first_coded(&source->file);
    if (!description->alpha && coded && (coded->alpha || source->file.primary->alpha))
        return unsupported(error, "its alpha would be left out");
    bool gray = image->yuvFormat == AVIF_PIXEL_FORMAT_YUV400;
    if (!hp_reader_set_image(
            reader, frame->columns.end - frame->columns.first, frame->rows.end - frame->rows.first,
            (gray ? 1 : 3) + description->alpha, image->depth > 8 ? HP_U16 : HP_U8, error) ||
        !hp_reader_check_claim(reader, error))
        return false;
    description->max_level = (1 << image->depth) - 1;
    description->orientation = frame->orientation;
    reader->held_bytes = 2 * decoder_bytes(source);
    uint8_t *profile = hp_arena_alloc(reader->arena, (int64_t)image->icc.size + 1, 1, error);
    if (profile && image->icc.size)
        memcpy(profile, image->icc.data, image->icc.size);
    return profile && (!reader->options.keep_native || record_coding(reader, source, error)) &&
           hp_heif_set_colour(reader, (hp_bytes){profile, (int64_t)image->icc.size},
                              image->colorPrimaries, image->transferCharacteristics, error) &&
           hp_heif_describe(reader, &source->file, error);
}

bool hp_avif_open_reader(hp_reader *reader, hp_error *error)
{
    avif_source *source = hp_arena_zeroed(reader->arena, 1, sizeof *source, error);
    if (!source || !hp_heif_open(&source->file, &reader->input, reader->arena, error))
        return false;
    if (source->file.cut)
        return hp_input_truncated(error);
    int64_t size = source->file.size;
    uint8_t *bytes = hp_reader_load(reader, 0, size, error);
    if (!bytes || (source->file.primary && !check_primary(source, error)) ||
        !hp_avif_check_room(size, error))
        return false;
    avifDecoder *decoder = source->decoder = avifDecoderCreate();
    reader->state = source;
    reader->read = read_rows;
    reader->release = release;
    if (!decoder)
        return hp_avif_out_of_memory(error);
    decoder->ignoreExif = decoder->ignoreXMP = true; /* hp_heif_describe reads those */
    decoder->strictFlags = AVIF_STRICT_DISABLED;     /* old writers break harmless rules */
    errno = 0;
    return limit_sizes(reader, source, error) &&
           check(decoder, avifDecoderSetIOMemory(decoder, bytes, size), error) &&
           check(decoder, avifDecoderParse(decoder), error) && describe(reader, source, error);
}
