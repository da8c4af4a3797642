/* tile and stitch, from lists of where the tiles start. */
#include <math.h>

#include "reference.h"

typedef struct {
    int64_t *at, count;
} starts;

static starts list_starts(test_case *test, int64_t side, int64_t size, int64_t overlap)
{
    starts list = {pool_alloc(&test->pool, side, sizeof *list.at), 0};
    for (int64_t start = 0; start + size < side; start += size - overlap)
        list.at[list.count++] = start;
    list.at[list.count++] = side - size;
    return list;
}

static test_place in_picture(starts x, starts y, test_place at)
{
    return (test_place){at.n / (x.count * y.count), at.c, at.z,
                        y.at[at.n / x.count % y.count] + at.y, x.at[at.n % x.count] + at.x};
}

ref_tensor ref_tile(test_case *test, const hp_tile_options *tile, ref_tensor in)
{
    starts x = list_starts(test, in.shape.w, tile->size[0], tile->overlap[0]);
    starts y = list_starts(test, in.shape.h, tile->size[1], tile->overlap[1]);
    hp_shape shape = {in.shape.n * x.count * y.count, in.shape.c, in.shape.d, tile->size[1],
                      tile->size[0]};
    ref_tensor out = ref_make(&test->pool, shape);
    FOR_EACH_PLACE (at, shape)
        *ref_at(&out, at) = *ref_at(&in, in_picture(x, y, at));
    return out;
}

ref_tensor ref_stitch(test_case *test, const hp_stitch_options *stitch, ref_tensor in)
{
    int64_t width = in.shape.w, height = in.shape.h;
    starts x = list_starts(test, stitch->size[0], width, stitch->overlap[0]);
    starts y = list_starts(test, stitch->size[1], height, stitch->overlap[1]);
    hp_shape shape = {in.shape.n / (x.count * y.count), in.shape.c, in.shape.d, stitch->size[1],
                      stitch->size[0]};
    ref_tensor out = ref_make(&test->pool, shape), weights = ref_make(&test->pool, shape);
    double slack = REF_BOUND * ref_largest(&in);
    FOR_EACH_PLACE (at, in.shape) {
        ref_sample *sum = ref_at(&out, in_picture(x, y, at));
        double *total = &ref_at(&weights, in_picture(x, y, at))->value;
        double value = ref_at(&in, at)->value;
        double tent = (double)(hp_min(at.x + 1, width - at.x) * hp_min(at.y + 1, height - at.y));
        if (stitch->blend == HP_STITCH_NEAREST) { /* the tent is highest nearest the centre */
            sum->value = tent > *total ? value : sum->value;
            *total = fmax(*total, tent);
            continue;
        }
        /* A sample that only one tile holds must be exact. */
        double weight = stitch->blend == HP_STITCH_LINEAR ? tent : 1;
        *sum =
            *total == 0
                ? (ref_sample){value}
                : (ref_sample){(sum->value * *total + value * weight) / (*total + weight), slack};
        *total += weight;
    }
    return out;
}
