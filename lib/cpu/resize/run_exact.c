/* Runs one pass of an integer filter. */
#include <stdlib.h>

#include "cpu/resize/horizontal.h"
#include "cpu/runners.h"

enum { HELD_COLUMNS = 192 }; /* these stay in the nearest cache */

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
    int32_t *weight = hp_arena_alloc(arena, taps->outputs, 3 * sizeof *weight, error);
    if (!weight)
        return false;
    int32_t *order = weight + taps->outputs, *byte = order + taps->outputs;
    for (int64_t i = 0; i < taps->outputs; i++) {
        int64_t start = i & -run;
        uint32_t place = (uint32_t)(start % 4 * 4 + taps->first[i] - taps->first[start]);
        weight[i] = taps->fixed[2 * i] | taps->fixed[2 * i + 1] << 16;
        byte[i] = taps->first[i] * (int32_t)hp_tensor_pixel_samples(&cpu->plan->in);
        order[i] = (int32_t)(0x80008000u | place | (place + 1) << 16);
    }
    cpu->two_taps = (hp_two_taps){taps, weight, byte, run, order};
    return true;
}

/* Drops the fraction bits that are 0 in every weight, if that makes them all fit 16 bits. */
static hp_pair_taps choose_bits(const hp_taps *taps)
{
    int32_t used = 1 << (HP_PILLOW_BITS - 1), largest = 0;
    for (int64_t i = 0; i < (int64_t)taps->outputs * taps->taps; i++) {
        used |= taps->fixed[i];
        largest |= abs(taps->fixed[i]);
    }
    int spare = __builtin_ctz(used);
    bool wide = largest >> spare > INT16_MAX;
    return (hp_pair_taps){.bits = HP_PILLOW_BITS - (wide ? 0 : spare), .wide = wide};
}

/* Which output has `slot` in the tables of hp_byte_filter. */
static int64_t output_in(const hp_taps *taps, int64_t slot)
{
    const int64_t last_start = hp_max(taps->outputs - HP_BYTE_OUTPUTS, 0);
    return hp_min(hp_min(slot & -HP_BYTE_OUTPUTS, last_start) + slot % HP_BYTE_OUTPUTS,
                  taps->outputs - 1);
}

/* Lays the weights out for hp_byte_filter if the pass is `horizontal`, else output by output. */
static bool arrange_pairs(hp_cpu_plan *cpu, bool horizontal, hp_arena *arena, hp_error *error)
{
    const hp_taps *taps = &cpu->plan->exact.taps;
    hp_pair_taps paired = choose_bits(taps);
    for (int64_t i = 0; i < taps->outputs; i++)
        paired.pairs =
            hp_max(paired.pairs, hp_div_up((taps->first[i] & horizontal) + taps->count[i], 2));
    const int64_t slots = horizontal ? hp_round_up(taps->outputs, HP_BYTE_OUTPUTS) : taps->outputs;
    const int64_t together = horizontal ? 4 : 1, each = 2 * (int64_t)(1 + paired.wide);
    int16_t *halves = hp_arena_zeroed(arena, slots * paired.pairs, each * 2, error);
    for (int64_t slot = 0; halves && slot < slots; slot++) {
        const int64_t i = horizontal ? output_in(taps, slot) : slot;
        int16_t *own =
            halves + (slot & -together) * paired.pairs * each + (slot & (together - 1)) * 2;
        for (int64_t k = 0, at = taps->first[i] & horizontal; k < taps->count[i]; k++, at++) {
            int32_t weight = taps->fixed[i * taps->taps + k];
            int16_t *to = own + (at >> 1) * each * together + (at & 1);
            to[0] = (int16_t)(weight >>
                              (paired.wide ? HP_PAIR_LOW_BITS : HP_PILLOW_BITS - paired.bits));
            if (paired.wide)
                to[2 * together] = (int16_t)(weight & ((1 << HP_PAIR_LOW_BITS) - 1));
        }
    }
    paired.weight = (const int32_t *)(const void *)halves;
    cpu->paired = paired;
    return halves != NULL;
}

static bool prepare_filter(hp_cpu_plan *cpu, hp_arena *arena, hp_error *error)
{
    const hp_taps *taps = &cpu->plan->exact.taps;
    const int lanes = cpu->kernels->lanes;
    const int64_t slots = hp_round_up(taps->outputs, HP_BYTE_OUTPUTS);
    const int64_t pair_bytes = HP_BYTE_GROUPS * (int64_t)lanes * (int64_t)sizeof(int32_t);
    int64_t *starts = hp_arena_alloc(arena, slots, sizeof *starts, error);
    if (!starts || !arrange_pairs(cpu, true, arena, error))
        return false;
    for (int64_t slot = 0; slot < slots; slot++)
        starts[slot] = taps->first[output_in(taps, slot)] / 2 * pair_bytes;
    cpu->pair_starts = starts;
    int64_t widest = 0;
    for (int64_t i = 0; i < taps->outputs; i++)
        widest = hp_max(widest, taps->first[i] - taps->first[hp_max(i - HP_BYTE_OUTPUTS, 0)]);
    cpu->held_columns =
        hp_max(hp_round_up(2 * (widest + 2 * cpu->paired.pairs) + 32, 2), HELD_COLUMNS);
    cpu->scratch_bytes = cpu->held_columns / 2 * pair_bytes;
    hp_shape shape = cpu->plan->in.shape;
    cpu->least_rows = shape.c * shape.d < HP_BYTE_GROUPS ? HP_BYTE_GROUPS * lanes : lanes;
    return true;
}

