/* The first half of the warp kernel: where a run of output pixels samples, worked out once for
 * all channels. */
#ifndef HP_CPU_KERNEL_POSITIONS_H
#define HP_CPU_KERNEL_POSITIONS_H

#include "cpu/kernel_memory.h"
#include "ops/warp_math.h"

enum { RUN = 256 }; /* pixels; their tables stay in the first-level cache */

typedef enum {
    GROUP_INSIDE,   /* every tap of every lane: runs of taps are loaded at `offset` */
    GROUP_CONSTANT, /* every lane is invalid or misses the image */
    GROUP_EDGE,     /* anything else: taps are loaded one by one through `index` */
} group_kind;

/* Arrays go by axis, then tap, then pixel, and are filled to a whole number of vectors. */
typedef struct {
    _Alignas(HP_ALIGNMENT) int32_t whole[3][RUN];
    float part[3][RUN];
    float weight[3][4][RUN];
    int32_t offset[RUN]; /* of the first tap, in samples from the channel's first */
    int32_t index[3][4][RUN];
    int32_t constant[RUN]; /* not 0 where the pixel is the constant */
    uint8_t kind[RUN / LANES];
    int64_t place[3], count; /* the first output pixel's x, y and z, and how many follow it */
} warp_run;

/* What the runs of one input item share. */
typedef struct {
    const hp_warp_plan *plan;
    int32_t size[3];
    int64_t stride[3]; /* in samples */
    int32_t room[3];   /* a first tap under this is inside, with all that is loaded for it */
} warp_source;

HP_INLINE vf field_vector(const float *from, int64_t stride, int64_t lanes)
{
    if (stride == 1)
        return load_values(HP_F32, from, 0, lanes);
    int32_t at[LANES];
    vi word[4];
    vi lane = vi_select(vi_less(vi_lanes(), vi_set((int32_t)lanes)), vi_lanes(), vi_set(0));
    vi_store(at, lane * (int32_t)stride, false);
    vi_gather((const uint8_t *)from, at, 4, 1, word);
    return vf_from_bits(word[0]);
}

static __attribute__((noinline)) void finish_far_lanes(const hp_warp_plan *plan, warp_run *run,
                                                       int axis, int64_t at, unsigned done,
                                                       vf field, vf offset)
{
    float fields[LANES], offsets[LANES];
    vf_store(fields, field);
    vf_store(offsets, offset);
    for (int lane = 0; lane < LANES; lane++)
        if (!(done >> lane & 1))
            hp_position_far(fields[lane], plan->scale[axis], offsets[lane], plan->relative,
                            plan->taps == 1, &run->whole[axis][at + lane],
                            &run->part[axis][at + lane]);
}

HP_INLINE void positions_from_field(const hp_warp_plan *restrict plan, int taps, int axes,
                                    int64_t item, warp_run *restrict run)
{
    const int64_t *stride = plan->field.stride;
    const float *row = plan->field.data + item * stride[HP_AXIS_N];
    for (int axis = 0; axis < 3; axis++)
        row += run->place[axis] * stride[axis];
    bool paired = axes == 2 && stride[HP_AXIS_W] == 2;
    for (int64_t at = 0; at < run->count; at += LANES) {
        const float *from = row + at * stride[HP_AXIS_W];
        int64_t lanes = run->count - at;
        vf field[3];
        if (paired && lanes >= LANES)
            vf_load_pairs(from, &field[0], &field[1]);
        else
            for (int axis = 0; axis < axes; axis++)
                field[axis] =
                    field_vector(from + axis * stride[HP_AXIS_C], stride[HP_AXIS_W], lanes);
        HP_UNROLL
        for (int axis = 0; axis < axes; axis++) {
            vf offset = vf_set(plan->offset[axis]), part;
            if (plan->relative)
                offset = vf_from_int((int32_t)run->place[axis] +
                                     (axis == 0 ? vi_lanes() + (int32_t)at : vi_set(0)));
            vi whole;
            unsigned done = vm_bits(
                hp_position_near(field[axis], plan->scale[axis], offset, taps == 1, &whole, &part));
            vi_store(&run->whole[axis][at], whole, false);
            vf_store(&run->part[axis][at], part);
            if (__builtin_expect(done != ALL_LANES, 0))
                finish_far_lanes(plan, run, axis, at, done, field[axis], offset);
        }
    }
}

