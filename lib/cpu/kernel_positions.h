/* The first half of the warp kernel: where a patch of output pixels samples, worked out once for
 * all channels. A patch is several rows high, so that what it reads stays in the nearest cache at
 * any angle. The loops over a row are short and call nothing, which lets their passes overlap. */
#ifndef HP_CPU_KERNEL_POSITIONS_H
#define HP_CPU_KERNEL_POSITIONS_H

#include "cpu/kernel_memory.h"
#include "ops/warp_math.h"

enum { PATCH_WIDTH = 64, PATCH_HEIGHT = 16, PATCH_PIXELS = PATCH_WIDTH * PATCH_HEIGHT };
enum { PREFETCH_STEP = 4 }; /* pixels: at any angle, neighbours this near mostly share a line */
enum { AXIS_TAPS = 8, PIXEL_TAPS = 16 }; /* the most: the sum over the axes, and the product */

/* A group is LANES neighbours in a row. */
typedef enum {
    GROUP_INSIDE,   /* every tap of every lane: runs of taps are loaded at `offset` */
    GROUP_EDGE,     /* taps are loaded one by one */
    GROUP_CONSTANT, /* every lane is invalid or misses the image */
} group_kind;

/* Offsets are in samples from a channel's first; a huge channel goes by the indices instead. */
typedef struct {
    int32_t constant[LANES]; /* negative where the pixel is the constant */
    struct {
        int32_t offset[LANES], outside[LANES]; /* 0 and negative where the tap is the constant */
    } tap[PIXEL_TAPS];
    int32_t index[AXIS_TAPS][LANES];
} warp_edge;

/* Pixel x of a row is at row * PATCH_WIDTH + x. The padding keeps the arrays from aliasing. */
typedef struct {
    int32_t offset[PATCH_PIXELS + HP_MAX_LANES];
    float part[3][PATCH_PIXELS + HP_MAX_LANES];
    float cubic[PATCH_PIXELS * AXIS_TAPS]; /* the weights, by group, axis and tap */
    warp_edge edges[PATCH_PIXELS / LANES]; /* of the edge groups, in their order */
    uint8_t kind[PATCH_PIXELS / LANES];
    int64_t corner[3], width, height; /* in the output */
    int64_t edge_count;
} warp_patch;

_Static_assert(sizeof(warp_patch) <= HP_WARP_SCRATCH_BYTES, "a patch fits the scratch");

/* What the patches of one input item share. */
typedef struct {
    const hp_warp_plan *plan;
    hp_type type;
    const uint8_t *data; /* the first channel */
    int32_t size[3];
    int64_t stride[3]; /* in samples */
    int32_t room[3];   /* a first tap under this is inside, with the rest */
    bool huge;         /* offsets within a channel do not fit 32 bits, so nothing has room */
} warp_source;

/* One row of a patch on its way from the plan's positions to offsets. */
typedef struct {
    _Alignas(HP_ALIGNMENT) float field[3][PATCH_WIDTH];
    int32_t whole[3][PATCH_WIDTH];
    int64_t y, at, padded; /* in the output; its first pixel in the patch; its width in vectors */
} warp_row;

HP_INLINE const float *field_row(const hp_operand *field, int64_t item, const warp_patch *patch,
                                 int64_t y)
{
    const int64_t *stride = field->stride;
    return field->data + item * stride[HP_AXIS_N] + patch->corner[0] * stride[HP_AXIS_W] +
           y * stride[HP_AXIS_H] + patch->corner[2] * stride[HP_AXIS_D];
}

/* The lanes past the row's end repeat its last pixel. */
HP_INLINE void load_field(const hp_operand *field, int axes, const float *from, int64_t width,
                          warp_row *restrict row)
{
    const int64_t *stride = field->stride, step = stride[HP_AXIS_W];
    for (int axis = 0; axis < axes; axis++) {
        const float *values = from + axis * stride[HP_AXIS_C];
        int32_t at[LANES];
        vi_store(at, vi_lanes() * (int32_t)step, false);
        int64_t i = 0;
        for (; i + LANES <= width; i += LANES) {
            vi word[4];
            prefetch(values, (i + PATCH_WIDTH) * step * (int64_t)sizeof *from);
            vf pair[2];
            if (step == 1) {
                word[0] = vi_load(values + i);
            } else if (step == 2) {
                vf_load_pairs(from + 2 * i, &pair[0], &pair[1]);
                word[0] = vi_from_bits(axis ? pair[1] : pair[0]);
            } else
                vi_gather((const uint8_t *)(values + i * step), at, 4, 4, word);
            vi_store(&row->field[axis][i], word[0], false);
        }
        for (; i < row->padded; i++)
            row->field[axis][i] = values[hp_min(i, width - 1) * step];
    }
}

