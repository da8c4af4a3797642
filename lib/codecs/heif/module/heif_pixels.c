/* The arithmetic gives the samples of libheif 1.15: each pixel takes the nearest chroma, and sums
 * are in fp32. */
#include "codecs/heif/module/heif_pixels.h"

#include <string.h>

#include "codecs/samples.h"

enum { RUN = 64 }; /* pixels at a time: a fixed number, so that compilers use vectors */

/* H.273's codes of matrices. */
enum { GBR, BT_709, UNSPECIFIED, FCC = 4, BT_470, BT_601, SMPTE_240, YCGCO, BT_2020 };
enum { FROM_PRIMARIES = 12 };

/* Sets the weights for the shares of red and blue in luma. */
static bool weigh(float (*weights)[3], float red, float blue)
{
    const float of[3][3] = {
        {1, 0, 2 * (1 - red)},
        {1, 2 * blue * (1 - blue) / (blue + red - 1), 2 * red * (1 - red) / (blue + red - 1)},
        {1, 2 * (1 - blue), 0},
    };
    memcpy(weights, of, sizeof of);
    return true;
}

static bool find_weights(int matrix, int primaries, float (*weights)[3])
{
    enum { PRIMARIES_709 = 1, PRIMARIES_2020 = 9, PRIMARIES_P3 = 12 };
    static const float gbr[3][3] = {{0, 0, 1}, {1, 0, 0}, {0, 1, 0}};
    static const float ycgco[3][3] = {{1, -1, 1}, {1, 1, 0}, {1, -1, -1}};
    static const float jpeg[3][3] = {{1, 0, 1.402f}, {1, -0.344136f, -0.714136f}, {1, 1.772f, 0}};
    bool derived = matrix == FROM_PRIMARIES;
    if (matrix == GBR || matrix == YCGCO || matrix == UNSPECIFIED)
        return memcpy(weights, matrix == GBR ? gbr : matrix == YCGCO ? ycgco : jpeg, sizeof gbr);
    if (matrix == BT_709 || (derived && primaries == PRIMARIES_709))
        return weigh(weights, 0.2126f, 0.0722f);
    if (matrix == BT_470 || matrix == BT_601)
        return weigh(weights, 0.299f, 0.114f);
    if (matrix == BT_2020 || (derived && primaries == PRIMARIES_2020))
        return weigh(weights, 0.2627f, 0.0593f);
    if (derived && primaries == PRIMARIES_P3)
        return weigh(weights, 0.228975f, 0.079287f);
    if (matrix == FCC)
        return weigh(weights, 0.30f, 0.11f);
    return matrix == SMPTE_240 && weigh(weights, 0.212f, 0.087f);
}

bool hp_heif_colour_conversion(const hp_hevc_picture *picture, int primaries,
                               hp_heif_conversion *conversion)
{
    int bits = picture->planes[0].bits;
    *conversion = (hp_heif_conversion){
        .weights = {{1}}, .channels = picture->plane_count, .top = (1 << bits) - 1};
    for (int c = 0; c < picture->plane_count; c++) {
        /* In video range, luma goes from 16 to 235 and chroma from 16 to 240, of 256. */
        bool chroma = c && picture->matrix != GBR;
        conversion->zero[c] = (float)((chroma ? 128 : picture->full_range ? 0 : 16) << (bits - 8));
        conversion->scale[c] = picture->full_range ? 1 : chroma ? 1.1429f : 1.1689f;
        /* Chroma may have a depth of its own. */
        float depth_ratio = (float)(1 << picture->planes[c].bits) / (float)(1 << bits);
        conversion->zero[c] *= depth_ratio;
        conversion->scale[c] /= depth_ratio;
    }
    return picture->plane_count == 1 ||
           find_weights(picture->matrix, primaries, conversion->weights);
}

hp_heif_conversion hp_heif_alpha_conversion(const hp_hevc_picture *picture, int top)
{
    float own_top = (float)((1 << picture->planes[0].bits) - 1);
    return (hp_heif_conversion){
        .scale = {(float)top / own_top}, .weights = {{1}}, .channels = 1, .top = top};
}

static void load(const hp_hevc_plane *plane, int64_t x, int64_t y, int64_t count, int32_t to[RUN])
{
    const uint8_t *row = plane->data + (y >> plane->shift_y) * plane->stride;
    int shift = plane->shift_x;
    if (plane->bits > 8)
        for (int64_t i = 0; i < count; i++)
            to[i] = ((const uint16_t *)row)[(x + i) >> shift];
    else
        for (int64_t i = 0; i < count; i++)
            to[i] = row[(x + i) >> shift];
}

void hp_heif_convert(const hp_hevc_picture *picture, const hp_heif_conversion *conversion,
                     int64_t y, hp_range columns, void *to, int64_t step)
{
    const hp_heif_conversion how = *conversion;
    int32_t levels[RUN] = {0};
    float planes[3][RUN] = {0};
    for (int64_t x = columns.first; x < columns.end; x += RUN) {
        int64_t count = hp_min(RUN, columns.end - x), at = (x - columns.first) * step;
        for (int p = 0; p < how.channels; p++) {
            load(&picture->planes[p], x, y, count, levels);
            for (int i = 0; i < RUN; i++)
                planes[p][i] = ((float)levels[i] - how.zero[p]) * how.scale[p];
        }
        for (int c = 0; c < how.channels; c++) {
            const float *weights = how.weights[c];
            for (int i = 0; i < RUN; i++) {
                int32_t level = (int32_t)(weights[0] * planes[0][i] + weights[1] * planes[1][i] +
                                          weights[2] * planes[2][i] + 0.5f);
                levels[i] = level < 0 ? 0 : level > how.top ? how.top : level;
            }
            if (how.top > UINT8_MAX)
                for (int64_t i = 0; i < count; i++)
                    ((uint16_t *)to)[at + i * step + c] = (uint16_t)levels[i];
            else
                for (int64_t i = 0; i < count; i++)
                    ((uint8_t *)to)[at + i * step + c] = (uint8_t)levels[i];
        }
    }
}

void hp_heif_unpremultiply(void *pixels, int64_t count, int channels, int top)
{
    int bytes = top > UINT8_MAX ? 2 : 1;
    for (int64_t at = 0; at < count * channels; at += channels) {
        uint32_t alpha = hp_level_at(pixels, bytes, at + channels - 1);
        for (int64_t i = at; i < at + channels - 1; i++) {
            uint32_t level =
                alpha ? hp_level_rescale(hp_level_at(pixels, bytes, i), alpha, top) : 0;
            hp_level_set(pixels, bytes, i, (uint32_t)hp_min(level, top));
        }
    }
}
