#include "options/grammar.h"

#include <string.h>

const hp_verb *hp_grammar_verb(const hp_grammar *grammar, int index)
{
    for (int part = 0; part < 2; part++)
        for (const hp_verb *const *verb = grammar->verbs[part]; verb && *verb; verb++)
            if (index-- == 0)
                return *verb;
    return NULL;
}

const hp_option *hp_grammar_option(const hp_grammar *grammar, int index)
{
    for (int part = 0; part < 2; part++)
        for (const hp_option *option = grammar->options[part]; option && option->name; option++)
            if (index-- == 0)
                return option;
    return NULL;
}

const hp_verb *hp_grammar_find_verb(const hp_grammar *grammar, const char *name)
{
    const hp_verb *verb;
    for (int i = 0; (verb = hp_grammar_verb(grammar, i)); i++)
        if (strcmp(verb->name, name) == 0)
            break;
    return verb;
}

int hp_options_count(const hp_option *table)
{
    int count = 0;
    while (table && table[count].name)
        count++;
    return count;
}

bool hp_option_is_named(const hp_option *option, const char *typed)
{
    size_t length = strlen(option->name);
    return strncmp(option->name, typed, length) == 0 && (!typed[length] || typed[length] == '=');
}

bool hp_verb_takes(const hp_verb *verb, const hp_option *option)
{
    return !verb->run || !option->groups || (option->groups & verb->groups);
}
