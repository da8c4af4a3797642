/* The arithmetic of a conversion, for the kernels that keep the layout and those that change it. */
#ifndef HP_CUDA_CONVERT_CUH
#define HP_CUDA_CONVERT_CUH

#include "cuda/samples.cuh"

/* One sample's bits, as hp_convert_plan says. Adds to `overflows` if the sample counts. */
static HP_DEVICE uint32_t convert_sample(const hp_convert_plan &plan, hp_type from, hp_type to,
                                         uint32_t bits, bool counts, int &overflows)
{
    if (from == to && !(to == HP_F16 && plan.clip))
        return bits;
    float x = hp_type_is_levels(from) ? hp_dequantize((int32_t)bits, plan.in_range)
              : from == HP_BF16       ? hp_bfloat_widen((int32_t)bits)
                                      : value_of(from, bits);
    if (hp_type_is_levels(to)) {
        overflows += counts && plan.counts_clamped && hp_is_clamped(&plan, x);
        return (uint32_t)hp_quantize(x, plan.out_range, hp_type_max(to));
    }
    if (to == HP_BF16) {
        overflows += counts && hp_overflows_bfloat(x);
        return (uint32_t)hp_bfloat_round(x);
    }
    if (to == HP_F16) {
        x = plan.clip ? vf_clamp(x, -HP_HALF_MAX, HP_HALF_MAX) : x;
        overflows += counts && hp_overflows_half(x);
    }
    return bits_of(to, x);
}

/* Loads runs of samples that start at `start[i]`, all of which are multiples of Lanes if `aligned`.
 * Only the first `real[i]` of a run, at least one, need exist. */
template <int Runs, int Lanes, class Index>
HP_DEVICE void load_runs(hp_type type, const void *data, bool aligned, const Index (&start)[Runs],
                         const int (&real)[Runs], uint32_t (&bits)[Runs][Lanes])
{
    if (aligned) {
        HP_UNROLL
        for (int r = 0; r < Runs; r++)
            load_bits(type, data, start[r], bits[r]);
        return;
    }
    HP_UNROLL
    for (int r = 0; r < Runs; r++) {
        HP_UNROLL
        for (int i = 0; i < Lanes; i++)
            bits[r][i] = load_one(type, data, start[r] + lesser(i, real[r] - 1));
    }
}

#endif
