/* Whole tensors for tests, laid out so that a stray read or write shows. */
#ifndef TESTS_UNIT_VIEWS_H
#define TESTS_UNIT_VIEWS_H

#include "core/tensor.h"
#include "random.h"

/* Ends the program with the error's text unless `ok`: for what is not itself under test. */
__attribute__((noreturn)) void bail_out(const hp_error *error);
static inline void require(bool ok, const hp_error *error)
{
    if (!ok)
        bail_out(error);
}

/* Owns memory, and draws layouts and samples. Starts zeroed but for the seed. */
typedef struct {
    test_random random;
    hp_arena arena;
    struct pool_mapping *mappings;
} test_pool;

/* Zeroed memory. */
void *pool_alloc(test_pool *pool, int64_t count, int64_t item_bytes);
/* Memory full of NaNs that ends, or now and then starts, at a page that faults. */
void *pool_guarded(test_pool *pool, int64_t bytes, int alignment);
void pool_free(test_pool *pool);

/* A sample's place. FOR_EACH_PLACE visits all of a shape in N, C, D, H, W order. */
typedef struct {
    int64_t n, c, z, y, x;
} test_place;
void place_advance(test_place *place, const hp_shape *shape);
#define FOR_EACH_PLACE(at, of)                                                                     \
    for (test_place at = {0}; (at).n < (of).n; place_advance(&(at), &(of)))

/* A guarded tensor with rows that are packed, an odd way apart, or marked for streaming stores. */
hp_view view_make(test_pool *pool, hp_tensor tensor);
/* Whether the bytes between its rows are as view_make left them. */
bool view_gaps_intact(const hp_view *view);

/* The stored number, so 255 for a full byte. view_set rounds to the type. */
double view_get(const hp_view *view, test_place at);
void view_set(const hp_view *view, test_place at, double value);

/* NULL if shapes, types and bits agree, all NaNs being alike. Otherwise the first difference, in a
 * buffer that the next call reuses. */
const char *views_differ(const hp_view *got, const hp_view *want);
/* Folds the samples into a running FNV-1a hash, all NaNs being alike. */
uint64_t view_digest(const hp_view *view, uint64_t digest);

#endif
