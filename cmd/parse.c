#include "cmd/parse.h"

#include <ctype.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cmd/common.h"
#include "cmd/help.h"
#include "cmd/messages.h"
#include "cmd/store.h"
#include "cmd/suggest.h"
#include "cmd/values.h"

enum { BARE_WORD = 1, FIRST_LONG = 256 }; /* what getopt_long returns */

/* The options in force: a clause's own, then the common ones that its verb takes. */
typedef struct {
    const cli_verb *verb;
    cli_arg *args[2 * CLI_MAX_OPTIONS];
    struct option longs[2 * CLI_MAX_OPTIONS + 1];
    char letters[4 * CLI_MAX_OPTIONS];
    int count;
} option_set;

const cli_verb *cli_find_verb(const char *name)
{
    cli_guess guess = {.word = name, .length = strlen(name)};
    for (const cli_verb *const *verb = cli_verbs; *verb; verb++) {
        if (strcmp(name, (*verb)->name) == 0)
            return *verb;
        cli_guess_try(&guess, (*verb)->name);
    }
    if (name[0] == '-')
        cli_usage_error("a step's name must come before %s; see 'halfpix help'", name);
    if (guess.best)
        cli_usage_error("unknown command '%s'; did you mean '%s'?", name, guess.best);
    cli_usage_error("unknown command '%s'; 'halfpix help' lists them", name);
}

bool cli_verb_takes(const cli_verb *verb, const cli_option *option)
{
    return !option->group || (option->group & verb->groups);
}

static void add_options(option_set *set, const cli_option *table, cli_arg *args)
{
    for (; table && table->name; table++, args++) {
        args->option = table;
        if (!cli_verb_takes(set->verb, table))
            continue;
        set->longs[set->count] =
            (struct option){table->name, table->value != NULL, NULL, FIRST_LONG + set->count};
        set->args[set->count++] = args;
        char *letters = strchr(set->letters, '\0');
        letters[0] = table->letter;
        letters[1] = table->letter && table->value ? ':' : '\0';
    }
}

static void start_clause(cli_command *command, const char *name, option_set *set)
{
    cli_clause *clause = &command->clauses[command->clause_count++];
    clause->verb = cli_find_verb(name);
    if (command->clause_count > 1 && clause->verb->run)
        cli_usage_error("%s is no step, and cannot follow 'then'", name);
    /* '-' returns bare words in their order, whatever POSIXLY_CORRECT says. */
    *set = (option_set){.verb = clause->verb, .letters = "-:"};
    add_options(set, clause->verb->options, clause->args);
    add_options(set, cli_common_options, command->common);
}

static bool is_named(const cli_option *option, const cli_guess *typed)
{
    return strlen(option->name) == typed->length &&
           !strncmp(option->name, typed->word, typed->length);
}

static bool has_option(const cli_verb *verb, const cli_guess *typed)
{
    for (const cli_option *option = verb->options; option && option->name; option++)
        if (is_named(option, typed))
            return true;
    return false;
}

/* The verb whose option this is, if any. One of this very command is the likeliest meant. */
static const cli_verb *owner_of(const cli_guess *typed, const cli_command *command)
{
    for (int i = command->clause_count - 1; i >= 0; i--)
        if (has_option(command->clauses[i].verb, typed))
            return command->clauses[i].verb;
    const cli_verb *const *verb = cli_verbs;
    while (*verb && !has_option(*verb, typed))
        verb++;
    return *verb;
}

static _Noreturn void reject_long(const char *word, const option_set *set,
                                  const cli_command *command)
{
    const cli_verb *verb = set->verb;
    cli_guess guess = {.word = word + 2, .length = strcspn(word + 2, "=")};
    int length = (int)guess.length + 2;
    for (int i = 0; i < set->count; i++) {
        const cli_option *option = set->args[i]->option;
        if (is_named(option, &guess) && option->value)
            cli_usage_error("--%s needs a value: %s", option->name, option->value);
        if (is_named(option, &guess))
            cli_usage_error("--%s takes no value", option->name);
        cli_guess_try(&guess, option->name);
    }
    const cli_verb *owner = owner_of(&guess, command);
    if (owner)
        cli_usage_error("%s has no option %.*s; it belongs after '%s'", verb->name, length, word,
                        owner->name);
    if (guess.best)
        cli_usage_error("%s has no option %.*s; did you mean --%s?", verb->name, length, word,
                        guess.best);
    cli_usage_error("%s has no option %.*s; see 'halfpix help %s'", verb->name, length, word,
                    verb->name);
}

