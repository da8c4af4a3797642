#include "cmd/batch/read_files.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "cmd/files/same_file.h"
#include "cmd/inputs/parts.h"
#include "cmd/memory.h"
#include "cmd/term/messages.h"
#include "core/path.h"

static cli_input *end_of(const cli_batch *batch)
{
    return batch->inputs->at + batch->inputs->count;
}

cli_key cli_entry_key(const char *path, const struct stat *status, bool linked)
{
    char real[PATH_MAX];
    return linked && realpath(path, real) ? cli_key_of_text(real) : cli_key_of_file(status);
}

static bool is_regular(const char *path, struct stat *status)
{
    return path && stat(path, status) == 0 && S_ISREG(status->st_mode);
}

/* Without --force, an output may not replace even another hard link to an input. */
static void add(cli_read_files *self, const char *path, bool standard_input, int64_t reader)
{
    struct stat status;
    if (!is_regular(path = standard_input ? "/dev/stdin" : path, &status))
        return;
    bool linked = status.st_nlink > 1 && cli_batch_has(self->batch, CLI_FORCE);
    if (linked)
        cli_table_set(&self->linked, cli_key_of_file(&status), 1);
    cli_key key = cli_entry_key(path, &status, linked);
    cli_table_set(cli_table_get(&self->first, key) ? &self->second : &self->first, key, reader);
}

/* Most runs find no file in an output's place, and never need this. */
static void list(cli_read_files *self)
{
    const cli_batch *batch = self->batch;
    if (self->listed)
        return;
    self->listed = true;
    for (cli_input *input = batch->inputs->at; input < end_of(batch); input++)
        add(self, input->path, input->standard_input, input - batch->inputs->at + 1);
    for (int i = 0; i < batch->recipe->step_count; i++) {
        const hp_array *side_input = batch->recipe->steps[i].side_input;
        if (side_input)
            add(self, side_input->file, hp_source_named(side_input->file).standard_input, -1);
    }
}

/* Another shard may have replaced an input since it was listed, and any new file may then have got
 * its inode. So this returns the `reader` that was listed for `status` only if it still reads it.
 */
static int64_t confirmed(const cli_batch *batch, int64_t reader, const struct stat *status)
{
    struct stat now;
    const cli_input *input = reader > 0 ? &batch->inputs->at[reader - 1] : NULL;
    return !input || input->standard_input ||
                   (is_regular(input->path, &now) && cli_same_file(&now, status))
               ? reader
               : 0;
}

cli_readers cli_read_files_find(cli_read_files *self, const char *path, const struct stat *status)
{
    list(self);
    cli_key key =
        cli_entry_key(path, status, cli_table_get(&self->linked, cli_key_of_file(status)));
    int64_t first = confirmed(self->batch, cli_table_get(&self->first, key), status);
    int64_t second = confirmed(self->batch, cli_table_get(&self->second, key), status);
    if (!first)
        first = second, second = 0;
    cli_input *inputs = self->batch->inputs->at;
    return (cli_readers){first != 0, first > 0 ? &inputs[first - 1] : NULL,
                         second > 0 ? &inputs[second - 1] : NULL};
}

static bool is_numbered(const cli_batch *batch)
{
    return cli_batch_has(batch, CLI_FRAMES) || cli_batch_has(batch, CLI_SPLIT);
}

/* The path of the input's output, or of the first of them. This opens the input. */
static const char *output_of(const cli_batch *batch, const cli_input *input, hp_arena *arena)
{
    if (batch->destination.kind != CLI_TO_DIRECTORY)
        return batch->destination.target.path;
    const hp_codec *format = cli_input_format(input);
    if (is_numbered(batch))
        input = cli_item_input(input, 0, format, arena);
    return cli_output_target(&batch->destination, input, format, arena).path;
}

static cli_readers readers_of_output(cli_read_files *self, const cli_input *input, hp_arena *arena,
                                     const char **output)
{
    struct stat status;
    *output = output_of(self->batch, input, arena);
    return is_regular(*output, &status) ? cli_read_files_find(self, *output, &status)
                                        : (cli_readers){0};
}

