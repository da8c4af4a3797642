#include "cmd/args/help.h"

#include <stdio.h>
#include <string.h>

#include "cmd/args/common.h"
#include "cmd/args/parse.h"
#include "cmd/term/messages.h"

enum { WIDTH = 80, HELP_COLUMN = 25 };

typedef struct {
    const char *name, *title, *example;
    unsigned group;
} topic;

static const topic topics[] = {
    {"input", "Options for reading inputs",
     "halfpix resize --size 512x --channels rgb --to-srgb photo.jpg -o small.jpg", CLI_INPUT},
    {"output", "Options for types and outputs",
     "halfpix resize --size 64x64 --dtype fp16 --layout hwc photo.jpg -o photo.npy", CLI_OUTPUT},
    {"batch", "Options for many files",
     "halfpix preset imagenet -r photos -o tensors/ --manifest tensors.jsonl", CLI_BATCH},
    {"options", "Options for running", "halfpix resize --scale 2 -j 1 --bench 10 photo.jpg",
     CLI_RUNNING},
};

/* Continues a line that has reached `column`, wrapping under the descriptions. */
static int print_word(int column, const char *word, const char *suffix)
{
    if (column + 1 + (int)(strlen(word) + strlen(suffix)) > WIDTH)
        column = printf("\n%*s", HELP_COLUMN - 1, "") - 1;
    return column + printf(" %s%s", word, suffix);
}

static void print_option(const cli_option *option)
{
    int column = option->letter ? printf("  -%c, ", option->letter) : printf("  ");
    column += printf("--%s%s%s", option->name, option->value ? " " : "",
                     option->value ? option->value : "");
    column += printf("%*s", (int)hp_max(HELP_COLUMN - 1 - column, 1), "");
    column = print_word(column, option->help, option->choices ? ":" : "");
    for (const char *const *choice = option->choices; choice && *choice; choice++)
        column = print_word(column, *choice, choice[1] ? "," : "");
    putchar('\n');
}

static void print_topics(unsigned groups)
{
    const char *joint = "More options: halfpix help ";
    for (int i = 0; i < HP_COUNT(topics); i++) {
        if (topics[i].group & groups) {
            printf("%s%s", joint, topics[i].name);
            joint = "|";
        }
    }
    if (groups & CLI_ALL_GROUPS)
        putchar('\n');
}

static void print_overview(void)
{
    puts("Usage: halfpix STEP [then STEP]... INPUT... -o OUTPUT\n"
         "Pads, resizes, warps and converts PNG, JPEG and .npy files, in fp32 or fp16.\n");
    for (const cli_verb *const *verb = cli_verbs; *verb; verb++)
        printf("  %-14s%s\n", (*verb)->name, (*verb)->summary);
    putchar('\n');
    print_topics(CLI_ALL_GROUPS);
    puts("The manual: man halfpix. Whole tasks, worked through: man halfpix-tasks");
    puts("\nExample:\n  halfpix resize --size 800x photo.jpg -o small.jpg");
}

int cli_print_help(const cli_verb *verb)
{
    if (!verb) {
        print_overview();
        return CLI_OK;
    }
    printf("Usage: halfpix %s%s%s\n%c%s.\n\n", verb->name, *verb->usage ? " " : "", verb->usage,
           verb->summary[0] - 'a' + 'A', verb->summary + 1);
    for (const cli_option *option = verb->options; option && option->name; option++)
        print_option(option);
    for (const cli_option *option = cli_common_options; option->name; option++)
        if (option->group & verb->groups & CLI_INSPECTING)
            print_option(option);
    if (verb->options)
        putchar('\n');
    print_topics(verb == &cli_help ? CLI_ALL_GROUPS : verb->groups);
    printf("Example:\n  %s\n", verb->example);
    return CLI_OK;
}

static int print_topic(const topic *page)
{
    printf("%s. They may stand anywhere after the first step.\n\n", page->title);
    for (const cli_option *option = cli_common_options; option->name; option++)
        if (option->group & page->group)
            print_option(option);
    printf("\nExample:\n  %s\n", page->example);
    return CLI_OK;
}

static int run(cli_command *command)
{
    const char *subject = command->clauses[0].subject;
    if (command->input_count)
        cli_usage_error("help takes one command or topic");
    if (!subject)
        return cli_print_help(NULL);
    cli_guess typed = {.word = subject, .length = strlen(subject)};
    const cli_verb *verb = cli_find_verb(&typed, false);
    if (verb)
        return cli_print_help(verb);
    for (int i = 0; i < HP_COUNT(topics); i++)
        if (cli_guess_try(&typed, topics[i].name))
            return print_topic(&topics[i]);
    cli_guess_fail(&typed, "command or topic");
}

const cli_verb cli_help = {
    .name = "help",
    .summary = "explain a command, or the options of a topic",
    .usage = "[COMMAND|TOPIC]",
    .example = "halfpix help resize",
    .has_subject = true,
    .run = run,
};
