/* Reads lines of INPUT, OUTPUT and CHAIN between tabs. Runs each chain, in the environment's
 * locale, and writes the result as .npy. Whatever the library has to say goes to standard output,
 * worded as the program would, so anything on standard error was printed by the library. */
#include <halfpix.h>
#include <inttypes.h>
#include <locale.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

static bool report(const halfpix_context *context, halfpix_status status)
{
    for (size_t i = 0; halfpix_warning(context, i); i++)
        printf("halfpix: warning: %s\n", halfpix_warning(context, i));
    if (status != HALFPIX_OK)
        printf("halfpix: %s\n", halfpix_message(context));
    return status == HALFPIX_OK;
}

static bool save(const halfpix_tensor *tensor, const char *path)
{
    enum { HEADER_BYTES = 246 };
    FILE *file = fopen(path, "wb");
    if (!file)
        return false;
    fwrite((char[]){'\x93', 'N', 'U', 'M', 'P', 'Y', 1, 0, (char)HEADER_BYTES, 0}, 1, 10, file);
    int length = fprintf(file, "{'descr': '<%c%d', 'fortran_order': False, 'shape': (",
                         "iuf...b"[tensor->dtype.code], tensor -> dtype.bits / 8);
    for (int i = 0; i < tensor->ndim; i++)
        length += fprintf(file, "%" PRId64 ", ", tensor->shape[i]);
    fprintf(file, "%-*s\n", HEADER_BYTES - 1 - length, ")}");
    fwrite(tensor->data, 1, halfpix_tensor_bytes(tensor), file);
    return fclose(file) == 0;
}

int main(void)
{
    if (!setlocale(LC_ALL, "")) {
        fputs("to_npy: the locale is missing\n", stderr);
        return 1;
    }
    char point = *localeconv()->decimal_point, line[1000];
    halfpix_context *context = halfpix_context_new(2);
    bool ok = true;
    while (ok && fgets(line, sizeof line, stdin)) {
        char *text = line;
        halfpix_input input = {.path = strsep(&text, "\t")};
        const char *output = strsep(&text, "\t");
        halfpix_chain *chain;
        halfpix_tensor *result = NULL;
        if (report(context, halfpix_chain_parse(context, text, &chain)) &&
            report(context, halfpix_run(context, chain, &input, &result)))
            ok = save(result, output);
        halfpix_tensor_free(result);
        halfpix_chain_free(chain);
    }
    halfpix_context_free(context);
    return !ok || *localeconv()->decimal_point != point;
}
