/* Prints the program's tables of verbs and options for the completions, a row per line:
 *
 *     VERB@WORD@VALUE@CHOICES@HELP
 *
 * In an option's row, VALUE is what its value is called, or empty for a flag. In a verb's own row,
 * VERB is empty, WORD is its name, and VALUE is "step" or "command". */
#include <stdio.h>

#include "cmd/commands/commands.h"

static void print_row(const char *verb, const char *dashes, const char *name,
                      const hp_option *option)
{
    printf("%s@%s%s@%s@", verb, dashes, name, option->value ? option->value : "");
    for (const char *const *choice = option->choices; choice && *choice; choice++)
        printf("%s%s", *choice, choice[1] ? " " : "");
    printf("@%s\n", option->help);
}

static void print_options(const hp_verb *verb, const hp_option *option)
{
    for (; option && option->name; option++) {
        if (!hp_verb_takes(verb, option))
            continue;
        print_row(verb->name, "--", option->name, option);
        if (option->letter)
            print_row(verb->name, "-", (char[]){option->letter, '\0'}, option);
    }
}

int main(void)
{
    const hp_verb *verb;
    for (int i = 0; (verb = hp_grammar_verb(&cli_grammar, i)); i++) {
        printf("@%s@%s@@%s\n", verb->name, verb->run ? "command" : "step", verb->summary);
        print_options(verb, verb->options);
        print_options(verb, cli_grammar.options[0]);
        print_options(verb, cli_grammar.options[1]);
    }
    return fflush(stdout) != 0;
}