/* Whether files that are named one by one lie in the output's directory. This looks at one from
 * each run of neighbours. */
static bool names_lead_to_inputs(const cli_batch *batch)
{
    bool beside = false;
    hp_arena arena = {0};
    const char *last = NULL;
    for (cli_input *input = batch->inputs->at; input < end_of(batch); input++) {
        if (beside || input->walked || input->standard_input)
            continue;
        const char *name = hp_path_name(input->path);
        if (last && hp_path_name(last) - last == name - input->path &&
            strncmp(last, input->path, name - input->path) == 0)
            continue;
        last = input->path;
        const char *place = cli_text(&arena, "%s/%s", batch->destination.target.path, input->name);
        beside = cli_target_replaces(cli_target_named(place), cli_input_source(input));
        hp_arena_free(&arena);
    }
    return beside;
}

/* The key of the directory of `path`, and of its name up to `end`. */
static cli_key key_of_stem(const char *path, const char *end, hp_arena *arena)
{
    struct stat directory = {0};
    const char *name = hp_path_name(path);
    stat(cli_text(arena, "%.*s.", (int)(name - path), path), &directory);
    return cli_key_join(cli_key_of_file(&directory), cli_key_of(name, end - name));
}

/* Where the "-000000" starts that comes just before `end`, or NULL. */
static const char *start_of_number(const char *path, const char *end)
{
    const char *at = end;
    while (at > path && at[-1] >= '0' && at[-1] <= '9')
        at--;
    return end - at >= 6 && at > path && at[-1] == '-' ? at - 1 : NULL;
}

static void set_numbered_aside(const cli_batch *batch)
{
    hp_arena arena = {0};
    cli_table stems = {0};
    for (cli_input *input = batch->inputs->at; input < end_of(batch); input++) {
        const char *first = output_of(batch, input, &arena);
        const char *end = start_of_number(first, hp_path_extension(first));
        cli_table_set(&stems, key_of_stem(first, end ? end : first + strlen(first), &arena),
                      input - batch->inputs->at + 1);
        hp_arena_free(&arena);
    }
    for (cli_input *input = batch->inputs->at; input < end_of(batch); input++) {
        if (!input->walked && !cli_batch_has(batch, CLI_SKIP_EXISTING))
            continue;
        const char *end = hp_path_extension(input->path);
        while ((end = start_of_number(input->path, end))) {
            int64_t maker = cli_table_get(&stems, key_of_stem(input->path, end, &arena));
            input->set_aside |= maker != 0;
            input->shard_name = maker ? batch->inputs->at[maker - 1].name : input->shard_name;
        }
        hp_arena_free(&arena);
    }
    cli_table_free(&stems);
}

static void set_outputs_aside(cli_read_files *self)
{
    const cli_batch *batch = self->batch;
    hp_arena arena = {0};
    const char *output;
    for (cli_input *input = batch->inputs->at; input < end_of(batch); input++) {
        cli_readers readers = readers_of_output(self, input, &arena, &output);
        if (readers.first && readers.first != input && readers.second != input)
            readers.first->set_aside = true;
        hp_arena_free(&arena);
    }
}

static _Noreturn void refuse_pair(const cli_batch *batch, const cli_input *a, const cli_input *b,
                                  const char *output)
{
    const char *remedy = strcmp(a->path, b->path) == 0 ? "name it once"
                         : strcmp(a->name, b->name) == 0
                             ? "rename one, or name their directories instead"
                             : "rename one, or run them separately";
    if (cli_batch_has(batch, CLI_CHECK))
        cli_usage_error("%s and %s are both called %s, which --check matches on; %s", a->path,
                        b->path, a->name, remedy);
    cli_usage_error("%s and %s would both write %s; %s", a->path, b->path, output, remedy);
}

