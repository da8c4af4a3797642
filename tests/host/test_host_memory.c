/* Every allocation fails in turn, and none is kept. ASan also finds what a failure leaks.
 * Given the names of files, it tests only with those. */
#include <errno.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>

#include "host.h"

/* The loader allocates before ASan is ready for checked code. */
#define UNCHECKED __attribute__((no_sanitize("address", "undefined")))

/* NOLINTBEGIN(bugprone-reserved-identifier,readability-inconsistent-declaration-parameter-name) */
#ifdef __SANITIZE_ADDRESS__
#define NEXT(name) __interceptor_##name
size_t __sanitizer_get_current_allocated_bytes(void);
#define BYTES_IN_USE() __sanitizer_get_current_allocated_bytes()
enum { CALLS = 5000, CACHED_BYTES = 0 };
#else
#define NEXT(name) __libc_##name
#define BYTES_IN_USE() (mallinfo2().uordblks + mallinfo2().hblkhd)
/* glibc counts the freed blocks that it caches. A leak in any one kind of call would be more. */
enum { CALLS = 100000, CACHED_BYTES = 64 << 10 };
#endif

void *NEXT(malloc)(size_t bytes);
void *NEXT(calloc)(size_t count, size_t bytes);
void *NEXT(realloc)(void *memory, size_t bytes);
void *NEXT(memalign)(size_t alignment, size_t bytes);

/* Only on the calling thread: ASan itself allocates as another starts, and may not fail. */
static _Thread_local volatile long allocations_left;

UNCHECKED static bool fails(void)
{
    if (--allocations_left != 0)
        return false;
    errno = ENOMEM;
    return true;
}

UNCHECKED void *malloc(size_t bytes)
{
    return fails() ? NULL : NEXT(malloc)(bytes);
}

UNCHECKED void *calloc(size_t count, size_t bytes)
{
    return fails() ? NULL : NEXT(calloc)(count, bytes);
}

UNCHECKED void *realloc(void *memory, size_t bytes)
{
    return fails() ? NULL : NEXT(realloc)(memory, bytes);
}

UNCHECKED int posix_memalign(void **memory, size_t alignment, size_t bytes)
{
    *memory = fails() ? NULL : NEXT(memalign)(alignment, bytes);
    return *memory ? 0 : ENOMEM;
}
/* NOLINTEND(bugprone-reserved-identifier,readability-inconsistent-declaration-parameter-name) */

typedef struct {
    const char *text;
    const halfpix_input *inputs;
    size_t count; /* 0 for one input that is no batch */
    int threads;
} use;

typedef struct {
    halfpix_tensor *result; /* NULL if there was no memory */
    size_t warnings;
    bool faulted;
} outcome;

/* A context's whole life, in which allocation number `failing` fails, if there is one. */
static outcome attempt(use what, long failing)
{
    outcome got = {0};
    halfpix_chain *chain = NULL;
    allocations_left = failing;
    halfpix_context *context = halfpix_context_new(what.threads);
    halfpix_status status =
        context ? halfpix_chain_parse(context, what.text, &chain) : HALFPIX_NO_MEMORY;
    if (status == HALFPIX_OK)
        status = what.count
                     ? halfpix_batch_run(context, chain, what.inputs, what.count, &got.result)
                     : halfpix_run(context, chain, what.inputs, &got.result);
    got.faulted = failing > 0 && allocations_left <= 0;
    allocations_left = 0;
    if (context && status != HALFPIX_OK)
        expect(context, status, HALFPIX_NO_MEMORY, "out of memory");
    assert_true(status == HALFPIX_OK ? got.result != NULL : got.faulted && !got.result);
    while (context && halfpix_warning(context, got.warnings))
        got.warnings++;
    halfpix_chain_free(chain);
    halfpix_context_free(context);
    return got;
}

static void fail_each_allocation(use what)
{
    outcome want = attempt(what, 0), got = {.faulted = true};
    long refusals = 0;
    for (long failing = 1; got.faulted; failing++) {
        got = attempt(what, failing);
        if (got.result && (!same(got.result, want.result) || got.warnings != want.warnings))
            fail_msg("%s is wrong when allocation %ld fails", what.text, failing);
        refusals += !got.result;
        halfpix_tensor_free(got.result);
    }
    assert_true(refusals > 3);
    halfpix_tensor_free(want.result);
}

static float large[3 * 8 * 8] = {1e9f}; /* so fp16 gets a warning */

static char *const *paths = (char *const[]){PHOTO, PROGRESSIVE, PALETTE, HALVES, NULL};