static _Noreturn void reject_short(const char *word, const option_set *set)
{
    const char *verb = set->verb->name;
    cli_guess typed = {.word = word + 1, .length = strcspn(word + 1, "=")};
    for (int i = 0; i < set->count; i++)
        if (is_named(set->args[i]->option, &typed))
            cli_usage_error("%s has no option %s; did you mean -%s?", verb, word, word);
    /* One byte of a longer character would be no text. */
    if (word[2] && isalnum((unsigned char)optopt))
        cli_usage_error("%s has no option -%c (in '%s'); a file of that name can follow '--'", verb,
                        optopt, word);
    cli_usage_error("%s has no option %s; a file of that name can follow '--'", verb, word);
}

/* `word` is where getopt_long found `code`. */
static cli_arg *identify(int code, const char *word, const option_set *set,
                         const cli_command *command)
{
    if (strncmp(word, "--", 2) == 0) {
        /* getopt_long takes abbreviations, which a new option could make ambiguous. */
        cli_guess typed = {.word = word + 2, .length = strcspn(word + 2, "=")};
        if (code < FIRST_LONG || !is_named(set->args[code - FIRST_LONG]->option, &typed))
            reject_long(word, set, command);
        return set->args[code - FIRST_LONG];
    }
    for (int i = 0; i < set->count; i++)
        if (set->args[i]->option->letter == code)
            return set->args[i];
    if (code == ':')
        cli_usage_error("-%c needs a value", optopt);
    reject_short(word, set);
}

/* A forgotten `then` would make the step an input, and its options those of the step before. */
static void check_not_a_step(const char *word)
{
    for (const cli_verb *const *verb = cli_verbs; *verb; verb++)
        if (!(*verb)->run && strcmp(word, (*verb)->name) == 0 && access(word, F_OK) != 0)
            cli_usage_error("'then' must come before '%s'", word);
}

static void add_word(cli_command *command, const char *word)
{
    cli_clause *clause = &command->clauses[command->clause_count - 1];
    if (clause->verb->has_subject && !clause->subject)
        clause->subject = word;
    else
        command->inputs[command->input_count++] = word;
}

void cli_parse(int count, char **words, cli_command *command)
{
    int clauses = 1;
    for (int i = 1; i < count; i++)
        clauses += strcmp(words[i], "then") == 0;
    *command = (cli_command){.clauses = cli_alloc(clauses, sizeof *command->clauses),
                             .inputs = cli_alloc(count, sizeof *command->inputs)};
    option_set set;
    start_clause(command, words[0], &set);
    optind = 0; /* starts getopt_long afresh */
    for (int position = 1;; position++) {
        const cli_verb *verb = set.verb;
        const char *word = words[optind ? optind : 1];
        int code = getopt_long(count, words, set.letters, set.longs, NULL);
        if (code == -1)
            break;
        if (code != BARE_WORD) {
            cli_arg *arg = identify(code, word, &set, command);
            arg->text = arg->option->value ? optarg : "";
            arg->position = position;
            if (arg->option->choices) /* now, since a later use would hide a wrong word */
                cli_choice(arg, 0);
            if (arg == &command->common[CLI_HELP])
                exit(cli_print_help(verb));
        } else if (verb->run) {
            if (verb->makes_tensor && strcmp(word, "then") == 0)
                cli_usage_error("%s takes no further step; pipe its output on with -o -",
                                verb->name);
            add_word(command, word);
        } else if (strcmp(word, "then") != 0) {
            check_not_a_step(word);
            add_word(command, word);
        } else if (optind < count) {
            start_clause(command, words[optind++], &set);
        } else {
            cli_usage_error("a step must follow 'then'; a file of that name can follow '--'");
        }
    }
    while (optind < count)
        add_word(command, words[optind++]);
}
