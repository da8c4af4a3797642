/* The warp kernel, whose contract is in cpu/kernels.h. It cuts the output into patches (patch.h),
 * and for each patch it:
 *
 * 1. works out where in the input each pixel samples (positions.h, shortcut.h);
 * 2. chooses how each vector of pixels will load its taps (tap_loads.h, window.h), and lists the
 *    cache lines that those will read (footprint.h);
 * 3. samples every channel (this file), and stores the results (strip.h).
 *
 * Throughout, `taps` is per axis (1 nearest, 2 linear, 4 cubic), and `axes` is 2 or 3. Both are
 * constants by the time that a function is inlined. */
#ifndef HP_CPU_WARP_KERNEL_WARP_H
#define HP_CPU_WARP_KERNEL_WARP_H

#include "cpu/warp/strip.h"
#include "cpu/warp/tap_loads.h"

/* One channel of the input, and its share of a patch of the output. */
typedef struct {
    const uint8_t *data;
    float constant;
    /* Sampled next, and prefetched meanwhile: the next channel, or the next patch's first. */
    const uint8_t *next_data;
    const warp_patch *next_patch;
    int64_t next_share; /* its lines_per_strip */
    hp_row out[PATCH_HEIGHT];
} warp_channel;

/* `taps` neighbours per lane, in one load each. */
HP_INLINE void load_neighbours(hp_type type, int taps, const uint8_t *base, const int32_t *at,
                               vf sample[4])
{
    vi word[4];
    bool widened = type == HP_F16 && taps > 1;
    if (widened)
        vi_gather_halves((const void *)base, at, taps, word);
    else
        vi_gather(base, at, hp_type_bytes(type), taps * hp_type_bytes(type), word);
    HP_UNROLL
    for (int tap = 0; tap < taps; tap++)
        sample[tap] = values_from_bits(widened ? HP_F32 : type,
                                       type == HP_U8 ? word[0] >> (8 * tap) : word[tap]);
}

/* One tap of a huge channel, whose offsets take 64 bits. */
HP_OUTLINE vi load_far_apart(const warp_source *source, const uint8_t *data, const warp_edge *edge,
                             int tap)
{
    const int taps = source->plan->taps, bytes = hp_type_bytes(source->type);
    int32_t bits[LANES] = {0};
    for (int lane = 0; lane < LANES; lane++) {
        int64_t offset = 0;
        for (int axis = 0, rest = tap; axis < source->plan->axes; axis++, rest /= taps)
            offset +=
                hp_max(edge->index[axis * taps + rest % taps][lane], 0) * source->stride[axis];
        memcpy(&bits[lane], data + offset * bytes, bytes);
    }
    return vi_load(bits);
}

/* One tap of an edge. `window` is NULL if it has none. */
HP_INLINE vf load_through_border(hp_type type, const warp_source *source,
                                 const warp_channel *channel, const warp_window *window,
                                 const warp_edge *edge, int tap)
{
    vi word[4];
    if (!window && __builtin_expect(source->huge, 0))
        word[0] = load_far_apart(source, channel->data, edge, tap);
    else if (!window)
        vi_gather(channel->data, edge->tap[tap].offset, hp_type_bytes(type), hp_type_bytes(type),
                  word);
    return vf_select(vi_less(vi_load(edge->tap[tap].outside), vi_set(0)), vf_set(channel->constant),
                     window ? window_sample(window, vi_load(edge->tap[tap].offset))
                            : values_from_bits(type, word[0]));
}

/* Linear weights are quicker to work out again for each channel than to load. */
HP_INLINE vf weight_of(int taps, const warp_patch *patch, int64_t at, int64_t axis, int64_t tap)
{
    if (taps == 4)
        return vf_load(&patch->cubic[at * AXIS_TAPS + (4 * axis + tap) * LANES]);
    vf weight[4];
    hp_warp_weights(2, vf_load(&patch->part[axis][at]), weight);
    return tap ? weight[1] : weight[0];
}

