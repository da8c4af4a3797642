#include "plan/opaque.h"

#include <math.h>
#include <string.h>

#include "core/strided.h"

int hp_opaque_parts(hp_type type)
{
    return hp_type_is_opaque(type) ? (hp_type_bytes(type) + 1) / 2 : 1;
}

hp_tensor hp_opaque_split(const hp_tensor *opaque)
{
    hp_tensor parts = {opaque->shape, hp_type_bytes(opaque->type) == 1 ? HP_U8 : HP_U16, false};
    parts.shape.c *= hp_opaque_parts(opaque->type);
    return parts;
}

void hp_opaque_copy(const hp_view *from, const hp_view *to, hp_range rows)
{
    bool cutting = hp_type_is_opaque(from->tensor.type);
    const hp_view *opaque = cutting ? from : to, *cut = cutting ? to : from;
    hp_shape shape = opaque->tensor.shape;
    bool interleaved = opaque->tensor.interleaved;
    int bytes = hp_type_bytes(opaque->tensor.type), part_bytes = hp_type_bytes(cut->tensor.type);
    int parts = bytes / part_bytes;
    int64_t step = interleaved ? shape.c * bytes : bytes;
    for (int64_t row = rows.first; row < rows.end; row++) {
        for (int64_t plane = 0; plane < hp_tensor_planes(&cut->tensor); plane++) {
            int64_t z = plane % shape.d, channel = plane / shape.d, c = channel / parts;
            uint8_t *sample = interleaved ? hp_view_row(opaque, z, row) + c * bytes
                                          : hp_view_row(opaque, c * shape.d + z, row);
            uint8_t *part = sample + channel % parts * part_bytes;
            uint8_t *packed = hp_view_row(cut, plane, row);
            if (cutting)
                hp_copy_samples(packed, part_bytes, part, step, shape.w, part_bytes);
            else
                hp_copy_samples(part, step, packed, part_bytes, shape.w, part_bytes);
        }
    }
}

bool hp_opaque_holds(hp_type type, long double whole)
{
    char kind = hp_type_kind(type);
    long double end = kind == 'b' ? 2 : ldexpl(1, 8 * hp_type_bytes(type) - (kind == 'i'));
    return kind == 'f' ||
           (whole >= (kind == 'i' ? -end : 0) && whole < end && whole == floorl(whole));
}

bool hp_opaque_split_value(hp_type type, double value, long double whole, float *levels)
{
    if (!hp_opaque_holds(type, whole))
        return false;
    int bits = 8 * hp_type_bytes(type);
    uint64_t stored;
    if (hp_type_kind(type) == 'f')
        memcpy(&stored, &value, sizeof stored);
    else
        stored = whole < 0 ? (uint64_t)(int64_t)whole : (uint64_t)whole;
    for (int part = 0; part < hp_opaque_parts(type); part++)
        levels[part] = (float)(stored >> 16 * part & (bits == 8 ? 0xff : 0xffff));
    return true;
}
