/* Threads that share a chain, and what becomes of a context's own. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "host.h"

enum { THREADS = 8 };

static const char text[] = "warp-grid --grid " GRID " --channels rgb --dtype fp32 --to-srgb then "
                           "resize --short 48 then normalize --mean 0.5 --std 0.25";
static const halfpix_input inputs[] = {{PHOTO}, {PROGRESSIVE}, {PALETTE}, {HALVES}};
static halfpix_chain *shared_chain;
static halfpix_tensor *want;
static uint64_t want_digest;
static atomic_int started, right;
static char pipe_path[64];

static bool gives_batch(halfpix_context *context, const halfpix_chain *chain)
{
    halfpix_tensor *got;
    bool ok = halfpix_batch_run(context, chain, inputs, COUNT(inputs), &got) == HALFPIX_OK &&
              same(got, want);
    halfpix_tensor_free(got);
    return ok;
}

static bool gives_item(halfpix_context *context, const halfpix_chain *chain, size_t index)
{
    halfpix_tensor *got;
    size_t bytes = halfpix_tensor_bytes(want) / COUNT(inputs);
    bool ok = halfpix_run(context, chain, &inputs[index], &got) == HALFPIX_OK &&
              memcmp(got->data, (char *)want->data + index * bytes, bytes) == 0;
    halfpix_tensor_free(got);
    return ok;
}

static void *use_chains(void *unused)
{
    int number = started++;
    halfpix_context *context = halfpix_context_new(1 + number % 3);
    halfpix_chain *own = NULL, *none;
    bool ok = halfpix_chain_parse(context, text, &own) == HALFPIX_OK;
    for (size_t i = 0; ok && i < 2 * COUNT(inputs); i++)
        ok = gives_item(context, shared_chain, (number + i) % COUNT(inputs)) &&
             halfpix_chain_parse(context, "preset imagenat", &none) == HALFPIX_BAD_CHAIN &&
             strstr(halfpix_message(context), "imagenet");
    uint64_t digest;
    ok = ok && use_every_call(context, &digest) == HALFPIX_OK && digest == want_digest;
    right += ok && gives_batch(context, shared_chain) && gives_batch(context, own);
    halfpix_chain_free(own);
    halfpix_context_free(context);
    return unused;
}

TEST(eight_threads_share_a_chain)
{
    pthread_t threads[THREADS];
    right = 0;
    for (int i = 0; i < THREADS; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, use_chains, NULL), 0);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    assert_int_equal(right, THREADS);
}

static void *run_while_cancelled(void *context)
{
    pthread_cancel(pthread_self());
    right += gives_batch(context, shared_chain);
    return NULL;
}

TEST(a_cancelled_thread_finishes_its_call_and_the_context_moves_on)
{
    halfpix_context *context = halfpix_context_new(3);
    pthread_t thread;
    right = 0;
    assert_int_equal(pthread_create(&thread, NULL, run_while_cancelled, context), 0);
    pthread_join(thread, NULL);
    assert_int_equal(right, 1);
    assert_true(gives_batch(context, shared_chain));
    halfpix_context_free(context);
}

/* Opening the pipe waits for the batch to start on it, which then waits for the contents. */
static void *cancel_then_feed(void *context)
{
    halfpix_input photo = read_file(PHOTO);
    FILE *feed = fopen(pipe_path, "w");
    halfpix_context_cancel(context);
    right += feed && fwrite(photo.bytes, photo.size, 1, feed) == 1 && fclose(feed) == 0;
    free((void *)photo.bytes);
    return NULL;
}

TEST(a_cancelled_context_starts_no_more_inputs_and_no_more_calls)
{
    char folder[] = "/tmp/halfpix-XXXXXX";
    assert_non_null(mkdtemp(folder));
    snprintf(pipe_path, sizeof pipe_path, "%s/pipe", folder);
    assert_int_equal(mkfifo(pipe_path, 0600), 0);
    halfpix_context *context = halfpix_context_new(1);
    halfpix_input batch[] = {{PHOTO}, {pipe_path}, {"missing.png"}};
    halfpix_tensor *got;
    pthread_t thread;
    right = 0;
    assert_int_equal(pthread_create(&thread, NULL, cancel_then_feed, context), 0);
    halfpix_status status = halfpix_batch_run(context, shared_chain, batch, COUNT(batch), &got);
    pthread_join(thread, NULL);
    unlink(pipe_path);
    rmdir(folder);
    assert_int_equal(right, 1);
    expect(context, status, HALFPIX_CANCELLED, "cancelled");
    assert_null(got);
    assert_int_equal(halfpix_failed_input(context), -1);
    expect(context, halfpix_run(context, shared_chain, batch, &got), HALFPIX_CANCELLED, "new one");
    halfpix_context_free(context);
}

static int make_wanted(void **state)
{
    (void)state;
    halfpix_context *context = halfpix_context_new(1);
    shared_chain = parse(context, text);
    int status = halfpix_batch_run(context, shared_chain, inputs, COUNT(inputs), &want) ||
                 use_every_call(context, &want_digest);
    halfpix_context_free(context);
    return status;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(eight_threads_share_a_chain),
        cmocka_unit_test(a_cancelled_thread_finishes_its_call_and_the_context_moves_on),
        cmocka_unit_test(a_cancelled_context_starts_no_more_inputs_and_no_more_calls),
    };
    int failures = cmocka_run_group_tests(tests, make_wanted, NULL);
    halfpix_tensor_free(want);
    halfpix_chain_free(shared_chain);
    return failures;
}