/* The offset of the row's first pixel on an axis, and how much it grows with each pixel. */
typedef struct {
    float first, step;
} field_offset;

HP_OUTLINE void split_far_pixels(const hp_warp_plan *plan, int axis, field_offset offset,
                                 warp_row *row, float *part)
{
    for (int64_t x = 0; x < row->padded; x++) {
        float field = row->field[axis][x], own = offset.first + offset.step * (float)x;
        if (!(fabsf(fmaf(field, plan->scale[axis], own)) < HP_POSITION_NEAR))
            hp_position_far(field, plan->scale[axis], own, plan->relative, plan->taps == 1,
                            &row->whole[axis][x], &part[x]);
    }
}

HP_INLINE void split_field(const hp_warp_plan *plan, bool nearest, int axis, warp_patch *patch,
                           warp_row *row)
{
    field_offset own = {plan->offset[axis], 0};
    if (plan->relative)
        own = axis ? (field_offset){(float)row->y, 0} : (field_offset){(float)patch->corner[0], 1};
    const float scale = plan->scale[axis];
    const int64_t padded = row->padded;
    float *parts = patch->part[axis] + row->at;
    vf offset = vf_set(own.first) + vf_set(own.step) * vf_from_int(vi_lanes());
    vm done = vi_less(vi_set(0), vi_set(1));
    for (int64_t x = 0; x < padded; x += LANES, offset += vf_set(own.step * LANES)) {
        vi whole;
        vf part;
        done = vm_and(done, hp_position_near(vf_load(&row->field[axis][x]), scale, offset, nearest,
                                             &whole, &part));
        vi_store(&row->whole[axis][x], whole, false);
        vf_store(parts + x, part);
    }
    if (vm_bits(done) != ALL_LANES)
        split_far_pixels(plan, axis, own, row, parts);
}

/* A plain loop over doubles, which compilers vectorise. */
HP_INLINE void split_mapped(const hp_warp_plan *restrict plan, bool nearest, bool projective,
                            int axis, warp_patch *restrict patch, warp_row *restrict row)
{
    const int32_t first = (int32_t)patch->corner[0], count = (int32_t)row->padded;
    const double y = (double)row->y;
    float *parts = patch->part[axis] + row->at;
    HP_INDEPENDENT
    for (int32_t x = 0; x < count; x++) {
        double position = hp_position_mapped(plan->matrix, axis, first + x, y);
        if (projective)
            position /= hp_position_mapped(plan->matrix, 2, first + x, y);
        hp_position_split(position, nearest, &row->whole[axis][x], &parts[x]);
    }
}

/* Sets a group's offset and weights. Returns a vector that is negative where a lane is not inside.
 */
HP_INLINE vi place_group(const warp_source *source, int taps, int axes, warp_patch *patch,
                         int64_t at, const vi whole[3], const vf part[3])
{
    vu offset = (vu)vi_set(0);
    vi signs = vi_set(0);
    HP_UNROLL
    for (int64_t axis = 0; axis < axes; axis++) {
        vi first = whole[axis] - hp_warp_reach(taps);
        signs |= first | (source->room[axis] - 1 - first);
        offset += axis == 0 ? (vu)first : (vu)first * (uint32_t)source->stride[axis];
        vf weight[4];
        hp_warp_weights(taps, part[axis], weight);
        for (int64_t tap = 0; taps == 4 && tap < 4; tap++)
            vf_store(&patch->cubic[at * AXIS_TAPS + (4 * axis + tap) * LANES], weight[tap]);
    }
    vi_store(&patch->offset[at], (vi)offset, false);
    return signs;
}

