/* Tap tables on the device, and their weighted sum in the order that plan/plan.h sets. */
#ifndef HP_CUDA_TAPS_CUH
#define HP_CUDA_TAPS_CUH

#include "cuda/samples.cuh"

/* As hp_taps, with the weight of an output's tap at output * output_step + tap * tap_step. */
struct gpu_taps {
    const int32_t *first, *count;
    const uint32_t *weight; /* the bits of floats, or integers */
    int32_t taps, output_step, tap_step;
};

/* Along a row, adjacent threads have adjacent outputs, so there the weights go tap by tap. */
static inline gpu_taps send_taps(const hp_gpu_call *call, const hp_taps *taps, hp_axis axis)
{
    int64_t outputs = taps->outputs, words = outputs * taps->taps;
    const void *given = taps->weight ? (const void *)taps->weight : taps->fixed;
    const uint32_t *weight = static_cast<const uint32_t *>(given);
    bool across = axis == HP_AXIS_W;
    auto turn = [&](uint32_t *turned) {
        for (int64_t i = 0; i < outputs; i++)
            for (int64_t k = 0; k < taps->taps; k++)
                memcpy(&turned[k * outputs + i], &weight[i * taps->taps + k], sizeof *turned);
    };
    return {send_table(call, taps->first, outputs),
            send_table(call, taps->count, outputs),
            across ? make_table<uint32_t>(call, words, turn) : send_table(call, weight, words),
            taps->taps,
            across ? 1 : taps->taps,
            across ? taps->outputs : 1};
}

/* Sums one output for several lanes, whose samples of an input `read(input, values)` fetches. It
 * takes up to HP_BLOCK << Levels taps, and Levels * Lanes registers. */
template <int Levels, int Lanes, class Read>
HP_DEVICE void sum_taps(const gpu_taps &taps, int32_t output, Read read, float (&sum)[Lanes])
{
    int32_t first = __ldg(taps.first + output), count = __ldg(taps.count + output);
    const uint32_t *weights = taps.weight + (int64_t)output * taps.output_step;
    float pending[Levels ? Levels : 1][Lanes];
    for (int32_t block = 0, k = 0;; block++) {
        bool last = Levels == 0 || count - k <= HP_BLOCK;
        HP_UNROLL
        for (int i = 0; i < Lanes; i++)
            sum[i] = -0.0f;
        for (int32_t end = last ? count : k + HP_BLOCK; k < end; k++) {
            float weight = hp_float_from_bits(__ldg(weights + k * taps.tap_step)), values[Lanes];
            read(first + k, values);
            HP_UNROLL
            for (int i = 0; i < Lanes; i++)
                sum[i] = vf_fma(weight, values[i], sum[i]);
        }
        /* The sum takes in the pending ones that it carries through, and waits at the first free
         * level; the last goes through them all. Unrolling keeps the pending sums in registers. */
        bool carrying = !last || block > 0;
#ifdef __CUDACC__ /* once it is unrolled, gcc takes them for uninitialised */
#pragma unroll
#endif
        for (int level = 0; level < Levels; level++) {
            bool taken = block >> level & 1;
            HP_UNROLL
            for (int i = 0; i < Lanes; i++) {
                if (carrying && taken)
                    sum[i] += pending[level][i];
                if (carrying && !taken && !last)
                    pending[level][i] = sum[i];
            }
            carrying &= last ? block >> level > 1 : taken;
            if (Levels > 2 && !carrying)
                break;
        }
        if (last)
            return;
    }
}

/* An output's taps, of which there are at most `Most`, to be summed any number of times. */
template <int Most, class = void> struct tap_window {
    const gpu_taps &taps;
    int32_t output;

    template <int Lanes, class Read> HP_DEVICE void sum(Read read, float (&total)[Lanes]) const
    {
        static_assert(Most == HP_BLOCK || Most == 4 * HP_BLOCK);
        sum_taps<Most == HP_BLOCK ? 0 : 2>(taps, output, read, total);
    }
};

/* A few taps cost less than a loop over them, so they stay in registers and are read at once. */
template <int Most> struct tap_window<Most, std::enable_if_t<(Most < HP_BLOCK)>> {
    int32_t first, count;
    float weight[Most];

    HP_DEVICE tap_window(const gpu_taps &taps, int32_t output)
        : first(__ldg(taps.first + output)), count(__ldg(taps.count + output))
    {
        HP_UNROLL
        for (int k = 0; k < Most; k++) {
            int32_t at = output * taps.output_step + lesser(k, taps.taps - 1) * taps.tap_step;
            weight[k] = hp_float_from_bits(__ldg(taps.weight + at));
        }
    }

    template <int Lanes, class Read> HP_DEVICE void sum(Read read, float (&total)[Lanes]) const
    {
        HP_UNROLL
        for (int k = 0; k < Most; k++) {
            float values[Lanes];
            read(first + (k < count ? k : 0), values);
            HP_UNROLL
            for (int i = 0; i < Lanes; i++)
                if (k == 0 || k < count)
                    total[i] = vf_fma(weight[k], values[i], k == 0 ? -0.0f : total[i]);
        }
    }
};

#endif