/* Plain loops over doubles, which compilers vectorise. */
HP_INLINE void positions_from_matrix(const hp_warp_plan *restrict plan, int taps, bool projective,
                                     warp_run *restrict run)
{
    int32_t first = (int32_t)run->place[0], count = (int32_t)hp_round_up(run->count, LANES);
    double y = (double)run->place[1];
    for (int axis = 0; axis < 2; axis++) {
        for (int32_t i = 0; i < count; i++) {
            double position = hp_position_mapped(plan->matrix, axis, first + i, y);
            if (projective)
                position /= hp_position_mapped(plan->matrix, 2, first + i, y);
            hp_position_split(position, taps == 1, &run->whole[axis][i], &run->part[axis][i]);
        }
    }
}

/* Sorts out a group that is not wholly inside, and returns how many of its pixels are invalid. */
static __attribute__((noinline)) int resolve_edge(const warp_source *source, warp_run *run,
                                                  int64_t at)
{
    const hp_warp_plan *plan = source->plan;
    vm invalid = vi_less(vi_set(0), vi_set(0)), constant = invalid;
    for (int axis = 0; axis < plan->axes; axis++) {
        vi whole = vi_load(&run->whole[axis][at]);
        invalid = vm_or(invalid, vi_less(whole, vi_set(HP_POSITION_INVALID + 1)));
        if (plan->border == HP_BORDER_CONSTANT)
            constant = vm_or(constant, hp_warp_misses(whole - hp_warp_reach(plan->taps), plan->taps,
                                                      source->size[axis]));
    }
    constant = vm_or(constant, invalid);
    bool all_constant = vm_bits(constant) == ALL_LANES;
    run->kind[at / LANES] = all_constant ? GROUP_CONSTANT : GROUP_EDGE;
    vi_store(&run->constant[at], vi_select(constant, vi_set(1), vi_set(0)), false);

    for (int axis = 0; axis < plan->axes && !all_constant; axis++) {
        for (int tap = 0; tap < plan->taps; tap++) {
            int32_t *index = &run->index[axis][tap][at], size = source->size[axis];
            vi wanted = vi_load(&run->whole[axis][at]) + (tap - hp_warp_reach(plan->taps));
            vi_store(index, wanted, false);
            unsigned outside = vm_bits(hp_warp_misses(wanted, 1, size));
            for (; outside; outside &= outside - 1) {
                int lane = __builtin_ctz(outside);
                index[lane] = hp_border_index(plan->border, index[lane], size);
            }
        }
    }
    vm real = vi_less(vi_lanes(), vi_set((int32_t)(run->count - at)));
    return __builtin_popcount(vm_bits(vm_and(invalid, real)));
}

/* Fills in the run whose place and count are set. Returns the number of invalid positions. */
HP_INLINE int64_t prepare_run(const warp_source *restrict source, int taps, int axes, int64_t item,
                              warp_run *restrict run)
{
    const hp_warp_plan *plan = source->plan;
    if (plan->field.data)
        positions_from_field(plan, taps, axes, item, run);
    else if (plan->projective)
        positions_from_matrix(plan, taps, true, run);
    else
        positions_from_matrix(plan, taps, false, run);

    int64_t invalid = 0;
    for (int64_t at = 0; at < run->count; at += LANES) {
        vu offset = (vu)vi_set(0);
        vm outside = vi_less(vi_set(0), vi_set(0));
        HP_UNROLL
        for (int axis = 0; axis < axes; axis++) {
            vi first = vi_load(&run->whole[axis][at]) - hp_warp_reach(taps);
            outside = vm_or(outside, hp_warp_misses(first, 1, source->room[axis]));
            offset += axis == 0 ? (vu)first : (vu)first * (uint32_t)source->stride[axis];
            vf weight[4];
            hp_warp_weights(taps, vf_load(&run->part[axis][at]), weight);
            HP_UNROLL
            for (int tap = 0; tap < taps; tap++)
                vf_store(&run->weight[axis][tap][at], weight[tap]);
        }
        vi_store(&run->offset[at], (vi)offset, false);
        run->kind[at / LANES] = GROUP_INSIDE;
        if (vm_bits(outside))
            invalid += resolve_edge(source, run, at);
    }
    return invalid;
}

#endif
