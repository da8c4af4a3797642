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

/* Sets `across` and `columns`, the tables counting from the first of those columns. */
bool hp_cpu_arrange_taps(hp_cpu_plan *cpu, const hp_taps *taps, hp_arena *arena, hp_error *error);

/* Row y of the band's item, from column x on. */
static inline hp_row hp_band_in(const hp_band *band, int64_t plane, int64_t y, int64_t x)
{
    const hp_tensor *tensor = &band->in->tensor;
    uint8_t *row = hp_view_row(band->in, plane, band->item * tensor->shape.h + y);
    int64_t sample = tensor->interleaved ? x * tensor->shape.c : x;
    return (hp_row){row + sample * hp_type_bytes(tensor->type), tensor->type, false};
}

static inline hp_row hp_band_out(const hp_band *band, int64_t plane, int64_t y)
{
    const hp_tensor *tensor = &band->out->tensor;
    return (hp_row){hp_view_row(band->out, plane, band->item * tensor->shape.h + y), tensor->type,
                    band->out->uncached};
}

/* The conversion that changes no value between readable and float types. */
static const hp_convert_plan hp_plain_conversion = {.in_range = 255, .out_range = 1};

#endif
