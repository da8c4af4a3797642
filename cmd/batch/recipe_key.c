#include "cmd/batch/recipe_key.h"

#include <string.h>

static bool is_negation(const hp_arg *arg, const hp_arg *of)
{
    const char *name = arg->option->name;
    return strncmp(name, "no-", 3) == 0 && strcmp(name + 3, of->option->name) == 0;
}

/* The keys of the options are added, so that neither their order nor a new release's order of the
 * table matters. Of --NAME and --no-NAME, only the later one counts. */
static cli_key key_of_options(const hp_arg *args, int count)
{
    cli_key sum = {0};
    for (const hp_arg *arg = args; arg < args + count; arg++) {
        bool counts = arg->text;
        for (const hp_arg *other = args; counts && other < args + count; other++)
            counts = other->position <= arg->position ||
                     !(is_negation(arg, other) || is_negation(other, arg));
        if (!counts)
            continue;
        cli_key key = cli_key_join(cli_key_of_text(arg->option->name), cli_key_of_text(arg->text));
        sum = (cli_key){sum.low + key.low, sum.high + key.high};
    }
    return sum;
}

cli_key cli_recipe_key(const cli_batch *batch)
{
    const hp_command *command = batch->command;
    const hp_recipe *recipe = batch->recipe;
    /* These only decide whether an input fails. */
    hp_arg shared[HP_OPTION_COUNT];
    memcpy(shared, command->shared, sizeof shared);
    shared[HP_OPTION_MAX_PIXELS].text = shared[HP_OPTION_STRICT].text = NULL;
    cli_key key = key_of_options(shared, HP_OPTION_COUNT);
    if (batch->model)
        key = cli_key_join(key, cli_key_of_text("all-tensors"));
    for (int i = 0; i < command->clause_count; i++) {
        const hp_clause *clause = &command->clauses[i];
        key = cli_key_join(key, cli_key_of_text(clause->verb->name));
        key = cli_key_join(key,
                           key_of_options(clause->args, hp_options_count(clause->verb->options)));
    }
    for (int i = 0; i < recipe->step_count; i++) {
        const hp_array *array = recipe->steps[i].side_input;
        if (!array || !array->data)
            continue;
        key = cli_key_join(key, cli_key_of(array->dims.size, array->dims.rank * sizeof(int64_t)));
        key =
            cli_key_join(key, cli_key_of(array->data, hp_dims_count(&array->dims) * sizeof(float)));
    }
    return key;
}
