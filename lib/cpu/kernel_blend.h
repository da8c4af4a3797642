/* The kernel that sums weighted rows: the vertical pass, and mixing slices or channels. */
#ifndef HP_CPU_KERNEL_BLEND_H
#define HP_CPU_KERNEL_BLEND_H

#include "cpu/kernel_memory.h"

/* Independent sums at a time: eight cover the latency of two FMA units. With few taps the chains
 * are short, and the processor overlaps them itself. */
enum { BLEND_VECTORS = LANES < 16 ? 8 : 4, SHORT_BLEND_VECTORS = 4, SHORT_BLEND_TAPS = HP_SWEEP };

HP_INLINE void start_sums(vf *sum, int vectors, const float *start, int64_t at, int64_t lanes)
{
    HP_UNROLL
    for (int64_t v = 0; v < vectors; v++)
        sum[v] = start ? load_values(HP_F32, start, at + v * LANES, lanes) : vf_set(-0.0f);
}

HP_INLINE void add_carries(vf *sum, int vectors, const hp_blend *job, int carries, int64_t at,
                           int64_t lanes)
{
    for (int k = 0; k < carries; k++) {
        HP_UNROLL
        for (int64_t v = 0; v < vectors; v++)
            sum[v] += load_values(HP_F32, job->carry[k], at + v * LANES, lanes);
    }
}

HP_INLINE void blend_tap(vf *sum, int vectors, hp_type type, const void *row, vf weight, int64_t at,
                         int64_t lanes)
{
    HP_UNROLL
    for (int64_t v = 0; v < vectors; v++)
        sum[v] = vf_fma(weight, load_values(type, row, at + v * LANES, lanes), sum[v]);
}

HP_INLINE void blend_prefetch(int vectors, hp_type type, const void *row, int64_t at, int64_t ahead)
{
    const int bytes = vectors * LANES * hp_type_bytes(type);
    HP_UNROLL
    for (int line = 0; line < bytes; line += HP_ALIGNMENT)
        prefetch(row, at * hp_type_bytes(type) + ahead + line);
}

HP_INLINE void blend_store_as(const vf *sum, int vectors, hp_type type, void *out, bool stream,
                              int64_t at, int64_t lanes)
{
    HP_UNROLL
    for (int64_t v = 0; v < vectors; v++)
        store_values(type, out, at + v * LANES, sum[v], lanes, stream);
}

/* Chooses once for all the vectors. */
HP_INLINE void blend_store(const vf *sum, int vectors, hp_row out, int64_t at, int64_t lanes)
{
    if (out.type == HP_F32 && !out.stream)
        blend_store_as(sum, vectors, HP_F32, out.data, false, at, lanes);
    else if (out.type == HP_F32)
        blend_store_as(sum, vectors, HP_F32, out.data, true, at, lanes);
    else if (!out.stream)
        blend_store_as(sum, vectors, HP_F16, out.data, false, at, lanes);
    else
        blend_store_as(sum, vectors, HP_F16, out.data, true, at, lanes);
}

/* Any block. `lanes` is under LANES only for a single vector. */
HP_INLINE void blend_vectors(const hp_blend *job, hp_type type, hp_row out, int64_t at, int vectors,
                             int64_t lanes)
{
    vf sum[BLEND_VECTORS];
    start_sums(sum, vectors, job->start, at, lanes);
    int k = 0, plain = vectors > 1 && job->leading < job->count ? job->leading : job->count;
    for (; k < plain; k++)
        blend_tap(sum, vectors, type, job->row[k], vf_set(job->weight[k]), at, lanes);
    for (; vectors > 1 && k < job->count; k++) {
        blend_prefetch(vectors, type, job->row[k], at, job->ahead);
        blend_tap(sum, vectors, type, job->row[k], vf_set(job->weight[k]), at, lanes);
    }
    add_carries(sum, vectors, job, job->carries, at, lanes);
    blend_store(sum, vectors, out, at, lanes);
}

/* A constant number of taps, held in registers, with nothing prefetched but the output. Each row
 * has loads of its own here, which the processor's prefetchers follow. Returns how far it got. */
HP_INLINE int64_t blend_short(const hp_blend *job, hp_type type, int taps, bool continues,
                              hp_row out, int64_t count)
{
    const int64_t stretch = (int64_t)SHORT_BLEND_VECTORS * LANES;
    const int out_bytes = hp_type_bytes(out.type), carries = continues ? job->carries : 0;
    const float *start = continues ? job->start : NULL;
    const void *row[SHORT_BLEND_TAPS];
    vf weight[SHORT_BLEND_TAPS], sum[SHORT_BLEND_VECTORS];
    HP_UNROLL
    for (int k = 0; k < taps; k++) {
        row[k] = job->row[k];
        weight[k] = vf_set(job->weight[k]);
    }
    int64_t at = 0;
    for (; at + stretch <= count; at += stretch) {
        if (!continues && !out.stream) /* a store has to wait for its line like a load */
            prefetch_ahead(out.data, at * out_bytes, stretch * 4);
        start_sums(sum, SHORT_BLEND_VECTORS, start, at, LANES);
        HP_UNROLL
        for (int k = 0; k < taps; k++)
            blend_tap(sum, SHORT_BLEND_VECTORS, type, row[k], weight[k], at, LANES);
        add_carries(sum, SHORT_BLEND_VECTORS, job, carries, at, LANES);
        blend_store(sum, SHORT_BLEND_VECTORS, out, at, LANES);
    }
    return at;
}

/* Growing spends its time in two or four taps on their own, and a strong shrink in sweeps of fp32.
 */
HP_INLINE int64_t blend_unrolled(const hp_blend *job, hp_type type, hp_row out, int64_t count)
{
    if (type == HP_U8 || job->leading < job->count)
        return 0;
    bool alone = !job->start && job->carries == 0;
    if (alone && job->count == 2)
        return blend_short(job, type, 2, false, out, count);
    if (alone && job->count == 4)
        return blend_short(job, type, 4, false, out, count);
    if (type == HP_F32 && job->count == HP_SWEEP / 2)
        return blend_short(job, type, HP_SWEEP / 2, true, out, count);
    if (type == HP_F32 && job->count == HP_SWEEP)
        return blend_short(job, type, HP_SWEEP, true, out, count);
    return 0;
}

HP_INLINE void blend_from(const hp_blend *job, hp_type type, hp_row out, int64_t count)
{
    const int64_t stretch = (int64_t)BLEND_VECTORS * LANES;
    const int64_t whole = streamable(out, count);
    const bool may_overlap = !out.stream && job->start != out.data;
    if (whole < count)
        prefetch(out.data, whole * hp_type_bytes(out.type));
    int64_t at = blend_unrolled(job, type, out, whole);
    for (; at + stretch <= whole; at += stretch)
        blend_vectors(job, type, out, at, BLEND_VECTORS, LANES);
    for (; at + LANES <= count; at += LANES) {
        out.stream &= at < whole;
        blend_vectors(job, type, out, at, 1, LANES);
    }
    /* The last whole vector, overlapping the one before, is quicker than a part of one. It would
     * pull a streamed line back into the cache, though, and add twice to a sum in place. */
    if (at < count && at > 0 && may_overlap)
        blend_vectors(job, type, out, count - LANES, 1, LANES);
    else if (at < count)
        blend_vectors(job, type, out, at, 1, count - at);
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
