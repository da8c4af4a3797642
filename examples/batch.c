/* Runs a chain on many files, on all processors, into one N,C,H,W buffer of the caller's. Writes
 * that to standard output:
 *
 *     cc batch.c $(pkg-config --cflags --libs halfpix) -o batch
 *     ./batch 'preset imagenet' cat.jpg dog.png >batch.bin
 */
#include <halfpix.h>
#include <stdio.h>
#include <stdlib.h>

/* Returns the cause of a failure, or NULL. */
static const char *write_batch(halfpix_context *context, const halfpix_chain *chain,
                               const halfpix_input *inputs, size_t count)
{
    halfpix_tensor batch;
    if (halfpix_batch_describe(context, chain, inputs, count, &batch) != HALFPIX_OK)
        return halfpix_message(context);

    /* A loader would take pinned or shared memory here, and use it for every batch. */
    size_t bytes = halfpix_tensor_bytes(&batch);
    batch.data = malloc(bytes);
    if (!batch.data)
        return "out of memory";

    const char *failure = NULL;
    if (halfpix_batch_run_into(context, chain, inputs, count, &batch) != HALFPIX_OK)
        failure = halfpix_message(context);
    else if (fwrite(batch.data, 1, bytes, stdout) != bytes || fflush(stdout) != 0)
        failure = "cannot write to standard output";
    for (size_t i = 0; halfpix_warning(context, i); i++)
        fprintf(stderr, "batch: warning: %s\n", halfpix_warning(context, i));
    free(batch.data);
    return failure;
}

int main(int argc, char **argv)
{
    if (argc < 3) {
        fputs("usage: batch CHAIN FILE...\n", stderr);
        return 2;
    }
    size_t count = (size_t)argc - 2;
    halfpix_input *inputs = calloc(count, sizeof *inputs);
    halfpix_context *context = halfpix_context_new(0);
    halfpix_chain *chain = NULL;
    const char *failure = "out of memory";
    if (inputs && context) {
        for (size_t i = 0; i < count; i++)
            inputs[i].path = argv[i + 2];
        failure = halfpix_chain_parse(context, argv[1], &chain) == HALFPIX_OK
                      ? write_batch(context, chain, inputs, count)
                      : halfpix_message(context);
    }
    if (failure)
        fprintf(stderr, "batch: %s\n", failure);
    halfpix_chain_free(chain);
    halfpix_context_free(context);
    free(inputs);
    return failure != NULL;
}
