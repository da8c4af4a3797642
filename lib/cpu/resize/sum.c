#include "cpu/resize/sum.h"

int64_t hp_sum_levels(int64_t taps)
{
    int64_t levels = 0;
    for (int64_t blocks = hp_div_up(taps, HP_BLOCK); blocks; blocks >>= 1)
        levels++;
    return levels;
}

void hp_sum_add(hp_blend *job, const hp_sum *sum, int64_t top, hp_row out)
{
    const hp_taps *taps = sum->taps;
    int64_t skipped = top - taps->first[sum->output], count = taps->count[sum->output];
    int64_t stop = hp_min(skipped + job->rows, count);
    for (int64_t tap = hp_max(skipped, 0), end; tap < stop; tap = end) {
        uint32_t block = (uint32_t)(tap / HP_BLOCK), level = __builtin_ctz(~block);
        end = hp_min((block + 1) * (int64_t)HP_BLOCK, stop);
        /* An unfinished block waits in the level that it will be carried to, which is free. */
        float *own = sum->pending + level * hp_pending_stride(sum->width);
        uint32_t carries = end == count ? block : end % HP_BLOCK ? 0 : (1u << level) - 1;
        job->series[job->series_count++] = (hp_row_series){
            .first = (int)(tap - skipped),
            .count = (int)(end - tap),
            .weight = taps->weight + sum->output * taps->taps + tap,
            .start = tap % HP_BLOCK ? own : NULL,
            .pending = sum->pending,
            .carries = carries,
            .out = end == count ? out : (hp_row){own, HP_F32, false},
        };
    }
}
