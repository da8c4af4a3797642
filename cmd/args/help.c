#include "cmd/args/help.h"

#include <stdio.h>
#include <string.h>

#include "cmd/args/options.h"
#include "cmd/term/messages.h"
#include "cmd/term/streams.h"
#include "options/suggest.h"

enum { WIDTH = 80, HELP_COLUMN = 25 };

typedef struct {
    const char *name, *title, *example;
    unsigned group;
} topic;

static const topic topics[] = {
    {"input", "Options for reading inputs",
     "halfpix resize --size 512x --channels rgb --to-srgb photo.jpg -o small.jpg", HP_FOR_INPUT},
    {"output", "Options for types and outputs",
     "halfpix resize --size 64x64 --dtype fp16 --layout hwc photo.jpg -o photo.npy", HP_FOR_OUTPUT},
    {"batch", "Options for many files or shards",
     "halfpix preset imagenet -r photos -o tensors/ --manifest tensors.jsonl", HP_FOR_BATCH},
    {"options", "Options for running", "halfpix resize --scale 2 -j 1 --bench 10 photo.jpg",
     HP_FOR_RUNNING},
};

/* Continues a line that has reached `column`, wrapping under the descriptions. */
static int print_word(int column, const char *word, const char *suffix)
{
    if (column + 1 + (int)(strlen(word) + strlen(suffix)) > WIDTH)
        column = cli_printf("\n%*s", HELP_COLUMN - 1, "") - 1;
    return column + cli_printf(" %s%s", word, suffix);
}

static void print_option(const hp_option *option)
{
    int column = option->letter ? cli_printf("  -%c, ", option->letter) : cli_printf("  ");
    column += cli_printf("--%s%s%s", option->name, option->value ? " " : "",
                         option->value ? option->value : "");
    column += cli_printf("%*s", (int)hp_max(HELP_COLUMN - 1 - column, 1), "");
    column = print_word(column, option->help, option->choices ? ":" : "");
    for (const char *const *choice = option->choices; choice && *choice; choice++)
        column = print_word(column, *choice, choice[1] ? "," : "");
    cli_printf("\n");
}

static void print_own_options(const hp_option *table)
{
    for (const hp_option *option = table; option && option->name; option++)
        if (!option->rare)
            print_option(option);
    int column = 0;
    for (const hp_option *option = table; option && option->name; option++) {
        if (!option->rare)
            continue;
        char word[WIDTH];
        snprintf(word, sizeof word, "--%s", option->name);
        if (column == 0)
            column = cli_printf("%-*s", HELP_COLUMN - 1, "  Also, in the manual:");
        column = print_word(column, word, "");
    }
    if (column > 0)
        cli_printf("\n");
}

static void print_group(const hp_option *table, unsigned groups)
{
    for (const hp_option *option = table; option->name; option++)
        if (option->groups & groups)
            print_option(option);
}

static void print_topics(unsigned groups)
{
    const char *joint = "More options: halfpix help ";
    for (int i = 0; i < HP_COUNT(topics); i++) {
        if (topics[i].group & groups) {
            cli_printf("%s%s", joint, topics[i].name);
            joint = "|";
        }
    }
    if (groups & HP_ALL_TOPICS)
        cli_printf("\n");
}

static void print_overview(const hp_grammar *grammar)
{
    cli_printf("Usage: halfpix STEP [then STEP]... INPUT... -o OUTPUT\n"
               "Pads, resizes, warps and converts images and tensors, in fp32 or fp16.\n\n");
    const hp_verb *verb;
    const char *joint = "\nOther commands: ";
    for (int i = 0; (verb = hp_grammar_verb(grammar, i)); i++) {
        if (verb->run) {
            cli_printf("%s%s", joint, verb->name);
            joint = ", ";
        } else {
            cli_printf("  %-14s%s\n", verb->name, verb->summary);
        }
    }
    cli_printf("\n");
    print_topics(HP_ALL_TOPICS);
    cli_printf("The manual: man halfpix. Whole tasks, worked through: man halfpix-tasks\n");
    cli_printf("\nExample:\n  halfpix resize --size 800x photo.jpg -o small.jpg\n");
}

int cli_print_help(const hp_grammar *grammar, const hp_verb *verb)
{
    if (!verb) {
        print_overview(grammar);
        return CLI_OK;
    }
    cli_printf("Usage: halfpix %s%s%s\n%c%s.\n\n", verb->name, *verb->usage ? " " : "", verb->usage,
               verb->summary[0] - 'a' + 'A', verb->summary + 1);
    print_own_options(verb->options);
    print_group(hp_shared_options, verb->groups & HP_FOR_INSPECTING);
    print_group(cli_options, verb->groups & HP_FOR_INSPECTING);
    /* A page that lists shared options has no room for a blank line in its 24. */
    if (verb->options && !(verb->groups & HP_FOR_INSPECTING))
        cli_printf("\n");
    print_topics(verb == &cli_help || !verb->run ? HP_ALL_TOPICS : verb->groups);
    cli_printf("Example:\n  %s\n", verb->example);
    return CLI_OK;
}

static int print_topic(const topic *page)
{
    cli_printf("%s. They may stand anywhere after the first step.\n\n", page->title);
    print_group(cli_options, page->group);
    print_group(hp_shared_options, page->group);
    cli_printf("\nExample:\n  %s\n", page->example);
    return CLI_OK;
}

static int run(hp_command *command)
{
    const char *subject = command->clauses[0].subject;
    if (command->input_count)
        cli_usage_error("help takes one command or topic");
    if (!subject)
        return cli_print_help(command->grammar, NULL);
    hp_guess typed = {.word = subject, .length = strlen(subject)};
    const hp_verb *verb;
    for (int i = 0; (verb = hp_grammar_verb(command->grammar, i)); i++)
        if (hp_guess_try(&typed, verb->name))
            return cli_print_help(command->grammar, verb);
    for (int i = 0; i < HP_COUNT(topics); i++)
        if (hp_guess_try(&typed, topics[i].name))
            return print_topic(&topics[i]);
    hp_guess_refuse(&typed, "command or topic", command->parser);
    return CLI_USAGE;
}

const hp_verb cli_help = {
    .name = "help",
    .summary = "explain a command, or the options of a topic",
    .usage = "[COMMAND|TOPIC]",
    .example = "halfpix help resize",
    .has_subject = true,
    .run = run,
};
