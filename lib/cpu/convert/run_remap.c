/* Runs plans that only move samples. */
#include <string.h>

#include "cpu/runners.h"

bool hp_cpu_prepare_remap(hp_cpu_plan *cpu, hp_arena *arena, hp_error *error)
{
    (void)arena, (void)error;
    const int32_t *index = cpu->plan->remap.index[HP_AXIS_W];
    int64_t width = cpu->plan->out.shape.w;

    /* The constant stands only at the two ends of a row. */
    hp_range *inside = &cpu->inside, longest = {0, 0};
    *inside = (hp_range){0, width};
    while (inside->first < width && index[inside->first] == HP_OUTSIDE)
        inside->first++;
    while (inside->end > inside->first && index[inside->end - 1] == HP_OUTSIDE)
        inside->end--;
    for (int64_t x = inside->first, start = x; x < inside->end; x++) {
        if (index[x] != index[start] + (x - start))
            start = x;
        if (x + 1 - start > longest.end - longest.first)
            longest = (hp_range){start, x + 1};
    }
    cpu->contiguous = longest;
    cpu->scratch_bytes = hp_tensor_row_bytes(&cpu->plan->out);
    return true;
}

HP_INLINE void fill_as(int bytes, uint32_t constant, uint8_t *out, int64_t first, int64_t end)
{
    for (int64_t x = first; x < end; x++)
        memcpy(out + x * bytes, &constant, bytes);
}

static void fill(int bytes, uint32_t constant, uint8_t *out, int64_t first, int64_t end)
{
    if (bytes == 4)
        fill_as(4, constant, out, first, end);
    else if (bytes == 2)
        fill_as(2, constant, out, first, end);
    else
        fill_as(1, constant, out, first, end);
}

/* Makes a part of a row. `in` may be NULL, and then all of it is the constant. */
static void pick(const hp_cpu_plan *cpu, const void *in, uint32_t constant, uint8_t *out,
                 hp_range part)
{
    hp_type type = cpu->plan->out.type;
    int bytes = hp_type_bytes(type);
    int64_t first = in ? hp_clamp(cpu->inside.first, part.first, part.end) : part.end;
    int64_t end = hp_clamp(cpu->inside.end, first, part.end);
    fill(bytes, constant, out, part.first, first);
    cpu->kernels->pick(in, cpu->plan->remap.index[HP_AXIS_W] + first, type, out + first * bytes,
                       end - first);
    fill(bytes, constant, out, end, part.end);
}

/* A streaming store needs its cache lines to itself, so the plain copy keeps to whole ones. */
static void copy_with_borders(const hp_cpu_plan *cpu, hp_row in, uint32_t constant, hp_row staged,
                              hp_row out)
{
    int64_t bytes = hp_type_bytes(out.type), unit = out.stream ? HP_ALIGNMENT / bytes : 1;
    int64_t first = hp_round_up(cpu->contiguous.first, unit),
            end = cpu->contiguous.end / unit * unit;
    hp_row from = in, to = out;
    from.data = (uint8_t *)in.data + cpu->plan->remap.index[HP_AXIS_W][first] * bytes;
    to.data = (uint8_t *)out.data + first * bytes;
    cpu->kernels->convert(&hp_plain_conversion, from, to, end - first);
    /* Afterwards, when what they read is in the cache. A plain store among streamed ones would hold
     * them all up, so the borders are streamed too, from `staged`. */
    const hp_range borders[] = {{0, first}, {end, cpu->plan->out.shape.w}};
    for (const hp_range *part = borders; part < borders + 2; part++) {
        pick(cpu, in.data, constant, out.stream ? staged.data : out.data, *part);
        if (out.stream)
            cpu->kernels->convert(&hp_plain_conversion, hp_row_from(staged, part->first),
                                  hp_row_from(out, part->first), part->end - part->first);
    }
}

static void remap_plane(const hp_cpu_plan *cpu, const hp_band *band, int64_t c, int64_t z)
{
    const hp_remap_plan *remap = &cpu->plan->remap;
    hp_shape to = cpu->plan->out.shape;
    int64_t channel = remap->index[HP_AXIS_C][c], slice = remap->index[HP_AXIS_D][z];
    bool contiguous = cpu->contiguous.end - cpu->contiguous.first >= 2 * (int64_t)HP_ALIGNMENT;
    hp_row staged = {band->scratch, cpu->plan->out.type, false};
    const void *staged_from = &staged; /* no row, and not NULL */

    for (int64_t y = band->rows.first; y < band->rows.end; y++) {
        int64_t row = remap->index[HP_AXIS_H][y];
        hp_row in = {0}, out = hp_band_out(band, c * to.d + z, y);
        if (channel != HP_OUTSIDE && slice != HP_OUTSIDE && row != HP_OUTSIDE)
            in = hp_band_in(band, channel * cpu->plan->in.shape.d + slice, row, 0);
        if (in.data && contiguous) {
            copy_with_borders(cpu, in, remap->constant[c], staged, out);
            staged_from = &staged;
            continue;
        }
        /* Rows repeat in borders and when growing, so the last one is kept. */
        if (in.data != staged_from)
            pick(cpu, in.data, remap->constant[c], staged.data, (hp_range){0, to.w});
        staged_from = in.data;
        cpu->kernels->convert(&hp_plain_conversion, staged, out, to.w);
    }
}

int64_t hp_cpu_run_remap(const hp_cpu_plan *cpu, const hp_band *band)
{
    for (int64_t c = 0; c < cpu->plan->out.shape.c; c++)
        for (int64_t z = 0; z < cpu->plan->out.shape.d; z++)
            remap_plane(cpu, band, c, z);
    return 0;
}
