#include "cmd/commands/presets.h"

#include <stdio.h>
#include <stdlib.h>

#include "cmd/args/options.h"
#include "cmd/term/messages.h"
#include "cmd/term/shell.h"
#include "steps/preset.h"

int cli_list_presets(const hp_command *command)
{
    const hp_clause *clause = command->clauses;
    bool alone = command->clause_count == 1 && !clause->subject;
    for (int i = 0; alone && i < hp_options_count(clause->verb->options); i++)
        alone = i == HP_PRESET_LIST || !clause->args[i].text;
    for (int i = 0; i < CLI_SHARED_COUNT; i++)
        alone &= !command->shared[i].text;
    if (!alone)
        cli_usage_error("preset --list stands alone");
    for (const hp_preset *preset = hp_presets; preset->name; preset++)
        printf("# %s\nhalfpix %s\n", preset->name, preset->chain);
    return CLI_OK;
}

static void print_value(const char *value)
{
    char *word = cli_shell_word(value);
    printf(" %s", word);
    free(word);
}

/* In the order in which they were given, since a later option may overrule an earlier one. */
static void print_options(const hp_arg *args, int count)
{
    int last = 0;
    for (int i = 0; i < count; i++)
        last = (int)hp_max(last, args[i].position);
    for (int position = 1; position <= last; position++) {
        for (const hp_arg *arg = args; arg < args + count; arg++) {
            if (arg->position != position)
                continue;
            printf(" --%s", arg->option->name);
            if (arg->option->value)
                print_value(arg->text);
        }
    }
}

int cli_print_chain(const hp_command *command)
{
    if (command->input_count > 0)
        cli_usage_error("preset --print reads no input; leave out '%.200s'", command->inputs[0]);
    for (int i = HP_OPTION_COUNT; i < CLI_SHARED_COUNT; i++)
        if (command->shared[i].text)
            cli_usage_error("preset --print runs nothing; leave out --%s",
                            command->shared[i].option->name);
    for (int i = 0; i < command->clause_count; i++) {
        const hp_clause *clause = &command->clauses[i];
        printf("%s %s", i ? " then" : "halfpix", clause->verb->name);
        print_options(clause->args, hp_options_count(clause->verb->options));
    }
    print_options(command->shared, HP_OPTION_COUNT);
    putchar('\n');
    return CLI_OK;
}
