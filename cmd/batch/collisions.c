#include "cmd/batch/collisions.h"

#include <stdlib.h>
#include <string.h>

#include "cmd/inputs/parts.h"
#include "cmd/memory.h"
#include "cmd/term/messages.h"
#include "core/path.h"

static int by_stem(const void *left, const void *right)
{
    const cli_input *a = *(const cli_input *const *)left, *b = *(const cli_input *const *)right;
    int64_t lengths[2] = {hp_path_extension(a->name) - a->name,
                          hp_path_extension(b->name) - b->name};
    int order = memcmp(a->name, b->name, hp_min(lengths[0], lengths[1]));
    return order ? order : (lengths[0] > lengths[1]) - (lengths[0] < lengths[1]);
}

/* An input, with the path that it would write. */
typedef struct {
    const char *output;
    const cli_input *input;
} claim;

static int by_output(const void *left, const void *right)
{
    const claim *a = left, *b = right;
    int order = strcmp(a->output, b->output);
    return order ? order : (a->input > b->input) - (a->input < b->input);
}

static _Noreturn void refuse_pair(const cli_batch *batch, const claim *pair)
{
    const cli_input *a = pair[0].input, *b = pair[1].input;
    const char *remedy = strcmp(a->path, b->path) == 0 ? "name it once"
                         : strcmp(a->name, b->name) == 0
                             ? "rename one, or name their directories instead"
                             : "rename one, or run them separately";
    if (batch->shared[CLI_CHECK].text)
        cli_usage_error("%s and %s are both called %s, which --check matches on; %s", a->path,
                        b->path, a->name, remedy);
    cli_usage_error("%s and %s would both write %s; %s", a->path, b->path, pair->output, remedy);
}

/* Only inputs with the same stem can collide, so only those are opened to find their format, which
 * decides the output's extension. */
static void check_same_stem(const cli_batch *batch, const cli_input *const *group, int64_t count)
{
    const cli_destination *destination = &batch->destination;
    hp_arena arena = {0};
    hp_error error;
    claim *claims = cli_need(hp_arena_alloc(&arena, count, sizeof *claims, &error));
    for (int64_t i = 0; i < count; i++) {
        const cli_input *first = group[i];
        bool numbered = cli_batch_has(batch, CLI_FRAMES) || cli_batch_has(batch, CLI_SPLIT);
        bool by_name = cli_batch_has(batch, CLI_CHECK);
        const hp_codec *format = numbered || !by_name ? cli_input_format(first) : NULL;
        if (numbered)
            first = cli_item_input(first, 0, format, &arena);
        claims[i] = (claim){first->name, group[i]};
        if (by_name)
            continue;
        claims[i].output = cli_output_target(destination, first, format, &arena, &error).path;
        if (!claims[i].output)
            cli_out_of_memory();
    }
    qsort(claims, count, sizeof *claims, by_output);
    for (int64_t i = 1; i < count; i++)
        if (strcmp(claims[i - 1].output, claims[i].output) == 0)
            refuse_pair(batch, &claims[i - 1]);
    hp_arena_free(&arena);
}

void cli_batch_check_collisions(const cli_batch *batch)
{
    const cli_inputs *inputs = batch->inputs;
    const cli_input **sorted = cli_reallocate(NULL, inputs->count, sizeof(cli_input *));
    for (int64_t i = 0; i < inputs->count; i++)
        sorted[i] = &inputs->at[i];
    qsort(sorted, inputs->count, sizeof(cli_input *), by_stem);
    for (int64_t first = 0, end = 1; first < inputs->count; first = end++) {
        while (end < inputs->count && by_stem(&sorted[first], &sorted[end]) == 0)
            end++;
        if (end - first > 1)
            check_same_stem(batch, sorted + first, end - first);
    }
    free(sorted);
}
