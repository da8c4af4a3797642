#include "codecs/jpeg/jpeg_restarts.h"

#include <string.h>

enum {
    MOST_BAND_ROWS = 64,    /* so that memory follows the width */
    INTERVALS_PER_BAND = 4, /* where each band has to decode part of one for nothing */
};

static int64_t choose_band_rows(const hp_jpeg_restarts *restarts, int64_t least)
{
    int64_t uneven = hp_div_up(INTERVALS_PER_BAND * restarts->interval, restarts->per_row);
    int64_t rows = least;
    while (rows < uneven && rows * restarts->per_row % restarts->interval)
        rows++;
    return rows;
}

/* Sets `starts`, and `in_order` if the markers from `at` on are those that the header promises. */
static bool find_starts(hp_jpeg_restarts *restarts, hp_input *input, int64_t at, bool *in_order,
                        hp_error *error)
{
    int64_t per_band = restarts->band_rows * restarts->per_row, band = 0, passed = 0;
    int64_t last = (restarts->count - 1) / restarts->interval;
    restarts->starts[band++] = at;
    for (;;) {
        uint8_t bytes[32 << 10];
        int64_t got = hp_input_read(input, at, bytes, sizeof bytes, error);
        if (got < 2)
            return got >= 0;
        const uint8_t *end = bytes + got - 1;
        for (const uint8_t *mark = bytes; (mark = memchr(mark, 0xff, end - mark)); mark++) {
            if (mark[1] == 0 || mark[1] == 0xff)
                continue;
            if (passed == last || mark[1] != JPEG_RST0 + passed % 8) {
                *in_order = passed == last && mark[1] == JPEG_EOI;
                return true;
            }
            passed++;
            if (band * per_band < restarts->count && band * per_band / restarts->interval == passed)
                restarts->starts[band++] = at + (mark - bytes) + 2;
        }
        at += got - 1;
    }
}

static bool has_one_plain_scan(j_decompress_ptr codec)
{
    if (jpeg_has_multiple_scans(codec) || codec->arith_code)
        return false;
    for (int i = 0; i < codec->num_components; i++)
        if (codec->cur_comp_info[i] != &codec->comp_info[i])
            return false;
    return true;
}

bool hp_jpeg_restarts_find(hp_jpeg_restarts **found, j_decompress_ptr codec, hp_reader *reader,
                           int64_t at, int64_t pixels, hp_error *error)
{
    if (!codec->restart_interval || !reader->input.regular || !has_one_plain_scan(codec))
        return true;
    hp_jpeg_restarts *restarts = hp_arena_alloc(reader->arena, 1, sizeof *restarts, error);
    if (!restarts)
        return false;
    *restarts = (hp_jpeg_restarts){.interval = codec->restart_interval, .header = *codec};
    memcpy(restarts->planes, codec->comp_info, codec->num_components * sizeof *restarts->planes);

    const jpeg_component_info *luma = codec->comp_info;
    int64_t rows = codec->total_iMCU_rows;
    bool gray = codec->num_components == 1; /* an MCU is then one block, whatever the sampling */
    restarts->per_row = gray ? (int64_t)luma->width_in_blocks * luma->v_samp_factor
                             : hp_div_up(luma->width_in_blocks, luma->h_samp_factor);
    restarts->count =
        gray ? (int64_t)luma->width_in_blocks * luma->height_in_blocks : restarts->per_row * rows;
    int64_t row_pixels = (int64_t)codec->image_width * luma->v_samp_factor * DCTSIZE;
    restarts->band_rows = choose_band_rows(restarts, hp_div_up(pixels, row_pixels));
    if (restarts->band_rows >= rows || restarts->band_rows > MOST_BAND_ROWS)
        return true;

    bool in_order = false;
    restarts->starts = hp_arena_alloc(reader->arena, hp_div_up(rows, restarts->band_rows),
                                      sizeof *restarts->starts, error);
    if (!restarts->starts || !find_starts(restarts, &reader->input, at, &in_order, error))
        return false;
    *found = in_order ? restarts : NULL;
    return true;
}
