#include "codecs/png/png_filter.h"

#include <stdlib.h>

#include "core/compiler.h"

/* clang-format off */
HP_INLINE uint8_t least(uint8_t a, uint8_t b) { return a < b ? a : b; }
HP_INLINE uint8_t most(uint8_t a, uint8_t b) { return a > b ? a : b; }
HP_INLINE uint8_t distance(uint8_t a, uint8_t b) { return most(a, b) - least(a, b); }
/* clang-format on */

/* Kept within bytes, so that a vector holds twice as many as with the usual signed sums. The
 * corner can be nearest only if it lies between the other two. */
HP_INLINE uint8_t paeth(uint8_t left, uint8_t above, uint8_t corner)
{
    uint8_t to_left = distance(above, corner), to_above = distance(left, corner);
    uint8_t side = to_left <= to_above ? left : above;
    uint8_t to_corner = distance(to_left, to_above);
    to_corner |= (uint8_t) - ((left <= corner) == (above <= corner));
    return least(to_left, to_above) <= to_corner ? side : corner;
}

HP_INLINE uint8_t predict(hp_png_filter filter, uint8_t left, uint8_t above, uint8_t corner)
{
    switch (filter) {
    case HP_PNG_SUB:
        return left;
    case HP_PNG_UP:
        return above;
    case HP_PNG_AVERAGE:
        return (uint8_t)((left + above) / 2);
    case HP_PNG_PAETH:
        return paeth(left, above, corner);
    default:
        return 0;
    }
}

HP_INLINE void subtract(hp_png_filter filter, const uint8_t *restrict row,
                        const uint8_t *restrict above, int64_t bytes, int64_t step,
                        uint8_t *restrict out)
{
    for (int64_t i = 0; i < step; i++)
        out[i] = row[i] - predict(filter, 0, above[i], 0);
    for (int64_t i = step; i < bytes; i++)
        out[i] = row[i] - predict(filter, row[i - step], above[i], above[i - step]);
}

void hp_png_filter_row(hp_png_filter filter, const hp_png_row *row, uint8_t *out)
{
    out[0] = (uint8_t)filter;
    HP_UNROLL
    for (int known = HP_PNG_NONE; known <= HP_PNG_PAETH; known++)
        if (known == (int)filter)
            subtract(known, row->row, row->above, row->bytes, row->pixel_bytes, out + 1);
}

void hp_png_filter_best(const hp_png_row *row, uint8_t *out)
{
    hp_png_filter best = HP_PNG_NONE;
    uint32_t least_cost = UINT32_MAX;
    for (hp_png_filter filter = HP_PNG_NONE; filter <= HP_PNG_PAETH; filter++) {
        hp_png_filter_row(filter, row, out);
        uint32_t cost = 0;
        for (int64_t i = 1; i <= row->bytes; i++)
            cost += abs((out[i] ^ 128) - 128);
        if (cost < least_cost) {
            least_cost = cost;
            best = filter;
        }
    }
    if (best != HP_PNG_PAETH)
        hp_png_filter_row(best, row, out);
}
