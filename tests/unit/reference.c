/* Tensors of reference samples, and the arithmetic that several steps need. */
#include "reference.h"

#include <math.h>

ref_tensor ref_make(test_pool *pool, hp_shape shape)
{
    return (ref_tensor){shape, pool_alloc(pool, hp_shape_count(&shape), sizeof(ref_sample))};
}

ref_sample *ref_at(const ref_tensor *tensor, test_place at)
{
    const hp_shape *s = &tensor->shape;
    return &tensor->samples[(((at.n * s->c + at.c) * s->d + at.z) * s->h + at.y) * s->w + at.x];
}

int64_t *ref_coordinate(test_place *place, hp_axis axis)
{
    int64_t *const fields[] = {&place->x, &place->y, &place->z, &place->c, &place->n};
    return fields[axis];
}

double ref_in_channel(const ref_tensor *tensor, test_place at, int64_t channel)
{
    at.c = channel;
    return ref_at(tensor, at)->value;
}

double ref_largest(const ref_tensor *tensor)
{
    double largest = 0;
    for (int64_t i = hp_shape_count(&tensor->shape); i-- > 0;)
        largest = fmax(largest, fabs(tensor->samples[i].value));
    return largest;
}

double ref_half(double value)
{
    if (!isfinite(value) || value == 0)
        return value;
    double step = ldexp(1, (int)hp_max(ilogb(value), -14) - 10);
    double half = rint(value / step) * step;
    return fabs(half) > 65504 ? half * INFINITY : half;
}

double ref_quantize(double value, double range, double largest)
{
    float level = (float)value * (float)range;
    return level > 0 ? fmin(rintf(level), largest) : 0;
}

int64_t ref_border(hp_border border, int64_t index, int64_t size)
{
    if (border == HP_BORDER_CONSTANT)
        return index >= 0 && index < size ? index : -1;
    if (border == HP_BORDER_REPLICATE || size == 1)
        return hp_clamp(index, 0, size - 1);
    if (border == HP_BORDER_CIRCULAR)
        return (index % size + size) % size;
    /* Between two mirrors, every other image is backwards. */
    bool repeats_edge = border == HP_BORDER_SYMMETRIC;
    int64_t span = repeats_edge ? size : size - 1;
    int64_t distance = index >= 0 ? index : -index - repeats_edge;
    return distance / span % 2 ? size - 1 - distance % span : distance % span;
}

double ref_per_channel(hp_values values, int64_t channel, double otherwise)
{
    return values.count ? (float)values.at[values.count > 1 ? channel : 0] : otherwise;
}

double ref_keys(double distance, double a)
{
    double x = fabs(distance), square = x * x, cube = square * x;
    if (x <= 1)
        return (a + 2) * cube - (a + 3) * square + 1;
    return x < 2 ? a * cube - 5 * a * square + 8 * a * x - 4 * a : 0;
}

uint64_t ref_threefry(uint64_t key, uint64_t counter)
{
    static const int rotations[] = {13, 15, 26, 6, 17, 29, 16, 24};
    uint32_t k[3] = {(uint32_t)key, (uint32_t)(key >> 32)};
    k[2] = 0x1bd11bda ^ k[0] ^ k[1];
    uint32_t x0 = (uint32_t)counter + k[0], x1 = (uint32_t)(counter >> 32) + k[1];
    for (int round = 1; round <= 20; round++) {
        int by = rotations[(round - 1) % 8];
        x0 += x1;
        x1 = (x1 << by | x1 >> (32 - by)) ^ x0;
        if (round % 4 == 0) {
            x0 += k[round / 4 % 3];
            x1 += k[(round / 4 + 1) % 3] + round / 4;
        }
    }
    return (uint64_t)x1 << 32 | x0;
}

ref_tensor ref_load(test_case *test)
{
    hp_type type = test->input.tensor.type;
    float range = test->start.unscaled ? 1 : type == HP_U8 ? 255 : type == HP_U16 ? 65535 : 1;
    ref_tensor out = ref_make(&test->pool, test->input.tensor.shape);
    FOR_EACH_PLACE (at, out.shape) {
        float value = (float)view_get(&test->input, at) / range;
        ref_at(&out, at)->value = test->start.dtype == HP_F16 ? ref_half(value) : value;
    }
    return out;
}
