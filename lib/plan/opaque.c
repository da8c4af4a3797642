#include "plan/opaque.h"

#include <math.h>
#include <string.h>

int hp_opaque_parts(hp_type type)
{
    return hp_type_is_opaque(type) ? (hp_type_bytes(type) + 1) / 2 : 1;
}

hp_tensor hp_opaque_cut(const hp_tensor *opaque)
{
    hp_tensor parts = {opaque->shape, hp_type_bytes(opaque->type) == 1 ? HP_U8 : HP_U16, false};
    parts.shape.c *= hp_opaque_parts(opaque->type);
    return parts;
}

/* `spaced` has a part every `step` bytes, and `packed` has them side by side. */
HP_INLINE void copy_parts(bool cutting, uint8_t *spaced, int64_t step, uint8_t *packed, int bytes,
                          int64_t count)
{
    for (int64_t x = 0; x < count; x++, spaced += step, packed += bytes)
        memcpy(cutting ? packed : spaced, cutting ? spaced : packed, bytes);
}

void hp_opaque_copy(const hp_view *from, const hp_view *to, hp_range rows)
{
    bool cutting = hp_type_is_opaque(from->tensor.type);
    const hp_view *opaque = cutting ? from : to, *cut = cutting ? to : from;
    hp_shape shape = opaque->tensor.shape;
    bool interleaved = opaque->tensor.interleaved;
    int64_t bytes = hp_type_bytes(opaque->tensor.type),
            parts = hp_opaque_parts(opaque->tensor.type);
    int64_t step = interleaved ? shape.c * bytes : bytes;
    for (int64_t row = rows.first; row < rows.end; row++) {
        for (int64_t plane = 0; plane < hp_tensor_planes(&cut->tensor); plane++) {
            int64_t z = plane % shape.d, c = plane / shape.d / parts,
                    part = plane / shape.d % parts;
            uint8_t *first = interleaved ? hp_view_row(opaque, z, row) + c * bytes
                                         : hp_view_row(opaque, c * shape.d + z, row);
            uint8_t *packed = hp_view_row(cut, plane, row);
            if (bytes == 1)
                copy_parts(cutting, first, step, packed, 1, shape.w);
            else
                copy_parts(cutting, first + 2 * part, step, packed, 2, shape.w);
        }
    }
}

bool hp_opaque_cut_value(hp_type type, double value, long double whole, float *levels)
{
    char kind = hp_type_kind(type);
    int bits = 8 * hp_type_bytes(type);
    uint64_t stored;
    if (kind == 'f') {
        memcpy(&stored, &value, sizeof stored);
    } else {
        long double end = kind == 'b' ? 2 : ldexpl(1, bits - (kind == 'i'));
        if (!(whole >= (kind == 'i' ? -end : 0) && whole < end) || whole != floorl(whole))
            return false;
        stored = whole < 0 ? (uint64_t)(int64_t)whole : (uint64_t)whole;
    }
    for (int part = 0; part < hp_opaque_parts(type); part++)
        levels[part] = (float)(stored >> 16 * part & (bits == 8 ? 0xff : 0xffff));
    return true;
}