TEST(each_allocation_fails_for_files)
{
    for (size_t i = 0; paths[i]; i++) {
        halfpix_input path = {paths[i]}, bytes = read_file(paths[i]);
        fail_each_allocation((use){"resize --short 9 --to-srgb", &path, 0, 1});
        fail_each_allocation((use){"pad --pad 1 --mode reflect --layout hwc", &bytes, 0, 2});
        free((void *)bytes.bytes);
    }
}

TEST(each_allocation_fails_for_tensors)
{
    static const char *const texts[] = {
        "preset imagenet", ("warp-grid --grid " GRID " then convert-fp16"),
        "normalize --matrix '1,0,0;0,1,1' --mean 0.5,0.25 --std 2 then warp-grid --rotate 9",
        ("resize --size 133x100 --linear then combine --op add --with " GRAY)};
    halfpix_input input = {.tensor = &TENSOR(large, HALFPIX_FLOAT, 32, 3, 8, 8)};
    for (size_t i = 0; i < COUNT(texts); i++)
        fail_each_allocation((use){texts[i], &input, 0, 1});
}

TEST(each_allocation_fails_for_batches)
{
    halfpix_tensor loud = TENSOR(large, HALFPIX_FLOAT, 32, 3, 8, 8);
    halfpix_input inputs[] = {{.tensor = &loud}, {PHOTO}, {.tensor = &loud}, {.tensor = &loud}};
    for (int threads = 1; threads <= 3; threads += 2)
        fail_each_allocation(
            (use){"resize --size 5x5 then convert-fp16", inputs, COUNT(inputs), threads});
}

TEST(each_allocation_fails_for_every_other_call)
{
    uint64_t want = 0, got;
    long refusals = 0;
    for (long failing = 0, faulted = true; faulted; failing++) {
        halfpix_context *context = halfpix_context_new(1);
        allocations_left = failing;
        halfpix_status status = use_every_call(context, failing ? &got : &want);
        faulted = allocations_left <= 0;
        allocations_left = 0;
        if (status != HALFPIX_OK)
            expect(context, status, HALFPIX_NO_MEMORY, "out of memory");
        else if (failing)
            assert_int_equal(got, want);
        refusals += status != HALFPIX_OK;
        halfpix_context_free(context);
    }
    assert_true(want && refusals > 30);
}

TEST(many_calls_take_no_more_memory_than_a_few)
{
    enum { CALLS_PER_ROUND = 5 };
    halfpix_context *context = halfpix_context_new(1);
    halfpix_tensor loud = TENSOR(large, HALFPIX_FLOAT, 32, 3, 8, 8), *result;
    halfpix_input inputs[] = {{.tensor = &loud}, {.tensor = &loud}, {.bytes = "junk", .size = 4}};
    halfpix_input files[] = {read_file(PHOTO), {PALETTE}, {HALVES}};
    size_t settled = 0;
    for (int round = -100; round < CALLS / CALLS_PER_ROUND; round++) {
        halfpix_chain *chain = parse(context, "resize --size 5x5 then convert-fp16"), *none;
        halfpix_tensor_free(run(context, chain, round % 20 ? inputs[0] : files[abs(round) % 3]));
        assert_int_equal(halfpix_batch_run(context, chain, inputs, 2, &result), HALFPIX_OK);
        halfpix_tensor_free(result);
        assert_int_equal(halfpix_run(context, chain, &inputs[2], &result), HALFPIX_BAD_INPUT);
        assert_int_equal(halfpix_chain_parse(context, "pad --pad x", &none), HALFPIX_BAD_CHAIN);
        halfpix_chain_free(chain);
        if (round % 8 == 0)
            assert_int_equal(use_every_call(context, &(uint64_t){0}), HALFPIX_OK);
        if (round == 0)
            settled = BYTES_IN_USE();
    }
    assert_int_equal(use_every_call(context, &(uint64_t){0}), HALFPIX_OK);
    assert_in_range(BYTES_IN_USE(), 1, settled + CACHED_BYTES);
    free((void *)files[0].bytes);
    halfpix_context_free(context);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_allocation_fails_for_files),
        cmocka_unit_test(each_allocation_fails_for_tensors),
        cmocka_unit_test(each_allocation_fails_for_batches),
        cmocka_unit_test(each_allocation_fails_for_every_other_call),
        cmocka_unit_test(many_calls_take_no_more_memory_than_a_few),
    };
    if (argc > 1) {
        paths = argv + 1;
        cmocka_set_test_filter("*_for_files");
    }
    return cmocka_run_group_tests(tests, NULL, NULL);
}
