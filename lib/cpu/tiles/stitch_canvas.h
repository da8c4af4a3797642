/* A second way to run a stitch that blends, with the same bits.
 *
 * A band of output needs every tile that covers it, which is up to three whole rows of tiles even
 * for a small overlap. A canvas instead takes the tiles in order, and holds only the means of the
 * picture's rows that one row of tiles covers. */
#ifndef HP_CPU_TILES_STITCH_CANVAS_H
#define HP_CPU_TILES_STITCH_CANVAS_H

#include "cpu/band.h"
#include "cpu/prepared_plan.h"

/* For one thread at a time. */
typedef struct {
    const hp_cpu_plan *cpu;
    hp_view means; /* row y of a picture is row y % capacity */
} hp_cpu_canvas;

/* Whether the plan is a stitch for which a canvas takes less memory than the tiles of a band. */
bool hp_cpu_canvas_is_smaller(const hp_plan *plan);

/* The memory that the canvas of such a plan takes. */
int64_t hp_cpu_canvas_bytes(const hp_plan *plan);

/* `cpu` and `arena` must outlive the canvas. Fails only if memory runs out. */
bool hp_cpu_canvas_prepare(hp_cpu_canvas *canvas, const hp_cpu_plan *cpu, hp_arena *arena,
                           hp_error *error);

/* Takes in `rows` of the tiles, numbered through the batch. All must come, in order. */
void hp_cpu_canvas_add(const hp_cpu_canvas *canvas, const hp_view *in, hp_range rows);

/* Writes `rows` of the output, numbered through the batch. After each row of tiles, and before the
 * next is added, write all that lie above the next. */
void hp_cpu_canvas_write(const hp_cpu_canvas *canvas, const hp_view *out, hp_range rows);

#endif
