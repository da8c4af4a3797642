/* What the files of the CPU back end share: a pair of functions for each kind of plan. */
#ifndef HP_CPU_RUNNERS_H
#define HP_CPU_RUNNERS_H

#include "cpu/cpu.h"

bool hp_cpu_prepare_convert(hp_cpu_plan *cpu, hp_arena *arena, hp_error *error);
bool hp_cpu_prepare_remap(hp_cpu_plan *cpu, hp_arena *arena, hp_error *error);
bool hp_cpu_prepare_resize(hp_cpu_plan *cpu, hp_arena *arena, hp_error *error);
bool hp_cpu_prepare_mix(hp_cpu_plan *cpu, hp_arena *arena, hp_error *error);
bool hp_cpu_prepare_exact(hp_cpu_plan *cpu, hp_arena *arena, hp_error *error);
bool hp_cpu_prepare_point(hp_cpu_plan *cpu, hp_arena *arena, hp_error *error);

int64_t hp_cpu_run_convert(const hp_cpu_plan *cpu, const hp_band *band);
int64_t hp_cpu_run_remap(const hp_cpu_plan *cpu, const hp_band *band);
int64_t hp_cpu_run_resize(const hp_cpu_plan *cpu, const hp_band *band);
int64_t hp_cpu_run_mix(const hp_cpu_plan *cpu, const hp_band *band);
int64_t hp_cpu_run_exact(const hp_cpu_plan *cpu, const hp_band *band);
int64_t hp_cpu_run_point(const hp_cpu_plan *cpu, const hp_band *band);
int64_t hp_cpu_run_fill(const hp_cpu_plan *cpu, const hp_band *band);

/* Row y of the band's item, from column x on. */
static inline hp_row hp_band_in(const hp_band *band, int64_t plane, int64_t y, int64_t x)
{
    const hp_tensor *tensor = &band->in->tensor;
    uint8_t *row = hp_view_row(band->in, plane, band->item * tensor->shape.h + y);
    int64_t sample = tensor->interleaved ? x * tensor->shape.c : x;
    return (hp_row){row + sample * hp_type_bytes(tensor->type), tensor->type, false};
}

/* The same for `count` rows from y on. */
static inline void hp_band_in_rows(const hp_band *band, int64_t plane, int64_t y, int64_t x,
                                   int64_t count, const void **rows)
{
    const hp_view *view = band->in;
    const uint8_t *row = hp_band_in(band, plane, y, x).data;
    int64_t until_wrap = view->capacity - hp_view_slot(view, band->item * view->tensor.shape.h + y);
    for (int64_t k = 0; k < count; k++)
        rows[k] = row + (k < until_wrap ? k : k - view->capacity) * view->row_stride;
}

static inline hp_row hp_band_out(const hp_band *band, int64_t plane, int64_t y)
{
    const hp_tensor *tensor = &band->out->tensor;
    return (hp_row){hp_view_row(band->out, plane, band->item * tensor->shape.h + y), tensor->type,
                    band->out->uncached};
}

/* A planar row from sample x on. To keep streaming, that must start a cache line. */
static inline hp_row hp_row_from(hp_row row, int64_t x)
{
    row.data = (uint8_t *)row.data + x * hp_type_bytes(row.type);
    return row;
}

/* The conversion that changes no value between readable and float types. */
static const hp_convert_plan hp_plain_conversion = {.in_range = 255, .out_range = 1};

#endif
