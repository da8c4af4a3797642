/* The kernel that filters along a row: the horizontal pass. Lanes are outputs, never taps. */
#ifndef HP_CPU_KERNEL_FILTER_H
#define HP_CPU_KERNEL_FILTER_H

#include "cpu/kernel_memory.h"

/* One group of hp_lane_taps over one row. */
typedef struct {
    const float *in;
    const int32_t *first, *count, *weight;
} filter_group;

/* Adds `taps` (at most 4) taps from tap `from` on. Where the group's windows lie within one
 * vector, each tap is a load and a permutation. Elsewhere each lane loads its own run of taps, and
 * the runs are transposed. If `ragged`, lanes stop at their own count. */
HP_INLINE vf filter_taps(filter_group group, bool near, int64_t from, int taps, bool ragged, vf sum)
{
    vi word[4];
    if (!near)
        vi_gather((const uint8_t *)(group.in + from), group.first, 4, taps == 3 ? 4 : taps, word);
    HP_UNROLL
    for (int64_t k = 0; k < taps; k++) {
        vf sample = near ? vf_permute(vf_load(group.in + from + k), vi_load(group.first))
                         : vf_from_bits(word[k]);
        vf next = vf_fma(vf_from_bits(vi_load(group.weight + (from + k) * LANES)), sample, sum);
        sum = ragged
                  ? vf_select(vi_less(vi_set((int32_t)(from + k)), vi_load(group.count)), next, sum)
                  : next;
    }
    return sum;
}

/* The chain over one block. Every lane has the taps before `fewest`. */
HP_INLINE vf filter_block(filter_group group, bool near, int64_t from, int64_t end, int64_t fewest)
{
    vf sum = vf_set(-0.0f);
    for (; from + 4 <= hp_min(end, fewest); from += 4)
        sum = filter_taps(group, near, from, 4, false, sum);
    for (; from + 4 <= end; from += 4)
        sum = filter_taps(group, near, from, 4, true, sum);
    if (end - from == 1)
        return filter_taps(group, near, from, 1, true, sum);
    if (end - from == 2)
        return filter_taps(group, near, from, 2, true, sum);
    return end - from == 3 ? filter_taps(group, near, from, 3, true, sum) : sum;
}

/* A lane's blocks past its count are -0, which changes neither a sum nor the order of the rest. */
HP_INLINE vf filter_blocks(filter_group group, int64_t taps, int64_t fewest)
{
    vf pending[HP_BLOCK_LEVELS];
    for (int64_t block = 0;; block++) {
        int64_t end = hp_min((block + 1) * HP_BLOCK, taps);
        vf sum = filter_block(group, false, block * HP_BLOCK, end, fewest);
        int level = 0;
        for (; block >> level & 1 || (end == taps && block >> level); level++)
            if (block >> level & 1)
                sum += pending[level];
        if (end == taps)
            return sum;
        pending[level] = sum;
    }
}

/* `fixed` is the number of taps if it is known at compile time, else 0. */
HP_INLINE vf filter_vector(const hp_lane_taps *restrict table, const float *in, int64_t at,
                           bool near, int fixed)
{
    int64_t taps = fixed ? fixed : table->taps, fewest = table->fewest[(uint64_t)at / LANES];
    filter_group group = {in + table->base[(uint64_t)at / LANES], table->first + at,
                          table->count + at, table->weight + at * taps};
    if (fixed && fewest == fixed) {
        vf sum = filter_taps(group, near, 0, fixed < 4 ? fixed : 4, false, vf_set(-0.0f));
        return fixed > 4 ? filter_taps(group, near, 4, fixed - 4, false, sum) : sum;
    }
    if (taps <= HP_BLOCK)
        return filter_block(group, near, 0, taps, fewest);
    return filter_blocks(group, taps, fewest);
}

HP_INLINE void filter_row(const hp_lane_taps *table, const float *in, hp_row out, bool near,
                          int fixed)
{
    hp_lane_taps local = *table; /* or each store would make the compiler read it again */
    for (int64_t at = 0; at < local.outputs; at += LANES)
        store_values(out.type, out.data, at, filter_vector(&local, in, at, near, fixed),
                     local.outputs - at, out.stream);
}

HP_INLINE void filter_by(const hp_lane_taps *table, const float *in, hp_row out, bool near)
{
    switch (table->taps) {
    case 1:
        filter_row(table, in, out, near, 1);
        break;
    case 2:
        filter_row(table, in, out, near, 2);
        break;
    case 4:
        filter_row(table, in, out, near, 4);
        break;
    case 6:
        filter_row(table, in, out, near, 6);
        break;
    default:
        filter_row(table, in, out, near, 0);
    }
}

static void filter(const hp_lane_taps *table, const float *padded, hp_row out)
{
    if (table->near)
        filter_by(table, padded, out, true);
    else
        filter_by(table, padded, out, false);
}

#endif
