/* Prints the program's tables of verbs and options for the completions, a row per line:
 *
 *     VERB@WORD@VALUE@CHOICES@HELP
 *
 * In an option's row, VALUE is what its value is called, or empty for a flag. In a verb's own row,
 * VERB is empty, WORD is its name, and VALUE is "step" or "command". */
#include <stdio.h>

#include "cmd/args/common.h"
#include "cmd/args/parse.h"

static void print_row(const char *verb, const char *dashes, const char *name,
                      const cli_option *option)
{
    printf("%s@%s%s@%s@", verb, dashes, name, option->value ? option->value : "");
    for (const char *const *choice = option->choices; choice && *choice; choice++)
        printf("%s%s", *choice, choice[1] ? " " : "");
    printf("@%s\n", option->help);
}

static void print_options(const cli_verb *verb, const cli_option *option)
{
    for (; option && option->name; option++) {
        if (!cli_verb_takes(verb, option))
            continue;
        print_row(verb->name, "--", option->name, option);
        if (option->letter)
            print_row(verb->name, "-", (char[]){option->letter, '\0'}, option);
    }
}

int main(void)
{
    for (const cli_verb *const *verb = cli_verbs; *verb; verb++) {
        printf("@%s@%s@@%s\n", (*verb)->name, (*verb)->run ? "command" : "step", (*verb)->summary);
        print_options(*verb, (*verb)->options);
        print_options(*verb, cli_common_options);
    }
    return fflush(stdout) != 0;
}
