#include "explain/scaling.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_DIGITS = 9 }; /* which tell all floats apart */

static const hp_scaling well_known[] = {
    {1, {0.485, 0.456, 0.406}, {0.229, 0.224, 0.225}},                              /* ImageNet */
    {1, {0.48145466, 0.4578275, 0.40821073}, {0.26862954, 0.26130258, 0.27577711}}, /* CLIP */
};

bool hp_channels_are(const double *numbers, int channels, double value)
{
    for (int c = 0; c < channels; c++)
        if (numbers[c] != value)
            return false;
    return true;
}

hp_phrase hp_channel_numbers(const double *numbers, int channels, const char *suffix,
                             const char *joint)
{
    hp_phrase list = {0};
    for (int c = 0; c < (hp_channels_are(numbers, channels, *numbers) ? 1 : channels); c++)
        hp_phrase_add(&list, "%s%.*g%s", c ? joint : "", MOST_DIGITS, numbers[c], suffix);
    return list;
}

static bool follows(const hp_scaling *scaling, const hp_fit *fit, int channels, double slack)
{
    for (int c = 0; c < channels; c++) {
        const hp_line *line = &fit->lines[c];
        double slope = scaling->range / scaling->std[c] - line->slope;
        double intercept = -scaling->mean[c] / scaling->std[c] - line->intercept;
        if (!(fabs(slope * line->low + intercept) <= slack &&
              fabs(slope * line->high + intercept) <= slack))
            return false;
    }
    return true;
}

static double to_digits(double number, int digits)
{
    char text[32];
    snprintf(text, sizeof text, "%.*g", digits, number);
    return strtod(text, NULL);
}

static hp_scaling rounded(const hp_fit *fit, int channels, double range, int digits, double slack)
{
    hp_scaling scaling = {range};
    for (int c = 0; c < channels; c++) {
        const hp_line *line = &fit->lines[c];
        double std = range / line->slope;
        scaling.std[c] = to_digits(std, digits);
        if (fabs(line->intercept) > slack / 2)
            scaling.mean[c] = to_digits(-line->intercept * std, digits);
    }
    return scaling;
}

static hp_scaling reversed(hp_scaling scaling)
{
    const double *mean = scaling.mean, *std = scaling.std;
    return (hp_scaling){scaling.range, {mean[2], mean[1], mean[0]}, {std[2], std[1], std[0]}};
}

hp_scaling hp_scaling_of(const hp_fit *fit, const hp_target *target, double levels)
{
    const hp_scaling unit = {1, {0}, {1, 1, 1}};
    if (hp_type_is_levels(target->type))
        return (hp_scaling){hp_type_max(target->type), {0}, {1, 1, 1}};
    int channels = target->channels;
    /* The lines are known far better than any one sample is, but not much better than its type
     * holds them. */
    double slack =
        fmax(fit->residual / 2, (target->type == HP_F16 ? 1e-4 : 4e-7) * target->largest);
    if (follows(&unit, fit, channels, slack))
        return unit;
    for (int i = 0; i < 2 * HP_COUNT(well_known); i++) {
        hp_scaling scaling = i % 2 ? reversed(well_known[i / 2]) : well_known[i / 2];
        if (follows(&scaling, fit, channels, slack))
            return scaling;
    }
    for (int digits = 1; digits < MOST_DIGITS; digits++) {
        for (int in_levels = 0; in_levels <= 1; in_levels++) {
            hp_scaling scaling = rounded(fit, channels, in_levels ? levels : 1, digits, slack);
            if (follows(&scaling, fit, channels, slack))
                return scaling;
        }
    }
    return rounded(fit, channels, 1, MOST_DIGITS, slack);
}
