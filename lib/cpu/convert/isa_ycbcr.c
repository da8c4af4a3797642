/* The kernel that upsamples a JPEG's chroma and converts its pixels to RGB, for one instruction
 * set.
 *
 * Its loops are left to the vectoriser. They have a fixed length and 16-bit arithmetic, and treat
 * two neighbouring bytes as one number, so that they need no shuffles. */
#include "cpu/kernel_table.h"

#include <string.h>

enum { PAIRS = HP_YCBCR_PADDING / 2, PIXELS = 2 * PAIRS, NEUTRAL = 128 };

/* JFIF's 1.402, -0.34414, -0.71414 and 1.772, to libjpeg's 16 binary places. */
enum { CR_RED = 91881, CB_GREEN = -22554, CR_GREEN = -46802, CB_BLUE = 116130 };

typedef enum { FULL, HALF_HEIGHT, HALF_WIDTH } sampling;

typedef struct {
    int16_t of[2]; /* the left and the right pixel */
} pair;

/* A factor of 16 bits, as two signed bytes. */
typedef struct {
    int16_t high, low;
} weight;

/* Hides a constant from GCC, which would turn each product, or minimum, into several steps. */
HP_INLINE int16_t hidden(int value)
{
    int16_t narrow = (int16_t)value;
    __asm__("" : "+r"(narrow));
    return narrow;
}

HP_INLINE weight weight_of(int value)
{
    int high = (value + 128) >> 8;
    return (weight){hidden(high), hidden(value - 256 * high)};
}

HP_INLINE pair load_pair(const uint8_t *row, int64_t i)
{
    uint16_t both;
    memcpy(&both, row + 2 * i, sizeof both);
    return (pair){{(int16_t)(both & 255), (int16_t)(both >> 8)}};
}

HP_INLINE uint16_t to_byte(int16_t value, int16_t top)
{
    int16_t capped = (int16_t)(value < top ? value : top);
    return (uint16_t)(capped > 0 ? capped : 0);
}

HP_INLINE void store_pair(uint8_t *row, int64_t i, pair value, int16_t top)
{
    uint16_t both = (uint16_t)(to_byte(value.of[0], top) | to_byte(value.of[1], top) << 8);
    memcpy(row + 2 * i, &both, sizeof both);
}

/* (3 * near + far + bias) >> shift */
HP_INLINE int16_t interpolate(int16_t near, int16_t far, int16_t bias, int shift)
{
    return (int16_t)((int16_t)(3 * near + far + bias) >> shift);
}

/* a * b / 2^15, rounded half up. Vector units do this in one step. */
HP_INLINE int16_t round_product(int16_t a, int16_t b)
{
    return (int16_t)(((a * b >> 14) + 1) >> 1);
}

/* (cb * a + cr * b) / 2^15, likewise. */
HP_INLINE int16_t weigh(int16_t cb, weight a, int16_t cr, weight b, int16_t one_128th)
{
    int16_t high = (int16_t)(a.high * cb + b.high * cr), low = (int16_t)(a.low * cb + b.low * cr);
    return round_product((int16_t)(high + (low >> 8)), one_128th);
}

/* Makes the PIXELS from column `x` on. `sums` are for HALF_WIDTH: chroma after the vertical step,
 * four times as large. */
