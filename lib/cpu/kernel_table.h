/* The first include of each isa_*.c. The Makefile compiles those files once per instruction set,
 * with HP_FOR_<set> defined, and isa_table.c gathers their kernels into that set's hp_kernels.
 *
 * To add a kernel, give it a field in hp_kernels and an entry in HP_EACH_KERNEL, write it as a
 * static function of the field's name, and pass that to HP_SHARE_KERNEL in an isa_*.c. */
#ifndef HP_CPU_KERNEL_TABLE_H
#define HP_CPU_KERNEL_TABLE_H

#if defined(HP_FOR_scalar)
#include "cpu/simd/scalar.h"
#define HP_ISA_NAME "scalar"
#define HP_WITH_ISA(name) name##_scalar
#elif defined(HP_FOR_avx2)
#include "cpu/simd/avx2.h"
#define HP_ISA_NAME "avx2"
#define HP_WITH_ISA(name) name##_avx2
#elif defined(HP_FOR_avx512)
#include "cpu/simd/avx512.h"
#define HP_ISA_NAME "avx512"
#define HP_WITH_ISA(name) name##_avx512
#elif defined(HP_FOR_neon)
#include "cpu/simd/neon.h"
#define HP_ISA_NAME "neon"
#define HP_WITH_ISA(name) name##_neon
#else
#error "define HP_FOR_scalar, HP_FOR_avx2, HP_FOR_avx512 or HP_FOR_neon"
#endif

#include "cpu/kernels.h"

#define HP_EACH_KERNEL(X)                                                                          \
    X(convert)                                                                                     \
    X(split)                                                                                       \
    X(merge)                                                                                       \
    X(ycbcr_to_rgb)                                                                                \
    X(pick)                                                                                        \
    X(transpose)                                                                                   \
    X(blend)                                                                                       \
    X(blend_pair)                                                                                  \
    X(blend_narrow)                                                                                \
    X(filter)                                                                                      \
    X(blend_exact)                                                                                 \
    X(interpolate)                                                                                 \
    X(filter_exact)                                                                                \
    X(warp)                                                                                        \
    X(warp_bytes)                                                                                  \
    X(stitch)                                                                                      \
    X(point)                                                                                       \
    X(scale_levels)                                                                                \
    X(fill)

/* A kernel's name outside its file, such as hp_kernel_warp_avx2. It has the type of its field. */
#define HP_KERNEL(field) HP_WITH_ISA(hp_kernel_##field)
#define HP_DECLARE_KERNEL(field) extern __typeof__(*hp_kernels_scalar.field) HP_KERNEL(field);
HP_EACH_KERNEL(HP_DECLARE_KERNEL)

/* Gives a static function that name too. It fails to compile if their types differ. */
#define HP_SHARE_KERNEL(field)                                                                     \
    extern __typeof__(field) HP_KERNEL(field) __attribute__((alias(#field)))

#endif
