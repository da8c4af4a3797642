#include "cmd/batch/survey.h"

#include "cmd/batch/registry.h"
#include "cmd/inputs/parts.h"
#include "cmd/memory.h"
#include "cmd/term/messages.h"
#include "core/path.h"

static cli_input *end_of(const cli_batch *batch)
{
    return batch->inputs->at + batch->inputs->count;
}

/* The path of the input's output, or of the first of them, or its name in a tar output. For a
 * directory or an archive, this opens the input. */
static const char *output_of(const cli_batch *batch, const cli_input *input, hp_arena *arena)
{
    const cli_destination *to = &batch->destination;
    const hp_codec *format = cli_input_format(input);
    if (cli_batch_numbers_results(batch))
        input = cli_item_input(input, 0, format, arena);
    return to->tar ? cli_result_name(to, input->name, format, arena)
                   : cli_output_path(to, input, format, arena);
}

/* Whether an input lies in the directory that its output goes to. Of neighbours in one directory,
 * only the first is looked at. */
static bool writes_beside_inputs(const cli_batch *batch)
{
    bool beside = false;
    cli_key last = {0};
    for (const cli_input *input = batch->inputs->at; !beside && input < end_of(batch); input++) {
        cli_key directory = cli_key_of(input->path, hp_path_name(input->path) - input->path);
        if (cli_same_key(directory, last))
            continue;
        last = directory;
        hp_arena arena = {0};
        const char *namesake = cli_text(&arena, "%s/%s", batch->destination.path, input->name);
        beside = cli_same_key(cli_place(namesake), cli_place(input->path));
        hp_arena_free(&arena);
    }
    return beside;
}

/* Where the "-000000" starts that comes just before `end`, or NULL. */
static const char *start_of_number(const char *path, const char *end)
{
    const char *at = end;
    while (at > path && at[-1] >= '0' && at[-1] <= '9')
        at--;
    return end - at >= 6 && at > path && at[-1] == '-' ? at - 1 : NULL;
}

/* The end of what names all of an input's outputs in the `path` of one, or NULL if it has no such
 * name. */
static const char *end_of_stem(const char *path, bool numbered)
{
    return numbered ? start_of_number(path, hp_path_extension(path)) : strchr(path, '\0');
}

static cli_key place_of_stem(const char *path, const char *end, hp_arena *arena)
{
    return cli_place(cli_text(arena, "%.*s", (int)(end - path), path));
}

/* A file that the user has named is meant as an input, unless the run follows an earlier one. */
static void set_outputs_aside(const cli_batch *batch)
{
    bool numbered = cli_batch_numbers_results(batch);
    bool again = cli_batch_has(batch, CLI_CHECK) || cli_batch_has(batch, CLI_SKIP_EXISTING);
    hp_arena arena = {0};
    cli_table makers = {0};
    for (cli_input *input = batch->inputs->at; input < end_of(batch); input++) {
        const char *output = output_of(batch, input, &arena), *end = end_of_stem(output, numbered);
        if (end && !cli_same_key(cli_place(output), cli_place(input->path)))
            cli_table_set(&makers, place_of_stem(output, end, &arena), (intptr_t)input);
        hp_arena_free(&arena);
    }
    for (cli_input *input = batch->inputs->at; input < end_of(batch); input++) {
        const char *end = input->walked || again ? end_of_stem(input->path, numbered) : NULL;
        /* The items of a frame have two numbers. */
        for (; end; end = numbered ? start_of_number(input->path, end) : NULL) {
            const cli_input *maker =
                (cli_input *)cli_table_get(&makers, place_of_stem(input->path, end, &arena));
            input->set_aside |= maker != NULL;
            input->shard_name = maker ? maker->name : input->shard_name;
        }
        hp_arena_free(&arena);
    }
    cli_table_free(&makers);
}

