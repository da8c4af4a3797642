#include "cpu/sum.h"

#include <string.h>

int64_t hp_sum_levels(int64_t taps)
{
    int64_t levels = 0;
    for (int64_t before_last = (taps - 1) / HP_BLOCK; before_last; before_last >>= 1)
        levels++;
    return levels;
}

void hp_sum_block(const hp_kernels *kernels, const hp_sum *sum, int64_t first, hp_blend *job,
                  hp_row out)
{
    int64_t block = first / HP_BLOCK, stride = hp_sum_stride(sum->width), level = 0;
    bool last = first + HP_BLOCK >= sum->taps;
    job->weight = sum->weight + first;
    job->count = (int)hp_min(sum->taps - first, HP_BLOCK);
    job->carries = 0;
    job->start = NULL;
    while (sum->sweep && job->count > sum->sweep) {
        int rest = job->count - sum->sweep;
        job->count = sum->sweep;
        kernels->blend(job, (hp_row){sum->running, HP_F32, false}, sum->width);
        memmove(job->row, job->row + sum->sweep, rest * sizeof *job->row);
        job->weight += sum->sweep;
        job->count = rest;
        job->start = sum->running;
    }
    for (; block >> level & 1 || (last && block >> level); level++)
        if (block >> level & 1)
            job->carry[job->carries++] = sum->pending + level * stride;
    if (!last)
        out = (hp_row){sum->pending + level * stride, HP_F32, false};
    kernels->blend(job, out, sum->width);
}
