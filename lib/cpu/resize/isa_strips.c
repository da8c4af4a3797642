/* The vertical pass that feeds the horizontal one directly, for one instruction set. It goes down
 * the rows in one narrow strip. Each row is loaded and widened once, and kept in the nearest cache
 * for the outputs that share it. */
#include "cpu/kernel_table.h"

#include "cpu/resize/kernel_columns.h"

#if LANES > 1
enum {
    VECTORS = HP_STRIP_VECTORS,
    AHEAD = 128 + 2 * STRIP_WIDTH, /* in bytes; many rows are prefetched, so none goes far */
};

/* A row of the strip, in floats. For an estimate it is two rows, in pairs of 16-bit integers. */
typedef vi strip_row[VECTORS];

typedef struct {
    const void *const *row;
    int64_t at, ahead; /* where the strip starts in a row, and what to prefetch */
    strip_row *ring;   /* has row, or pair, number k at place k & mask */
    uint64_t mask, widened;
} strip;

HP_INLINE const uint8_t *start_row(const strip *self, uint64_t k)
{
    const uint8_t *row = (const uint8_t *)self->row[k] + self->at;
    HP_UNROLL
    for (int line = 0; line < STRIP_WIDTH; line += HP_ALIGNMENT)
        prefetch(row, self->ahead + line);
    return row;
}

/* AVX-512, the one set with 16 lanes, has a shorter way still than levels_times_256. */
enum { SCALE = LANES == 16 ? 1 : 256 };

HP_INLINE vf load_scaled(const uint8_t *from)
{
    return SCALE == 1 ? load_values(HP_U8, from, 0, LANES) : levels_times_256(vi_load_u8(from));
}

/* Sets `sum` to that of one block: the rows from `k` to `end`. */
HP_INLINE void sum_block(strip *self, uint64_t k, uint64_t end, const float *weight, vf *sum)
{
    HP_UNROLL
    for (int v = 0; v < VECTORS; v++)
        sum[v] = vf_set(-0.0f);
    for (const uint64_t held = end < self->widened ? end : self->widened; k < held; k++, weight++) {
        const vi *values = self->ring[k & self->mask];
        HP_UNROLL
        for (int v = 0; v < VECTORS; v++)
            sum[v] = vf_fma(vf_set(*weight), vf_from_bits(values[v]), sum[v]);
    }
    for (; k < end; self->widened = ++k, weight++) {
        const uint8_t *row = start_row(self, k);
        const vf factor = vf_set(*weight);
        vi *kept = self->ring[k & self->mask];
        HP_UNROLL
        for (int64_t v = 0; v < VECTORS; v++) {
            vf values = vf_in_register(load_scaled(row + v * LANES));
            kept[v] = vi_from_bits(values);
            sum[v] = vf_fma(factor, values, sum[v]);
        }
    }
}

HP_INLINE void sum_line(strip *self, const hp_strip_line *y, vf *line)
{
    _Static_assert(HP_STRIP_TAPS <= 4 * HP_BLOCK, "the blocks have two levels");
    vf sum[VECTORS], pending[2][VECTORS];
    const uint64_t end = y->first + y->count;
    if (y->count <= HP_BLOCK)
        sum_block(self, y->first, end, y->weight, sum);
    for (uint64_t block = 0, k = y->first; y->count > HP_BLOCK; block++, k += HP_BLOCK) {
        const bool last = k + HP_BLOCK >= end;
        sum_block(self, k, last ? end : k + HP_BLOCK, y->weight + block * HP_BLOCK, sum);
        const uint64_t carries = last ? block : block & 1;
        for (uint64_t levels = carries; levels; levels &= levels - 1) {
            HP_UNROLL
            for (int v = 0; v < VECTORS; v++)
                sum[v] += pending[__builtin_ctzll(levels)][v];
        }
        if (last)
            break;
        HP_UNROLL
        for (int v = 0; v < VECTORS; v++)
            pending[carries][v] = sum[v];
    }
    HP_UNROLL
    for (int v = 0; v < VECTORS; v++)
        line[v] = sum[v] * vf_set(1.0f / SCALE);
}

/* Leaves the quads of each four vectors in the order of vi_zip_bytes. */
HP_INLINE void estimate_line(strip *self, const hp_strip_line *y, vf *line)
{
    vi sum[VECTORS];
    HP_UNROLL
    for (int v = 0; v < VECTORS; v++)
        sum[v] = vi_set(0);
    const int16_t *weight = y->rounded - y->first % 2;
    uint64_t k = y->first / 2;
    for (; k < self->widened; k++, weight += 2) {
        const vi *pairs = self->ring[k & self->mask], factors = vi_set_pair(weight);
        HP_UNROLL
        for (int v = 0; v < VECTORS; v++)
            sum[v] += vi_dot_pairs(pairs[v], factors);
    }
    for (self->widened = (y->first + y->count + 1) / 2; k < self->widened; k++, weight += 2) {
        const uint8_t *upper = start_row(self, 2 * k);
        const uint8_t *lower = start_row(self, 2 * k + 1);
        const vi factors = vi_set_pair(weight);
        vi *kept = self->ring[k & self->mask];
        HP_UNROLL
        for (int64_t load = 0; load < VECTORS / 4; load++) {
            vi pairs[4];
            vi_zip_bytes(vi_load_once(upper + load * sizeof(vi)),
                         vi_load_once(lower + load * sizeof(vi)), pairs);
            HP_UNROLL
            for (int v = 0; v < 4; v++) {
                kept[4 * load + v] = pairs[v];
                sum[4 * load + v] += vi_dot_pairs(pairs[v], factors);
            }
        }
    }
    HP_UNROLL
    for (int v = 0; v < VECTORS; v++)
        line[v] = vf_from_int(sum[v]);
}

HP_INLINE void blend_strip_as(const hp_strips *job, bool estimate, int64_t at, float *columns)
{
    strip_row ring[HP_STRIP_TAPS];
    const uint64_t places = estimate ? job->taps / 2 + 1 : job->taps;
    strip self = {job->row, at, at + AHEAD < job->width ? AHEAD : AHEAD - job->width + job->below,
                  ring, ~(uint64_t)0 >> __builtin_clzll((places - 1) | 1)};
    vf lines[COLUMN][VECTORS];
    for (int y = 0; y < job->lines; y++) {
        if (estimate)
            estimate_line(&self, &job->line[y], lines[y]);
        else
            sum_line(&self, &job->line[y], lines[y]);
    }
    if (job->lines < COLUMN)
        memset(lines[job->lines], 0, (COLUMN - job->lines) * sizeof *lines);
    for (int64_t x = 0; x < STRIP_WIDTH; x += 4 * (int64_t)LANES) {
        HP_UNROLL
        for (int64_t quad = 0; quad < LANES; quad++) {
            const int64_t place = estimate ? quad % 4 * (LANES / 4) + quad / 4 : quad;
            transpose_four((const float *)lines + x + 4 * place, sizeof *lines,
                           columns + (x + 4 * quad) * COLUMN);
        }
    }
}

void HP_KERNEL(blend_strip)(const hp_strips *job, int64_t at, float *columns)
{
    if (job->estimates)
        blend_strip_as(job, true, at, columns);
    else
        blend_strip_as(job, false, at, columns);
}
#endif
