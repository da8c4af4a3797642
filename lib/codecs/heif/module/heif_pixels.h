/* Makes the interleaved pixels of a HEIC from its decoded tiles. */
#ifndef HP_CODECS_HEIF_MODULE_HEIF_PIXELS_H
#define HP_CODECS_HEIF_MODULE_HEIF_PIXELS_H

#include "codecs/heif/module/hevc_decode.h"
#include "core/tensor.h"

/* Each channel is a weighted sum of Y, Cb and Cr, after those are moved and scaled. */
typedef struct {
    float zero[3], scale[3], weights[3][3];
    int channels; /* 1 or 3 */
    int top;      /* the largest level of the result */
} hp_heif_conversion;

/* The conversion to gray or RGB for H.273's codes. Returns false if the matrix is not linear, or
 * unknown. */
bool hp_heif_colour_conversion(const hp_hevc_picture *picture, int primaries,
                               hp_heif_conversion *conversion);

/* The conversion of the first plane to alpha, of levels up to `top`. */
hp_heif_conversion hp_heif_alpha_conversion(const hp_hevc_picture *picture, int top);

/* Converts those `columns` of row `y`. The pixels at `to` are `step` samples apart. */
void hp_heif_convert(const hp_hevc_picture *picture, const hp_heif_conversion *conversion,
                     int64_t y, hp_range columns, void *to, int64_t step);

/* Divides the colours of `count` pixels of `channels` by their last one. */
void hp_heif_unpremultiply(void *pixels, int64_t count, int channels, int top);

#endif