/* Sets the kind of each group to inside or edge. True if all are inside. */
HP_INLINE bool place_groups(const warp_source *shared, int taps, int axes, warp_patch *patch,
                            const warp_row *row)
{
    const warp_source source = *shared;
    const int64_t first_pixel = row->at, padded = row->padded;
    unsigned any_outside = 0;
    for (int64_t x = 0, at = first_pixel; x < padded; x += LANES, at += LANES) {
        vi whole[3];
        vf part[3];
        HP_UNROLL
        for (int axis = 0; axis < axes; axis++) {
            whole[axis] = vi_load(&row->whole[axis][x]);
            part[axis] = vf_load(&patch->part[axis][at]);
        }
        unsigned outside =
            vm_bits(vi_less(place_group(&source, taps, axes, patch, at, whole, part), vi_set(0)));
        patch->kind[(uint64_t)at / LANES] = outside ? GROUP_EDGE : GROUP_INSIDE;
        any_outside |= outside;
    }
    return !any_outside;
}

/* The usual row in one loop, with nothing passing through memory: a whole one, of x, y pairs that
 * count from a fixed origin. False if some pixel is not inside, and the row is still to be done. */
HP_INLINE bool place_usual_row(const warp_source *shared, int taps, const float *pairs,
                               warp_patch *patch, int64_t at)
{
    const warp_source source = *shared;
    const hp_warp_plan *plan = source.plan;
    const float scale[2] = {plan->scale[0], plan->scale[1]};
    const vf offset[2] = {vf_set(plan->offset[0]), vf_set(plan->offset[1])};
    vi signs = vi_set(0);
    vm done = vi_less(signs, vi_set(1));
    for (int64_t x = 0; x < PATCH_WIDTH; x += LANES) {
        vi whole[3];
        vf field[2], part[3];
        prefetch(pairs, (x + PATCH_WIDTH) * 2 * (int64_t)sizeof *pairs);
        vf_load_pairs(pairs + 2 * x, &field[0], &field[1]);
        HP_UNROLL
        for (int axis = 0; axis < 2; axis++) {
            done = vm_and(done, hp_position_near(field[axis], scale[axis], offset[axis], taps == 1,
                                                 &whole[axis], &part[axis]));
            vf_store(&patch->part[axis][at + x], part[axis]);
        }
        signs |= place_group(&source, taps, 2, patch, at + x, whole, part);
    }
    memset(&patch->kind[at / LANES], GROUP_INSIDE, PATCH_WIDTH / LANES);
    return vm_bits(vm_and(done, vi_less(vi_set(-1), signs))) == ALL_LANES;
}

HP_INLINE void index_through_border(hp_border border, vi wanted, int32_t size, int32_t index[LANES])
{
    vm outside = hp_warp_misses(wanted, 1, size);
    bool constant = border == HP_BORDER_CONSTANT;
    vi_store(index, constant ? vi_select(outside, vi_set(HP_OUTSIDE), wanted) : wanted, false);
    for (unsigned rest = constant ? 0 : vm_bits(outside); rest; rest &= rest - 1)
        index[__builtin_ctz(rest)] = hp_border_index(border, index[__builtin_ctz(rest)], size);
}

HP_INLINE void locate_taps(const warp_source *source, int taps, int axes, warp_edge *edge)
{
    const int count = axes == 3 ? taps * taps * taps : taps * taps;
    for (int tap = 0; tap < count; tap++) {
        vi x = vi_load(edge->index[tap % taps]), y = vi_load(edge->index[taps + tap / taps % taps]);
        vi z = axes == 3 ? vi_load(edge->index[2 * taps + tap / taps / taps]) : vi_set(0);
        vu offset =
            (vu)x + (vu)y * (uint32_t)source->stride[1] + (vu)z * (uint32_t)source->stride[2];
        vi_store(edge->tap[tap].outside, x | y | z, false);
        vi_store(edge->tap[tap].offset, (vi)offset & ~((x | y | z) >> 31), false);
    }
}

