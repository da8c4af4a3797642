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

/* For each sample, pairs the sum of the rows from `k` to `end` with the sum of that sum after each
 * row. Of each four vectors, the first two have a quad's even bytes, and the others its odd ones.
 */
HP_INLINE void sum_ramp(const strip *self, uint64_t k, uint64_t end, vi *pairs)
{
    /* `both` adds two bytes as one number, and the odd one is taken out of that afterwards. */
    vh both[VECTORS / 4][2] = {0}, odd[VECTORS / 4][2] = {0};
    for (; k < end; k++) {
        const uint8_t *row = start_row(self, k);
        HP_UNROLL
        for (int64_t load = 0; load < VECTORS / 4; load++) {
            const vh bytes = (vh)vi_load_once(row + load * sizeof(vi));
            both[load][1] += both[load][0] += bytes;
            odd[load][1] += odd[load][0] += bytes >> 8;
        }
    }
    HP_UNROLL
    for (int64_t load = 0; load < VECTORS / 4; load++) {
        vi_zip_halves((vi)(both[load][0] - (odd[load][0] << 8)),
                      (vi)(both[load][1] - (odd[load][1] << 8)), pairs + 4 * load);
        vi_zip_halves((vi)odd[load][0], (vi)odd[load][1], pairs + 4 * load + 2);
    }
}

HP_INLINE void estimate_by_ramps(const strip *self, const hp_strips *job, vf (*lines)[VECTORS])
{
    vi risen[VECTORS] = {0}, pairs[VECTORS];
    for (int y = 0; y < job->lines; y++) {
        const hp_strip_line *line = &job->line[y], *next = line + (y + 1 < job->lines);
        const uint64_t split = line->first + line->ramps.split;
        if (!line->follows) {
            sum_ramp(self, line->first + line->ramps.start, split, pairs);
            HP_UNROLL
            for (int v = 0; v < VECTORS; v++)
                risen[v] = vi_dot_pairs(pairs[v], vi_set_pair(line->ramps.rising));
        }
        sum_ramp(self, split, line->first + line->count, pairs);
        const vi falling = vi_set_pair(line->ramps.falling),
                 rising = vi_set_pair(next->ramps.rising);
        HP_UNROLL
        for (int v = 0; v < VECTORS; v++) {
            lines[y][v] = vf_from_int(risen[v] + vi_dot_pairs(pairs[v], falling));
            risen[v] = vi_dot_pairs(pairs[v], rising);
        }
    }
}

typedef enum { IN_FP32, BY_PAIRS, BY_RAMPS } strip_method;

HP_INLINE void blend_strip_as(const hp_strips *job, strip_method method, int64_t at, float *columns)
{
    strip_row ring[HP_STRIP_TAPS];
    const uint64_t places = method == BY_PAIRS ? job->taps / 2 + 1 : job->taps;
    strip self = {job->row, at, at + AHEAD < job->width ? AHEAD : AHEAD - job->width + job->below,
                  ring, ~(uint64_t)0 >> __builtin_clzll((places - 1) | 1)};
    vf lines[COLUMN][VECTORS];
    if (method == BY_RAMPS)
        estimate_by_ramps(&self, job, lines);
    for (int y = 0; method != BY_RAMPS && y < job->lines; y++) {
        if (method == BY_PAIRS)
            estimate_line(&self, &job->line[y], lines[y]);
        else
            sum_line(&self, &job->line[y], lines[y]);
    }
    if (job->lines < COLUMN)
        memset(lines[job->lines], 0, (COLUMN - job->lines) * sizeof *lines);
    for (int64_t x = 0; x < STRIP_WIDTH; x += 4 * (int64_t)LANES) {
        HP_UNROLL
        for (int64_t quad = 0; quad < LANES; quad++) {
            const int64_t place = method == IN_FP32 ? quad : quad % 4 * (LANES / 4) + quad / 4;
            const int64_t column =
                method == BY_RAMPS ? quad / 4 * 16 + quad % 2 * 8 + quad / 2 % 2 : 4 * quad;
            transpose_four((const float *)lines + x + 4 * place, sizeof *lines,
                           columns + (x + column) * COLUMN, method == BY_RAMPS ? 2 : 1);
        }
    }
}

void HP_KERNEL(blend_strip)(const hp_strips *job, int64_t at, float *columns)
{
    if (!job->estimates)
        blend_strip_as(job, IN_FP32, at, columns);
    else if (job->line->rounded)
        blend_strip_as(job, BY_PAIRS, at, columns);
    else
        blend_strip_as(job, BY_RAMPS, at, columns);
}
#endif