/* Adds one row of taps to the sums along x, y and z. The last of them is the result so far. */
HP_INLINE vf add_tap_row(int taps, int axes, const warp_patch *patch, int64_t at, int row,
                         const vf sample[4], vf sum[3])
{
    const int y = row % taps, z = row / taps;
    if (taps == 1)
        return sample[0];
    HP_UNROLL
    for (int x = 0; x < taps; x++)
        sum[0] = hp_warp_add(x, sum[0], weight_of(taps, patch, at, 0, x), sample[x]);
    sum[1] = hp_warp_add(y, sum[1], weight_of(taps, patch, at, 1, y), sum[0]);
    if (axes == 3 && y == taps - 1)
        sum[2] = hp_warp_add(z, sum[2], weight_of(taps, patch, at, 2, z), sum[1]);
    return sum[axes - 1];
}

HP_INLINE vf sample_edge(hp_type type, int taps, int axes, const warp_source *source,
                         const warp_channel *channel, const warp_patch *patch, int64_t at,
                         const warp_window *window, const warp_edge *edge)
{
    vf sample[4], sum[3] = {vf_set(0), vf_set(0), vf_set(0)}, value = sum[0];
    for (int row = 0; row < (axes == 3 ? taps * taps : taps); row++) {
        for (int x = 0; x < taps; x++)
            sample[x] = load_through_border(type, source, channel, window, edge, row * taps + x);
        value = add_tap_row(taps, axes, patch, at, row, sample, sum);
    }
    return vf_select(vi_less(vi_load(edge->constant), vi_set(0)), vf_set(channel->constant), value);
}

/* The addresses that offsets count from, for each row of taps. */
typedef struct {
    const uint8_t *row[4];
} tap_bases;

HP_INLINE tap_bases find_tap_bases(hp_type type, int taps, int axes, const warp_source *source,
                                   const warp_channel *channel)
{
    const int rows = axes == 3 ? taps * taps : taps;
    tap_bases bases;
    HP_UNROLL
    for (int i = 0; i < rows; i++)
        bases.row[i] =
            channel->data +
            (i % taps * source->stride[1] + i / taps * source->stride[2]) * hp_type_bytes(type);
    return bases;
}

/* These three sample the groups from `at` on, while they are of one kind, and say where that ends.
 */

HP_INLINE int64_t sample_constant(const warp_channel *channel, const warp_patch *patch, int64_t at,
                                  strip_out out)
{
    const vf constant = vf_set(channel->constant);
    for (; at < out.end && is_kind(patch, at, GROUP_CONSTANT); at += LANES)
        store_group(out, at, constant);
    return at;
}

HP_INLINE int64_t sample_inside(hp_type type, int taps, int axes, const warp_source *source,
                                const warp_channel *channel, const warp_patch *patch, int64_t at,
                                strip_out out)
{
    const int rows = axes == 3 ? taps * taps : taps;
    const tap_bases bases = find_tap_bases(type, taps, axes, source, channel);
    for (; at < out.end && is_kind(patch, at, GROUP_INSIDE); at += LANES) {
        vf sample[4], sum[3] = {vf_set(0), vf_set(0), vf_set(0)}, value = sum[0];
        HP_UNROLL
        for (int i = 0; i < rows; i++) {
            load_neighbours(type, taps, bases.row[i], &patch->offset[at], sample);
            value = add_tap_row(taps, axes, patch, at, i, sample, sum);
        }
        store_group(out, at, value);
    }
    return at;
}

HP_INLINE int64_t sample_windows(hp_type type, int taps, const warp_source *source,
                                 const warp_channel *channel, const warp_patch *patch, int64_t at,
                                 strip_out out)
{
    const int64_t bytes = hp_type_bytes(type), stride = source->stride[1] * bytes;
    const uint8_t *data = channel->data;
    for (; at < out.end && is_kind(patch, at, GROUP_WINDOW); at += LANES) {
        const uint8_t *corner = data + patch->origin[(uint64_t)at / LANES] * bytes;
        const warp_window window = load_window(type, corner, stride);
        const vi index = vi_load(&patch->offset[at]);
        vf weight[4], rows[4], value = taps == 1 ? window_sample(&window, index) : vf_set(0);
        HP_UNROLL
        for (int x = 0; taps > 1 && x < taps; x++)
            weight[x] = weight_of(taps, patch, at, 0, x);
        HP_UNROLL
        for (int y = 0; taps > 1 && y < taps; y++) {
            if (y % 2 == 0)
                window_sum_rows(&window, index + y / 2 * WINDOW_SIDE, taps, weight, rows + y);
            value = hp_warp_add(y, value, weight_of(taps, patch, at, 1, y), rows[y]);
        }
        store_group(out, at, value);
    }
    return at;
}