static void claim_name(const cli_batch *batch, cli_table *names, const cli_input *input)
{
    hp_arena arena = {0};
    const hp_codec *format = cli_input_format(input);
    const cli_input *first = is_numbered(batch) ? cli_item_input(input, 0, format, &arena) : input;
    const char *name = cli_batch_has(batch, CLI_CHECK) || input->goes_along ? first->name
                       : batch->destination.tar
                           ? cli_output_name(&batch->destination, first->name, format, &arena)
                           : output_of(batch, input, &arena);
    int64_t own = input - batch->inputs->at + 1;
    int64_t other = cli_table_set(names, cli_key_of_text(name), own);
    if (other && other != own)
        refuse_pair(batch, &batch->inputs->at[other - 1], input, name);
    hp_arena_free(&arena);
}

/* Only inputs with the same stem can collide, so only those are opened to find their format, which
 * decides the output's extension. */
static void refuse_collisions(const cli_batch *batch)
{
    cli_table stems = {0}, names = {0};
    for (cli_input *input = batch->inputs->at; input < end_of(batch); input++) {
        if (input->set_aside)
            continue;
        cli_key stem = cli_key_of(input->name, hp_path_extension(input->name) - input->name);
        int64_t other = cli_table_set(&stems, stem, input - batch->inputs->at + 1);
        if (other) {
            claim_name(batch, &names, &batch->inputs->at[other - 1]);
            claim_name(batch, &names, input);
        }
    }
    cli_table_free(&stems);
    cli_table_free(&names);
}

static void refuse_unsafe_replacing(const cli_batch *batch, const cli_input *input,
                                    const char *output, cli_readers readers)
{
    bool own = readers.first == input && !cli_batch_has(batch, CLI_STACK);
    if (own && readers.second)
        cli_usage_error("%s and %s are one file, which would be replaced and then read again; "
                        "leave one out, or write elsewhere",
                        input->path, readers.second->path);
    if (!cli_batch_has(batch, CLI_SKIP_EXISTING))
        return;
    if (!own)
        cli_usage_error("%s: this output would replace %s, which a resumed run would have to read "
                        "again; write elsewhere, or leave out --skip-existing",
                        output, readers.first ? readers.first->path : output);
    if (input->tar)
        cli_usage_error("%s: --skip-existing cannot tell whether a tar archive has been replaced "
                        "already; write elsewhere",
                        output);
    if (!(batch->manifest && batch->manifest->regular))
        cli_usage_error("%s: --skip-existing cannot tell whether an input has been replaced "
                        "already; add --manifest with a regular file, or write elsewhere",
                        output);
}

static void find_replaced(cli_read_files *self)
{
    const cli_batch *batch = self->batch;
    hp_arena arena = {0};
    const char *output;
    for (cli_input *input = batch->inputs->at; input < end_of(batch); input++) {
        if (input->set_aside)
            continue;
        cli_readers readers = readers_of_output(self, input, &arena, &output);
        if (readers.any && !(readers.first && readers.first->set_aside)) {
            refuse_unsafe_replacing(batch, input, output, readers);
            self->replaced = true;
        }
        hp_arena_free(&arena);
    }
}

void cli_read_files_survey(cli_read_files *self)
{
    const cli_batch *batch = self->batch;
    const cli_destination *to = &batch->destination;
    bool to_directory = to->kind == CLI_TO_DIRECTORY, check = cli_batch_has(batch, CLI_CHECK);
    struct stat status;
    bool again = check || cli_batch_has(batch, CLI_SKIP_EXISTING);
    self->beside =
        to_directory && (batch->inputs->in_output || (again && names_lead_to_inputs(batch)));
    if (self->beside && is_numbered(batch)) {
        set_numbered_aside(batch);
    } else if (self->beside && again) {
        set_outputs_aside(self);
    } else if (to->kind == CLI_TO_FILE && is_regular(to->target.path, &status)) {
        cli_input *input = cli_read_files_find(self, to->target.path, &status).first;
        if (input && input->walked)
            input->set_aside = true;
    }
    if (to_directory || to->tar || check)
        refuse_collisions(batch);
    if (cli_batch_has(batch, CLI_FORCE) && (to_directory || to->kind == CLI_TO_FILE)) {
        list(self); /* before any of them is replaced */
        find_replaced(self);
    }
}

void cli_read_files_free(cli_read_files *self)
{
    cli_table_free(&self->first);
    cli_table_free(&self->second);
    cli_table_free(&self->linked);
}
