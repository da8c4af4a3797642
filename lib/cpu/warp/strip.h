/* Stores the results of a warp. Pass each group of a strip to store_group. If groups are several
 * rows high, that only collects them, and store_strip then writes them out as rows. */
#ifndef HP_CPU_WARP_STRIP_H
#define HP_CPU_WARP_STRIP_H

#include "cpu/warp/patch.h"

/* Groups of several rows wait in `groups` for their neighbours. */
typedef struct {
    hp_row row;
    int64_t first, end, width; /* `first` and `end` count as `at` does; see patch.h */
    float *groups;
} strip_out;

HP_INLINE void store_group(strip_out out, int64_t at, vf value)
{
    const int64_t x = at - out.first;
    if (GROUP_HEIGHT > 1) {
        vf_store(out.groups + x, value);
        return;
    }
    if (!out.row.stream)
        prefetch(out.row.data, (x + PATCH_WIDTH) * hp_type_bytes(out.row.type));
    store_values(out.row.type, out.row.data, x, value, out.width - x, out.row.stream);
}

HP_INLINE void store_strip_as(hp_type type, bool stream, const float *groups, const hp_row *out,
                              int64_t width, int64_t height)
{
    for (int64_t x = 0; x < width; x += LANES) {
        vf value[GROUP_HEIGHT];
        HP_UNROLL
        for (int64_t i = 0; i < GROUP_HEIGHT; i++)
            value[i] = vf_load(groups + x * GROUP_HEIGHT + i * LANES);
        vf_groups_to_rows(value);
        HP_UNROLL
        for (int i = 0; i < GROUP_HEIGHT; i++) {
            if (i < height && !stream)
                prefetch(out[i].data, (x + PATCH_WIDTH) * hp_type_bytes(type));
            if (i < height)
                store_values(type, out[i].data, x, value[i], width - x, stream);
        }
    }
}

/* A whole strip is given constant counts and types, so that its loop needs no tests. */
HP_OUTLINE void store_strip(const float *groups, const hp_row *out, int64_t width, int64_t height)
{
    if (width < PATCH_WIDTH || height < GROUP_HEIGHT)
        store_strip_as(out->type, out->stream, groups, out, width, height);
    else if (out->type == HP_F32)
        store_strip_as(HP_F32, out->stream, groups, out, PATCH_WIDTH, GROUP_HEIGHT);
    else if (out->type == HP_F16)
        store_strip_as(HP_F16, out->stream, groups, out, PATCH_WIDTH, GROUP_HEIGHT);
    else
        store_strip_as(HP_U8, false, groups, out, PATCH_WIDTH, GROUP_HEIGHT);
}

#endif
