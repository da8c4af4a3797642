/* Runs plans that join tiles into pictures, by bands or on a canvas. */
#include <string.h>

#include "cpu/runners.h"
#include "cpu/tiles/stitch_canvas.h"

bool hp_cpu_prepare_stitch(hp_cpu_plan *cpu, hp_arena *arena, hp_error *error)
{
    (void)arena, (void)error;
    if (cpu->plan->stitch.blends)
        cpu->scratch_bytes = cpu->plan->out.shape.w * (int64_t)sizeof(float);
    return true;
}

/* Takes `in`, which is row `y` of the tile at `place`, into the means of a whole output row. */
static void add_row(const hp_cpu_plan *cpu, hp_tile_place place, int64_t y, hp_row in, float *means)
{
    const hp_stitch_plan *stitch = &cpu->plan->stitch;
    const hp_tiling *across = &stitch->tiling[HP_AXIS_W], *down = &stitch->tiling[HP_AXIS_H];
    int32_t left = hp_tiling_start(across, place.index[HP_AXIS_W]);
    hp_stitch_row row = {
        .in = in,
        .weight = stitch->weight[HP_AXIS_W],
        .before = stitch->before[HP_AXIS_W] + (int64_t)place.index[HP_AXIS_W] * across->size,
        .total = stitch->total + left,
        .row_weight = stitch->weight[HP_AXIS_H][y],
        .row_before = stitch->before[HP_AXIS_H][(int64_t)place.index[HP_AXIS_H] * down->size + y],
    };
    cpu->kernels->stitch(&row, means + left, across->size);
}

static void write_row(const hp_cpu_plan *cpu, float *means, hp_row out)
{
    cpu->kernels->convert(&hp_plain_conversion, (hp_row){means, HP_F32, false}, out,
                          cpu->plan->out.shape.w);
}

/* Copies the part of `in`, a row of a tile in `column`, that is nearer its centre than another's.
 */
static void copy_own_part(const hp_tiling *across, int32_t column, hp_row in, hp_row out)
{
    int64_t first = hp_tiling_seam(across, column), end = hp_tiling_seam(across, column + 1);
    memcpy(hp_row_from(out, first).data,
           hp_row_from(in, first - hp_tiling_start(across, column)).data,
           (end - first) * hp_type_bytes(out.type));
}

static void stitch_row(const hp_cpu_plan *cpu, const hp_band *band, int64_t plane, int32_t y)
{
    const hp_stitch_plan *stitch = &cpu->plan->stitch;
    const hp_tiling *across = &stitch->tiling[HP_AXIS_W], *down = &stitch->tiling[HP_AXIS_H];
    hp_range rows = hp_stitch_sources(stitch, HP_AXIS_H, y);
    hp_row out = hp_band_out(band, plane, y);
    for (int32_t row = (int32_t)rows.first; row < rows.end; row++) {
        int64_t within = y - hp_tiling_start(down, row);
        for (int32_t column = 0; column < across->count; column++) {
            hp_tile_place place = {band->item, {column, row}};
            hp_band tile = {.in = band->in, .item = hp_tiling_item(stitch->tiling, place)};
            hp_row in = hp_band_in(&tile, plane, within, 0);
            if (stitch->blends)
                add_row(cpu, place, within, in, band->scratch);
            else
                copy_own_part(across, column, in, out);
        }
    }
    if (stitch->blends)
        write_row(cpu, band->scratch, out);
}

int64_t hp_cpu_run_stitch(const hp_cpu_plan *cpu, const hp_band *band)
{
    for (int64_t plane = 0; plane < hp_tensor_planes(&cpu->plan->out); plane++)
        for (int64_t y = band->rows.first; y < band->rows.end; y++)
            stitch_row(cpu, band, plane, (int32_t)y);
    return 0;
}

int64_t hp_cpu_canvas_bytes(const hp_plan *plan)
{
    hp_shape shape = plan->out.shape;
    shape.n = 1;
    shape.h = plan->in.shape.h;
    return hp_mul(hp_shape_count(&shape), sizeof(float));
}

bool hp_cpu_canvas_is_smaller(const hp_plan *plan)
{
    if (plan->kind != HP_PLAN_STITCH || !plan->stitch.blends)
        return false;
    const hp_tiling *down = &plan->stitch.tiling[HP_AXIS_H];
    hp_shape held = plan->in.shape;
    held.n = 0;
    for (int32_t row = 0; row < down->count; row++) {
        hp_range rows = hp_tiling_covering(down, hp_tiling_start(down, row));
        held.n = hp_max(held.n, (rows.end - rows.first) * plan->stitch.tiling[HP_AXIS_W].count);
    }
    return hp_cpu_canvas_bytes(plan) < hp_mul(hp_shape_count(&held), hp_type_bytes(plan->in.type));
}

bool hp_cpu_canvas_prepare(hp_cpu_canvas *canvas, const hp_cpu_plan *cpu, hp_arena *arena,
                           hp_error *error)
{
    canvas->cpu = cpu;
    hp_tensor means = {cpu->plan->out.shape, HP_F32, false};
    return hp_view_alloc(&canvas->means, &means, cpu->plan->in.shape.h, arena, error);
}

static float *means_of(const hp_cpu_canvas *canvas, int64_t plane, int64_t y)
{
    return (float *)hp_view_row(&canvas->means, plane, y % canvas->means.capacity);
}

void hp_cpu_canvas_add(const hp_cpu_canvas *canvas, const hp_view *in, hp_range rows)
{
    const hp_plan *plan = canvas->cpu->plan;
    const hp_tiling *tiling = plan->stitch.tiling;
    for (int64_t row = rows.first; row < rows.end; row++) {
        hp_tile_place place = hp_tiling_place(tiling, row / plan->in.shape.h);
        int64_t within = row % plan->in.shape.h;
        int64_t y = hp_tiling_start(&tiling[HP_AXIS_H], place.index[HP_AXIS_H]) + within;
        for (int64_t plane = 0; plane < hp_tensor_planes(&plan->in); plane++)
            add_row(canvas->cpu, place, within,
                    (hp_row){hp_view_row(in, plane, row), plan->in.type, false},
                    means_of(canvas, plane, y));
    }
}

void hp_cpu_canvas_write(const hp_cpu_canvas *canvas, const hp_view *out, hp_range rows)
{
    const hp_tensor *tensor = &canvas->cpu->plan->out;
    for (int64_t plane = 0; plane < hp_tensor_planes(tensor); plane++)
        for (int64_t row = rows.first; row < rows.end; row++)
            write_row(canvas->cpu, means_of(canvas, plane, row % tensor->shape.h),
                      (hp_row){hp_view_row(out, plane, row), tensor->type, out->uncached});
    if (out->uncached)
        canvas->cpu->kernels->fence();
}
