/* The weights that resample one axis, worked out in double. */
#ifndef HP_PLAN_TAPS_H
#define HP_PLAN_TAPS_H

#include "plan/chain.h"

typedef enum {
    HP_FILTER_LINEAR,
    HP_FILTER_CUBIC,
    HP_FILTER_LANCZOS,
    HP_FILTER_AREA,
} hp_filter_kind;

typedef struct {
    int64_t in, out;
    double step; /* input pixels per output pixel */
    hp_filter_kind filter;
    bool antialias, align_corners;
    bool fp32_positions;  /* rounded as PyTorch does for a float32 tensor; for neither of those */
    hp_reduction reduced; /* if set, the taps read these samples in place of the `in` pixels */
} hp_sampling;

/* Zeroed tables, with `fixed` weights if `integer` and `weight` otherwise. */
bool hp_taps_alloc(hp_taps *taps, int64_t outputs, int64_t most, bool integer, hp_arena *arena,
                   hp_error *error);

/* PyTorch's weights in fp32. An axis whose size does not change copies. */
bool hp_taps_make(hp_taps *taps, const hp_sampling *sampling, hp_arena *arena, hp_error *error);

/* The antialiased weights in Pillow's fixed point. */
bool hp_taps_make_pillow(hp_taps *taps, const hp_sampling *sampling, hp_arena *arena,
                         hp_error *error);

/* The same, rounded to the 16 bits in which torchvision holds them. */
bool hp_taps_make_torchvision(hp_taps *taps, const hp_sampling *sampling, hp_arena *arena,
                              hp_error *error);

/* OpenCV's fixed-point linear weights, whose edges differ between the axes. */
bool hp_taps_make_opencv(hp_taps *taps, int64_t in, int64_t out, hp_axis axis, hp_arena *arena,
                         hp_error *error);

#endif
