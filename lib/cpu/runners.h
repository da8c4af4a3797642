/* The functions that cpu.c calls for each kind of plan. Each is in a run_*.c, which walks a band's
 * rows and hands them to kernels. */
#ifndef HP_CPU_RUNNERS_H
#define HP_CPU_RUNNERS_H

#include "cpu/band.h"
#include "cpu/prepared_plan.h"

/* Each finishes `cpu`, which has its `plan`, `kernels` and a default for `least_rows`, and is
 * otherwise zero. Tables go in `arena`. Returns false, with `error` set, if memory runs out. */
bool hp_cpu_prepare_convert(hp_cpu_plan *cpu, hp_arena *arena, hp_error *error);
bool hp_cpu_prepare_remap(hp_cpu_plan *cpu, hp_arena *arena, hp_error *error);
bool hp_cpu_prepare_stitch(hp_cpu_plan *cpu, hp_arena *arena, hp_error *error);
bool hp_cpu_prepare_resize(hp_cpu_plan *cpu, hp_arena *arena, hp_error *error);
bool hp_cpu_prepare_mix(hp_cpu_plan *cpu, hp_arena *arena, hp_error *error);
bool hp_cpu_prepare_exact(hp_cpu_plan *cpu, hp_arena *arena, hp_error *error);
bool hp_cpu_prepare_warp(hp_cpu_plan *cpu, hp_arena *arena, hp_error *error);
bool hp_cpu_prepare_point(hp_cpu_plan *cpu, hp_arena *arena, hp_error *error);

/* Each does what hp_cpu_run promises, apart from the fence after streaming stores. */
int64_t hp_cpu_run_convert(const hp_cpu_plan *cpu, const hp_band *band);
int64_t hp_cpu_run_remap(const hp_cpu_plan *cpu, const hp_band *band);
int64_t hp_cpu_run_patches(const hp_cpu_plan *cpu, const hp_band *band);
int64_t hp_cpu_run_tile(const hp_cpu_plan *cpu, const hp_band *band);
int64_t hp_cpu_run_stitch(const hp_cpu_plan *cpu, const hp_band *band);
int64_t hp_cpu_run_resize(const hp_cpu_plan *cpu, const hp_band *band);
int64_t hp_cpu_run_mix(const hp_cpu_plan *cpu, const hp_band *band);
int64_t hp_cpu_run_exact(const hp_cpu_plan *cpu, const hp_band *band);
int64_t hp_cpu_run_warp(const hp_cpu_plan *cpu, const hp_band *band);
int64_t hp_cpu_run_point(const hp_cpu_plan *cpu, const hp_band *band);
int64_t hp_cpu_run_fill(const hp_cpu_plan *cpu, const hp_band *band);

#endif