HP_INLINE void convert(sampling kind, const hp_ycbcr_row *row, const int16_t *const sums[2],
                       int64_t x, uint8_t *red, uint8_t *green, uint8_t *blue)
{
    /* libjpeg rounds neighbours in opposite ways, and each sampling in a way of its own. */
    int16_t bias[2];
    int64_t near[2], far[2];
    for (int k = 0; k < 2; k++) {
        int odd = (int)((x + k) & 1);
        int rounding = row->down == 2 ? 8 - odd : 4 + 4 * odd;
        bias[k] =
            (int16_t)(kind == HALF_WIDTH ? rounding - 16 * NEUTRAL : 1 + row->lower - 4 * NEUTRAL);
        near[k] = (x + k) >> 1;
        far[k] = near[k] + (row->interpolated ? 2 * odd - 1 : 0);
    }
    weight cb_green = weight_of(CB_GREEN / 2), cr_green = weight_of(CR_GREEN / 2);
    /* Two bits fewer round alike for every chroma. */
    int16_t cr_red = hidden((CR_RED + 2) / 4), cb_blue = hidden((CB_BLUE + 2) / 4);
    int16_t top = hidden(255), one_128th = hidden(256);
    HP_INDEPENDENT
    for (int64_t i = 0; i < PAIRS; i++) {
        pair luma = load_pair(row->luma + x, i), chroma[2], r, g, b;
        HP_UNROLL
        for (int k = 0; k < 2; k++) {
            HP_UNROLL
            for (int c = 0; c < 2; c++) {
                if (kind == HALF_WIDTH)
                    chroma[c].of[k] =
                        interpolate(sums[c][near[k] + i], sums[c][far[k] + i], bias[k], 4);
                else if (kind == HALF_HEIGHT)
                    chroma[c].of[k] = interpolate(load_pair(row->near[c] + x, i).of[k],
                                                  load_pair(row->far[c] + x, i).of[k], bias[k], 2);
                else
                    chroma[c].of[k] = (int16_t)(load_pair(row->near[c] + x, i).of[k] - NEUTRAL);
            }
            int16_t y = luma.of[k], cb = chroma[0].of[k], cr = chroma[1].of[k];
            r.of[k] = (int16_t)(y + round_product((int16_t)(2 * cr), cr_red));
            g.of[k] = (int16_t)(y + weigh(cb, cb_green, cr, cr_green, one_128th));
            b.of[k] = (int16_t)(y + round_product((int16_t)(2 * cb), cb_blue));
        }
        store_pair(red, i, r, top);
        store_pair(green, i, g, top);
        store_pair(blue, i, b, top);
    }
}

/* The last PIXELS overlap those before them. A row of fewer is made in a buffer. */
HP_INLINE void convert_row(sampling kind, hp_ycbcr_row row, const int16_t *const sums[2],
                           hp_range columns)
{
    int64_t count = columns.end - columns.first;
    uint8_t buffer[3][PIXELS], *to[3];
    for (int c = 0; c < 3; c++)
        to[c] = count < PIXELS ? buffer[c] : row.rgb[c];
    for (int64_t done = 0; done < count; done += PIXELS) {
        int64_t at = hp_max(hp_min(done, count - PIXELS), 0);
        convert(kind, &row, sums, columns.first + at, to[0] + at, to[1] + at, to[2] + at);
    }
    for (int c = 0; count < PIXELS && c < 3; c++)
        memcpy(row.rgb[c], buffer[c], count);
}

/* Sets the sums that `columns` need. The first and last of a row are repeated beyond it. */
static void sum_rows(const uint8_t *restrict near, const uint8_t *restrict far, int64_t count,
                     hp_range columns, int16_t *restrict sums)
{
    int64_t end = hp_min(columns.end / 2 + 1, count);
    for (int64_t at = hp_max(columns.first - 1, 0) / 2; at < end; at += PIXELS)
        for (int64_t i = at; i < at + PIXELS; i++)
            sums[i] = interpolate(near[i], far[i], 0, 0);
    sums[-1] = interpolate(near[0], far[0], 0, 0);
    sums[count] = interpolate(near[count - 1], far[count - 1], 0, 0);
}

static void ycbcr_to_rgb(const hp_ycbcr_row *row, hp_range columns, int16_t *scratch)
{
    if (row->across == 2) {
        int16_t *cb = scratch + PAIRS, *cr = cb + row->chroma_count + PAIRS + PIXELS;
        sum_rows(row->near[0], row->far[0], row->chroma_count, columns, cb);
        sum_rows(row->near[1], row->far[1], row->chroma_count, columns, cr);
        convert_row(HALF_WIDTH, *row, (const int16_t *[]){cb, cr}, columns);
    } else if (row->down == 2) {
        convert_row(HALF_HEIGHT, *row, NULL, columns);
    } else {
        convert_row(FULL, *row, NULL, columns);
    }
}

HP_SHARE_KERNEL(ycbcr_to_rgb);
