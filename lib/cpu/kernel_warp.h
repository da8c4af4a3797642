/* The warp kernel: samples each channel at the positions from cpu/kernel_positions.h. */
#ifndef HP_CPU_KERNEL_WARP_H
#define HP_CPU_KERNEL_WARP_H

#include "cpu/kernel_positions.h"

/* One channel of the input. */
typedef struct {
    const uint8_t *data;
    float constant;
} warp_channel;

/* `taps` neighbours per lane in one load each, of at least 32 bits. */
HP_INLINE void load_neighbours(hp_type type, int taps, const uint8_t *base, const int32_t *at,
                               vf sample[4])
{
    int bytes = hp_type_bytes(type), words = (taps * bytes + 3) / 4;
    vi word[4];
    vi_gather(base, at, bytes, words, word);
    HP_UNROLL
    for (int tap = 0; tap < taps; tap++) {
        if (type == HP_F32)
            sample[tap] = vf_from_bits(word[tap]);
        else if (type == HP_U8)
            sample[tap] = values_from_bits(HP_U8, word[0] >> (8 * tap));
        else if (tap % 2 == 0)
            vf_from_half_pairs(word[tap / 2], &sample[tap], &sample[tap + 1]);
    }
}

/* One tap per lane, by the indices along x, y and z in `index`, through the border. */
HP_INLINE vf load_through_border(hp_type type, int axes, const warp_source *source,
                                 warp_channel channel, const int32_t *const index[3])
{
    vi marks = vi_set(0), inside[3];
    for (int axis = 0; axis < axes; axis++) {
        marks |= vi_load(index[axis]);
        inside[axis] = vi_load(index[axis]) & ~(vi_load(index[axis]) >> 31);
    }
    int32_t at[3][LANES], bits[LANES];
    for (int axis = 0; axis < axes; axis++)
        vi_store(at[axis], inside[axis], false);
    for (int lane = 0; lane < LANES; lane++) {
        int64_t offset = at[0][lane] + at[1][lane] * source->stride[1] +
                         (axes == 3 ? at[2][lane] * source->stride[2] : 0);
        const void *data = channel.data;
        bits[lane] = type == HP_F32   ? ((const int32_t *)data)[offset]
                     : type == HP_F16 ? ((const uint16_t *)data)[offset]
                                      : channel.data[offset];
    }
    return vf_select(vi_less(marks, vi_set(0)), vf_set(channel.constant),
                     values_from_bits(type, vi_load(bits)));
}

HP_INLINE vf sample_group(hp_type type, int taps, int axes, bool inside, const warp_source *source,
                          warp_channel channel, const warp_run *run, int64_t at)
{
    const int slices = axes == 3 ? taps : 1;
    vf volume = vf_set(0);
    HP_UNROLL
    for (int z = 0; z < slices; z++) {
        vf slice = vf_set(0);
        HP_UNROLL
        for (int y = 0; y < taps; y++) {
            vf sample[4], row = vf_set(0);
            int64_t skip = (y * source->stride[1] + z * source->stride[2]) * hp_type_bytes(type);
            if (inside)
                load_neighbours(type, taps, channel.data + skip, &run->offset[at], sample);
            for (int x = 0; !inside && x < taps; x++) {
                const int32_t *const index[3] = {&run->index[0][x][at], &run->index[1][y][at],
                                                 &run->index[2][z][at]};
                sample[x] = load_through_border(type, axes, source, channel, index);
            }
            if (taps == 1)
                return sample[0];
            HP_UNROLL
            for (int x = 0; x < taps; x++)
                row = hp_warp_add(x, row, vf_load(&run->weight[0][x][at]), sample[x]);
            slice = hp_warp_add(y, slice, vf_load(&run->weight[1][y][at]), row);
        }
        volume = axes == 3 ? hp_warp_add(z, volume, vf_load(&run->weight[2][z][at]), slice) : slice;
    }
    return volume;
}

