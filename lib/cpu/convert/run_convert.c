/* Runs conversions of type and layout. */
#include "cpu/runners.h"

enum { CHUNK_SAMPLES = 4096 }; /* changing both goes through scratch, this much at a time */

static int64_t chunk_pixels(const hp_plan *plan)
{
    return hp_max(CHUNK_SAMPLES / plan->in.shape.c, 1);
}

bool hp_cpu_prepare_convert(hp_cpu_plan *cpu, hp_arena *arena, hp_error *error)
{
    (void)arena, (void)error;
    const hp_plan *plan = cpu->plan;
    if (plan->in.interleaved != plan->out.interleaved)
        cpu->scratch_bytes = chunk_pixels(plan) * plan->in.shape.c * (int64_t)sizeof(float);
    return true;
}

/* Rearranges samples in the type of the interleaved side, which is nearly always the narrower. */
static int64_t change_layout(const hp_cpu_plan *cpu, const hp_band *band, int64_t z, int64_t y)
{
    const hp_plan *plan = cpu->plan;
    const hp_convert_plan *convert = &plan->convert;
    hp_shape shape = plan->out.shape;
    bool splitting = plan->in.interleaved;
    bool retyping = plan->in.type != plan->out.type || convert->clip;
    int64_t chunk = retyping ? chunk_pixels(plan) : shape.w, tally = 0;
    int64_t plane_stride = shape.d * (splitting ? band->out : band->in)->plane_stride;

    for (int64_t x = 0; x < shape.w; x += chunk) {
        int64_t count = hp_min(chunk, shape.w - x);
        hp_row in = hp_band_in(band, z, y + convert->y, x + convert->x);
        hp_row out = hp_band_out(band, z, y);
        out.data = (uint8_t *)out.data + x * (splitting ? 1 : shape.c) * hp_type_bytes(out.type);
        hp_row pixels = splitting ? in : out, planar = splitting ? out : in;
        uint8_t *rows = retyping ? band->scratch : planar.data;
        int64_t stride = retyping ? count * hp_type_bytes(pixels.type) : plane_stride;

        if (splitting)
            cpu->kernels->split(pixels.data, rows, stride, pixels.type, shape.c, count);
        for (int64_t c = 0; retyping && c < shape.c; c++) {
            hp_row staged = {rows + c * stride, pixels.type, false};
            hp_row own = {(uint8_t *)planar.data + c * plane_stride, planar.type, false};
            tally += cpu->kernels->convert(convert, splitting ? staged : own,
                                           splitting ? own : staged, count);
        }
        if (!splitting)
            cpu->kernels->merge(rows, stride, pixels.data, pixels.type, shape.c, count);
    }
    return tally;
}

int64_t hp_cpu_run_convert(const hp_cpu_plan *cpu, const hp_band *band)
{
    const hp_plan *plan = cpu->plan;
    const hp_convert_plan *convert = &plan->convert;
    bool same_layout = plan->in.interleaved == plan->out.interleaved;
    int64_t planes = same_layout ? hp_tensor_planes(&plan->out) : plan->out.shape.d;
    int64_t count = hp_tensor_row_bytes(&plan->out) / hp_type_bytes(plan->out.type), tally = 0;
    for (int64_t plane = 0; plane < planes; plane++) {
        for (int64_t y = band->rows.first; y < band->rows.end; y++) {
            if (same_layout)
                tally += cpu->kernels->convert(convert,
                                               hp_band_in(band, plane, y + convert->y, convert->x),
                                               hp_band_out(band, plane, y), count);
            else
                tally += change_layout(cpu, band, plane, y);
        }
    }
    return tally;
}
