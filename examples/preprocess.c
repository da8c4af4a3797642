/* Runs a chain on a file, and writes the raw result to standard output:
 *
 *     cc preprocess.c $(pkg-config --cflags --libs halfpix) -o preprocess
 *     ./preprocess 'preset imagenet then convert-fp16' photo.jpg >photo.bin
 */
#include <halfpix.h>
#include <stdio.h>

/* Prints what the last call has to say, and returns whether it succeeded. */
static int report(const halfpix_context *context, halfpix_status status)
{
    for (size_t i = 0; halfpix_warning(context, i); i++)
        fprintf(stderr, "preprocess: warning: %s\n", halfpix_warning(context, i));
    if (status != HALFPIX_OK)
        fprintf(stderr, "preprocess: %s\n", halfpix_message(context));
    return status == HALFPIX_OK;
}

int main(int argc, char **argv)
{
    if (argc != 3) {
        fputs("usage: preprocess CHAIN FILE\n", stderr);
        return 2;
    }
    halfpix_context *context = halfpix_context_new(0);
    if (!context) {
        perror("preprocess");
        return 1;
    }
    halfpix_chain *chain = NULL;
    halfpix_tensor *result = NULL;
    halfpix_input input = {.path = argv[2]};
    int status = 0;
    if (!report(context, halfpix_chain_parse(context, argv[1], &chain))) {
        status = 2;
    } else if (!report(context, halfpix_run(context, chain, &input, &result))) {
        status = 1;
    } else {
        size_t bytes = halfpix_tensor_bytes(result);
        if (fwrite(result->data, 1, bytes, stdout) != bytes || fflush(stdout) != 0) {
            perror("preprocess: standard output");
            status = 1;
        }
    }
    halfpix_tensor_free(result);
    halfpix_chain_free(chain);
    halfpix_context_free(context);
    return status;
}
