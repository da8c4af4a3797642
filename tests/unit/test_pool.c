/* The pool of threads in core/threads.h. */
#include <sched.h>
#include <stdatomic.h>

#include "checks.h"
#include "core/threads.h"

static hp_pool pool;

typedef struct {
    int count;
    atomic_int arrived;
    atomic_uint workers; /* a bit for each */
    int inner_count;     /* each worker then holds a meeting of so many */
    atomic_int inner_complete;
} meeting;

static _Thread_local bool has_worked;
static atomic_int threads_seen;

static bool meet(int count, int inner_count);

/* Returns only once all workers run at the same time. */
static void attend(void *context, int worker)
{
    meeting *self = context;
    threads_seen += !has_worked;
    has_worked = true;
    self->workers |= 1u << worker;
    self->arrived++;
    while (self->arrived < self->count)
        sched_yield();
    self->inner_complete += !self->inner_count || meet(self->inner_count, 0);
}

static bool meet(int count, int inner_count)
{
    meeting all = {.count = count, .inner_count = inner_count};
    hp_pool_run(&pool, count, attend, &all);
    return all.workers == (1u << count) - 1 && all.inner_complete == count;
}

TEST(threads_are_used_again)
{
    for (int i = 0; i < 40; i++)
        assert_true(meet(1 + i % 4, 0));
    assert_int_equal(threads_seen, 4);
    assert_int_equal(pool.started, 3);
    hp_pool_close(&pool);
}

TEST(workers_may_use_the_pool)
{
    for (int i = 0; i < 10; i++)
        assert_true(meet(3, 2));
    assert_in_range(pool.started, 2, 5);
    hp_pool_close(&pool);
}

static void take_pieces(void *left, int worker)
{
    (void)worker;
    while (atomic_fetch_sub((atomic_int *)left, 1) > 0)
        continue;
}

TEST(workers_that_come_late_are_left_out)
{
    for (int i = 0; i < 2000; i++) {
        atomic_int left = 3;
        hp_pool_run(&pool, 4, take_pieces, &left);
        assert_in_range(-left, 1, 4);
    }
    assert_in_range(pool.started, 1, 3);
    hp_pool_close(&pool);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(threads_are_used_again),
        cmocka_unit_test(workers_may_use_the_pool),
        cmocka_unit_test(workers_that_come_late_are_left_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
