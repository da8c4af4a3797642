#include "codecs/colour/formula.h"

#include <math.h>

#include "core/sizes.h"

/* A function from 0 to 1, at even steps of its argument's square root, since these functions are
 * steep near 0. Straight lines between the steps are within 2e-6 of sRGB's curve. */
enum { STEPS = 4096 };
typedef struct {
    float at[STEPS + 2];
} curve_table;

struct hp_formula {
    bool mixes, is_hlg, to_linear, of_levels;
    float matrix[3][3];
    curve_table srgb, hlg_gain;
    float light[]; /* of each level */
};

static float look_up(const curve_table *table, float value)
{
    float place = sqrtf(value > 0 ? value < 1 ? value : 1 : 0) * STEPS;
    int step = (int)place;
    return table->at[step] + (table->at[step + 1] - table->at[step]) * (place - (float)step);
}

/* Narrow levels are those of 8 bits, shifted. */
static double sample_of(int level, int max_level, bool narrow_range)
{
    if (!narrow_range)
        return (double)level / max_level;
    return fmin(fmax((level * 256.0 / (max_level + 1) - 16) / 219, 0), 1);
}

hp_formula *hp_formula_make(const hp_space *space, int max_level, bool to_linear, hp_arena *arena,
                            hp_error *error)
{
    int64_t bytes = (int64_t)(sizeof(hp_formula) + (max_level + 1) * sizeof(float));
    hp_formula *formula = hp_arena_zeroed(arena, 1, bytes, error);
    if (!formula)
        return NULL;
    formula->mixes = space->own_primaries;
    formula->is_hlg = space->curve.kind == HP_CURVE_HLG;
    formula->to_linear = to_linear;
    formula->of_levels = max_level > 0;
    hp_matrix matrix = hp_primaries_to_srgb(&space->primaries);
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            formula->matrix[i][j] = (float)matrix.at[i][j];
    for (int level = 0; max_level && level <= max_level; level++)
        formula->light[level] = (float)hp_curve_to_light(
            space->curve, sample_of(level, max_level, space->narrow_range));
    for (int step = 0; step <= STEPS; step++) {
        double value = (double)(step * step) / (STEPS * STEPS);
        if (!to_linear)
            formula->srgb.at[step] = (float)hp_light_to_srgb(value);
        if (formula->is_hlg)
            formula->hlg_gain.at[step] =
                (float)(HP_HLG_PEAK * hp_power(value, HP_HLG_DISPLAY_POWER));
    }
    return formula;
}

static float mix(const float weights[3], const float rgb[3])
{
    return weights[0] * rgb[0] + weights[1] * rgb[1] + weights[2] * rgb[2];
}

static void display_hlg(const hp_formula *formula, float *pixel, int colours)
{
    static const float luminance[3] = {0.212639f, 0.715169f, 0.072192f};
    float gain = look_up(&formula->hlg_gain, colours == 3 ? mix(luminance, pixel) : pixel[0]);
    for (int c = 0; c < colours; c++)
        pixel[c] *= gain;
}

void hp_formula_apply(const hp_formula *formula, float *samples, int colours, int pixels)
{
    const float *end = samples + (int64_t)colours * pixels;
    for (float *at = samples; formula->of_levels && at < end; at++)
        *at = formula->light[(int)*at];
    for (float *at = samples; formula->mixes && at < end; at += 3) {
        float rgb[3] = {at[0], at[1], at[2]};
        for (int c = 0; c < 3; c++)
            at[c] = mix(formula->matrix[c], rgb);
    }
    for (float *at = samples; formula->is_hlg && at < end; at += colours)
        display_hlg(formula, at, colours);
    for (float *at = samples; !formula->to_linear && at < end; at++)
        *at = formula->of_levels || (*at > 0 && *at < 1) ? look_up(&formula->srgb, *at)
                                                         : (float)hp_light_to_srgb(*at);
}
