#include "cmd/args/parse.h"

#include <ctype.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cmd/args/common.h"
#include "cmd/args/help.h"
#include "cmd/memory.h"
#include "cmd/term/messages.h"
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

const cli_verb *cli_find_verb(cli_guess *typed, bool steps_only)
{
    for (const cli_verb *const *verb = cli_verbs; *verb; verb++) {
        bool fits = !steps_only || !(*verb)->run;
        if (!fits && strcmp(typed->word, (*verb)->name) == 0)
            cli_usage_error("%s is no step, and cannot follow 'then'", typed->word);
        if (fits && cli_guess_try(typed, (*verb)->name))
            return *verb;
    }
    return NULL;
}

static _Noreturn void reject_verb(const cli_guess *typed, bool first)
{
    const char *name = typed->word;
    if (name[0] != '-')
        cli_guess_fail(typed, first ? "command" : "step");
    const char *bare = name + strspn(name, "-");
    cli_guess flag = {.word = bare, .length = strlen(bare), .dashes = "--"};
    if (cli_guess_try(&flag, "help") || cli_guess_try(&flag, "version"))
        cli_list_add(&flag.nearest, "--", bare);
    if (first && *flag.nearest.text)
        cli_guess_fail(&(cli_guess){.word = name, .nearest = flag.nearest}, "option");
    cli_usage_error("a step's name must come before %s; see 'halfpix help'", name);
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
    cli_guess typed = {.word = name, .length = strlen(name)};
    clause->verb = cli_find_verb(&typed, command->clause_count > 1);
    if (!clause->verb)
        reject_verb(&typed, command->clause_count == 1);
    /* '-' returns bare words in their order, whatever POSIXLY_CORRECT says. */
    *set = (option_set){.verb = clause->verb, .letters = "-:"};
    add_options(set, clause->verb->options, clause->args);
    add_options(set, cli_common_options, command->common);
}

/* `typed` has no dashes, and may go on with =VALUE. */
static bool is_named(const cli_option *option, const char *typed)
{
    size_t length = strcspn(typed, "=");
    return strlen(option->name) == length && strncmp(option->name, typed, length) == 0;
}

static const cli_option *find_option(const option_set *set, const char *typed)
{
    for (int i = 0; i < set->count; i++)
        if (is_named(set->args[i]->option, typed))
            return set->args[i]->option;
    return NULL;
}

static bool has_option(const cli_verb *verb, const char *typed)
{
    for (const cli_option *option = verb->options; option && option->name; option++)
        if (is_named(option, typed))
            return true;
    return false;
}

/* Says where an option of some other verb goes. One of this very command is the likeliest meant. */
static void reject_misplaced(const char *word, const cli_verb *verb, const cli_command *command)
{
    int length = (int)strcspn(word, "=");
    const cli_verb *owner = NULL;
    for (int i = command->clause_count - 1; i >= 0 && !owner; i--)
        owner = has_option(command->clauses[i].verb, word + 2) ? command->clauses[i].verb : NULL;
    bool typed_too = owner;
    for (const cli_verb *const *other = cli_verbs; *other && !owner; other++)
        owner = has_option(*other, word + 2) ? *other : NULL;
    if (owner && !owner->run && !typed_too && verb == &cli_preset)
        cli_usage_error("preset has no option %.*s; to change a step, start from the chain that "
                        "'halfpix preset --list' prints",
                        length, word);
    if (owner)
        cli_usage_error("%s has no option %.*s; it belongs after '%s'", verb->name, length, word,
                        owner->name);
}

static _Noreturn void reject_long(const char *word, const option_set *set,
                                  const cli_command *command)
{
    const cli_option *known = find_option(set, word + 2);
    if (known && known->value)
        cli_usage_error("--%s needs a value: %s", known->name, known->value);
    if (known)
        cli_usage_error("--%s takes no value", known->name);
    reject_misplaced(word, set->verb, command);

    const char *verb = set->verb->name;
    int length = (int)strcspn(word, "=");
    cli_guess guess = {.word = word + 2, .length = length - 2, .dashes = "--"};
    for (int i = 0; i < set->count; i++)
        cli_guess_try(&guess, set->args[i]->option->name);
    if (*guess.nearest.text)
        cli_usage_error("%s has no option %.*s; did you mean %s?", verb, length, word,
                        guess.nearest.text);
    cli_list own = {0};
    for (const cli_option *option = set->verb->options; option && option->name; option++)
        cli_list_add(&own, "--", option->name);
    cli_usage_error("%s has no option %.*s; %s%s%ssee 'halfpix help %s'", verb, length, word,
                    *own.text ? "choose " : "", own.text, *own.text ? ", or " : "", verb);
}

static _Noreturn void reject_short(const char *word, const option_set *set)
{
    const char *verb = set->verb->name;
    if (find_option(set, word + 1))
        cli_usage_error("%s has no option %s; did you mean -%s?", verb, word, word);
    /* One byte of a longer character would be no text. */
    if (word[2] && isalnum((unsigned char)optopt))
        cli_usage_error("%s has no option -%c (in '%s'); a file of that name can follow '--'", verb,
                        optopt, word);
    cli_usage_error(
        "%s has no option %s; see 'halfpix help %s', or put a file of that name after '--'", verb,
        word, verb);
}

/* `word` is where getopt_long found `code`. */
static cli_arg *identify(int code, const char *word, const option_set *set,
                         const cli_command *command)
{
    if (strncmp(word, "--", 2) == 0) {
        /* getopt_long takes abbreviations, which a new option could make ambiguous. */
        if (code < FIRST_LONG || !is_named(set->args[code - FIRST_LONG]->option, word + 2))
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

/* `apart` if the value is a word of its own. */
static void take_value(cli_arg *arg, bool apart, const option_set *set)
{
    const cli_option *option = arg->option;
    arg->text = option->value ? optarg : "";
    /* After an empty shell variable, the next option would be taken for a file's name. */
    if (apart && strncmp(arg->text, "--", 2) == 0 && find_option(set, arg->text + 2))
        cli_usage_error("--%s needs a value before %s: %s", option->name, arg->text, option->value);
    if (option->choices) /* now, since a later use would hide a wrong word */
        cli_choice(arg, 0);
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
            take_value(arg, optarg == words[optind - 1], &set);
            arg->position = position;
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
