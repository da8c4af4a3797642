/* Loading and storing samples of any type, one or an aligned vector of 4 or 8 at a time.
 *
 * Every read of device memory is an __ldg: no kernel reads what it writes, and the host shim checks
 * each such address. */
#ifndef HP_CUDA_SAMPLES_CUH
#define HP_CUDA_SAMPLES_CUH

#include "cuda/launch.cuh"

/* The value of a readable type's bits. */
static HP_DEVICE float value_of(hp_type type, uint32_t bits)
{
    if (type == HP_F16)
        return __half2float(__ushort_as_half((uint16_t)bits));
    return type == HP_F32 ? hp_float_from_bits(bits) : hp_dequantize((int32_t)bits, 255);
}

/* Rounds to a float type. */
static HP_DEVICE uint32_t bits_of(hp_type type, float value)
{
    return type == HP_F16 ? __half_as_ushort(__float2half_rn(value)) : hp_float_bits(value);
}

/* Tallies those of the first `real` results that become infinite halves. */
template <int Lanes>
HP_DEVICE void count_overflows(unsigned long long *tally, const float *results, int real)
{
    int overflows = 0;
    HP_UNROLL
    for (int i = 0; i < Lanes; i++)
        overflows += i < real && hp_overflows_half(results[i]);
    if (overflows)
        atomicAdd(tally, (unsigned long long)overflows);
}

template <class Index> HP_DEVICE const void *advance(hp_type type, const void *data, Index samples)
{
    return static_cast<const uint8_t *>(data) + (int64_t)samples * hp_type_bytes(type);
}

template <class Index> HP_DEVICE uint32_t load_one(hp_type type, const void *data, Index at)
{
    if (type == HP_F32)
        return __ldg(static_cast<const uint32_t *>(data) + at);
    if (type == HP_U8)
        return __ldg(static_cast<const uint8_t *>(data) + at);
    return __ldg(static_cast<const uint16_t *>(data) + at);
}

template <class Index> HP_DEVICE void store_one(hp_type type, void *data, Index at, uint32_t bits)
{
    if (type == HP_F32)
        static_cast<uint32_t *>(data)[at] = bits;
    else if (type == HP_U8)
        static_cast<uint8_t *>(data)[at] = (uint8_t)bits;
    else
        static_cast<uint16_t *>(data)[at] = (uint16_t)bits;
}

template <class Sample, int Lanes> HP_DEVICE void load_packed(const Sample *from, uint32_t *bits)
{
    constexpr int words = Lanes * sizeof(Sample) / 4, per_word = Lanes / words;
    uint32_t word[8];
    if constexpr (words == 1) {
        word[0] = __ldg(reinterpret_cast<const uint32_t *>(from));
    } else if constexpr (words == 2) {
        uint2 pair = __ldg(reinterpret_cast<const uint2 *>(from));
        word[0] = pair.x, word[1] = pair.y;
    } else {
        HP_UNROLL
        for (int i = 0; i < words; i += 4) {
            uint4 four = __ldg(reinterpret_cast<const uint4 *>(from) + i / 4);
            word[i] = four.x, word[i + 1] = four.y, word[i + 2] = four.z, word[i + 3] = four.w;
        }
    }
    HP_UNROLL
    for (int i = 0; i < Lanes; i++)
        bits[i] = (Sample)(word[i / per_word] >> (i % per_word * 32 / per_word));
}

template <class Sample, int Lanes> HP_DEVICE void store_packed(Sample *to, const uint32_t *bits)
{
    constexpr int words = Lanes * sizeof(Sample) / 4, per_word = Lanes / words;
    uint32_t word[8] = {};
    HP_UNROLL
    for (int i = 0; i < Lanes; i++)
        word[i / per_word] |= (uint32_t)(Sample)bits[i] << (i % per_word * 32 / per_word);
    if constexpr (words == 1) {
        *reinterpret_cast<uint32_t *>(to) = word[0];
    } else if constexpr (words == 2) {
        *reinterpret_cast<uint2 *>(to) = uint2{word[0], word[1]};
    } else {
        HP_UNROLL
        for (int i = 0; i < words; i += 4)
            reinterpret_cast<uint4 *>(to)[i / 4] =
                uint4{word[i], word[i + 1], word[i + 2], word[i + 3]};
    }
}

/* For these four, `at` is a multiple of Lanes. */
template <int Lanes, class Index>
HP_DEVICE void load_bits(hp_type type, const void *data, Index at, uint32_t (&bits)[Lanes])
{
    if constexpr (Lanes == 1)
        bits[0] = load_one(type, data, at);
    else if (type == HP_F32)
        load_packed<uint32_t, Lanes>(static_cast<const uint32_t *>(data) + at, bits);
    else if (type == HP_U8)
        load_packed<uint8_t, Lanes>(static_cast<const uint8_t *>(data) + at, bits);
    else
        load_packed<uint16_t, Lanes>(static_cast<const uint16_t *>(data) + at, bits);
}

template <int Lanes, class Index>
HP_DEVICE void store_bits(hp_type type, void *data, Index at, const uint32_t (&bits)[Lanes])
{
    if constexpr (Lanes == 1)
        store_one(type, data, at, bits[0]);
    else if (type == HP_F32)
        store_packed<uint32_t, Lanes>(static_cast<uint32_t *>(data) + at, bits);
    else if (type == HP_U8)
        store_packed<uint8_t, Lanes>(static_cast<uint8_t *>(data) + at, bits);
    else
        store_packed<uint16_t, Lanes>(static_cast<uint16_t *>(data) + at, bits);
}

template <int Lanes, class Index>
HP_DEVICE void load_values(hp_type type, const void *data, Index at, float (&values)[Lanes])
{
    uint32_t bits[Lanes];
    load_bits(type, data, at, bits);
    HP_UNROLL
    for (int i = 0; i < Lanes; i++)
        values[i] = value_of(type, bits[i]);
}

template <int Lanes, class Index>
HP_DEVICE void store_values(hp_type type, void *data, Index at, const float *values)
{
    uint32_t bits[Lanes];
    HP_UNROLL
    for (int i = 0; i < Lanes; i++)
        bits[i] = bits_of(type, values[i]);
    store_bits(type, data, at, bits);
}

#endif
