/* Rearranges an axis's taps so that a vector of outputs loads its weights in one piece. */
#include <string.h>

#include "cpu/runners.h"

bool hp_cpu_arrange_taps(hp_cpu_plan *cpu, const hp_taps *taps, hp_arena *arena, hp_error *error)
{
    int64_t lanes = cpu->kernels->lanes, groups = hp_div_up(taps->outputs, lanes);
    int64_t padded = groups * lanes;
    int32_t *weight =
        hp_arena_alloc(arena, padded * (taps->taps + 2) + 2 * groups, sizeof *weight, error);
    if (!weight)
        return false;
    int32_t *first = weight + padded * taps->taps, *count = first + padded;
    int32_t *base = count + padded, *fewest = base + groups;
    const char *weights = taps->weight ? (const char *)taps->weight : (const char *)taps->fixed;
    cpu->columns = hp_taps_span(taps, (hp_range){0, taps->outputs});

    bool near = taps->taps <= HP_BLOCK;
    for (int64_t group = 0; group < groups; group++) {
        hp_range outputs = {group * lanes, hp_min((group + 1) * lanes, taps->outputs)};
        int32_t lowest = (int32_t)hp_taps_span(taps, outputs).first;
        base[group] = lowest - (int32_t)cpu->columns.first;
        fewest[group] = taps->taps;
        for (int64_t lane = 0; lane < lanes; lane++) {
            int64_t at = outputs.first + lane, output = hp_min(at, outputs.end - 1);
            first[at] = taps->first[output] - lowest;
            count[at] = taps->count[output];
            fewest[group] = (int32_t)hp_min(fewest[group], count[at]);
            near &= first[at] < lanes;
            for (int64_t k = 0; k < taps->taps; k++)
                memcpy(&weight[(group * taps->taps + k) * lanes + lane],
                       weights + (output * taps->taps + k) * sizeof *weight, sizeof *weight);
        }
    }
    cpu->across =
        (hp_lane_taps){taps->outputs, taps->taps, near, base, fewest, first, count, weight};
    return true;
}
