/* Reads JPEG with libjpeg's defaults, the accurate DCT and fancy upsampling: Pillow's pixels.
 * The usual kinds are delivered as block rows, and libjpeg makes the pixels only of the others. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "codecs/jpeg/jpeg_band.h"
#include "codecs/jpeg/jpeg_codec.h"
#include "codecs/jpeg/jpeg_coding.h"
#include "codecs/jpeg/jpeg_damage.h"
#include "codecs/jpeg/jpeg_scans.h"
#include "codecs/jpeg/jpeg_segments.h"
#include "codecs/jpeg/jpeg_ycbcr.h"

enum { ROWS_AT_ONCE = 16 };

typedef struct {
    struct jpeg_decompress_struct codec; /* first, so that the codec leads here */
    hp_jpeg_guard guard;
    hp_jpeg_watch watch;
    hp_reader *reader;
    uint8_t *profile;
    hp_jpeg_segments_seen seen;
    bool started;
    int64_t left_margin; /* bytes of each row that are not decoded */

    hp_jpeg_restarts *restarts; /* if not NULL, each band has a decoder of its own */
    pthread_mutex_t lock;       /* then guards `codec`, `started` and the next two */
    bool refused;
    hp_error refusal;

    hp_jpeg_source source; /* last, since it is large and need not be zeroed */
} jpeg_decoder;

/* libjpeg's own way to save segments keeps them all, and takes quadratic time. */
static boolean read_segment(j_decompress_ptr codec)
{
    jpeg_decoder *decoder = (jpeg_decoder *)codec;
    hp_error *error = decoder->guard.error;
    uint8_t length[2];
    int64_t at = hp_jpeg_source_position(&decoder->source);
    if (!hp_input_read_all(&decoder->reader->input, at, length, sizeof length, error))
        longjmp(decoder->guard.escape, 1);
    int bytes = (int)hp_max((length[0] << 8 | length[1]) - 2, 0);
    if (!hp_jpeg_read_segment(&decoder->seen, decoder->reader, codec, at + 2, bytes, error))
        longjmp(decoder->guard.escape, 1);
    codec->src->skip_input_data(codec, 2 + bytes);
    return TRUE;
}

static hp_resolution jfif_resolution(j_decompress_ptr codec)
{
    enum { PER_INCH = 1, PER_CENTIMETRE = 2 };
    int unit = codec->density_unit;
    bool in_inches = unit == PER_INCH || unit == PER_CENTIMETRE;
    double scale = unit == PER_CENTIMETRE ? 2.54 : 1;
    if (!in_inches && codec->X_density == codec->Y_density) /* as in a file that says nothing */
        return (hp_resolution){0};
    return (hp_resolution){codec->X_density * scale, codec->Y_density * scale, in_inches};
}

/* What the header declares may have been cut off since, so only the file's end tells. */
static bool find_extras(jpeg_decoder *decoder, hp_error *error)
{
    hp_reader *reader = decoder->reader;
    int64_t end;
    return hp_jpeg_find_end(&reader->input, hp_jpeg_source_position(&decoder->source), &end,
                            error) &&
           hp_reader_find_trailer(reader, end, decoder->seen.declared, error);
}