/* Each strip prefetches its share of the lines that are sampled next. The shares are of one size,
 * so that the processor foresees where their loops end. */
HP_INLINE int64_t lines_per_strip(const warp_patch *patch, const warp_patch *next)
{
    return hp_div_up(next->line_count, hp_div_up(patch->height, GROUP_HEIGHT));
}

/* Prefetches all of a strip's share but its first `left_out` lines, and returns where it starts. */
HP_INLINE const int32_t *prefetch_share(const warp_channel *channel, int64_t bytes, int64_t row,
                                        int64_t left_out)
{
    const warp_patch *next = channel->next_patch;
    const int64_t share = channel->next_share;
    const int32_t *line = next->line + hp_min(row / GROUP_HEIGHT * share, next->line_count - share);
    for (int64_t i = left_out; i < share; i++)
        prefetch(channel->next_data, line[i] * bytes);
    return line;
}

/* The usual case has a loop of its own: the plain strips (patch.h) of a 2-D linear warp that keeps
 * the input's type. */

enum { PIXELS_PER_PREFETCH = 8, PLAIN_PREFETCHES = PATCH_WIDTH / PIXELS_PER_PREFETCH };

/* Loads the taps of the group at column `x` of `row`. Now and then it prefetches one of `lines`. */
HP_INLINE void load_plain(hp_type type, const tap_bases *bases, const warp_patch *patch,
                          int64_t row, int64_t x, const uint8_t *next_data, const int32_t *lines,
                          vf tap[2][4])
{
    const int32_t *from = &patch->offset[row * PATCH_WIDTH + x];
    int32_t offset[LANES] = {from[0]};
    HP_UNROLL
    for (int lane = 0; lane + 1 < LANES; lane += 2) { /* loads are the limit, so each brings two */
        uint64_t pair;
        memcpy(&pair, from + lane, sizeof pair);
        offset[lane] = (int32_t)pair;
        offset[lane + 1] = (int32_t)(pair >> 32);
    }
    if (x % PIXELS_PER_PREFETCH == 0)
        prefetch(next_data, lines[x / PIXELS_PER_PREFETCH] * (int64_t)hp_type_bytes(type));
    HP_UNROLL
    for (int y = 0; y < 2; y++)
        load_neighbours(type, 2, bases->row[y], offset, tap[y]);
}

HP_INLINE vf sum_plain(const warp_patch *patch, int64_t row, int64_t x, vf tap[2][4])
{
    vf sum[3] = {vf_set(0), vf_set(0), vf_set(0)};
    add_tap_row(2, 2, patch, row * PATCH_WIDTH + x, 0, tap[0], sum);
    return vf_in_register(add_tap_row(2, 2, patch, row * PATCH_WIDTH + x, 1, tap[1], sum));
}

HP_INLINE void store_plain(hp_type type, bool stream, void *to, int64_t x, vf value)
{
    if (!stream && x * hp_type_bytes(type) % HP_ALIGNMENT == 0)
        prefetch(to, (x + PATCH_WIDTH) * hp_type_bytes(type));
    store_values(type, to, x, value, LANES, stream);
}

/* Samples the plain strips from `row` on, and returns the row where they end. Each turn stores one
 * group, sums the next and loads the one after, so that little waits for what came just before. */
HP_INLINE int64_t sample_plain(hp_type type, bool stream, const warp_source *source,
                               const warp_channel *channel, const warp_patch *patch, int64_t row)
{
    const tap_bases bases = find_tap_bases(type, 2, 2, source, channel);
    const uint8_t *next_data = channel->next_data;
    for (; patch->plain[row]; row++) {
        void *to = channel->out[row].data;
        const int32_t *lines = prefetch_share(channel, hp_type_bytes(type), row, PLAIN_PREFETCHES);
        vf tap[2][4], value = vf_set(0);
        load_plain(type, &bases, patch, row, 0, next_data, lines, tap);
        HP_UNROLL
        for (int64_t x = LANES; x < PATCH_WIDTH; x += LANES) {
            if (x >= 2 * LANES)
                store_plain(type, stream, to, x - 2 * LANES, value);
            value = sum_plain(patch, row, x - LANES, tap);
            load_plain(type, &bases, patch, row, x, next_data, lines, tap);
        }
        store_plain(type, stream, to, PATCH_WIDTH - 2 * LANES, value);
        store_plain(type, stream, to, PATCH_WIDTH - LANES,
                    sum_plain(patch, row, PATCH_WIDTH - LANES, tap));
    }
    return row;
}

