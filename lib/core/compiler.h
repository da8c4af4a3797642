/* What is asked of the compiler, in terms that serve both C on the CPU and C++ on a GPU. */
#ifndef HP_CORE_COMPILER_H
#define HP_CORE_COMPILER_H

#include <assert.h>
#include <math.h>

static_assert(sizeof(float_t) == sizeof(float) && sizeof(0.5) == sizeof(double),
              "x87 arithmetic and -fsingle-precision-constant would change the samples; "
              "on 32-bit x86, add -msse2 -mfpmath=sse to CFLAGS");

/* HP_INLINE always inlines, so that constant arguments fold into a specialised copy. HP_UNROLL
 * stands before a short loop whose count is then a constant. */
#ifdef __CUDACC__
#define HP_INLINE static __host__ __device__ __forceinline__
#define HP_UNROLL _Pragma("unroll")
#else
#define HP_INLINE static inline __attribute__((always_inline))
#define HP_UNROLL _Pragma("GCC unroll 16")
#endif

/* Stands before a loop whose passes share no memory, so that it vectorises without checks. */
#ifdef __clang__
#pragma clang diagnostic ignored "-Wpass-failed" /* clang reads this hint as a demand */
#define HP_INDEPENDENT _Pragma("clang loop vectorize(assume_safety)")
#else
#define HP_INDEPENDENT _Pragma("GCC ivdep")
#endif

#define HP_OUTLINE static __attribute__((noinline, unused))
#define HP_PRINTF(text, first) __attribute__((format(printf, text, first)))
#define HP_COUNT(array) ((int)(sizeof(array) / sizeof((array)[0])))

#endif
