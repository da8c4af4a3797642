/* Prepares a patch of a warp for sampling: gives each group the quickest way to load its taps (a
 * group_kind), and the offsets that this needs. The entry point is prepare_patch. */
#ifndef HP_CPU_WARP_TAP_LOADS_H
#define HP_CPU_WARP_TAP_LOADS_H

#include "cpu/warp/border_index.h"
#include "cpu/warp/shortcut.h"
#include "cpu/warp/window.h"

HP_INLINE void store_cubic_weights(warp_patch *patch, int64_t at)
{
    HP_UNROLL
    for (int64_t axis = 0; axis < 2; axis++) {
        vf weight[4];
        hp_warp_weights(4, vf_load(&patch->part[axis][at]), weight);
        HP_UNROLL
        for (int64_t tap = 0; tap < 4; tap++)
            vf_store(&patch->cubic[at * AXIS_TAPS + (4 * axis + tap) * LANES], weight[tap]);
    }
}

/* Sets a group's offsets, unless it is at an edge. `corner` is its own among a strip's corners. */
HP_INLINE group_kind classify_group(const warp_source *source, int taps, int axes,
                                    warp_patch *patch, int64_t at, const vi first[3],
                                    const int32_t *corner)
{
    if (HAS_WINDOWS && axes == 2 && source->windows) {
        vi x = first[0] - corner[0], y = first[1] - corner[LANES];
        vi_store(&patch->offset[at], window_index(x, y), false);
        if (none_negative(window_misses(x, taps) | window_misses(y, taps)))
            return GROUP_WINDOW;
    }
    vu offset = (vu)vi_set(0);
    vi signs = vi_set(0);
    HP_UNROLL
    for (int axis = 0; axis < axes; axis++) {
        signs |= first[axis] | (source->room[axis] - 1 - first[axis]);
        offset += axis == 0 ? (vu)first[axis] : (vu)first[axis] * (uint32_t)source->stride[axis];
    }
    vi_store(&patch->offset[at], (vi)offset, false);
    return none_negative(signs) ? GROUP_INSIDE : GROUP_EDGE;
}

_Static_assert(!HAS_WINDOWS || PATCH_WIDTH == GROUP_WIDTH * LANES,
               "a lane for each group of a strip");

/* Gives each group of a strip a window: the corners' columns, then their rows. */
HP_INLINE void choose_windows(const warp_source *source, int taps, warp_patch *patch,
                              const warp_strip *strip, int32_t corners[2 * LANES])
{
    vi lowest[2], corner[2];
    HP_UNROLL
    for (int axis = 0; axis < 2; axis++)
        lowest[axis] = vi_least_of_each(strip->whole[axis]) - hp_warp_reach(taps);
    vi_store(&patch->origin[strip->at / LANES], window_origins(source, lowest, corner), false);
    vi_store(corners, corner[0], false);
    vi_store(corners + LANES, corner[1], false);
}

/* True if some group is at an edge. */
HP_INLINE bool classify_groups(const warp_source *shared, int taps, int axes, warp_patch *patch,
                               const warp_strip *strip)
{
    const warp_source source = *shared;
    const int64_t lanes = strip->lanes;
    bool edges = false;
    int32_t corners[2 * LANES];
    if (HAS_WINDOWS && axes == 2 && source.windows)
        choose_windows(&source, taps, patch, strip, corners);
    for (int64_t i = 0, at = strip->at; i < lanes; i += LANES, at += LANES) {
        vi first[3];
        HP_UNROLL
        for (int axis = 0; axis < axes; axis++)
            first[axis] = vi_load(&strip->whole[axis][i]) - hp_warp_reach(taps);
        if (taps == 4)
            store_cubic_weights(patch, at);
        group_kind kind = classify_group(&source, taps, axes, patch, at, first,
                                         corners + (uint64_t)i / LANES % LANES);
        patch->kind[(uint64_t)at / LANES] = kind;
        edges |= kind == GROUP_EDGE;
    }
    return edges;
}

/* True if the taps that are not the constant fit a window, whose corner and origin are then set. */
HP_INLINE bool fit_edge_window(const warp_source *source, int taps, const warp_edge *edge,
                               vi corner[2], int32_t *origin)
{
    vi lowest[2] = {vi_set(INT32_MAX), vi_set(INT32_MAX)}, beyond = vi_set(0);
    HP_UNROLL
    for (int i = 0; i < 2 * taps; i++) {
        vi index = vi_load(edge->index[i]) & INT32_MAX; /* HP_OUTSIDE is then the highest */
        lowest[i / taps] = vi_select(vi_less(index, lowest[i / taps]), index, lowest[i / taps]);
    }
    int32_t origins[LANES];
    vi_store(origins,
             window_origins(
                 source, (vi[]){vi_set(vi_least(lowest[0])), vi_set(vi_least(lowest[1]))}, corner),
             false);
    *origin = origins[0];
    HP_UNROLL
    for (int i = 0; i < 2 * taps; i++)
        beyond |= corner[i / taps] + WINDOW_SIDE - 1 - vi_load(edge->index[i]);
    return none_negative(beyond);
}

