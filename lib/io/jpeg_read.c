/* Reads JPEG with libjpeg's defaults, the accurate DCT and fancy upsampling: Pillow's pixels. */
#include <stdlib.h>
#include <string.h>

#include "io/codecs.h"
#include "io/jpeg_guard.h"

enum {
    BUFFER_BYTES = 64 << 10,
    MAX_SCANS = 500, /* each is a pass over the whole image; encoders write about ten */
    ROWS_AT_ONCE = 16,
    EXIF_MARKER = JPEG_APP0 + 1,
    ICC_MARKER = JPEG_APP0 + 2,
    SCAN_MARKER = 0xda,
};

typedef struct {
    struct jpeg_decompress_struct codec; /* first, so that the codec leads here */
    struct jpeg_source_mgr manager;
    hp_jpeg_guard guard;
    hp_reader *reader;
    uint8_t *profile;
    bool in_header, started;
    int64_t offset;      /* of the next buffer */
    int64_t left_margin; /* bytes of each row that are not decoded */
    uint8_t buffer[BUFFER_BYTES];
} jpeg_source;

static bool starts_with(jpeg_saved_marker_ptr marker, int code, const char *text)
{
    size_t bytes = strlen(text) + 1;
    return marker->marker == code && marker->data_length >= bytes &&
           memcmp(marker->data, text, bytes) == 0;
}

static bool check_profile_size(const jpeg_source *source, hp_error *error)
{
    enum { PREFIX_BYTES = 14 };
    int64_t bytes = 0;
    for (jpeg_saved_marker_ptr marker = source->codec.marker_list; marker; marker = marker->next)
        if (starts_with(marker, ICC_MARKER, "ICC_PROFILE"))
            bytes += (int64_t)marker->data_length - PREFIX_BYTES;
    return bytes <= HP_MAX_PROFILE_BYTES || hp_profile_too_large(error);
}

static boolean fill_buffer(j_decompress_ptr codec)
{
    jpeg_source *source = (jpeg_source *)codec;
    hp_error *error = source->guard.error;
    int64_t got =
        hp_input_read(&source->reader->input, source->offset, source->buffer, BUFFER_BYTES, error);
    if (got == 0)
        (void)hp_input_truncated(error);
    if (got <= 0 || (source->in_header && !check_profile_size(source, error)))
        longjmp(source->guard.escape, 1);
    source->offset += got;
    source->manager.next_input_byte = source->buffer;
    source->manager.bytes_in_buffer = got;
    return TRUE;
}

static void skip_bytes(j_decompress_ptr codec, long bytes)
{
    struct jpeg_source_mgr *manager = codec->src;
    for (; bytes > (long)manager->bytes_in_buffer; fill_buffer(codec))
        bytes -= (long)manager->bytes_in_buffer;
    manager->next_input_byte += hp_max(bytes, 0);
    manager->bytes_in_buffer -= hp_max(bytes, 0);
}

static void do_nothing(j_decompress_ptr codec)
{
    (void)codec;
}

/* A file of several scans is decoded whole, into memory, before its first row. So its markers are
 * skimmed first, from `at` inside the first scan, to refuse a bad one before that cost. */
static bool skim_scans(jpeg_source *source, int64_t at, hp_error *error)
{
    int64_t start = at, scans = 1;
    for (;;) {
        uint8_t bytes[BUFFER_BYTES];
        int64_t got = hp_input_read(&source->reader->input, at, bytes, sizeof bytes, error), i = 0;
        if (got < 2)
            return got >= 0 && hp_input_truncated(error);
        int64_t end = got == sizeof bytes ? got - 3 : got - 1;
        for (const uint8_t *mark; i < end && (mark = memchr(bytes + i, 0xff, end - i));) {
            i = mark - bytes;
            if (mark[1] == JPEG_EOI) {
                /* Huffman coding spends at least a bit on each block. */
                const jpeg_component_info *first = &source->codec.comp_info[0];
                int64_t blocks = (int64_t)first->width_in_blocks * first->height_in_blocks;
                return source->codec.arith_code || 8 * (at + i - start) >= blocks ||
                       hp_input_truncated(error);
            }
            if (mark[1] == SCAN_MARKER && ++scans > MAX_SCANS)
                return hp_fail(error, "the JPEG has over the limit of %d scans; encode it again",
                               MAX_SCANS);
            bool has_length = mark[1] >= 0xc0 && mark[1] != 0xff && i + 3 < got &&
                              (mark[1] < JPEG_RST0 || mark[1] > JPEG_EOI);
            i += has_length ? 2 + (mark[2] << 8 | mark[3]) : 1;
        }
        at += hp_max(i, end);
    }
}

static bool read_metadata(jpeg_source *source, hp_error *error)
{
    hp_reader *reader = source->reader;
    unsigned bytes;
    if (!check_profile_size(source, error))
        return false;
    if (jpeg_read_icc_profile(&source->codec, &source->profile, &bytes))
        reader->colour = (hp_colour){.profile = source->profile, .profile_bytes = bytes};
    for (jpeg_saved_marker_ptr marker = source->codec.marker_list; marker; marker = marker->next)
        if (starts_with(marker, EXIF_MARKER, "Exif"))
            return hp_exif_orientation(marker->data, marker->data_length, &reader->orientation,
                                       error);
    return true;
}

