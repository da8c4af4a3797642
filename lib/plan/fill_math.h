/* Random samples from a seed and an index alone, for one lane or many. Include the primitives
 * first. Users store these values, so neither function may ever change. */
#ifndef HP_PLAN_FILL_MATH_H
#define HP_PLAN_FILL_MATH_H

#include "plan/sample_math.h"

HP_INLINE void hp_fill_round(vu *a, vu *b, int turn)
{
    *a += *b;
    *b = ((*b << turn) | (*b >> (32 - turn))) ^ *a;
}

/* The first word of Threefry-2x32 with 20 rounds (Salmon et al., 2011), keyed by the seed, for
 * the counter whose halves are `low` and `high`. */
HP_INLINE vu hp_fill_bits(uint64_t seed, vu low, vu high)
{
    uint32_t key[3] = {(uint32_t)seed, (uint32_t)(seed >> 32), 0x1bd11bdau};
    key[2] ^= key[0] ^ key[1];
    vu a = low + key[0], b = high + key[1];
    HP_UNROLL
    for (uint32_t group = 1; group <= 5; group++) {
        hp_fill_round(&a, &b, group % 2 ? 13 : 17);
        hp_fill_round(&a, &b, group % 2 ? 15 : 29);
        hp_fill_round(&a, &b, group % 2 ? 26 : 16);
        hp_fill_round(&a, &b, group % 2 ? 6 : 24);
        a += key[group % 3];
        b += key[(group + 1) % 3] + group;
    }
    return a;
}

/* The span is added in two halves, since the whole may overflow. The clamp keeps the value inside
 * the range after it is rounded to the output's type. */
HP_INLINE vf hp_fill_value(const hp_fill_plan *plan, vu bits)
{
    vf unit = vf_from_int((vi)(bits >> 8)) * vf_set(0x1p-24f);
    vf half_span = vf_set(plan->half_span);
    vf value = vf_fma(unit, half_span, vf_fma(unit, half_span, vf_set(plan->start)));
    return vf_clamp(value, plan->lowest, plan->highest);
}

#endif
