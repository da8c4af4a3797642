/* Runs plans that work sample by sample. */
#include "cpu/runners.h"

bool hp_cpu_prepare_point(hp_cpu_plan *cpu, hp_arena *arena, hp_error *error)
{
    (void)arena, (void)error;
    if (cpu->plan->point.operand.stride[HP_AXIS_W] > 1)
        cpu->scratch_bytes = cpu->plan->out.shape.w * (int64_t)sizeof(float);
    return true;
}

static void set_operand(hp_point_row *row, const hp_band *band, int64_t c, int64_t z, int64_t y)
{
    const int64_t *stride = row->plan->operand.stride;
    const float *values = row->plan->operand.data + band->item * stride[HP_AXIS_N] +
                          c * stride[HP_AXIS_C] + z * stride[HP_AXIS_D] + y * stride[HP_AXIS_H];
    row->constant = values[0];
    if (stride[HP_AXIS_W] == 1) {
        row->operand = (hp_row){(void *)values, HP_F32, false};
    } else if (stride[HP_AXIS_W] > 1) {
        float *gathered = band->scratch;
        for (int64_t x = 0; x < band->out->tensor.shape.w; x++)
            gathered[x] = values[x * stride[HP_AXIS_W]];
        row->operand = (hp_row){gathered, HP_F32, false};
    }
}

static int64_t run_formulas(const hp_cpu_plan *cpu, const hp_band *band)
{
    hp_shape shape = cpu->plan->out.shape;
    for (int64_t plane = 0; plane < shape.c * shape.d; plane++) {
        const hp_level_formula *formula = &cpu->formulas[plane / shape.d];
        for (int64_t y = band->rows.first; y < band->rows.end; y++)
            cpu->kernels->scale_levels(formula, hp_band_in(band, plane, y, 0).data,
                                       hp_band_out(band, plane, y), shape.w);
    }
    return 0;
}

int64_t hp_cpu_run_point(const hp_cpu_plan *cpu, const hp_band *band)
{
    if (cpu->formulas)
        return run_formulas(cpu, band);
    const hp_point_plan *point = &cpu->plan->point;
    hp_shape shape = cpu->plan->out.shape;
    int64_t channels = cpu->plan->in.shape.c, tally = 0;
    for (int64_t plane = 0; plane < hp_tensor_planes(&cpu->plan->out); plane++) {
        int64_t c = plane / shape.d, z = plane % shape.d;
        int64_t source = hp_point_source(c, channels) * shape.d + z;
        int64_t partner = hp_point_partner(point->op, c, channels) * shape.d + z;
        for (int64_t y = band->rows.first; y < band->rows.end; y++) {
            hp_point_row row = {.plan = point, .in = hp_band_in(band, source, y, 0)};
            hp_row out = hp_band_out(band, plane, y);
            if (point->alpha && c == channels - 1) {
                cpu->kernels->convert(&hp_plain_conversion, row.in, out, shape.w);
                continue;
            }
            if (point->operand.data)
                set_operand(&row, band, c, z, y);
            else
                row.operand = hp_band_in(band, partner, y, 0);
            row.per_channel = point->per_channel ? point->per_channel[c] : 1;
            tally += cpu->kernels->point(&row, out, shape.w);
        }
    }
    return tally;
}

int64_t hp_cpu_run_fill(const hp_cpu_plan *cpu, const hp_band *band)
{
    hp_shape shape = cpu->plan->out.shape;
    int64_t planes = hp_tensor_planes(&cpu->plan->out);
    for (int64_t plane = 0; plane < planes; plane++) {
        for (int64_t y = band->rows.first; y < band->rows.end; y++) {
            int64_t index = ((band->item * planes + plane) * shape.h + y) * shape.w;
            cpu->kernels->fill(&cpu->plan->fill, index, hp_band_out(band, plane, y), shape.w);
        }
    }
    return 0;
}
