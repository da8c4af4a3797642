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

static void add_bytes(uint64_t *digest, const void *bytes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        *digest = (*digest + ((const uint8_t *)bytes)[i]) * 1000003;
}

halfpix_status use_every_call(halfpix_context *context, uint64_t *digest)
{
    static float flow[4 * 6 * 2] = {1, 2, 0.5f, 3};
    static uint8_t gain[3] = {255, 128, 64};
    halfpix_binding bindings[] = {{"f", {.tensor = &TENSOR(flow, HALFPIX_FLOAT, 32, 4, 6, 2)}},
                                  {"g", {.tensor = &TENSOR(gain, HALFPIX_UINT, 8, 3, 1, 1)}}};
    halfpix_input inputs[] = {{.bytes = "junk", .size = 4}, {PHOTO}, {PROGRESSIVE}};
    halfpix_chain *open = NULL, *bound = NULL, *crop = NULL, *model = NULL;
    halfpix_entry *entries = NULL;
    halfpix_tensor like, *items = NULL, *file = NULL;
    halfpix_status outcomes[COUNT(inputs)];
    halfpix_geometry geometry;
    int64_t size[2];
    halfpix_status status = halfpix_size(context, &inputs[1], &size[0], &size[1]);
    if (!status)
        status = halfpix_chain_parse(context, "crop --size 6x4 --at 9,5 --quality 50", &crop);
    if (!status)
        status = halfpix_chain_parse(
            context, "warp-grid --flow @f then combine --op multiply --with @g", &open);
    if (!status)
        status = halfpix_chain_bind(context, open, bindings, COUNT(bindings), &bound);
    if (!status)
        status = halfpix_describe_geometry(context, crop, &inputs[1], &like, &geometry);
    if (!status)
        status = halfpix_each_run(context, (const halfpix_chain *[]){crop, bound, crop}, inputs,
                                  COUNT(inputs), outcomes, &items);
    if (!status)
        status = halfpix_encode(context, crop, &inputs[1], "jpeg", &file);
    if (!status)
        status = halfpix_chain_parse(context, "preset --from testdata/configs/tiles.json", &model);
    if (!status)
        status = halfpix_process(context, model, &inputs[1], 2, NULL, 0, &entries);
    *digest = 0;
    if (!status) {
        add_bytes(digest, size, sizeof size);
        add_bytes(digest, &geometry, sizeof geometry);
        add_bytes(digest, outcomes, sizeof outcomes);
        add_bytes(digest, items->data, halfpix_tensor_bytes(items));
        add_bytes(digest, file->data, halfpix_tensor_bytes(file));
        for (const halfpix_entry *entry = entries; entry->name; entry++)
            add_bytes(digest, entry->tensor.data, halfpix_tensor_bytes(&entry->tensor));
    }
    halfpix_entries_free(entries);
    halfpix_chain_free(model);
    halfpix_tensor_free(items);
    halfpix_tensor_free(file);
    halfpix_chain_free(bound);
    halfpix_chain_free(open);
    halfpix_chain_free(crop);
    return status;
}
