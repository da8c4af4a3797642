/* Parses the input as the text of a chain, and runs that on tiny tensors. The only file that a
 * chain can reach is a.npy, which is made here. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "api/halfpix.h"
#include "tests/fuzz/harness.h"

enum { MAX_BYTES = 400, MAX_RESULT_BYTES = 1 << 16 };

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names */
int __real_open64(const char *path, int flags, ...),
    __wrap_open64(const char *path, int flags, ...);
int __wrap_access(const char *path, int mode);

static const char *operand;

int __wrap_open64(const char *path, int flags, ...)
{
    if (strcmp(path, "a.npy") == 0)
        return __real_open64(operand, flags);
    errno = ENOENT;
    return -1;
}

int __wrap_access(const char *path, int mode)
{
    (void)path, (void)mode;
    errno = ENOENT;
    return -1;
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

/* A grid or a flow of the tensors' size. */
static const char *make_operand(void)
{
    static const char header[] =
        "\x93NUMPY\1\0\x76\0{'descr': '<f4', 'fortran_order': False, 'shape': (7, 9, 2)}";
    uint8_t file[128 + sizeof(float[7][9][2])];
    memset(file, ' ', 128);
    memcpy(file, header, sizeof header - 1);
    memset(file + 128, 0x3e, sizeof file - 128);
    return fuzz_file(file, sizeof file);
}

static bool succeeded(const halfpix_context *context, halfpix_status status)
{
    if ((status == HALFPIX_OK) != !*halfpix_message(context))
        abort();
    return status == HALFPIX_OK;
}

static void run(halfpix_context *context, const halfpix_chain *chain, halfpix_tensor tensor)
{
    halfpix_input input = {.tensor = &tensor};
    halfpix_tensor result;
    if (!succeeded(context, halfpix_describe(context, chain, &input, &result)) ||
        halfpix_tensor_bytes(&result) > MAX_RESULT_BYTES)
        return;
    result.data = malloc(halfpix_tensor_bytes(&result));
    succeeded(context, halfpix_run_into(context, chain, &input, &result));
    free(result.data);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes)
{
    static halfpix_context *context;
    static uint8_t samples[3 * 7 * 9 * 2];
    if (!context) {
        context = halfpix_context_new(1);
        operand = make_operand();
        for (size_t i = 0; i < sizeof samples; i++)
            samples[i] = (uint8_t)(i * 37);
    }
    if (bytes > MAX_BYTES)
        return -1;
    char text[MAX_BYTES + 1] = {0}, limited[MAX_BYTES + 32];
    memcpy(text, data, bytes);
    halfpix_chain *chain;
    bool ok = succeeded(context, halfpix_chain_parse(context, text, &chain));
    halfpix_chain_free(chain);
    /* The last --max-pixels is the one that counts. */
    snprintf(limited, sizeof limited, "%s --max-pixels 2000", text);
    if (!ok || !succeeded(context, halfpix_chain_parse(context, limited, &chain)))
        return 0;
    halfpix_tensor tensor = {samples, {HALFPIX_CPU, 0}, 3, {HALFPIX_UINT, 8, 1}};
    tensor.shape = (int64_t[]){3, 7, 9};
    run(context, chain, tensor);
    tensor = (halfpix_tensor){samples, {HALFPIX_CPU, 0}, 5, {HALFPIX_FLOAT, 16, 1}};
    tensor.shape = (int64_t[]){2, 1, 2, 3, 5};
    run(context, chain, tensor);
    halfpix_chain_free(chain);
    return 0;
}
