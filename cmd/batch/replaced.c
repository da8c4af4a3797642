#include "cmd/batch/replaced.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cmd/args/options.h"
#include "cmd/memory.h"
#include "cmd/term/messages.h"

/* A directory's entry, which is what an output replaces. A symbolic link leads to the same entry as
 * its target, but each hard link is one of its own. */
typedef struct {
    cli_identity identity;
    const char *real_path; /* "" unless the file has hard links */
    const char *path;
    const cli_input *input; /* that reads it; NULL for a side input */
} entry;

/* False unless `path` is a regular file. A fill has no path. */
static bool look_up(const char *path, bool standard_input, entry *found)
{
    struct stat status;
    char real[PATH_MAX];
    const char *file = standard_input ? "/dev/stdin" : path;
    if (!file || stat(file, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    bool linked = status.st_nlink > 1 && realpath(file, real);
    *found = (entry){
        {status.st_dev, status.st_ino}, linked ? cli_keep_text("%s", real) : "", path, NULL};
    return true;
}

static int by_place(const void *left, const void *right)
{
    const entry *a = left, *b = right;
    int order = cli_identity_compare(&a->identity, &b->identity);
    return order ? order : strcmp(a->real_path, b->real_path);
}

/* All that the command reads, in any shard, sorted. To be freed. */
static entry *list_read_files(const cli_batch *batch, int64_t *count)
{
    const cli_inputs *inputs = batch->inputs;
    entry *files = cli_reallocate(NULL, inputs->count + batch->recipe->step_count, sizeof *files);
    *count = 0;
    for (int64_t i = 0; i < inputs->count; i++)
        if (look_up(inputs->at[i].path, inputs->at[i].standard_input, &files[*count]))
            files[(*count)++].input = &inputs->at[i];
    for (int i = 0; i < batch->recipe->step_count; i++) {
        const hp_array *side_input = batch->recipe->steps[i].side_input;
        if (side_input)
            *count += look_up(side_input->file, hp_source_named(side_input->file).standard_input,
                              &files[*count]);
    }
    qsort(files, *count, sizeof *files, by_place);
    return files;
}

/* Judges the `output` of `input`, given all that is read. */
static cli_replaces judge(const cli_batch *batch, const cli_input *input, const char *output,
                          const entry *files, int64_t count)
{
    entry written;
    const entry *first = look_up(output, false, &written)
                             ? bsearch(&written, files, count, sizeof written, by_place)
                             : NULL;
    if (!first)
        return CLI_REPLACES_NONE;
    while (first > files && by_place(first - 1, &written) == 0)
        first--;
    bool own = false, stack = cli_batch_has(batch, CLI_STACK);
    const entry *other = NULL;
    for (const entry *file = first; file < files + count && by_place(file, &written) == 0; file++)
        if (file->input == input && !stack)
            own = true;
        else if (!other || file->input)
            other = file;

    if (own && other && other->input)
        cli_usage_error("%s and %s are one file, which would be replaced and then read again; "
                        "leave one out, or write elsewhere",
                        input->path, other->path);
    bool resuming = cli_batch_has(batch, CLI_SKIP_EXISTING);
    if (resuming && other)
        cli_usage_error("%s: this output would replace %s, which a resumed run would have to read "
                        "again; write elsewhere, or leave out --skip-existing",
                        output, other->path);
    if (resuming && input->tar)
        cli_usage_error("%s: --skip-existing cannot tell whether a tar archive has been replaced "
                        "already; write elsewhere",
                        output);
    if (resuming && !(batch->manifest && batch->manifest->regular))
        cli_usage_error("%s: --skip-existing cannot tell whether an input has been replaced "
                        "already; add --manifest with a regular file, or write elsewhere",
                        output);
    return own ? CLI_REPLACES_OWN : CLI_REPLACES_OTHER;
}

void cli_batch_find_replaced(cli_batch *batch)
{
    const cli_destination *destination = &batch->destination;
    const cli_inputs *inputs = batch->inputs;
    bool to_directory = destination->kind == CLI_TO_DIRECTORY;
    if (!cli_batch_has(batch, CLI_FORCE) || (!to_directory && destination->kind != CLI_TO_FILE))
        return;
    /* A numbered output never has the name of its own input. */
    if (to_directory && (cli_batch_has(batch, CLI_FRAMES) || cli_batch_has(batch, CLI_SPLIT)))
        return;
    int64_t count;
    entry *files = list_read_files(batch, &count);
    for (int64_t i = 0; i < inputs->count; i++) {
        const cli_input *input = &inputs->at[i];
        hp_arena arena = {0};
        hp_error error;
        const char *output =
            cli_output_target(destination, input, to_directory ? cli_input_format(input) : NULL,
                              &arena, &error)
                .path;
        if (!output)
            cli_out_of_memory();
        cli_replaces replaces = judge(batch, input, output, files, count);
        hp_arena_free(&arena);
        if (replaces == CLI_REPLACES_NONE)
            continue;
        if (!batch->replaces)
            batch->replaces = cli_need(calloc(inputs->count, sizeof *batch->replaces));
        batch->replaces[i] = replaces;
    }
    free(files);
}
