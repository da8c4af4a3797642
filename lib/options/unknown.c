#include "options/unknown.h"

#include <ctype.h>
#include <string.h>

#include "options/suggest.h"

enum { SHOWN = 200 }; /* bytes of a word, which leaves room for the remedy */

void hp_refuse_verb(const hp_command *command, const char *word)
{
    bool first = command->clause_count == 0;
    if (word[0] != '-') {
        hp_guess typed = {.word = word, .length = strlen(word)};
        const hp_verb *verb;
        for (int i = 0; (verb = hp_grammar_verb(command->grammar, i)); i++)
            if (first || !verb->run)
                hp_guess_try(&typed, verb->name);
        hp_guess_refuse(&typed, first && command->grammar->verbs[1] ? "command" : "step",
                        command->parser);
        return;
    }
    hp_guess flag = {.word = word, .length = strlen(word)};
    hp_guess_try(&flag, "--help");
    hp_guess_try(&flag, "--version");
    if (first && command->grammar->verbs[1] && *flag.nearest.text)
        hp_guess_refuse(&flag, "option", command->parser);
    hp_refuse(command->parser, "a step's name must come before %.*s; see 'halfpix help'", SHOWN,
              word);
}

static bool has_option(const hp_verb *verb, const char *typed)
{
    for (const hp_option *option = verb->options; option && option->name; option++)
        if (hp_option_is_named(option, typed))
            return true;
    return false;
}

/* Says where an option of some other verb goes. One of this very command is the likeliest meant. */
static void refuse_misplaced(const hp_command *command, const char *word)
{
    const hp_verb *verb = command->clauses[command->clause_count - 1].verb;
    int clause = command->clause_count - 1;
    while (clause >= 0 && !has_option(command->clauses[clause].verb, word + 2))
        clause--;
    bool typed_too = clause >= 0;
    const hp_verb *owner = typed_too ? command->clauses[clause].verb : NULL;
    for (int i = 0; !typed_too && (owner = hp_grammar_verb(command->grammar, i)); i++)
        if (has_option(owner, word + 2))
            break;
    int length = (int)strcspn(word, "=");
    if (owner && !owner->run && !typed_too && verb->advice)
        hp_refuse(command->parser, "%s has no option %.*s; %s", verb->name, length, word,
                  verb->advice);
    if (owner)
        hp_refuse(command->parser, "%s has no option %.*s; it belongs after '%s'", verb->name,
                  length, word, owner->name);
}

void hp_refuse_long_option(const hp_command *command, const char *word)
{
    refuse_misplaced(command, word);
    const hp_verb *verb = command->clauses[command->clause_count - 1].verb;
    size_t length = strcspn(word, "=");
    int shown = (int)hp_min((int64_t)length, SHOWN);
    hp_guess guess = {.word = word + 2, .length = length - 2, .dashes = "--"};
    hp_list own = {0};
    const hp_option *option;
    for (option = verb->options; option && option->name; option++) {
        hp_guess_try(&guess, option->name);
        hp_list_add(&own, "--", option->name);
    }
    for (int i = 0; (option = hp_grammar_option(command->grammar, i)); i++)
        if (hp_verb_takes(verb, option))
            hp_guess_try(&guess, option->name);
    if (*guess.nearest.text)
        hp_refuse(command->parser, "%s has no option %.*s; did you mean %s?", verb->name, shown,
                  word, guess.nearest.text);
    /* The program's help would show options such as --split, which a chain does not take. */
    if (!command->grammar->options[1])
        hp_refuse(command->parser,
                  "%s has no option %.*s in a chain; see halfpix-%s(1) for its own, and halfpix(3) "
                  "for the shared ones",
                  verb->name, shown, word, verb->name);
    hp_refuse(command->parser, "%s has no option %.*s; %s%s%ssee 'halfpix help %s'", verb->name,
              shown, word, *own.text ? "choose " : "", own.text, *own.text ? ", or " : "",
              verb->name);
}

void hp_refuse_letter(const hp_command *command, const char *word, char letter)
{
    const char *verb = command->clauses[command->clause_count - 1].verb->name;
    if (!command->grammar->options[1])
        hp_refuse(command->parser,
                  "a chain has no option %.*s; give it only steps, with the options that "
                  "halfpix(3) lists",
                  SHOWN, word);
    /* One byte of a multibyte character cannot be printed alone. */
    if (word[2] && isalnum((unsigned char)letter))
        hp_refuse(command->parser,
                  "%s has no option -%c (in '%.*s'); a file of that name can follow '--'", verb,
                  letter, SHOWN, word);
    hp_refuse(command->parser,
              "%s has no option %.*s; see 'halfpix help %s', or put a file of that name after '--'",
              verb, SHOWN, word, verb);
}