static void claim_name(const cli_batch *batch, cli_table *names, const cli_input *input)
{
    hp_arena arena = {0};
    bool check = cli_batch_has(batch, CLI_CHECK);
    const char *name = input->name;
    if (check && cli_batch_numbers_results(batch))
        name = cli_item_input(input, 0, cli_input_format(input), &arena)->name;
    else if (!check && !input->goes_along && !(input->tar && batch->destination.tar))
        name = output_of(batch, input, &arena);
    const cli_input *other =
        (cli_input *)cli_table_set(names, cli_key_of_text(name), (intptr_t)input);
    if (other && other != input) {
        const char *remedy = strcmp(other->path, input->path) == 0 ? "name it once"
                             : strcmp(other->name, input->name) == 0
                                 ? "rename one, or name their directories instead"
                                 : "rename one, or run them separately";
        if (check)
            cli_usage_error("%s and %s are both called %s, which --check matches on; %s",
                            other->path, input->path, name, remedy);
        cli_usage_error("%s and %s would both write %s; %s", other->path, input->path, name,
                        remedy);
    }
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
        const cli_input *other = (cli_input *)cli_table_set(&stems, stem, (intptr_t)input);
        if (other) {
            claim_name(batch, &names, other);
            claim_name(batch, &names, input);
        }
    }
    cli_table_free(&stems);
    cli_table_free(&names);
}

/* `output` is that of `input`, and replaces the file of `reader`. */
static void refuse_unsafe_replacing(const cli_batch *batch, const cli_input *input,
                                    const char *output, const cli_input *reader)
{
    if (input->replaced && input->twin)
        cli_usage_error("%s and %s are one file, which would be replaced and then read again; "
                        "leave one out, or write elsewhere",
                        input->path, input->twin->path);
    if (!cli_batch_has(batch, CLI_SKIP_EXISTING))
        return;
    if (!input->replaced)
        cli_usage_error("%s: this output would replace %s, which a resumed run would have to read "
                        "again; write elsewhere, or leave out --skip-existing",
                        output, reader->path);
    if (input->tar)
        cli_usage_error("%s: --skip-existing cannot tell whether a tar archive has been replaced "
                        "already; write elsewhere",
                        output);
    if (!(batch->manifest && batch->manifest->regular))
        cli_usage_error("%s: --skip-existing cannot tell whether an input has been replaced "
                        "already; add --manifest with a regular file, or write elsewhere",
                        output);
}

/* Returns whether an output replaces any file that the command reads. */
static bool mark_replaced(cli_batch *batch)
{
    const cli_destination *to = &batch->destination;
    bool any = false;
    for (cli_input *input = batch->inputs->at; input < end_of(batch); input++) {
        hp_arena arena = {0};
        const char *output = to->kind == CLI_TO_FILE ? to->path : output_of(batch, input, &arena);
        const cli_input *reader = input->set_aside ? NULL : cli_registry_reader(batch, output);
        if (reader && !reader->set_aside) {
            input->replaced = reader == input && !cli_batch_has(batch, CLI_STACK);
            refuse_unsafe_replacing(batch, input, output, reader);
            any = true;
        }
        hp_arena_free(&arena);
    }
    return any;
}

void cli_batch_survey(cli_batch *batch)
{
    const cli_destination *to = &batch->destination;
    bool to_directory = to->kind == CLI_TO_DIRECTORY, to_file = to->kind == CLI_TO_FILE;
    bool beside = to_directory && writes_beside_inputs(batch);
    if (beside)
        set_outputs_aside(batch);
    cli_input *in_the_way = to_file ? cli_registry_reader(batch, to->path) : NULL;
    if (in_the_way && in_the_way->walked)
        in_the_way->set_aside = true;
    if (to_directory || to->tar || cli_batch_has(batch, CLI_CHECK))
        refuse_collisions(batch);
    bool replaces =
        cli_batch_has(batch, CLI_FORCE) && (to_directory || to_file) && mark_replaced(batch);
    /* After a kill, only its line shows that an input is already replaced, that a file among the
     * inputs is an output, or that a numbered file is one which the next run may have to remove. */
    batch->lines_first = batch->manifest && batch->manifest->regular &&
                         (replaces || beside || (to_directory && cli_batch_numbers_results(batch)));
}
