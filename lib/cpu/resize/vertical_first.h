/* A resize whose vertical pass comes first, as suits one that removes rows, or is the only pass. It
 * goes a few rows of a panel at a time, so that what lies between the passes stays in cache. */
#ifndef HP_CPU_RESIZE_VERTICAL_FIRST_H
#define HP_CPU_RESIZE_VERTICAL_FIRST_H

#include "cpu/band.h"
#include "cpu/prepared_plan.h"

/* For such a resize, these keep the contracts in cpu/runners.h. There is no tally. */
bool hp_vertical_first_prepare(hp_cpu_plan *cpu, hp_arena *arena, hp_error *error);
void hp_vertical_first_run(const hp_cpu_plan *cpu, const hp_band *band);

/* Whether a resize is of this kind, and is quicker on interleaved pixels than on planes made from
 * them. `streamed` says that its input will come a band at a time. */
bool hp_vertical_first_reads_pixels(const hp_plan *plan, bool streamed);

/* Whether `plan` is a resize in which each output row sums so many input rows that they are better
 * not held in memory together. */
bool hp_cpu_is_strong_shrink(const hp_plan *plan);

/* Runs a strong shrink in place of hp_cpu_run, with the same bits. It takes the input's rows in
 * order, and keeps only the partial sums of unfinished outputs. One thread may use it at a time. */
typedef struct {
    const hp_cpu_plan *cpu;
    float *sums; /* by panel, plane, unfinished output row and level (see cpu/resize/sum.h) */
} hp_cpu_accumulator;

/* Fills in `accumulator` for `cpu`, a prepared strong shrink, with its sums in `arena`. Both must
 * outlive it. Returns false, with `error` set, if memory runs out. */
bool hp_cpu_accumulator_prepare(hp_cpu_accumulator *accumulator, const hp_cpu_plan *cpu,
                                hp_arena *arena, hp_error *error);

/* How many output rows of an item are finished once its first `rows` input rows have been added.
 * This depends on the plan alone, so any thread may ask at any time. */
int64_t hp_cpu_accumulator_finished(const hp_cpu_accumulator *accumulator, int64_t rows);

/* Adds `band->rows`, which here are input rows: the next ones of the item, or the first ones of the
 * next item. Writes the output rows that they finish, which `band->out` must reach. */
void hp_cpu_accumulator_add(const hp_cpu_accumulator *accumulator, const hp_band *band);

#endif