bool hp_cpu_prepare_exact(hp_cpu_plan *cpu, hp_arena *arena, hp_error *error)
{
    const hp_exact_plan *exact = &cpu->plan->exact;
    cpu->scratch_bytes = (exact->taps.taps + 1) * (int64_t)sizeof(void *);
    if (exact->rule != HP_EXACT_PILLOW)
        return exact->axis != HP_AXIS_W || prepare_interpolation(cpu, arena, error);
    if (exact->axis == HP_AXIS_W)
        return prepare_filter(cpu, arena, error);
    return choose_bits(&exact->taps).wide || arrange_pairs(cpu, false, arena, error);
}

/* Three planes are the three groups. Any other number has its rows counted through all planes, to
 * fill the groups however few they are. */
static void filter_rows(const hp_cpu_plan *cpu, const hp_band *band)
{
    const hp_plan *plan = cpu->plan;
    const int64_t lanes = cpu->kernels->lanes, height = hp_range_size(band->rows);
    const int64_t planes = plan->in.shape.c * plan->in.shape.d;
    const bool colour = planes == HP_BYTE_GROUPS;
    const int64_t total = colour ? height : height * planes,
                  step = colour ? lanes : HP_BYTE_GROUPS * lanes;
    hp_byte_filter filter = {.taps = &plan->exact.taps,
                             .paired = cpu->paired,
                             .start = cpu->pair_starts,
                             .pixels_in = plan->in.interleaved,
                             .pixels_out = plan->out.interleaved,
                             .width = plan->in.shape.w,
                             .scratch = band->scratch,
                             .room = cpu->held_columns};
    for (int64_t first = 0; first < total; first += step) {
        for (int64_t group = 0; group < HP_BYTE_GROUPS; group++) {
            for (int64_t lane = 0; lane < lanes; lane++) {
                int64_t row = hp_min(first + (colour ? 0 : group * lanes) + lane, total - 1);
                int64_t plane = colour ? group : row / height;
                int64_t y = band->rows.first + (colour ? row : row % height);
                if (!filter.pixels_in || !group)
                    filter.in[group][lane] = hp_band_in(band, plane, y + plan->exact.top, 0).data;
                if (!filter.pixels_out || !group)
                    filter.out[group][lane] = hp_band_out(band, plane, y).data;
            }
        }
        cpu->kernels->filter_exact(&filter);
    }
}

static void interpolate_row(const hp_cpu_plan *cpu, const hp_band *band, int64_t plane, int64_t y)
{
    cpu->kernels->interpolate(&(hp_interpolation){
        .table = cpu->two_taps,
        .in = hp_band_in(band, plane, y + cpu->plan->exact.top, 0).data,
        .width = cpu->plan->in.shape.w,
        .channels = hp_tensor_pixel_samples(&cpu->plan->in),
        .out = hp_band_out(band, plane, y).data,
        .out_stride = hp_band_out_channel_stride(band),
        .pixels_out = cpu->plan->out.interleaved,
    });
}

HP_INLINE void blend_row(const hp_cpu_plan *cpu, const hp_band *band, int64_t plane, int64_t y)
{
    const hp_exact_plan *exact = &cpu->plan->exact;
    const hp_taps *taps = &exact->taps;
    hp_shape shape = cpu->plan->out.shape;
    bool vertical = exact->axis == HP_AXIS_H;
    int64_t output = vertical ? y : plane / shape.d;
    const void **rows = band->scratch;
    const int64_t first = taps->first[output], used = taps->count[output];
    if (vertical)
        hp_band_in_rows(band, plane, first, 0, used, rows);
    for (int64_t k = 0; !vertical && k < used; k++)
        rows[k] = hp_band_in(band, (first + k) * shape.d + plane % shape.d, y, 0).data;
    for (int64_t k = used; k <= taps->taps; k++)
        rows[k] = rows[used - 1];
    uint8_t *out = hp_band_out(band, plane, y).data;
    int64_t count = shape.w * hp_tensor_pixel_samples(&cpu->plan->out);
    hp_pair_taps paired = cpu->paired;
    if (paired.weight && count >= 4 * (int64_t)HP_MAX_LANES) {
        paired.weight += output * paired.pairs;
        cpu->kernels->blend_narrow(rows, paired, out, count);
    } else {
        cpu->kernels->blend_exact(exact->rule, rows, taps->fixed + output * taps->taps, taps->taps,
                                  out, count);
    }
}

int64_t hp_cpu_run_exact(const hp_cpu_plan *cpu, const hp_band *band)
{
    const hp_plan *plan = cpu->plan;
    bool interpolates = plan->exact.rule == HP_EXACT_OPENCV_FIRST;
    if (plan->exact.axis == HP_AXIS_W && !interpolates) {
        filter_rows(cpu, band);
        return 0;
    }
    const int64_t planes = hp_tensor_planes(interpolates ? &plan->in : &plan->out);
    for (int64_t plane = 0; plane < planes; plane++)
        for (int64_t y = band->rows.first; y < band->rows.end; y++)
            if (interpolates)
                interpolate_row(cpu, band, plane, y);
            else
                blend_row(cpu, band, plane, y);
    return 0;
}
