/* Reads the primary image of a HEIC or AVIF through libheif, which decodes it all at once. */
#include <libheif/heif.h>

#include "codecs/heif/module/heif_boxes.h"
#include "codecs/heif/module/heif_metadata.h"
#include "codecs/module.h"

enum { SIZE_SLACK = 1024 }; /* how far a coded tile may reach past the picture */

typedef struct {
    struct heif_context *context;
    struct heif_image_handle *image;
    struct heif_image *decoded;
} heif_source;

/* One channel of the decoded picture. */
typedef struct {
    const uint8_t *data;
    int stride;
    uint32_t top; /* its largest level */
} plane;

/* Returns whether libheif has succeeded. */
static bool check(const hp_reader *reader, struct heif_error result, hp_error *error)
{
    const char *title = reader->format->title;
    if (result.code == heif_error_Ok)
        return true;
    if (result.code == heif_error_Memory_allocation_error &&
        result.subcode != heif_suberror_Security_limit_exceeded)
        return hp_fail_memory(error, "out of memory decoding the %s", title);
    char cause[200] = ""; /* it may quote the file, and end in a new line */
    for (size_t i = 0; i < sizeof cause - 1 && result.message[i] >= ' ' && result.message[i] <= '~';
         i++)
        cause[i] = result.message[i];
    if (result.subcode == heif_suberror_Unsupported_codec ||
        result.code == heif_error_Plugin_loading_error)
        return hp_fail(error,
                       "libheif has no decoder for this %s (%s); install its plugin, such as "
                       "libheif-plugin-libde265 or libheif-plugin-dav1d",
                       title, cause);
    if (result.code == heif_error_Unsupported_feature ||
        result.code == heif_error_Unsupported_filetype)
        return hp_fail(error, "libheif does not read this kind of %s (%s); convert it to PNG",
                       title, cause);
    return hp_fail(error, "the %s is corrupt (%s); copy or download it again", title, cause);
}

static bool find_plane(const hp_reader *reader, int c, plane *found, hp_error *error)
{
    const struct heif_image *decoded = ((heif_source *)reader->state)->decoded;
    hp_shape shape = reader->tensor.shape;
    enum heif_channel channel =
        reader->description.alpha && c == shape.c - 1 ? heif_channel_Alpha : heif_channel_R + c;
    int bits = heif_image_get_bits_per_pixel_range(decoded, channel);
    found->data = heif_image_get_plane_readonly(decoded, channel, &found->stride);
    if (!found->data || bits < 8 || bits > 16 ||
        heif_image_get_width(decoded, channel) != shape.w ||
        heif_image_get_height(decoded, channel) != shape.h)
        return hp_fail(error,
                       "the %s is corrupt (its picture is not as its header says); "
                       "copy or download it again",
                       reader->format->title);
    found->top = (1u << bits) - 1;
    return true;
}

static uint32_t level_at(const plane *from, int64_t y, int64_t x)
{
    const uint8_t *row = from->data + y * from->stride;
    return from->top > 255 ? (uint32_t)hp_min(((const uint16_t *)row)[x], from->top) : row[x];
}

/* Fills channel `c` of the row `to`. A plane may have a depth of its own, as alpha often does. If
 * there is a `weight`, the plane has been multiplied by it, which this undoes. */
static void copy_row(const hp_reader *reader, const plane *from, const plane *weight, int64_t y,
                     int c, uint8_t *to)
{
    int64_t width = reader->tensor.shape.w, step = reader->tensor.shape.c;
    uint64_t top = reader->description.max_level;
    if (top == 255 && from->top == 255 && !weight) {
        const uint8_t *row = from->data + y * from->stride;
        for (int64_t x = 0; x < width; x++)
            to[x * step + c] = row[x];
        return;
    }
    for (int64_t x = 0; x < width; x++) {
        uint64_t level = level_at(from, y, x);
        if (weight || from->top != top) {
            uint64_t above = level * top * (weight ? weight->top : 1);
            uint64_t below = (uint64_t)from->top * (weight ? level_at(weight, y, x) : 1);
            level = below ? hp_min((int64_t)((above + below / 2) / below), (int64_t)top) : 0;
        }
        if (top > 255)
            ((uint16_t *)to)[x * step + c] = (uint16_t)level;
        else
            to[x * step + c] = (uint8_t)level;
    }
}

static bool read_rows(hp_reader *reader, const hp_view *view, hp_range rows, hp_error *error)
{
    heif_source *source = reader->state;
    if (!source->decoded && !check(reader,
                                   heif_decode_image(source->image, &source->decoded,
                                                     heif_colorspace_RGB, heif_chroma_444, NULL),
                                   error))
        return false;
    int channels = (int)reader->tensor.shape.c, last = channels - 1;
    plane planes[4];
    for (int c = 0; c < channels; c++)
        if (!find_plane(reader, c, &planes[c], error))
            return false;
    bool weighted =
        reader->description.alpha && heif_image_handle_is_premultiplied_alpha(source->image);
    for (int64_t y = rows.first; y < rows.end; y++)
        for (int c = 0; c < channels; c++)
            copy_row(reader, &planes[c], weighted && c < last ? &planes[last] : NULL, y, c,
                     hp_view_row(view, 0, y));
    return true;
}

static void release(hp_reader *reader)
{
    heif_source *source = reader->state;
    if (source->decoded)
        heif_image_release(source->decoded);
    if (source->image)
        heif_image_handle_release(source->image);
    heif_context_free(source->context);
}

