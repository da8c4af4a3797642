/* Runs a resize in the order of passes that its plan sets. */
#include <fenv.h>

#include "cpu/resize/horizontal_first.h"
#include "cpu/resize/vertical_first.h"
#include "cpu/runners.h"

static bool filters_first(const hp_resize_plan *resize)
{
    return !resize->vertical_first && !resize->x.copies;
}

/* Of one row of every plane in fp32, and then of one plane's row in fp16. */
static int64_t counting_bytes(const hp_tensor *out)
{
    return (hp_tensor_planes(out) + 1) *
           hp_round_up(out->shape.w * (int64_t)sizeof(float), HP_ALIGNMENT);
}

bool hp_cpu_prepare_resize(hp_cpu_plan *cpu, hp_arena *arena, hp_error *error)
{
    if (!(filters_first(&cpu->plan->resize) ? hp_horizontal_first_prepare(cpu, arena, error)
                                            : hp_vertical_first_prepare(cpu, arena, error)))
        return false;
    if (cpu->plan->out.type == HP_F16)
        cpu->scratch_bytes =
            hp_round_up(cpu->scratch_bytes, HP_ALIGNMENT) + counting_bytes(&cpu->plan->out);
    return true;
}

static void run_passes(const hp_cpu_plan *cpu, const hp_band *band)
{
    if (filters_first(&cpu->plan->resize))
        hp_horizontal_first_run(cpu, band);
    else
        hp_vertical_first_run(cpu, band);
}

static bool has_infinity(const hp_band *band, int64_t y)
{
    enum { INFINITE_HALF = 0x7c00, MAGNITUDE = 0x7fff };
    int found = 0;
    for (int64_t plane = 0; plane < hp_tensor_planes(&band->out->tensor); plane++) {
        const uint16_t *halves = hp_band_out(band, plane, y).data;
        for (int64_t x = 0; x < band->out->tensor.shape.w; x++)
            found |= (halves[x] & MAGNITUDE) == INFINITE_HALF;
    }
    return found;
}

/* Makes the rows that hold an infinity again in fp32, and lets a conversion count what overflows.
 */
static int64_t count_overflows(const hp_cpu_plan *cpu, hp_band band)
{
    hp_plan plan = *cpu->plan;
    hp_cpu_plan wide = *cpu;
    plan.out.type = HP_F32;
    wide.plan = &plan;
    int64_t bytes = counting_bytes(&plan.out), planes = hp_tensor_planes(&plan.out), tally = 0;
    uint8_t *rows = (uint8_t *)band.scratch + cpu->scratch_bytes - bytes;
    /* With no stride between rows, this view puts each in the same place. */
    hp_view row = {plan.out, rows, 0, bytes / (planes + 1), .capacity = hp_tensor_rows(&plan.out)};
    hp_row halves = {rows + planes * row.plane_stride, HP_F16};
    const hp_band made = band;
    band.out = &row;
    for (int64_t y = band.rows.first, end = band.rows.end; y < end; y++) {
        if (!has_infinity(&made, y))
            continue;
        band.rows = (hp_range){y, y + 1};
        run_passes(&wide, &band);
        for (int64_t plane = 0; plane < planes; plane++)
            tally += cpu->kernels->convert(&hp_plain_conversion, hp_band_out(&band, plane, y),
                                           halves, plan.out.shape.w);
    }
    return tally;
}

/* Rounding to fp16 raises the processor's overflow flag, so the usual band costs no counting. */
int64_t hp_cpu_run_resize(const hp_cpu_plan *cpu, const hp_band *band)
{
    bool halves = cpu->plan->out.type == HP_F16;
    if (halves && fetestexcept(FE_OVERFLOW))
        feclearexcept(FE_OVERFLOW);
    run_passes(cpu, band);
    return halves && fetestexcept(FE_OVERFLOW) ? count_overflows(cpu, *band) : 0;
}
