/* What the parts of the warp kernel share: a patch of output pixels, and where it samples.
 *
 * Positions are worked out once for all channels. A patch is several rows high, so that what it
 * reads stays in the nearest cache at any angle. It is cut into *strips*, which are as wide as the
 * patch and as high as a group, and those into groups (groups.h). */
#ifndef HP_CPU_WARP_PATCH_H
#define HP_CPU_WARP_PATCH_H

#include "cpu/warp/groups.h"
#include "plan/warp_math.h"

enum { PATCH_WIDTH = 64, PATCH_HEIGHT = HAS_WINDOWS ? 16 : 32 };
enum { PATCH_PIXELS = PATCH_WIDTH * PATCH_HEIGHT, PATCH_LINES = PATCH_PIXELS / 2 };
enum { AXIS_TAPS = 8, PIXEL_TAPS = 16 }; /* the most: the sum over the axes, and the product */

/* How a group loads its taps. window.h explains windows. */
typedef enum {
    GROUP_WINDOW,      /* every tap of every lane is in the window at `origin` */
    GROUP_INSIDE,      /* every tap is inside the input: its rows are loaded from `offset` */
    GROUP_EDGE_WINDOW, /* the border puts every tap in the window, or makes it the constant */
    GROUP_EDGE,        /* taps are loaded one by one */
    GROUP_CONSTANT,    /* every lane is invalid or misses the image */
} group_kind;

/* The taps of a group that reaches over the input's edge, with the border applied.
 * Offsets are in samples from a channel's first, or are indices into a window. A huge channel
 * goes by `index`, each tap's coordinate along each axis, instead. */
typedef struct {
    int32_t constant[LANES]; /* negative where the pixel is the constant */
    struct {
        int32_t offset[LANES], outside[LANES]; /* for the constant: 0, and negative */
    } tap[PIXEL_TAPS];
    int32_t index[AXIS_TAPS][LANES];
} warp_edge;

/* The group at column x of the strip at row y has its lanes from `at` = y * PATCH_WIDTH +
 * x * GROUP_HEIGHT on, and is number at / LANES. The padding keeps the arrays from aliasing. */
typedef struct {
    _Alignas(HP_ALIGNMENT) int32_t offset[PATCH_PIXELS + HP_MAX_LANES];
    float part[3][PATCH_PIXELS + HP_MAX_LANES]; /* each position's fraction, by axis */
    float cubic[PATCH_PIXELS * AXIS_TAPS];      /* the weights, by group, axis and tap */
    warp_edge edges[PATCH_PIXELS / LANES];      /* of the edge groups, in their order */
    int32_t origin[PATCH_PIXELS / LANES];
    int32_t line[PATCH_LINES + HP_MAX_LANES]; /* an offset in each cache line that it reads */
    uint8_t kind[PATCH_PIXELS / LANES];
    /* By row: whether the strip is as wide as a patch, and all GROUP_INSIDE. The last is false. */
    bool plain[PATCH_HEIGHT + 1];
    int64_t corner[3], width, height; /* in the output */
    int64_t edge_count, line_count;
} warp_patch;

_Static_assert(2 * sizeof(warp_patch) <= HP_WARP_SCRATCH_BYTES, "two patches fit the scratch");

/* What the patches of one input item share. */
typedef struct {
    const hp_warp_plan *plan;
    hp_type type;
    const uint8_t *data; /* the first channel */
    int32_t size[3];
    int64_t stride[3]; /* in samples */
    int32_t room[3];   /* if the first tap is from 0 to under this, all taps are inside */
    bool huge;         /* offsets within a channel do not fit 32 bits, so nothing has room */
    bool windows;      /* whether to use them: they need AVX-512 and an image of their size */
} warp_source;

/* One strip on its way from the plan's positions to offsets. `whole` has each position's whole
 * pixels, by axis. */
typedef struct {
    _Alignas(HP_ALIGNMENT) int32_t whole[3][PATCH_WIDTH * GROUP_HEIGHT];
    int64_t y, height; /* in the output */
    int64_t at, lanes; /* in the patch, and in all its groups */
} warp_strip;

HP_INLINE bool is_kind(const warp_patch *patch, int64_t at, group_kind kind)
{
    return patch->kind[(uint64_t)at / LANES] == kind;
}

#endif