HP_INLINE void sample_patch(hp_type type, int taps, int axes, const warp_source *source,
                            const warp_channel *channel, const warp_patch *patch)
{
    const bool windows = HAS_WINDOWS && axes == 2;
    const int64_t bytes = hp_type_bytes(type), lanes = hp_div_up(patch->width, GROUP_WIDTH) * LANES;
    const warp_edge *edge = patch->edges;
    _Alignas(HP_ALIGNMENT) float groups[PATCH_WIDTH * GROUP_HEIGHT];
    for (int64_t row = 0; row < patch->height; row += GROUP_HEIGHT) {
        if (!HAS_WINDOWS && taps == 2 && axes == 2 && patch->plain[row] &&
            channel->out->type == type) {
            row = type != HP_U8 && channel->out->stream
                      ? sample_plain(type, true, source, channel, patch, row)
                      : sample_plain(type, false, source, channel, patch, row);
            if (row == patch->height)
                break;
        }
        const strip_out out = {channel->out[row], row * PATCH_WIDTH, row * PATCH_WIDTH + lanes,
                               patch->width, groups};
        prefetch_share(channel, bytes, row, 0);
        for (int64_t at = out.first; at < out.end;) {
            if (windows && is_kind(patch, at, GROUP_WINDOW)) {
                at = sample_windows(type, taps, source, channel, patch, at, out);
                continue;
            }
            if (is_kind(patch, at, GROUP_INSIDE)) {
                at = sample_inside(type, taps, axes, source, channel, patch, at, out);
                continue;
            }
            if (is_kind(patch, at, GROUP_CONSTANT)) {
                at = sample_constant(channel, patch, at, out);
                continue;
            }
            vf value;
            if (windows && is_kind(patch, at, GROUP_EDGE_WINDOW)) {
                warp_window window =
                    load_window(type, channel->data + patch->origin[(uint64_t)at / LANES] * bytes,
                                source->stride[1] * bytes);
                value = sample_edge(type, taps, axes, source, channel, patch, at, &window, edge++);
            } else {
                value = sample_edge(type, taps, axes, source, channel, patch, at, NULL, edge++);
            }
            store_group(out, at, value);
            at += LANES;
        }
        if (GROUP_HEIGHT > 1)
            store_strip(groups, &channel->out[row], patch->width, patch->height - row);
    }
}

/* These functions are compiled once for each number of taps and axes. They are called through
 * pointers and not inlined, so that each loop has the registers to itself. */
typedef struct {
    int64_t (*prepare)(const warp_source *source, int64_t item, warp_patch *patch);
    void (*sample)(const warp_source *source, const warp_channel *channel, const warp_patch *patch);
} warp_variant;

