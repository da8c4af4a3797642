#include "codecs/colour/curve.h"

#include <math.h>

enum { SERIES_TERMS = 14 };

/* With the mantissa m near 1, log m is 2 (z + z^3/3 + z^5/5 + ...), where z is (m - 1)/(m + 1). */
static double logarithm(double value)
{
    int twos;
    (void)frexp(value * M_SQRT1_2, &twos);
    double mantissa = ldexp(value, -twos), z = (mantissa - 1) / (mantissa + 1), sum = 0;
    for (int term = SERIES_TERMS; term >= 0; term--)
        sum = sum * z * z + 1.0 / (2 * term + 1);
    return 2 * z * sum + twos * M_LN2;
}

/* Powers of two are taken out, and Taylor's series gives the rest. */
static double exponential(double value)
{
    const double far_past_float = 700;
    value = fmax(fmin(value, far_past_float), -far_past_float);
    double twos = round(value / M_LN2), rest = value - twos * M_LN2, sum = 1;
    for (int term = SERIES_TERMS; term > 0; term--)
        sum = 1 + sum * rest / term;
    return ldexp(sum, (int)twos);
}

double hp_power(double base, double exponent)
{
    if (isinf(base) && base > 0)
        return base;
    return base > 0 ? exponential(exponent * logarithm(base)) : 0;
}

/* The constants of this and the next are those of ITU-R BT.2100. */
static double pq_to_light(double sample)
{
    const double m1 = 2610.0 / 16384, m2 = 2523.0 / 32;
    const double c1 = 3424.0 / 4096, c2 = 2413.0 / 128, c3 = 2392.0 / 128;
    const double peak = 10000.0 / 203;
    double root = hp_power(sample, 1 / m2);
    return peak * hp_power((root - c1) / (c2 - c3 * root), 1 / m1);
}

static double hlg_to_light(double sample)
{
    const double a = 0.17883277, b = 0.28466892, c = 0.55991073;
    return sample <= 0.5 ? sample * sample / 3 : (exponential((sample - c) / a) + b) / 12;
}

double hp_curve_to_light(hp_curve curve, double sample)
{
    switch (curve.kind) {
    case HP_CURVE_POWER:
        return hp_power(sample, curve.exponent);
    case HP_CURVE_PQ:
        return pq_to_light(sample);
    case HP_CURVE_HLG:
        return hlg_to_light(sample);
    case HP_CURVE_SRGB:
        break;
    }
    return sample <= 0.04045 ? sample / 12.92 : hp_power((sample + 0.055) / 1.055, 2.4);
}

double hp_light_to_srgb(double light)
{
    return light > 0.0031308 ? 1.055 * hp_power(light, 1 / 2.4) - 0.055 : 12.92 * light;
}
