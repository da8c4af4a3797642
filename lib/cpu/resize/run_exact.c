/* Runs one pass of an integer filter. */
#include <string.h>

#include "cpu/resize/horizontal.h"
#include "cpu/runners.h"

enum { TILE_COLUMNS = 4096 };

static bool runs_fit(const hp_taps *taps, int64_t run)
{
    for (int64_t i = 0; i + run <= taps->outputs; i += run)
        if (taps->first[i + run - 1] + 2 - taps->first[i] > 4 * run)
            return false;
    return true;
}

static bool prepare_interpolation(hp_cpu_plan *cpu, hp_arena *arena, hp_error *error)
{
    const hp_taps *taps = &cpu->plan->exact.taps;
    int run = cpu->plan->in.interleaved ? 1 : runs_fit(taps, 4) ? 4 : runs_fit(taps, 2) ? 2 : 1;
    int32_t *weight = hp_arena_alloc(arena, taps->outputs, 2 * sizeof *weight, error);
    if (!weight)
        return false;
    int32_t *order = weight + taps->outputs;
    for (int64_t i = 0; i < taps->outputs; i++) {
        int64_t start = i & -run;
        uint32_t place = (uint32_t)(start % 4 * 4 + taps->first[i] - taps->first[start]);
        weight[i] = taps->fixed[2 * i] | taps->fixed[2 * i + 1] << 16;
        order[i] = (int32_t)(0x80008000u | place | (place + 1) << 16);
    }
    cpu->two_taps = (hp_two_taps){taps, weight, run, order};
    return true;
}

bool hp_cpu_prepare_exact(hp_cpu_plan *cpu, hp_arena *arena, hp_error *error)
{
    const hp_exact_plan *exact = &cpu->plan->exact;
    cpu->scratch_bytes = exact->taps.taps * (int64_t)sizeof(void *);
    if (exact->axis != HP_AXIS_W)
        return true;
    if (exact->rule == HP_EXACT_OPENCV_FIRST)
        return prepare_interpolation(cpu, arena, error);
    cpu->least_rows = HP_FILTER_ROWS;
    return hp_horizontal_prepare(cpu, &exact->taps, TILE_COLUMNS, arena, error);
}

/* The band's rows are counted through all its planes, to fill the filter however few they are. */
static void filter_rows(const hp_cpu_plan *cpu, const hp_band *band)
{
    int64_t height = hp_range_size(band->rows), total = height * hp_tensor_planes(&cpu->plan->out);
    for (int64_t first = 0; first < total; first += HP_FILTER_ROWS) {
        int count = (int)hp_min(total - first, HP_FILTER_ROWS);
        uint8_t *in[HP_FILTER_ROWS];
        hp_row out[HP_FILTER_ROWS];
        bool evenly_spaced = count == HP_FILTER_ROWS;
        for (int i = 0; i < count; i++) {
            int64_t plane = (first + i) / height, y = band->rows.first + (first + i) % height;
            in[i] = hp_band_in(band, plane, y, 0).data;
            out[i] = hp_band_out(band, plane, y);
            evenly_spaced &= in[i] - in[0] == i * band->in->row_stride;
        }
        for (const hp_tile *tile = cpu->tiles; tile < cpu->tiles + cpu->tile_count; tile++) {
            hp_filter filter = hp_horizontal_start(cpu, band, cpu->plan->out.type);
            int64_t width = hp_range_size(tile->columns);
            bool in_place = evenly_spaced && width >= HP_FILTER_BYTES &&
                            hp_round_up(tile->columns.end, 2) <= cpu->plan->in.shape.w;
            filter.tile = *tile;
            for (; filter.rows < count; filter.rows++) {
                if (!in_place)
                    memcpy(hp_horizontal_line(&filter), in[filter.rows] + tile->columns.first,
                           width);
                filter.out[filter.rows] = hp_row_from(out[filter.rows], tile->outputs.first).data;
            }
            if (in_place) {
                filter.lines = in[0] + tile->columns.first;
                filter.stride = band->in->row_stride;
            }
            cpu->kernels->filter_exact(&filter);
        }
    }
}

static void interpolate_row(const hp_cpu_plan *cpu, const hp_band *band, int64_t plane, int64_t y)
{
    cpu->kernels->interpolate(&(hp_interpolation){
        .table = cpu->two_taps,
        .in = hp_band_in(band, plane, y, 0).data,
        .width = cpu->plan->in.shape.w,
        .channels = hp_tensor_pixel_samples(&cpu->plan->in),
        .ahead = (hp_min(hp_range_size(band->rows), 2) + band->skipped) * band->in->row_stride,
        .out = hp_band_out(band, plane, y).data,
        .out_stride = hp_band_out_channel_stride(band),
    });
}

static void blend_row(const hp_cpu_plan *cpu, const hp_band *band, int64_t plane, int64_t y)
{
    const hp_exact_plan *exact = &cpu->plan->exact;
    const hp_taps *taps = &exact->taps;
    hp_shape shape = cpu->plan->out.shape;
    bool vertical = exact->axis == HP_AXIS_H;
    int64_t output = vertical ? y : plane / shape.d;
    const void **rows = band->scratch;
    for (int64_t k = 0; k < taps->taps; k++) {
        int64_t input = taps->first[output] + hp_min(k, taps->count[output] - 1);
        rows[k] = vertical ? hp_band_in(band, plane, input, 0).data
                           : hp_band_in(band, input * shape.d + plane % shape.d, y, 0).data;
    }
    cpu->kernels->blend_exact(exact->rule, rows, taps->fixed + output * taps->taps, taps->taps,
                              hp_band_out(band, plane, y).data, shape.w);
}

int64_t hp_cpu_run_exact(const hp_cpu_plan *cpu, const hp_band *band)
{
    const hp_plan *plan = cpu->plan;
    bool interpolates = plan->exact.rule == HP_EXACT_OPENCV_FIRST;
    if (plan->exact.axis == HP_AXIS_W && !interpolates) {
        filter_rows(cpu, band);
        return 0;
    }
    for (int64_t plane = 0; plane < hp_tensor_planes(interpolates ? &plan->in : &plan->out);
         plane++)
        for (int64_t y = band->rows.first; y < band->rows.end; y++)
            (interpolates ? interpolate_row : blend_row)(cpu, band, plane, y);
    return 0;
}