/* HEVC states each picture's size again, and that is what its decoder sets memory aside for. */
static bool check_hevc(const hp_reader *reader, const hp_heif_facts *facts, hp_shape primary,
                       hp_error *error)
{
    hp_heif_size size = facts->hevc;
    if (facts->bad_hevc || size.width > facts->stated.width + SIZE_SLACK ||
        size.height > facts->stated.height + SIZE_SLACK)
        return hp_fail(error,
                       "the %s is corrupt (its HEVC parameters are invalid); "
                       "copy or download it again",
                       reader->format->title);
    return (size.width <= primary.w + SIZE_SLACK && size.height <= primary.h + SIZE_SLACK) ||
           hp_shape_check(&(hp_shape){1, 1, 1, size.height, size.width}, reader->options.max_pixels,
                          "input", error);
}

static bool describe(hp_reader *reader, const hp_heif_facts *facts, hp_error *error)
{
    const heif_source *source = reader->state;
    const struct heif_image_handle *image = source->image;
    int bits = heif_image_handle_get_luma_bits_per_pixel(image);
    int width = heif_image_handle_get_width(image), height = heif_image_handle_get_height(image);
    /* What is decoded is larger than the picture, if the file crops it. */
    hp_shape coded = {1, 1, 1, heif_image_handle_get_ispe_height(image),
                      heif_image_handle_get_ispe_width(image)};
    if (bits < 8 || bits > 16 || width < 1 || height < 1 || coded.w < 1 || coded.h < 1)
        return hp_fail(error,
                       "the %s is corrupt (its picture has no size or depth); "
                       "copy or download it again",
                       reader->format->title);
    reader->description.alpha = heif_image_handle_has_alpha_channel(image);
    if (facts->alpha && !reader->description.alpha)
        hp_warn(
            reader->warnings,
            "its alpha is not of the picture's size, so libheif leaves it out; convert it to PNG");
    if (!hp_shape_check(&coded, reader->options.max_pixels, "input", error) ||
        !check_hevc(reader, facts, coded, error) ||
        !hp_reader_set_image(reader, width, height,
                             (facts->gray ? 1 : 3) + reader->description.alpha,
                             bits > 8 ? HP_U16 : HP_U8, error))
        return false;
    reader->description.max_level = (1 << bits) - 1;
    reader->description.orientation = facts->orientation;
    /* The picture is held in luma and chroma, and again in RGB. */
    reader->held_bytes =
        2 * coded.w * coded.h * (3 + reader->description.alpha) * (bits > 8 ? 2 : 1);
    /* A grid states its size a second time, which only libheif sees. */
    heif_context_set_maximum_image_size_limit(source->context,
                                              (int)hp_max(coded.w, coded.h) + SIZE_SLACK);
    return true;
}

static bool warn_of_more_pictures(hp_reader *reader, const hp_heif_facts *facts, hp_error *error)
{
    struct heif_context *context = ((heif_source *)reader->state)->context;
    int count = heif_context_get_number_of_top_level_images(context);
    heif_item_id *items = hp_arena_alloc(reader->arena, count + 1, sizeof *items, error);
    if (!items)
        return false;
    count = heif_context_get_list_of_top_level_image_IDs(context, items, count);
    if (facts->sequence || hp_heif_count_pictures(facts, items, count) > 1)
        hp_warn(reader->warnings,
                "it holds more pictures or frames, and only its primary one is read; "
                "give each a file of its own");
    return true;
}

/* This counts its callers, so it does not disturb a host program's use of libheif. */
static void start_libheif(void)
{
    heif_init(NULL);
}

static bool open_reader(hp_reader *reader, hp_error *error)
{
    static pthread_once_t started = PTHREAD_ONCE_INIT;
    pthread_once(&started, start_libheif);
    int64_t size = hp_input_size(&reader->input, HP_TOO_LARGE, error);
    uint8_t *file = size < 0 ? NULL : hp_arena_alloc(reader->arena, size, 1, error);
    heif_source *source = file ? hp_arena_zeroed(reader->arena, 1, sizeof *source, error) : NULL;
    if (!source || !hp_input_read_all(&reader->input, 0, file, size, error))
        return false;
    hp_heif_facts facts = hp_heif_take_facts((hp_heif_bytes){file, file + size});
    if (facts.cut)
        return hp_input_truncated(error);
    if (facts.empty_av1)
        return hp_fail(error,
                       "the %s is corrupt (a picture has no data); copy or download it again",
                       reader->format->title);
    source->context = heif_context_alloc();
    reader->state = source;
    reader->read = read_rows;
    reader->release = release;
    heif_context_set_maximum_image_size_limit(source->context, INT32_MAX); /* ours come next */
    struct heif_error result =
        heif_context_read_from_memory_without_copy(source->context, file, size, NULL);
    if (result.code && facts.sequence)
        return hp_fail(error, "it is a sequence of frames with no still picture that libheif "
                              "reads; export its frames as PNG");
    return check(reader, result, error) &&
           check(reader, heif_context_get_primary_image_handle(source->context, &source->image),
                 error) &&
           describe(reader, &facts, error) && warn_of_more_pictures(reader, &facts, error) &&
           hp_heif_read_metadata(reader, source->image, error);
}

static const hp_codec_functions functions = {open_reader};
HP_MODULE(&functions);
