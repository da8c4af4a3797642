#include "cpu/warp/run_warp.h"

#include "cpu/runners.h"

bool hp_cpu_warps_bytes(const hp_plan *plan)
{
    const hp_warp_plan *warp = &plan->warp;
    const hp_shape in = plan->in.shape;
    return plan->in.type == HP_U8 && warp->taps == 2 && !warp->field.data && !warp->has_lens &&
           warp->border != HP_BORDER_CIRCULAR && in.c <= HP_MAX_PIXEL_CHANNELS && in.w > 1 &&
           in.h > 1 && plan->out.shape.w >= HP_WARP_BYTES_WIDTH;
}

bool hp_cpu_prepare_warp(hp_cpu_plan *cpu, hp_arena *arena, hp_error *error)
{
    (void)arena, (void)error;
    cpu->scratch_bytes = hp_cpu_warps_bytes(cpu->plan) ? 0 : HP_WARP_SCRATCH_BYTES;
    return true;
}

int64_t hp_cpu_run_warp(const hp_cpu_plan *cpu, const hp_band *band)
{
    if (hp_cpu_warps_bytes(cpu->plan))
        return cpu->kernels->warp_bytes(cpu->plan, band->in, band->out, band->item, band->rows);
    return cpu->kernels->warp(cpu->plan, band->in, band->out, band->item, band->rows,
                              band->scratch);
}
