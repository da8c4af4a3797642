/* The CPU back end: runs a plan on some rows of a view. */
#ifndef HP_CPU_CPU_H
#define HP_CPU_CPU_H

#include "cpu/kernels.h"

/* A plan made ready for one kernel table. Immutable, so any number of threads may run it. */
typedef struct {
    const hp_plan *plan;
    const hp_kernels *kernels;
    int64_t scratch_bytes; /* for each thread, aligned to HP_ALIGNMENT */
    int64_t least_rows; /* bands are best a multiple of this; others repeat work or waste lanes */

    /* The horizontal pass, of a resize or an exact plan. */
    const hp_taps *across;
    hp_grouped_taps grouped;
    hp_pair_taps paired;
    hp_tile *tiles;
    int64_t tile_count, tile_columns, tile_outputs; /* the last two are the most of any tile */

    /* The rows that a resize holds in a ring: filtered inputs, or the partial sums of the outputs
     * that sweeps have under way. 0 if it needs neither. */
    int64_t live;

    /* A remap's output columns: those that are not the constant, and those copied in one piece. */
    hp_range filled, straight;
} hp_cpu_plan;

/* Rows `rows` of item `item`, in every plane. The views reach the rows that are needed. */
typedef struct {
    const hp_view *in, *out;
    int64_t item;
    hp_range rows;
    void *scratch;
} hp_band;

bool hp_cpu_prepare(hp_cpu_plan *cpu, const hp_plan *plan, const hp_kernels *kernels,
                    hp_arena *arena, hp_error *error);

/* Makes a band of the output, and returns the plan's tally for it. */
int64_t hp_cpu_run(const hp_cpu_plan *cpu, const hp_band *band);

/* A strong vertical shrink can instead be fed its input in order, so that no tap window is ever
 * in memory whole. The bits are the same. */
typedef struct {
    const hp_cpu_plan *cpu;
    float *sums; /* pending: by tile, plane, output row under way and level */
} hp_cpu_feed;

bool hp_cpu_is_strong_shrink(const hp_plan *plan);
bool hp_cpu_feed_prepare(hp_cpu_feed *feed, const hp_cpu_plan *cpu, hp_arena *arena,
                         hp_error *error);

/* How many output rows of an item are finished once its first `rows` input rows have been fed. */
int64_t hp_cpu_feed_finished(const hp_cpu_feed *feed, int64_t rows);

/* Here the band's rows are the next input rows. */
void hp_cpu_feed_run(const hp_cpu_feed *feed, const hp_band *band);

#endif
