#include "views.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "core/fp16.h"

enum { FILLER = 0xff }; /* NaN in both float types */

struct pool_mapping {
    struct pool_mapping *next;
    uint8_t *start;
    int64_t bytes;
};

void bail_out(const hp_error *error)
{
    printf("Bail out! %s\n", error->text);
    exit(EXIT_FAILURE);
}

void *pool_alloc(test_pool *pool, int64_t count, int64_t item_bytes)
{
    hp_error error;
    void *memory = hp_arena_zeroed(&pool->arena, count, item_bytes, &error);
    require(memory != NULL, &error);
    return memory;
}

void *pool_guarded(test_pool *pool, int64_t bytes, int alignment)
{
    int64_t page = sysconf(_SC_PAGESIZE), room = hp_round_up(hp_max(bytes, 1), page);
    uint8_t *start = mmap(NULL, room + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    require(start != MAP_FAILED && mprotect(start + page, room, PROT_READ | PROT_WRITE) == 0,
            &(hp_error){.text = "no memory for a guarded buffer"});
    struct pool_mapping *mapping = pool_alloc(pool, 1, sizeof *mapping);
    *mapping = (struct pool_mapping){pool->mappings, start, room + 2 * page};
    pool->mappings = mapping;
    memset(start + page, FILLER, room);
    bool at_start = random_one_in(&pool->random, 4);
    return start + page + (at_start ? 0 : room - hp_round_up(bytes, alignment));
}

void pool_free(test_pool *pool)
{
    for (; pool->mappings; pool->mappings = pool->mappings->next)
        munmap(pool->mappings->start, pool->mappings->bytes);
    hp_arena_free(&pool->arena);
}

void place_advance(test_place *place, const hp_shape *shape)
{
    if (++place->x < shape->w)
        return;
    place->x = 0;
    if (++place->y < shape->h)
        return;
    place->y = 0;
    if (++place->z < shape->d)
        return;
    place->z = 0;
    if (++place->c < shape->c)
        return;
    place->c = 0;
    place->n++;
}

static int64_t view_bytes(const hp_view *view)
{
    int64_t bytes = (hp_tensor_planes(&view->tensor) - 1) * view->plane_stride +
                    (view->tensor.shape.n - 1) * view->item_gap +
                    (view->capacity - 1) * view->row_stride + hp_tensor_row_bytes(&view->tensor);
    return view->uncached ? hp_round_up(bytes, HP_ALIGNMENT) : bytes;
}

hp_view view_make(test_pool *pool, hp_tensor tensor)
{
    hp_view view = {.tensor = tensor, .capacity = hp_tensor_rows(&tensor)};
    view.uncached = random_one_in(&pool->random, 3);
    int unit = view.uncached ? HP_ALIGNMENT : hp_type_bytes(tensor.type);
    int gap = random_one_in(&pool->random, 2) ? 0 : view.uncached ? 1 : 5;
    view.row_stride = hp_round_up(hp_tensor_row_bytes(&tensor), unit);
    view.row_stride += unit * random_int(&pool->random, 0, gap);
    int64_t spare = (int64_t)unit * random_int(&pool->random, 0, gap);
    view.item_gap = tensor.shape.n > 1 ? spare : 0;
    view.plane_stride =
        view.row_stride * view.capacity + (tensor.shape.n - 1) * view.item_gap + spare;
    view.data = pool_guarded(pool, view_bytes(&view), unit);
    return view;
}

bool view_gaps_intact(const hp_view *view)
{
    const uint8_t *gap = view->data;
    bool intact = true;
    for (int64_t plane = 0; plane < hp_tensor_planes(&view->tensor); plane++) {
        for (int64_t row = 0; row < view->capacity; row++) {
            for (; gap < hp_view_row(view, plane, row); gap++)
                intact &= *gap == FILLER;
            gap += hp_tensor_row_bytes(&view->tensor);
        }
    }
    for (; gap < view->data + view_bytes(view); gap++)
        intact &= *gap == FILLER;
    return intact;
}

static void *sample_at(const hp_view *view, test_place at)
{
    const hp_tensor *tensor = &view->tensor;
    int64_t plane = tensor->interleaved ? at.z : at.c * tensor->shape.d + at.z;
    int64_t index = tensor->interleaved ? at.x * tensor->shape.c + at.c : at.x;
    return hp_view_row(view, plane, at.n * tensor->shape.h + at.y) +
           index * hp_type_bytes(tensor->type);
}

double view_get(const hp_view *view, test_place at)
{
    const void *sample = sample_at(view, at);
    switch (view->tensor.type) {
    case HP_F32:
        return *(const float *)sample;
    case HP_F16:
        return hp_half_widen(*(const uint16_t *)sample);
    case HP_BF16:
        return hp_float_from_bits((uint32_t) * (const uint16_t *)sample << 16);
    case HP_U16:
        return *(const uint16_t *)sample;
    default:
        return *(const uint8_t *)sample;
    }
}

void view_set(const hp_view *view, test_place at, double value)
{
    void *sample = sample_at(view, at);
    hp_type type = view->tensor.type;
    if (type == HP_F32)
        *(float *)sample = (float)value;
    else if (type == HP_U8)
        *(uint8_t *)sample = (uint8_t)value;
    else
        *(uint16_t *)sample = type == HP_F16 ? hp_half_round((float)value) : (uint16_t)value;
}

static uint32_t canonical_bits(double value)
{
    return isnan(value) ? UINT32_MAX : hp_float_bits((float)value);
}

static bool same_bytes(const hp_view *a, const hp_view *b)
{
    bool same = a->tensor.interleaved == b->tensor.interleaved;
    for (int64_t plane = 0; same && plane < hp_tensor_planes(&a->tensor); plane++)
        for (int64_t row = 0; same && row < hp_tensor_rows(&a->tensor); row++)
            same = memcmp(hp_view_row(a, plane, row), hp_view_row(b, plane, row),
                          hp_tensor_row_bytes(&a->tensor)) == 0;
    return same;
}

const char *views_differ(const hp_view *got, const hp_view *want)
{
    static char text[200];
    const hp_shape shape = want->tensor.shape;
    if (memcmp(&got->tensor.shape, &shape, sizeof shape) != 0 ||
        got->tensor.type != want->tensor.type)
        return "the shapes or types differ";
    if (same_bytes(got, want))
        return NULL;
    FOR_EACH_PLACE (at, shape) {
        double value = view_get(got, at), wanted = view_get(want, at);
        if (canonical_bits(value) == canonical_bits(wanted))
            continue;
        snprintf(text, sizeof text,
                 "[%" PRId64 ", %" PRId64 ", %" PRId64 ", %" PRId64 ", %" PRId64
                 "] is %.9g, not %.9g",
                 at.n, at.c, at.z, at.y, at.x, value, wanted);
        return text;
    }
    return NULL;
}

uint64_t view_digest(const hp_view *view, uint64_t digest)
{
    FOR_EACH_PLACE (at, view->tensor.shape)
        digest = (digest ^ canonical_bits(view_get(view, at))) * UINT64_C(0x100000001b3);
    return digest;
}