/* Sorts out a group that is not wholly inside. Returns how many of its pixels are invalid. */
HP_INLINE int resolve_edge(const warp_source *source, int taps, int axes, warp_patch *patch,
                           const warp_row *row, int64_t x)
{
    const hp_border border = source->plan->border;
    vm invalid = vi_less(vi_set(0), vi_set(0)), constant = invalid;
    vi first[3];
    for (int axis = 0; axis < axes; axis++) {
        first[axis] = vi_load(&row->whole[axis][x]) - hp_warp_reach(taps);
        invalid = vm_or(invalid, vi_less(first[axis], vi_set(HP_POSITION_INVALID + 1)));
        if (border == HP_BORDER_CONSTANT)
            constant = vm_or(constant, hp_warp_misses(first[axis], taps, source->size[axis]));
    }
    constant = vm_or(constant, invalid);
    if (vm_bits(constant) == ALL_LANES) {
        patch->kind[(row->at + x) / LANES] = GROUP_CONSTANT;
    } else {
        warp_edge *edge = &patch->edges[patch->edge_count++];
        vi_store(edge->constant, vi_select(constant, vi_set(-1), vi_set(0)), false);
        for (int i = 0; i < axes * taps; i++)
            index_through_border(border, first[i / taps] + i % taps, source->size[i / taps],
                                 edge->index[i]);
        locate_taps(source, taps, axes, edge);
    }
    unsigned real =
        vm_bits(vm_and(invalid, vi_less(vi_lanes(), vi_set((int32_t)(patch->width - x)))));
    return real ? __builtin_popcount(real) : 0;
}

/* Returns the number of invalid positions. `field` is NULL where a matrix gives them. */
HP_INLINE int64_t place_any_row(const warp_source *source, int taps, int axes, const float *field,
                                warp_patch *patch, warp_row *row)
{
    const hp_warp_plan *plan = source->plan;
    if (field)
        load_field(&plan->field, axes, field, patch->width, row);
    for (int axis = 0; axis < axes; axis++) {
        if (axes == 3 || field)
            split_field(plan, taps == 1, axis, patch, row);
        else if (plan->projective)
            split_mapped(plan, taps == 1, true, axis, patch, row);
        else
            split_mapped(plan, taps == 1, false, axis, patch, row);
    }
    int64_t invalid = 0;
    if (!place_groups(source, taps, axes, patch, row))
        for (int64_t x = 0; x < row->padded; x += LANES)
            if (patch->kind[(row->at + x) / LANES] != GROUP_INSIDE)
                invalid += resolve_edge(source, taps, axes, patch, row, x);
    return invalid;
}

/* The first channel is read next; each channel then prefetches the one after it. */
HP_INLINE void prefetch_samples(const warp_source *source, int taps, const int32_t *offset,
                                int64_t count)
{
    const int64_t bytes = hp_type_bytes(source->type), below = (taps - 1) * source->stride[1];
    for (int64_t x = 0; x < count; x += PREFETCH_STEP)
        prefetch(source->data, (offset[x] + below) * bytes);
}

/* Fills in the patch whose corner and size are set. Returns the number of invalid positions. */
HP_INLINE int64_t place_patch(const warp_source *source, int taps, int axes, int64_t item,
                              warp_patch *patch)
{
    const hp_warp_plan *plan = source->plan;
    bool usual = axes == 2 && plan->field.stride[HP_AXIS_W] == 2 && !plan->relative &&
                 patch->width == PATCH_WIDTH;
    int64_t invalid = 0;
    warp_row row;
    row.padded = hp_round_up(patch->width, LANES);
    patch->edge_count = 0;
    for (int64_t i = 0; i < patch->height; i++) {
        row.y = patch->corner[1] + i;
        row.at = i * PATCH_WIDTH;
        const float *field =
            axes == 3 || plan->field.data ? field_row(&plan->field, item, patch, row.y) : NULL;
        /* After one row at an edge, the next is likely to be there too. */
        usual = usual && field && place_usual_row(source, taps, field, patch, row.at);
        if (!usual)
            invalid += place_any_row(source, taps, axes, field, patch, &row);
        prefetch_samples(source, taps, &patch->offset[row.at], row.padded);
    }
    return invalid;
}

#endif