HP_INLINE group_kind locate_taps(const warp_source *source, int taps, int axes, warp_edge *edge,
                                 int32_t *origin)
{
    const int count = axes == 3 ? taps * taps * taps : taps * taps;
    vi corner[2] = {vi_set(0), vi_set(0)};
    bool window = HAS_WINDOWS && axes == 2 && source->windows &&
                  fit_edge_window(source, taps, edge, corner, origin);
    for (int tap = 0; tap < count; tap++) {
        vi x = vi_load(edge->index[tap % taps]), y = vi_load(edge->index[taps + tap / taps % taps]);
        vi z = axes == 3 ? vi_load(edge->index[2 * taps + tap / taps / taps]) : vi_set(0);
        vi offset = window ? window_index(x - corner[0], y - corner[1])
                           : (vi)((vu)x + (vu)y * (uint32_t)source->stride[1] +
                                  (vu)z * (uint32_t)source->stride[2]);
        vi_store(edge->tap[tap].outside, x | y | z, false);
        vi_store(edge->tap[tap].offset, offset & ~((x | y | z) >> 31), false);
    }
    return window ? GROUP_EDGE_WINDOW : GROUP_EDGE;
}

/* Sorts out the group from lane `i` of a strip on. Returns how many of its pixels are invalid. */
HP_INLINE int resolve_edge(const warp_source *source, int taps, int axes, warp_patch *patch,
                           const warp_strip *strip, int64_t i)
{
    const hp_border border = source->plan->border;
    const uint64_t group = (uint64_t)(strip->at + i) / LANES;
    vi first[3];
    for (int axis = 0; axis < axes; axis++)
        first[axis] = vi_load(&strip->whole[axis][i]) - hp_warp_reach(taps);
    vm constant, invalid = find_constant_lanes(border, taps, axes, first, source->size, &constant);
    if (vm_bits(constant) == ALL_LANES) {
        patch->kind[group] = GROUP_CONSTANT;
    } else {
        warp_edge *edge = &patch->edges[patch->edge_count++];
        vi_store(edge->constant, vi_select(constant, vi_set(-1), vi_set(0)), false);
        for (int k = 0; k < axes * taps; k++)
            index_through_border(border, first[k / taps] + k % taps, source->size[k / taps],
                                 edge->index[k]);
        patch->kind[group] = locate_taps(source, taps, axes, edge, &patch->origin[group]);
    }
    if (!vm_bits(invalid))
        return 0;
    vm real = vm_and(vi_less(group_columns(), vi_set((int32_t)(patch->width - i / GROUP_HEIGHT))),
                     vi_less(group_rows(), vi_set((int32_t)strip->height)));
    return __builtin_popcount(vm_bits(vm_and(invalid, real)));
}

/* Fills in the patch whose corner and size are set. Returns the number of invalid positions. */
HP_INLINE int64_t prepare_patch(const warp_source *source, int taps, int axes, int64_t item,
                                warp_patch *patch)
{
    int64_t invalid = 0;
    warp_strip strip;
    if (HAS_WINDOWS && patch->width < PATCH_WIDTH) /* missing groups get windows too */
        memset(strip.whole, 0, sizeof strip.whole);
    strip.lanes = hp_div_up(patch->width, GROUP_WIDTH) * LANES;
    patch->edge_count = 0;
    warp_footprint footprint;
    footprint_start(&footprint);
    memset(patch->plain, 0, sizeof patch->plain);
    /* In some fields, such as the identity, nearly every strip defeats the shortcut. */
    int failures_left = has_shortcut(source, taps, axes, patch) ? 2 : 0;
    for (int64_t row = 0; row < patch->height; row += GROUP_HEIGHT) {
        bool split = false;
        if (failures_left > 0) {
            split = take_shortcut(source, item, &row, patch, &strip, &footprint);
            failures_left -= !split;
            if (row == patch->height)
                break;
        }
        strip.y = patch->corner[1] + row;
        strip.height = hp_min(patch->height - row, GROUP_HEIGHT);
        strip.at = row * PATCH_WIDTH;
        if (!split)
            split_strip(source->plan, taps == 1, axes, item, patch, &strip);
        const bool edges = classify_groups(source, taps, axes, patch, &strip);
        patch->plain[row] = !HAS_WINDOWS && !edges && patch->width == PATCH_WIDTH;
        for (int64_t i = 0; edges && i < strip.lanes; i += LANES)
            if (patch->kind[(uint64_t)(strip.at + i) / LANES] == GROUP_EDGE)
                invalid += resolve_edge(source, taps, axes, patch, &strip, i);
        if (axes == 2 && outlines_footprint(patch, row))
            footprint_add(&footprint, source, &strip);
    }
    if (axes == 3 || !list_footprint(&footprint, source, patch))
        list_samples(source, taps, patch);
    /* sample_plain may prefetch a few past the end. */
    memset(patch->line + patch->line_count, 0, HP_MAX_LANES * sizeof *patch->line);
    return invalid;
}

#endif
