#include "cpu/kernels.h"

int hp_kernels_usable(const hp_kernels *tables[HP_MAX_KERNEL_TABLES])
{
    int count = 0;
    tables[count++] = &hp_kernels_scalar;
#if defined(__x86_64__)
    /* F16C is older than AVX2, and every processor with AVX2 and FMA has it. */
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma"))
        return count;
    tables[count++] = &hp_kernels_avx2;
    if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
        __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl"))
        tables[count++] = &hp_kernels_avx512;
#elif defined(__aarch64__)
    tables[count++] = &hp_kernels_neon;
#endif
    return count;
}
