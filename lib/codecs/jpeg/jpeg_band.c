/* libjpeg is shown a shorter picture with the same tables, whose data starts at a restart marker of
 * the file. If that marker is not at the left edge, an interval without data leads up to it. */
#include "codecs/jpeg/jpeg_band.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "codecs/jpeg/jpeg_damage.h"
#include "codecs/jpeg/jpeg_scans.h"
#include "codecs/jpeg/jpeg_ycbcr.h"

enum { FRAME_MARKER = 0xc1, IDLE_MARKER = 0x01, MOST_HEADER_BYTES = 64 };

typedef struct {
    struct jpeg_decompress_struct codec; /* first, so that the codec leads here */
    hp_jpeg_guard guard;
    enum { BEFORE_DATA, IN_DATA, AFTER_DATA } place;
    hp_jpeg_band_result result;
    hp_jpeg_source source; /* last, since it is large and need not be zeroed */
} band_decoder;

static void on_message(j_common_ptr codec, int level)
{
    band_decoder *band = (band_decoder *)codec;
    bool of_skipped_bytes = codec->err->msg_code == JWRN_EXTRANEOUS_DATA;
    if (level < 0 && (band->place == IN_DATA || (band->place == AFTER_DATA && of_skipped_bytes)))
        band->result = HP_JPEG_BAND_FLAWED;
}

/* libjpeg counts the bytes that it has passed over before restart markers, but reports them only
 * when it next searches for one. A marker that means nothing makes it search. */
static void report_skipped_bytes(band_decoder *band)
{
    band->codec.unread_marker = IDLE_MARKER;
    hp_jpeg_source_put_back(&band->source, JPEG_RST0);
    jpeg_resync_to_restart(&band->codec, 0);
}

/* The markers are known to be in order, but libjpeg counts them from the band's start. */
static boolean accept_restart(j_decompress_ptr codec, int expected)
{
    (void)expected;
    band_decoder *band = (band_decoder *)codec;
    if (band->place == BEFORE_DATA) {
        report_skipped_bytes(band); /* which it made up, and must not count later */
        band->place = IN_DATA;
    }
    codec->unread_marker = 0;
    return TRUE;
}

static uint8_t *put_pair(uint8_t *to, int64_t pair)
{
    to[0] = (uint8_t)(pair >> 8);
    to[1] = (uint8_t)pair;
    return to + 2;
}

/* Returns the end of what it wrote. */
static uint8_t *write_header(uint8_t *to, const hp_jpeg_restarts *restarts, int64_t height)
{
    const jpeg_component_info *planes = restarts->planes;
    int count = restarts->header.num_components;
    to = put_pair(to, 0xff00 | HP_JPEG_START_MARKER);
    to = put_pair(put_pair(to, 0xff00 | FRAME_MARKER), 8 + 3 * count);
    *to++ = 8; /* bits in a sample */
    to = put_pair(put_pair(to, height), restarts->header.image_width);
    *to++ = (uint8_t)count;
    for (int i = 0; i < count; i++) {
        to = put_pair(to, (i + 1) << 8 | planes[i].h_samp_factor << 4 | planes[i].v_samp_factor);
        *to++ = (uint8_t)planes[i].quant_tbl_no;
    }
    to = put_pair(put_pair(to, 0xff00 | HP_JPEG_SCAN_MARKER), 6 + 2 * count);
    *to++ = (uint8_t)count;
    for (int i = 0; i < count; i++)
        to = put_pair(to, (i + 1) << 8 | planes[i].dc_tbl_no << 4 | planes[i].ac_tbl_no);
    to = put_pair(to, DCTSIZE2 - 1); /* all coefficients */
    *to++ = 0;                       /* and all their bits */
    return to;
}

