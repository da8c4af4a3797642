/* Reads JPEG with libjpeg's defaults, the accurate DCT and fancy upsampling: Pillow's pixels. */
#include <stdlib.h>

#include "io/codecs.h"
#include "io/jpeg_markers.h"

enum { BUFFER_BYTES = 64 << 10, ROWS_AT_ONCE = 16 };

typedef struct {
    struct jpeg_decompress_struct codec; /* first, so that the codec leads here */
    struct jpeg_source_mgr manager;
    hp_jpeg_guard guard;
    hp_reader *reader;
    uint8_t *profile;
    hp_jpeg_notes notes;
    bool started;
    int64_t offset;      /* of the next buffer */
    int64_t left_margin; /* bytes of each row that are not decoded */
    uint8_t buffer[BUFFER_BYTES];
} jpeg_source;

static boolean fill_buffer(j_decompress_ptr codec)
{
    jpeg_source *source = (jpeg_source *)codec;
    hp_error *error = source->guard.error;
    int64_t got =
        hp_input_read(&source->reader->input, source->offset, source->buffer, BUFFER_BYTES, error);
    if (got == 0)
        (void)hp_input_truncated(error);
    if (got <= 0)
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

/* Of the next byte that libjpeg takes. */
static int64_t position(const jpeg_source *source)
{
    return source->offset - (int64_t)source->manager.bytes_in_buffer;
}

/* libjpeg's own way to save segments keeps them all, and takes quadratic time. */
static boolean read_segment(j_decompress_ptr codec)
{
    jpeg_source *source = (jpeg_source *)codec;
    hp_error *error = source->guard.error;
    uint8_t length[2];
    int64_t at = position(source);
    if (!hp_input_read_all(&source->reader->input, at, length, sizeof length, error))
        longjmp(source->guard.escape, 1);
    int bytes = (int)hp_max((length[0] << 8 | length[1]) - 2, 0);
    if (!hp_jpeg_note_segment(&source->notes, source->reader, codec, at + 2, bytes, error))
        longjmp(source->guard.escape, 1);
    skip_bytes(codec, 2 + bytes);
    return TRUE;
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
    jpeg_set_marker_processor(codec, HP_JPEG_EXIF_MARKER, read_segment);
    jpeg_set_marker_processor(codec, HP_JPEG_ICC_MARKER, read_segment);
    jpeg_read_header(codec, TRUE);
    jpeg_save_markers(codec, HP_JPEG_EXIF_MARKER, 0); /* later ones are skipped */
    jpeg_save_markers(codec, HP_JPEG_ICC_MARKER, 0);

    int channels = codec->num_components;
    if (codec->data_precision != 8)
        ERREXIT1(codec, JERR_BAD_PRECISION, codec->data_precision);
    if (codec->out_color_space == JCS_UNKNOWN)
        return hp_fail(error,
                       "the JPEG has %d channels of no known colour space; convert it to a PNG",
                       channels);
    reader->cmyk = channels == 4;
    if (!hp_reader_set_image(reader, codec->image_width, codec->image_height, channels, HP_U8,
                             error) ||
        !hp_jpeg_check_scans(&reader->input, codec, position(source), error))
        return false;
    unsigned bytes;
    if (jpeg_read_icc_profile(codec, &source->profile, &bytes))
        reader->colour = (hp_colour){.profile = source->profile, .profile_bytes = bytes};
    reader->least_rows = ROWS_AT_ONCE;
    for (int i = 0; jpeg_has_multiple_scans(codec) && i < channels; i++)
        reader->held_bytes += (int64_t)sizeof(JBLOCK) * codec->comp_info[i].width_in_blocks *
                              codec->comp_info[i].height_in_blocks;
    hp_input_stream(&reader->input);
    return true;
}

int hp_jpeg_choose_reduction(const hp_reader *reader, int64_t most)
{
    const struct jpeg_decompress_struct *codec = reader->state;
    /* libjpeg spares subsampled chroma only what it can spare both axes alike, so in 4:2:2 and its
     * like that ends up coarser than the rest. Down to a quarter of the size it does not show. */
    int64_t factor = most;
    for (int i = 0; i < codec->num_components; i++) {
        int across = codec->max_h_samp_factor / codec->comp_info[i].h_samp_factor;
        int down = codec->max_v_samp_factor / codec->comp_info[i].v_samp_factor;
        int64_t coarser = hp_max(across, down) / (across % 2 || down % 2 ? 1 : 2);
        factor = hp_min(factor, hp_max(most, 4) / coarser);
    }
    /* It has other eighths too, but no vector code for them. */
    return factor >= 8 ? 8 : factor >= 4 ? 4 : factor >= 2 ? 2 : 1;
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
    /* libjpeg smooths the blocks of an unfinished progressive file, differently at a cut. When
     * it scales, it cuts some samplings in the wrong place. */
    if (codec->progressive_mode || codec->scale_denom > 1)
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
