/* getopt_long is not used: it keeps its place in globals, so threads could not parse at once. */
#include "options/parse.h"

#include <string.h>
#include <unistd.h>

#include "options/unknown.h"
#include "options/values.h"

/* A command under way. */
typedef struct {
    hp_command *command;
    hp_words words;
    int next; /* the word to read */
    hp_clause *clause;
    int own_count, shared_count; /* options of that clause, and of all */
    int position;                /* of the last option given */
    bool ended;
} reading;

static const char *take_word(reading *in)
{
    return in->next < in->words.count ? in->words.at[in->next++] : NULL;
}

static void declare(hp_arg *args, const hp_option *table, hp_parser *parser)
{
    for (; args && table && table->name; table++)
        *args++ = (hp_arg){table, parser};
}

static void start_clause(reading *in, const char *name)
{
    hp_command *command = in->command;
    const hp_verb *verb = hp_grammar_find_verb(in->command->grammar, name);
    if (!verb) {
        hp_refuse_verb(command, name);
        return;
    }
    if (verb->run && command->clause_count > 0)
        hp_refuse(command->parser, "%s is not a step, and cannot follow 'then'", name);
    in->own_count = hp_options_count(verb->options);
    in->clause = &command->clauses[command->clause_count++];
    *in->clause =
        (hp_clause){verb, hp_parser_alloc(command->parser, in->own_count, sizeof(hp_arg))};
    declare(in->clause->args, verb->options, command->parser);
    command->makes_tensor |= verb->makes_tensor;
}

/* The option that the clause takes under the name `typed`, or if that is NULL under `letter`. */
static hp_arg *find_option(const reading *in, const char *typed, char letter)
{
    for (int i = 0; i < in->own_count + in->shared_count; i++) {
        hp_arg *arg =
            i < in->own_count ? &in->clause->args[i] : &in->command->shared[i - in->own_count];
        if ((typed ? hp_option_is_named(arg->option, typed) : arg->option->letter == letter) &&
            hp_verb_takes(in->clause->verb, arg->option))
            return arg;
    }
    return NULL;
}

/* Gives the option its value: `attached` if that is not NULL, or else the next word. Returns false
 * if there is no next word. */
static bool give(reading *in, hp_arg *arg, const char *attached)
{
    const hp_option *option = arg->option;
    hp_arg *earlier = arg->text ? hp_parser_alloc(arg->parser, 1, sizeof *earlier) : NULL;
    if (earlier)
        *earlier = *arg;
    arg->earlier = earlier;
    arg->text = !option->value ? "" : attached ? attached : take_word(in);
    if (!arg->text)
        return false;
    arg->position = ++in->position;
    in->ended |= option->ends_command;
    /* After an empty shell variable, the next option would be taken for a file's name. */
    if (!attached && strncmp(arg->text, "--", 2) == 0 && find_option(in, arg->text + 2, 0))
        hp_refuse(arg->parser, "--%s needs a value before %.200s: %s", option->name, arg->text,
                  option->value);
    if (option->choices) /* now, since a later use would hide a wrong word */
        hp_arg_choice(arg, 0);
    return true;
}

/* A name may not be shortened, since a new option could make the short form ambiguous. */
static void read_long_option(reading *in, const char *word)
{
    hp_arg *arg = find_option(in, word + 2, 0);
    const char *equals = strchr(word, '=');
    if (!arg)
        hp_refuse_long_option(in->command, word);
    else if (equals && !arg->option->value)
        hp_refuse(arg->parser, "--%s takes no value", arg->option->name);
    else if (!give(in, arg, equals ? equals + 1 : NULL))
        hp_refuse(arg->parser, "--%s needs a value: %s", arg->option->name, arg->option->value);
}

/* Letters may be run together, and the rest of the word may be a value, as in -qj4. */
static void read_letters(reading *in, const char *word)
{
    hp_parser *parser = in->command->parser;
    for (const char *letter = word + 1; *letter && !in->ended; letter++) {
        hp_arg *arg = find_option(in, NULL, *letter);
        if (!arg) {
            if (find_option(in, word + 1, 0))
                hp_refuse(parser, "%s has no option %.200s; did you mean -%.200s?",
                          in->clause->verb->name, word, word);
            hp_refuse_letter(in->command, word, *letter);
            return;
        }
        if (!give(in, arg, letter[1] ? letter + 1 : NULL))
            hp_refuse(parser, "-%c needs a value", *letter);
        if (arg->option->value)
            return;
    }
}

static void add_input(reading *in, const char *word)
{
    if (in->clause->verb->has_subject && !in->clause->subject) {
        in->clause->subject = word;
        in->clause->inputs_before = in->command->input_count;
    } else {
        in->command->inputs[in->command->input_count++] = word;
    }
}

static void read_bare_word(reading *in, const char *word)
{
    hp_parser *parser = in->command->parser;
    const hp_verb *verb = in->clause->verb;
    bool joins = strcmp(word, "then") == 0;
    if (verb->run) {
        if (joins && verb->makes_tensor)
            hp_refuse(parser, "%s takes no further step; pipe its output on with -o -", verb->name);
        add_input(in, word);
    } else if (!joins) {
        /* Without `then`, the step would be an input, and its options those of the step before. */
        const hp_verb *step = hp_grammar_find_verb(in->command->grammar, word);
        if (step && !step->run && access(word, F_OK) != 0)
            hp_refuse(parser, "'then' must come before '%s'", word);
        add_input(in, word);
    } else if ((word = take_word(in))) {
        start_clause(in, word);
    } else {
        hp_refuse(parser, "a step must follow 'then'; a file of that name can follow '--'");
    }
}

bool hp_command_parse(hp_command *command, hp_words words, const hp_grammar *grammar,
                      hp_parser *parser)
{
    int clauses = 1, first_part = hp_options_count(grammar->options[0]);
    for (int i = 1; i < words.count; i++)
        clauses += strcmp(words.at[i], "then") == 0;
    reading in = {command, words,
                  .shared_count = first_part + hp_options_count(grammar->options[1])};
    *command = (hp_command){grammar, parser};
    command->clauses = hp_parser_alloc(parser, clauses, sizeof *command->clauses);
    command->shared = hp_parser_alloc(parser, in.shared_count, sizeof *command->shared);
    command->inputs = hp_parser_alloc(parser, words.count, sizeof *command->inputs);
    if (parser->failed)
        return false;
    declare(command->shared, grammar->options[0], parser);
    declare(command->shared + first_part, grammar->options[1], parser);

    start_clause(&in, words.at[in.next++]);
    bool only_inputs = false;
    for (const char *word; in.clause && !parser->failed && !in.ended && (word = take_word(&in));) {
        if (only_inputs)
            add_input(&in, word);
        else if (strcmp(word, "--") == 0)
            only_inputs = true;
        else if (strncmp(word, "--", 2) == 0)
            read_long_option(&in, word);
        else if (word[0] == '-' && word[1])
            read_letters(&in, word);
        else
            read_bare_word(&in, word);
    }
    return !parser->failed;
}
