/* The kernel that sums weighted rows: the vertical pass, and mixing slices or channels. */
#ifndef HP_CPU_KERNEL_BLEND_H
#define HP_CPU_KERNEL_BLEND_H

#include "cpu/kernel_memory.h"

enum { BLEND_VECTORS = 4 }; /* independent sums at a time, to cover an FMA's latency */

/* `lanes` is under LANES only for a single vector. */
HP_INLINE void blend_vectors(const hp_blend *restrict job, hp_type type, int taps, hp_row out,
                             int64_t at, int vectors, int64_t lanes)
{
    vf sum[BLEND_VECTORS];
    HP_UNROLL
    for (int64_t v = 0; v < vectors; v++)
        sum[v] = vf_set(job->weight[0]) * load_values(type, job->row[0], at + v * LANES, lanes);
    for (int k = 1; k < taps; k++) {
        vf weight = vf_set(job->weight[k]);
        HP_UNROLL
        for (int64_t v = 0; v < vectors; v++)
            sum[v] = vf_fma(weight, load_values(type, job->row[k], at + v * LANES, lanes), sum[v]);
    }
    for (int k = 0; k < job->carries; k++) {
        HP_UNROLL
        for (int64_t v = 0; v < vectors; v++)
            sum[v] += load_values(HP_F32, job->carry[k], at + v * LANES, lanes);
    }
    HP_UNROLL
    for (int64_t v = 0; v < vectors; v++)
        store_values(out.type, out.data, at + v * LANES, sum[v], lanes, out.stream);
}

HP_INLINE void blend_between(const hp_blend *job, hp_type type, hp_row out, hp_type out_type,
                             int64_t count)
{
    const int64_t stretch = (int64_t)BLEND_VECTORS * LANES;
    out.type = out_type;
    int64_t at = 0;
    if (job->count == 2)
        for (; at + stretch <= count; at += stretch)
            blend_vectors(job, type, 2, out, at, BLEND_VECTORS, LANES);
    if (job->count == 4)
        for (; at + stretch <= count; at += stretch)
            blend_vectors(job, type, 4, out, at, BLEND_VECTORS, LANES);
    for (; at + stretch <= count; at += stretch)
        blend_vectors(job, type, job->count, out, at, BLEND_VECTORS, LANES);
    for (; at + LANES <= count; at += LANES)
        blend_vectors(job, type, job->count, out, at, 1, LANES);
    /* The last whole vector, overlapping the one before, is quicker than a part of one. */
    out.stream = false;
    if (at < count && at > 0)
        blend_vectors(job, type, job->count, out, count - LANES, 1, LANES);
    else if (at < count)
        blend_vectors(job, type, job->count, out, 0, 1, count);
}

HP_INLINE void blend_from(const hp_blend *job, hp_type type, hp_row out, int64_t count)
{
    if (out.type == HP_F32)
        blend_between(job, type, out, HP_F32, count);
    else
        blend_between(job, type, out, HP_F16, count);
}

static void blend(const hp_blend *job, hp_row out, int64_t count)
{
    if (job->type == HP_F32)
        blend_from(job, HP_F32, out, count);
    else if (job->type == HP_F16)
        blend_from(job, HP_F16, out, count);
    else
        blend_from(job, HP_U8, out, count);
}

#endif