/* Starts on `part` of the file, for a picture of `height` whose first `empty` MCUs have no data. */
static void start(band_decoder *band, const hp_jpeg_restarts *restarts, hp_reader *reader,
                  hp_range part, int64_t height, int64_t empty)
{
    j_decompress_ptr codec = &band->codec;
    jpeg_create_decompress(codec);
    const struct jpeg_decompress_struct *tables = &restarts->header;
    memcpy(codec->quant_tbl_ptrs, tables->quant_tbl_ptrs, sizeof codec->quant_tbl_ptrs);
    memcpy(codec->dc_huff_tbl_ptrs, tables->dc_huff_tbl_ptrs, sizeof codec->dc_huff_tbl_ptrs);
    memcpy(codec->ac_huff_tbl_ptrs, tables->ac_huff_tbl_ptrs, sizeof codec->ac_huff_tbl_ptrs);

    uint8_t header[MOST_HEADER_BYTES], *end = write_header(header, restarts, height);
    if (empty)
        end = put_pair(end, 0xff00 | IDLE_MARKER);
    band->place = empty ? BEFORE_DATA : IN_DATA;
    hp_jpeg_source_attach(&band->source, codec, &reader->input, &band->guard);
    hp_jpeg_source_splice(&band->source, header, (int)(end - header), part);
    band->source.manager.resync_to_restart = accept_restart;
    jpeg_read_header(codec, TRUE);

    /* libjpeg looks at this again at each marker. */
    codec->restart_interval = (unsigned)(empty ? empty : restarts->interval);
    hp_jpeg_ycbcr_start(codec, reader);
    codec->restart_interval = (unsigned)restarts->interval;
}

static void check_file_end(band_decoder *band)
{
    bool stray = false;
    if (!band->codec.unread_marker)
        (void)hp_jpeg_source_next_marker(&band->source, &stray);
    if (stray)
        band->result = HP_JPEG_BAND_FLAWED;
    else if (band->result == HP_JPEG_BAND_FLAWLESS && hp_jpeg_picture_comes_next(&band->source))
        band->result = HP_JPEG_BAND_BEFORE_PICTURE;
}

static void decode(band_decoder *band, const hp_jpeg_restarts *restarts, hp_reader *reader,
                   const hp_view *view, hp_range rows)
{
    int64_t index = rows.first / restarts->band_rows, per_row = restarts->per_row;
    int64_t first = rows.first * per_row / restarts->interval * restarts->interval;
    int64_t top = first / per_row;
    bool is_last = rows.end == restarts->header.total_iMCU_rows;
    /* libjpeg looks at the end of an interval as it begins the next. So a band that ends with one
     * goes on for a block row, without data. */
    bool goes_on = !is_last && rows.end * per_row % restarts->interval == 0;
    int64_t row_height = (int64_t)restarts->header.max_v_samp_factor * DCTSIZE;
    int64_t bottom = hp_min((rows.end + goes_on) * row_height, restarts->header.image_height);
    hp_range part = {restarts->starts[index], goes_on ? restarts->starts[index + 1] : INT64_MAX};

    start(band, restarts, reader, part, bottom - top * row_height, first % per_row);
    hp_jpeg_ycbcr_read(&band->codec, reader, NULL, (hp_range){top, rows.first});
    hp_jpeg_ycbcr_read(&band->codec, reader, view, rows);
    band->place = AFTER_DATA;
    band->codec.restart_interval = INT_MAX;
    hp_jpeg_ycbcr_read(&band->codec, reader, NULL, (hp_range){rows.end, rows.end + goes_on});
    if (is_last)
        check_file_end(band);
    report_skipped_bytes(band);
}

static void decode_guarded(band_decoder *band, const hp_jpeg_restarts *restarts, hp_reader *reader,
                           const hp_view *view, hp_range rows)
{
    if (setjmp(band->guard.escape))
        band->result = HP_JPEG_BAND_FAILED;
    else
        decode(band, restarts, reader, view, rows);
}

hp_jpeg_band_result hp_jpeg_band_read(const hp_jpeg_restarts *restarts, hp_reader *reader,
                                      const hp_view *view, hp_range rows, hp_error *error)
{
    band_decoder *band = malloc(sizeof *band); /* it is too large for a small stack */
    if (!band) {
        (void)hp_fail_memory(error, "out of memory in the JPEG codec");
        return HP_JPEG_BAND_FAILED;
    }
    memset(band, 0, offsetof(band_decoder, source));
    band->codec.err = hp_jpeg_guard_init(&band->guard);
    band->codec.err->emit_message = on_message;
    band->guard.error = error;
    decode_guarded(band, restarts, reader, view, rows);
    jpeg_destroy_decompress(&band->codec);
    hp_jpeg_band_result result = band->result;
    free(band);
    return result;
}
