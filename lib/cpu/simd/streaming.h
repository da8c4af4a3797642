/* When kernels write with streaming stores, which bypass the cache. A row's `stream` allows them;
 * it is set for outputs that are too large to stay in the cache anyway. */
#ifndef HP_CPU_SIMD_STREAMING_H
#define HP_CPU_SIMD_STREAMING_H

#include "cpu/simd/memory.h"

/* How many of the first `count` samples of `out` the main loop may write. If the row streams, that
 * is whole cache lines only, since streaming a part of one is slow. */
HP_INLINE int64_t streamable(hp_row out, int64_t count)
{
    return out.stream ? count & -(int64_t)(HP_ALIGNMENT / hp_type_bytes(out.type)) : count;
}

/* One core of the Xeons from Skylake to Cooper Lake writes less with streaming stores than through
 * its cache. Prefetching the output instead enlarges 1.15 to 1.45 times as fast on a Skylake, and
 * pads and converts about 1.1 times as fast. Only those processors have AVX-512 without VBMI. */
HP_INLINE bool streams_slowly(void)
{
#ifdef HP_FOR_avx512
    return !__builtin_cpu_supports("avx512vbmi");
#else
    return false;
#endif
}

/* Call this before writing a long run of `out`. If the row streams and that is slow here, it clears
 * `out->stream` and returns true, and the caller prefetches READ_AHEAD bytes past its stores. */
HP_INLINE bool switch_to_prefetching(hp_row *out)
{
    bool switching = out->stream && __builtin_expect(streams_slowly(), 0);
    out->stream &= !switching;
    return switching;
}

#endif
