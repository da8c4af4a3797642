#include "host.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

void expect(const halfpix_context *context, halfpix_status got, halfpix_status want,
            const char *part)
{
    const char *message = halfpix_message(context);
    if (got != want || !strstr(message, part) || (got == HALFPIX_OK) != !*message)
        fail_msg("status %d with \"%s\", not %d with \"%s\"", got, message, want, part);
}

halfpix_chain *parse(halfpix_context *context, const char *text)
{
    halfpix_chain *chain;
    expect(context, halfpix_chain_parse(context, text, &chain), HALFPIX_OK, "");
    return chain;
}

halfpix_tensor *run(halfpix_context *context, const halfpix_chain *chain, halfpix_input input)
{
    halfpix_tensor *result;
    expect(context, halfpix_run(context, chain, &input, &result), HALFPIX_OK, "");
    return result;
}

halfpix_tensor *run_text(halfpix_context *context, const char *text, halfpix_input input)
{
    halfpix_chain *chain = parse(context, text);
    halfpix_tensor *result = run(context, chain, input);
    halfpix_chain_free(chain);
    return result;
}

bool same(const halfpix_tensor *a, const halfpix_tensor *b)
{
    return a->ndim == b->ndim && a->dtype.code == b->dtype.code && a->dtype.bits == b->dtype.bits &&
           memcmp(a->shape, b->shape, a->ndim * sizeof *a->shape) == 0 &&
           memcmp(a->data, b->data, halfpix_tensor_bytes(a)) == 0;
}

halfpix_input read_file(const char *path)
{
    struct stat status;
    assert_int_equal(stat(path, &status), 0);
    void *bytes = malloc(status.st_size);
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    assert_int_equal(fread(bytes, 1, status.st_size, file), status.st_size);
    fclose(file);
    return (halfpix_input){.bytes = bytes, .size = status.st_size};
}