#define WARP_VARIANT(name, taps, axes)                                                             \
    static int64_t prepare_##name(const warp_source *source, int64_t item, warp_patch *patch)      \
    {                                                                                              \
        return prepare_patch(source, taps, axes, item, patch);                                     \
    }                                                                                              \
    static void sample_##name(const warp_source *source, const warp_channel *channel,              \
                              const warp_patch *patch)                                             \
    {                                                                                              \
        if (source->type == HP_F32)                                                                \
            sample_patch(HP_F32, taps, axes, source, channel, patch);                              \
        else if (source->type == HP_F16)                                                           \
            sample_patch(HP_F16, taps, axes, source, channel, patch);                              \
        else                                                                                       \
            sample_patch(HP_U8, taps, axes, source, channel, patch);                               \
    }                                                                                              \
    static const warp_variant name = {prepare_##name, sample_##name}

WARP_VARIANT(nearest_2d, 1, 2);
WARP_VARIANT(linear_2d, 2, 2);
WARP_VARIANT(cubic_2d, 4, 2);
WARP_VARIANT(nearest_3d, 1, 3);
WARP_VARIANT(linear_3d, 2, 3);

HP_INLINE warp_source describe_source(const hp_plan *plan, const hp_view *in, int64_t item)
{
    hp_shape shape = plan->in.shape;
    int bytes = hp_type_bytes(plan->in.type);
    warp_source source = {
        .plan = &plan->warp,
        .type = plan->in.type,
        .data = hp_view_row(in, 0, item * shape.h),
        .size = {(int32_t)shape.w, (int32_t)shape.h, (int32_t)shape.d},
        .stride = {1, in->row_stride / bytes, in->plane_stride / bytes},
    };
    source.huge = shape.h * source.stride[1] + (shape.d - 1) * source.stride[2] > INT32_MAX;
    for (int axis = 0; !source.huge && axis < 3; axis++)
        source.room[axis] = source.size[axis] - plan->warp.taps + 1;
    source.windows = HAS_WINDOWS && !source.huge && hp_min(shape.w, shape.h) >= WINDOW_SIDE;
    return source;
}

HP_INLINE void sample_channels(const warp_variant *variant, const warp_source *source,
                               const warp_patch *patch, const warp_patch *next, const hp_view *in,
                               const hp_view *out, int64_t item)
{
    hp_shape to = out->tensor.shape;
    int64_t channel_bytes = in->tensor.shape.d * in->plane_stride;
    const bool stream = out->uncached && out->tensor.type != HP_U8 && patch->width == PATCH_WIDTH;
    warp_channel channel = {.data = source->data};
    for (int64_t row = 0; row < patch->height; row++) {
        uint8_t *data = hp_view_row(out, patch->corner[2], item * to.h + patch->corner[1] + row);
        channel.out[row] = (hp_row){data + patch->corner[0] * hp_type_bytes(out->tensor.type),
                                    out->tensor.type, stream};
    }
    for (int64_t c = 0; c < to.c; c++) {
        channel.constant = source->plan->constant[c];
        channel.next_data = c + 1 < to.c ? channel.data + channel_bytes : source->data;
        channel.next_patch = c + 1 < to.c ? patch : next;
        channel.next_share = lines_per_strip(patch, channel.next_patch);
        variant->sample(source, &channel, patch);
        channel.data += channel_bytes;
        for (int64_t row = 0; row < patch->height; row++)
            channel.out[row].data = (uint8_t *)channel.out[row].data + to.d * out->plane_stride;
    }
}

/* Patches are prepared one ahead of their sampling, so that their input can be prefetched. */
static int64_t warp(const hp_plan *plan, const hp_view *in, const hp_view *out, int64_t item,
                    hp_range rows, void *scratch)
{
    const int taps = plan->warp.taps;
    const warp_variant *variant = plan->warp.axes == 3 ? (taps == 1 ? &nearest_3d : &linear_3d)
                                  : taps == 1          ? &nearest_2d
                                  : taps == 2          ? &linear_2d
                                                       : &cubic_2d;
    warp_source source = describe_source(plan, in, item);
    hp_shape to = plan->out.shape;
    warp_patch *patches = scratch, *ready = NULL;
    int64_t invalid = 0;
    for (int64_t z = 0; z < to.d; z++) {
        for (int64_t y = rows.first; y < rows.end; y += PATCH_HEIGHT) {
            for (int64_t x = 0; x < to.w; x += PATCH_WIDTH) {
                warp_patch *next = patches + (ready == patches);
                memcpy(next->corner, (int64_t[]){x, y, z}, sizeof next->corner);
                next->width = hp_min(to.w - x, PATCH_WIDTH);
                next->height = hp_min(rows.end - y, PATCH_HEIGHT);
                invalid += variant->prepare(&source, item, next);
                if (ready)
                    sample_channels(variant, &source, ready, next, in, out, item);
                ready = next;
            }
        }
    }
    if (ready)
        sample_channels(variant, &source, ready, ready, in, out, item);
    return item == 0 || plan->warp.field.stride[HP_AXIS_N] ? invalid : 0;
}

#endif
