/* What the tests of the public library share. They run in the repository's root. */
#ifndef TESTS_HOST_HOST_H
#define TESTS_HOST_HOST_H

#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <halfpix.h>

#define TEST(name) static void name(__attribute__((unused)) void **state)
#define COUNT(array) (sizeof(array) / sizeof *(array))

#define PHOTO "testdata/checked/baseline.jpg" /* 3, 100, 133 */
#define PROGRESSIVE "testdata/checked/progressive.jpg"
#define GRAY "testdata/checked/gray.jpg"       /* 1, 100, 133 */
#define PALETTE "testdata/checked/palette.png" /* 4, 100, 133 */
#define HALVES "testdata/checked/half.npy"
#define CARD "testdata/card.png"
#define GRID "testdata/grid.npy"

/* A tensor in C order on the CPU. `kind` is a code such as HALFPIX_FLOAT; the sizes follow. */
#define TENSOR(samples, kind, width, ...)                                                          \
    ((halfpix_tensor){.data = (samples),                                                           \
                      .device = {HALFPIX_CPU, 0},                                                  \
                      .ndim = COUNT(((int64_t[]){__VA_ARGS__})),                                   \
                      .dtype = {kind, width, 1},                                                   \
                      .shape = (int64_t[]){__VA_ARGS__}})

/* Fails the test unless a call on `context` gave the status `want`, with `part` in its message. */
void expect(const halfpix_context *context, halfpix_status got, halfpix_status want,
            const char *part);

/* These fail the test if the call fails. */
halfpix_chain *parse(halfpix_context *context, const char *text);
halfpix_tensor *run(halfpix_context *context, const halfpix_chain *chain, halfpix_input input);
halfpix_tensor *run_text(halfpix_context *context, const char *text, halfpix_input input);

/* Whether two tensors in C order have the same shape, type and bytes. */
bool same(const halfpix_tensor *a, const halfpix_tensor *b);

/* Measures, binds, describes and encodes, runs a chain for each input with one left out, and makes
 * a model's tensors. Sets `digest` from all the results, and returns the first failure. Any thread
 * may call it. */
halfpix_status use_every_call(halfpix_context *context, uint64_t *digest);

/* A file's contents as an input. Free its `bytes`. */
halfpix_input read_file(const char *path);

#endif