HP_INLINE void sample_run(hp_type type, int taps, int axes, const warp_source *restrict source,
                          warp_channel channel, const warp_run *restrict run, hp_row out)
{
    for (int64_t at = 0; at < run->count; at += LANES) {
        vf value = vf_set(channel.constant);
        group_kind kind = run->kind[(uint64_t)at / LANES];
        if (__builtin_expect(kind == GROUP_INSIDE, 1))
            value = sample_group(type, taps, axes, true, source, channel, run, at);
        else if (kind == GROUP_EDGE)
            value = vf_select(vi_less(vi_set(0), vi_load(&run->constant[at])), value,
                              sample_group(type, taps, axes, false, source, channel, run, at));
        store_values(out.type, out.data, at, value, run->count - at, out.stream);
    }
}

HP_INLINE warp_source describe_source(const hp_plan *plan, const hp_view *in)
{
    hp_shape shape = plan->in.shape;
    int bytes = hp_type_bytes(plan->in.type), taps = plan->warp.taps;
    warp_source source = {
        .plan = &plan->warp,
        .size = {(int32_t)shape.w, (int32_t)shape.h, (int32_t)shape.d},
        .stride = {1, in->row_stride / bytes, in->plane_stride / bytes},
    };
    /* Offsets are 32 bits wide; in a larger channel every group takes the path of an edge. */
    bool small = shape.h * source.stride[1] + (shape.d - 1) * source.stride[2] <= INT32_MAX;
    for (int axis = 0; small && axis < 3; axis++)
        source.room[axis] = source.size[axis] - (int)hp_max(taps, axis == 0 ? 4 / bytes : 0) + 1;
    return source;
}

HP_INLINE int64_t warp_by(int taps, int axes, const hp_plan *plan, const hp_view *in,
                          const hp_view *out, int64_t item, hp_range rows)
{
    warp_source source = describe_source(plan, in);
    hp_shape from = plan->in.shape, to = plan->out.shape;
    int64_t invalid = 0;
    warp_run run;
    for (int64_t z = 0; z < to.d; z++) {
        for (int64_t y = rows.first; y < rows.end; y++) {
            for (int64_t x = 0; x < to.w; x += RUN) {
                run.place[0] = x;
                run.place[1] = y;
                run.place[2] = z;
                run.count = hp_min(to.w - x, RUN);
                invalid += prepare_run(&source, taps, axes, item, &run);
                for (int64_t c = 0; c < to.c; c++) {
                    warp_channel channel = {hp_view_row(in, c * from.d, item * from.h),
                                            plan->warp.constant[c]};
                    hp_row row = {hp_view_row(out, c * to.d + z, item * to.h + y) +
                                      x * hp_type_bytes(plan->out.type),
                                  plan->out.type, out->uncached};
                    if (plan->in.type == HP_F32)
                        sample_run(HP_F32, taps, axes, &source, channel, &run, row);
                    else if (plan->in.type == HP_F16)
                        sample_run(HP_F16, taps, axes, &source, channel, &run, row);
                    else
                        sample_run(HP_U8, taps, axes, &source, channel, &run, row);
                }
            }
        }
    }
    return item == 0 || plan->warp.field.stride[HP_AXIS_N] ? invalid : 0;
}

static int64_t warp(const hp_plan *plan, const hp_view *in, const hp_view *out, int64_t item,
                    hp_range rows)
{
    int taps = plan->warp.taps;
    if (plan->warp.axes == 3)
        return taps == 1 ? warp_by(1, 3, plan, in, out, item, rows)
                         : warp_by(2, 3, plan, in, out, item, rows);
    return taps == 1   ? warp_by(1, 2, plan, in, out, item, rows)
           : taps == 2 ? warp_by(2, 2, plan, in, out, item, rows)
                       : warp_by(4, 2, plan, in, out, item, rows);
}

#endif
