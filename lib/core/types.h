/* The types that samples are stored in, and what is known of each. */
#ifndef HP_CORE_TYPES_H
#define HP_CORE_TYPES_H

#include <stdbool.h>

#include "core/compiler.h"

/* A row for each type: its constant, its name, NumPy's letter for its kind, and its bytes.
 *
 * Plans work on the first four alone, always in fp32 arithmetic. The two unsigned ones among them
 * are *levels*, which stand for value / range. Only conversions know the fifth, bfloat16. The
 * others are *opaque*: files hold them, and they pass through plans only after being cut into
 * levels (see plan/opaque.h). */
#define HP_TYPES(ROW)                                                                              \
    ROW(HP_F32, "fp32", 'f', 4)                                                                    \
    ROW(HP_F16, "fp16", 'f', 2)                                                                    \
    ROW(HP_U8, "uint8", 'u', 1)                                                                    \
    ROW(HP_U16, "uint16", 'u', 2)                                                                  \
    ROW(HP_BF16, "bf16", 'f', 2)                                                                   \
    ROW(HP_U32, "uint32", 'u', 4)                                                                  \
    ROW(HP_U64, "uint64", 'u', 8)                                                                  \
    ROW(HP_I8, "int8", 'i', 1)                                                                     \
    ROW(HP_I16, "int16", 'i', 2)                                                                   \
    ROW(HP_I32, "int32", 'i', 4)                                                                   \
    ROW(HP_I64, "int64", 'i', 8)                                                                   \
    ROW(HP_F64, "fp64", 'f', 8)                                                                    \
    ROW(HP_BOOL, "bool", 'b', 1)

#define HP_TYPE_CONSTANT(constant, name, kind, bytes) constant,
typedef enum { HP_TYPES(HP_TYPE_CONSTANT) } hp_type;

/* Kernels ask this in their loops, so the table's column is packed into one number: two bits for
 * each type, which hold the logarithm. */
HP_INLINE int hp_type_bytes(hp_type type)
{
#define HP_TYPE_BITS(constant, name, kind, bytes) | ((bytes) / 2u - (bytes) / 8u) << 2 * (constant)
    return 1 << ((0 HP_TYPES(HP_TYPE_BITS)) >> 2 * type & 3);
}

HP_INLINE bool hp_type_is_levels(hp_type type)
{
    return type == HP_U8 || type == HP_U16;
}

HP_INLINE bool hp_type_is_opaque(hp_type type)
{
    return type > HP_BF16;
}

/* The largest level of HP_U8 or HP_U16. */
HP_INLINE float hp_type_max(hp_type type)
{
    return type == HP_U8 ? 255.0f : 65535.0f;
}

/* As manifests and messages spell it, such as "fp16" or "int64". */
const char *hp_type_name(hp_type type);

/* 'f' for floats, 'i' and 'u' for signed and unsigned integers, and 'b' for bool. */
char hp_type_kind(hp_type type);

/* Each sets `type` to the one described, or returns false if there is none. A float of two bytes
 * is fp16. */
bool hp_type_named(const char *name, hp_type *type);
bool hp_type_of_kind(char kind, int bytes, hp_type *type);

#endif
