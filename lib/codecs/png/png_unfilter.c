/* A byte depends on those of the pixels to its left and above it, so one row cannot fill a vector.
 * Instead each lane takes a row, and runs one pixel behind the lane above. Slanted squares of bytes
 * are transposed on the way in and out. */
#include "codecs/png/png_unfilter.h"

#include <stdbool.h>
#include <string.h>

#include "codecs/png/png_filter.h"
#include "codecs/png/png_predict.h"

enum { LANES = HP_PNG_GROUP_ROWS, HISTORY = HP_PNG_MAX_PIXEL_BYTES };

/* Picks lanes by number: those of `b` follow those of `a`. */
#ifdef __clang__
#define SHUFFLE(a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
#define SHUFFLE(a, b, ...) __builtin_shuffle(a, b, (hp_lanes){__VA_ARGS__})
#endif

HP_INLINE void transpose(hp_lanes square[LANES])
{
    HP_UNROLL
    for (int round = 0; round < 4; round++) {
        hp_lanes mixed[LANES];
        HP_UNROLL
        for (int i = 0; i < LANES; i += 2) {
            hp_lanes a = square[i / 2], b = square[(i + LANES) / 2];
            mixed[i] = SHUFFLE(a, b, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
            mixed[i + 1] =
                SHUFFLE(a, b, 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31);
        }
        HP_UNROLL
        for (int i = 0; i < LANES; i++)
            square[i] = mixed[i];
    }
}

HP_INLINE hp_lanes from_row_above(hp_lanes column)
{
    hp_lanes zeros = {0};
    return SHUFFLE(column, zeros, 16, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14);
}

/* With zeros for the neighbours that a filter ignores, Paeth's prediction is also that of every
 * other filter but Average. */
HP_INLINE void unfilter(hp_png_group group, hp_lanes filters, bool any_paeth, bool any_average)
{
    int64_t step = group.pixel_bytes, lag = (LANES - 1) * step;
    hp_lanes lags =
        (hp_lanes){0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15} * (uint8_t)step;
    hp_lanes is_paeth = (hp_lanes)(filters == HP_PNG_PAETH);
    hp_lanes is_average = (hp_lanes)(filters == HP_PNG_AVERAGE);
    hp_lanes takes_left = is_paeth | (hp_lanes)(filters == HP_PNG_SUB);
    hp_lanes takes_above = is_paeth | (hp_lanes)(filters == HP_PNG_UP);
    /* What column i of the square leaves here, column i + step needs. */
    hp_lanes lefts[HISTORY + LANES] = {0}, corners[HISTORY + LANES] = {0};
    for (int64_t x = 0; x < group.bytes + lag; x += LANES) {
        hp_lanes square[LANES];
        HP_UNROLL
        for (int y = 0; y < LANES; y++)
            memcpy(&square[y], group.filtered + 1 + x + y * (group.filtered_stride - step), LANES);
        transpose(square);
        if (x < lag) /* a lane holds zeros until its row starts */
            for (int i = 0; i < LANES; i++)
                square[i] &= (hp_lanes)(lags <= (uint8_t)(x + i));
        HP_UNROLL
        for (int i = 0; i < LANES; i++) {
            hp_lanes left = lefts[i], above = from_row_above(left);
            if (any_paeth) {
                square[i] += hp_png_paeth(left & takes_left, above & takes_above, corners[i]);
                corners[i + step] = above & is_paeth;
            } else {
                square[i] += (left & takes_left) | (above & takes_above);
            }
            if (any_average)
                square[i] += hp_png_average(left, above) & is_average;
            lefts[i + step] = square[i];
        }
        memcpy(lefts, lefts + LANES, sizeof(hp_lanes[HISTORY]));
        if (any_paeth)
            memcpy(corners, corners + LANES, sizeof(hp_lanes[HISTORY]));
        transpose(square);
        HP_UNROLL
        for (int y = 0; y < LANES; y++)
            memcpy(group.restored + x + y * (group.restored_stride - step), &square[y], LANES);
    }
}

void hp_png_unfilter(const hp_png_group *group)
{
    hp_lanes filters = {0};
    bool any_paeth = false, any_average = false;
    for (int y = 0; y < LANES; y++) {
        filters[y] = group->filtered[y * group->filtered_stride];
        any_paeth |= filters[y] == HP_PNG_PAETH;
        any_average |= filters[y] == HP_PNG_AVERAGE;
    }
    if (any_average)
        unfilter(*group, filters, true, true);
    else if (any_paeth)
        unfilter(*group, filters, true, false);
    else
        unfilter(*group, filters, false, false);
}