static bool read_header(jpeg_decoder *decoder, hp_error *error)
{
    hp_reader *reader = decoder->reader;
    j_decompress_ptr codec = &decoder->codec;
    jpeg_create_decompress(codec);
    hp_jpeg_source_attach(&decoder->source, codec, &reader->input, &decoder->guard);
    decoder->source.small_reads = reader->options.thorough;
    hp_jpeg_watch_attach(&decoder->watch, codec, reader);
    for (int marker = JPEG_APP0; marker <= JPEG_COM; marker++)
        if (hp_jpeg_wants_segments(reader, marker))
            jpeg_set_marker_processor(codec, marker, read_segment);
    jpeg_read_header(codec, TRUE);
    for (int marker = JPEG_APP0; marker <= JPEG_COM; marker++)
        if (hp_jpeg_wants_segments(reader, marker))
            jpeg_save_markers(codec, marker, 0); /* later ones are skipped */
    hp_jpeg_end_segments(&decoder->seen, reader);

    int channels = codec->num_components;
    if (codec->data_precision != 8)
        ERREXIT1(codec, JERR_BAD_PRECISION, codec->data_precision);
    if (codec->out_color_space == JCS_UNKNOWN)
        return hp_fail(error,
                       "the JPEG has %d channels of no known colour space; convert it to a PNG",
                       channels);
    reader->description.cmyk = channels == 4;
    int64_t end;
    if (!hp_reader_set_image(reader, codec->image_width, codec->image_height, channels, HP_U8,
                             error) ||
        !hp_jpeg_check_scans(reader, codec, hp_jpeg_source_position(&decoder->source), &end, error))
        return false;
    if ((reader->options.find_extras && !find_extras(decoder, error)) ||
        (reader->options.keep_native && !hp_jpeg_record_coding(reader, codec, error)))
        return false;
    hp_jpeg_source_begin_scans(&decoder->source, end);
    hp_resolution_offer(&reader->description.metadata.resolution, jfif_resolution(codec));
    unsigned bytes;
    if (jpeg_read_icc_profile(codec, &decoder->profile, &bytes))
        reader->description.colour = (hp_colour){.profile = {decoder->profile, bytes}};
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
    /* libjpeg shrinks subsampled chroma less than luma only if both axes allow that. So in 4:2:2
     * and its like, chroma ends up coarser than luma. That does not show down to a quarter of the
     * size. */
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

static void start(jpeg_decoder *decoder)
{
    j_decompress_ptr codec = &decoder->codec;
    hp_range *wanted = decoder->reader->wanted;
    codec->scale_denom = decoder->reader->reduction;
    jpeg_start_decompress(codec);
    decoder->started = true;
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
    decoder->left_margin = (int64_t)left * codec->output_components;
    if (wanted[HP_AXIS_H].first > 0)
        jpeg_skip_scanlines(codec, (JDIMENSION)wanted[HP_AXIS_H].first);
}

static bool read_rows(jpeg_decoder *decoder, const hp_view *view, hp_range rows)
{
    j_decompress_ptr codec = &decoder->codec;
    if (!decoder->started)
        start(decoder);
    int64_t height = codec->output_height;
    /* Skipping to the very end would read nothing, and so miss that the file is cut. */
    if (codec->output_scanline >= decoder->reader->wanted[HP_AXIS_H].end &&
        codec->output_scanline < height - 1)
        jpeg_skip_scanlines(codec, (JDIMENSION)(height - 1 - codec->output_scanline));
    while (codec->output_scanline < rows.end) {
        JSAMPROW to[ROWS_AT_ONCE];
        int64_t count = hp_min(rows.end - codec->output_scanline, ROWS_AT_ONCE);
        for (int64_t i = 0; i < count; i++)
            to[i] = hp_view_row(view, 0, codec->output_scanline + i) + decoder->left_margin;
        jpeg_read_scanlines(codec, to, (JDIMENSION)count);
    }
    if (rows.end == height)
        hp_jpeg_watch_finish(codec, decoder->seen.declared);
    return true;
}

static bool read_block_rows(jpeg_decoder *decoder, const hp_view *view, hp_range rows)
{
    j_decompress_ptr codec = &decoder->codec;
    if (!decoder->started)
        hp_jpeg_ycbcr_start(codec, decoder->reader);
    decoder->started = true;
    hp_jpeg_ycbcr_read(codec, decoder->reader, view, rows);
    if (rows.end == codec->total_iMCU_rows)
        hp_jpeg_watch_finish(codec, decoder->seen.declared);
    return true;
}

/* With no rows, this reads the header. With no view, it only checks block rows. */
static bool read_guarded(hp_reader *reader, const hp_view *view, hp_range rows, hp_error *error)
{
    jpeg_decoder *decoder = reader->state;
    decoder->guard.error = error;
    if (setjmp(decoder->guard.escape))
        return false;
    if (rows.end == 0)
        return read_header(decoder, error);
    return view && !reader->plan_ycbcr ? read_rows(decoder, view, rows)
                                       : read_block_rows(decoder, view, rows);
}

/* The first flaw that any band shows has the whole file read in order, for no pixels. So the
 * warnings and the error are those of one thread. */
static bool read_band(hp_reader *reader, const hp_view *view, hp_range rows, hp_error *error)
{
    jpeg_decoder *decoder = reader->state;
    hp_jpeg_band_result result = hp_jpeg_band_read(decoder->restarts, reader, view, rows, error);
    if (result == HP_JPEG_BAND_FLAWLESS ||
        (result == HP_JPEG_BAND_BEFORE_PICTURE && decoder->seen.declared))
        return true;
    pthread_mutex_lock(&decoder->lock);
    if (!decoder->started && !decoder->refused) {
        hp_range all = {0, decoder->codec.total_iMCU_rows};
        decoder->refused = !read_guarded(reader, NULL, all, &decoder->refusal);
    }
    bool refused = decoder->refused;
    if (refused)
        *error = decoder->refusal;
    pthread_mutex_unlock(&decoder->lock);
    return !refused && result != HP_JPEG_BAND_FAILED;
}

static bool plan_ycbcr(hp_reader *reader, int64_t task_pixels, hp_error *error)
{
    jpeg_decoder *decoder = reader->state;
    reader->ycbcr = hp_jpeg_ycbcr_layout(&decoder->codec, reader);
    reader->least_rows = 1;
    if (task_pixels &&
        !hp_jpeg_restarts_find(&decoder->restarts, &decoder->codec, reader,
                               hp_jpeg_source_position(&decoder->source), task_pixels, error))
        return false;
    if (decoder->restarts) {
        reader->read = read_band;
        reader->ordered = false;
        reader->least_rows = decoder->restarts->band_rows;
    }
    return true;
}

static void release(hp_reader *reader)
{
    jpeg_decoder *decoder = reader->state;
    jpeg_destroy_decompress(&decoder->codec);
    free(decoder->profile);
}

bool hp_jpeg_open_reader(hp_reader *reader, hp_error *error)
{
    jpeg_decoder *decoder = hp_arena_alloc(reader->arena, 1, sizeof *decoder, error);
    if (!decoder)
        return false;
    memset(decoder, 0, offsetof(jpeg_decoder, source));
    decoder->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    decoder->reader = reader;
    decoder->codec.err = hp_jpeg_guard_init(&decoder->guard);
    reader->state = decoder;
    reader->read = read_guarded;
    reader->release = release;
    if (!read_guarded(reader, NULL, (hp_range){0, 0}, error))
        return false;
    if (hp_jpeg_has_ycbcr(&decoder->codec)) {
        reader->plan_ycbcr = plan_ycbcr;
        reader->tensor.interleaved &=
            reader->options.to_srgb && reader->description.colour.profile.data;
    }
    return true;
}