static bool read_header(jpeg_source *source, hp_error *error)
{
    hp_reader *reader = source->reader;
    j_decompress_ptr codec = &source->codec;
    jpeg_create_decompress(codec);
    source->manager = (struct jpeg_source_mgr){.init_source = do_nothing,
                                               .fill_input_buffer = fill_buffer,
                                               .skip_input_data = skip_bytes,
                                               .resync_to_restart = jpeg_resync_to_restart,
                                               .term_source = do_nothing};
    codec->src = &source->manager;
    jpeg_save_markers(codec, EXIF_MARKER, 0xffff);
    jpeg_save_markers(codec, ICC_MARKER, 0xffff);
    source->in_header = true;
    jpeg_read_header(codec, TRUE);
    source->in_header = false;

    int channels = codec->num_components;
    if (codec->data_precision != 8)
        ERREXIT1(codec, JERR_BAD_PRECISION, codec->data_precision);
    if (codec->out_color_space == JCS_UNKNOWN)
        return hp_fail(error, "the JPEG has %d channels of no known colour space", channels);
    reader->cmyk = channels == 4;
    if (!hp_reader_set_image(reader, codec->image_width, codec->image_height, channels, HP_U8,
                             error) ||
        !read_metadata(source, error))
        return false;
    reader->least_rows = ROWS_AT_ONCE;
    for (int i = 0; jpeg_has_multiple_scans(codec) && i < channels; i++)
        reader->held_bytes += (int64_t)sizeof(JBLOCK) * codec->comp_info[i].width_in_blocks *
                              codec->comp_info[i].height_in_blocks;
    if (jpeg_has_multiple_scans(codec))
        return skim_scans(source, source->offset - (int64_t)source->manager.bytes_in_buffer, error);
    hp_input_stream(&reader->input);
    return true;
}

/* Upsampled chroma looks at its neighbours, and libjpeg treats a cut as an edge. A margin of whole
 * blocks keeps the wanted pixels as they are in the full picture. */
static hp_range with_margin(hp_range wanted, int sampling, int64_t side)
{
    int64_t block = (int64_t)sampling * DCTSIZE;
    return (hp_range){hp_max(wanted.first / block - 1, 0) * block,
                      hp_min((hp_div_up(wanted.end, block) + 1) * block, side)};
}

static void start(jpeg_source *source)
{
    j_decompress_ptr codec = &source->codec;
    hp_range *wanted = source->reader->wanted;
    codec->scale_denom = source->reader->reduction;
    jpeg_start_decompress(codec);
    source->started = true;
    /* libjpeg smooths the blocks of an unfinished progressive file, differently at a cut. */
    if (codec->progressive_mode)
        wanted[HP_AXIS_W] = (hp_range){0, codec->output_width};
    hp_range columns =
        with_margin(wanted[HP_AXIS_W], codec->max_h_samp_factor, codec->output_width);
    wanted[HP_AXIS_H] =
        with_margin(wanted[HP_AXIS_H], codec->max_v_samp_factor, codec->output_height);
    JDIMENSION left = (JDIMENSION)columns.first, width = (JDIMENSION)(columns.end - columns.first);
    jpeg_crop_scanline(codec, &left, &width);
    source->left_margin = (int64_t)left * codec->output_components;
    if (wanted[HP_AXIS_H].first > 0)
        jpeg_skip_scanlines(codec, (JDIMENSION)wanted[HP_AXIS_H].first);
}

static bool read_rows(jpeg_source *source, const hp_view *view, hp_range rows)
{
    j_decompress_ptr codec = &source->codec;
    if (!source->started)
        start(source);
    int64_t height = codec->output_height;
    /* Skipping to the very end would read nothing, and so miss that the file is cut. */
    if (codec->output_scanline >= source->reader->wanted[HP_AXIS_H].end &&
        codec->output_scanline < height - 1)
        jpeg_skip_scanlines(codec, (JDIMENSION)(height - 1 - codec->output_scanline));
    while (codec->output_scanline < rows.end) {
        JSAMPROW to[ROWS_AT_ONCE];
        int64_t count = hp_min(rows.end - codec->output_scanline, ROWS_AT_ONCE);
        for (int64_t i = 0; i < count; i++)
            to[i] = hp_view_row(view, 0, codec->output_scanline + i) + source->left_margin;
        jpeg_read_scanlines(codec, to, (JDIMENSION)count);
    }
    if (rows.end == height)
        jpeg_finish_decompress(codec);
    return true;
}

static bool read_guarded(hp_reader *reader, const hp_view *view, hp_range rows, hp_error *error)
{
    jpeg_source *source = reader->state;
    source->guard.error = error;
    if (setjmp(source->guard.escape))
        return false;
    return view ? read_rows(source, view, rows) : read_header(source, error);
}

static void release(hp_reader *reader)
{
    jpeg_source *source = reader->state;
    jpeg_destroy_decompress(&source->codec);
    free(source->profile);
}

bool hp_jpeg_open_reader(hp_reader *reader, hp_error *error)
{
    jpeg_source *source = hp_arena_zeroed(reader->arena, 1, sizeof *source, error);
    if (!source)
        return false;
    source->reader = reader;
    source->codec.err = hp_jpeg_guard_init(&source->guard, reader->warnings);
    reader->state = source;
    reader->read = read_guarded;
    reader->release = release;
    return read_guarded(reader, NULL, (hp_range){0, 0}, error);
}
