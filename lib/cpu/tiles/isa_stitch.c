/* The kernel that blends overlapping tiles, for one instruction set. */
#include "cpu/kernel_table.h"

#include "cpu/simd/memory.h"
#include "plan/stitch_math.h"

HP_INLINE void stitch_vector(hp_stitch_row row, float *mean, int64_t at, int64_t lanes)
{
    hp_stitch_weights weights = {
        .weight = {load_values(HP_F32, row.weight, at, lanes), vf_set(row.row_weight)},
        .before = {load_values(HP_F32, row.before, at, lanes), vf_set(row.row_before)},
        .total = load_values(HP_F32, row.total, at, lanes),
    };
    vf sample = load_values(row.in.type, row.in.data, at, lanes);
    vf moved = hp_stitch_add(load_values(HP_F32, mean, at, lanes), sample, weights);
    store_values(HP_F32, mean, at, moved, lanes, false);
}

static void stitch(const hp_stitch_row *row, float *mean, int64_t count)
{
    const hp_stitch_row local = *row;
    for (int64_t at = 0; at < count; at += LANES)
        stitch_vector(local, mean, at, count - at);
}

HP_SHARE_KERNEL(stitch);
