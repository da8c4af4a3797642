#include "codecs/png/png_filter.h"

#include <stdlib.h>
#include <string.h>

#include "codecs/png/png_predict.h"

HP_INLINE hp_lanes predict(hp_png_filter filter, hp_lanes left, hp_lanes above, hp_lanes corner)
{
    switch (filter) {
    case HP_PNG_SUB:
        return left;
    case HP_PNG_UP:
        return above;
    case HP_PNG_AVERAGE:
        return hp_png_average(left, above);
    case HP_PNG_PAETH:
        return hp_png_paeth(left, above, corner);
    default:
        return (hp_lanes){0};
    }
}

HP_INLINE hp_lanes load(const uint8_t *at, int64_t count)
{
    hp_lanes lanes = {0};
    memcpy(&lanes, at, count);
    return lanes;
}

/* Filters `count` bytes from `x` on, at most a vector of them. */
HP_INLINE void subtract_part(hp_png_filter filter, hp_png_row row, int64_t x, int64_t count,
                             uint8_t *out)
{
    hp_lanes left = {0}, corner = {0};
    if (x >= row.pixel_bytes) {
        left = load(row.row + x - row.pixel_bytes, count);
        corner = load(row.above + x - row.pixel_bytes, count);
    }
    hp_lanes difference =
        load(row.row + x, count) - predict(filter, left, load(row.above + x, count), corner);
    memcpy(out + x, &difference, count);
}

HP_INLINE void subtract(hp_png_filter filter, hp_png_row row, uint8_t *out)
{
    int64_t x = row.pixel_bytes, lanes = sizeof(hp_lanes);
    subtract_part(filter, row, 0, x, out);
    for (; x + lanes <= row.bytes; x += lanes)
        subtract_part(filter, row, x, lanes, out);
    subtract_part(filter, row, x, row.bytes - x, out);
}

void hp_png_filter_row(hp_png_filter filter, const hp_png_row *row, uint8_t *out)
{
    out[0] = (uint8_t)filter;
    HP_UNROLL
    for (int known = HP_PNG_NONE; known <= HP_PNG_PAETH; known++)
        if (known == (int)filter)
            subtract(known, *row, out + 1);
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
