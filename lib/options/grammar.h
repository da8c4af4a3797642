/* The verbs and shared options that a command may use. */
#ifndef HP_OPTIONS_GRAMMAR_H
#define HP_OPTIONS_GRAMMAR_H

#include "options/option.h"
#include "plan/chain.h"

typedef struct hp_command hp_command;

/* What a step is built from. */
typedef struct {
    hp_parser *parser;
    const hp_arg *args; /* one for each row of its options */
    void *settings;     /* zeroed memory of its `settings_bytes`, which lasts as long as the step */
    const char *labels; /* the name of a shared option that forbids blending, or NULL */
    bool keep_type, unscaled;
    bool (*has_known_extension)(const char *path); /* that of a file format */
} hp_step_request;

/* A step, or a command of the program that stands alone, such as info. */
typedef struct {
    const char *name, *summary;
    const char *usage;        /* what follows the name */
    const char *example;      /* a whole command */
    const hp_option *options; /* NULL if it has none */
    bool has_subject;         /* its first bare word is no input */
    bool makes_tensor;        /* its output is .npy unless a name or -f says otherwise */
    bool only_moves;          /* although it makes a tensor, it changes no value */
    bool makes_bf16;          /* as the last step, it gives a type that not every array holds */
    const char *advice;       /* for whoever gives it another step's option; may be NULL */

    /* A step reads and checks its options. The result is not used if the parser has failed. */
    hp_step (*build)(const hp_step_request *request);
    int64_t settings_bytes;

    /* A command that stands alone returns the exit status, and takes only some shared options. */
    int (*run)(hp_command *command);
    unsigned groups;
} hp_verb;

/* Each list has two parts: the library's, and what the program adds, which may be NULL. */
typedef struct {
    const hp_verb *const *verbs[2]; /* each ending in NULL */
    const hp_option *options[2];
} hp_grammar;

/* Verb or shared option number `index`, counting through both parts; NULL after the last. */
const hp_verb *hp_grammar_verb(const hp_grammar *grammar, int index);
const hp_option *hp_grammar_option(const hp_grammar *grammar, int index);

/* The verb called `name`, or NULL. */
const hp_verb *hp_grammar_find_verb(const hp_grammar *grammar, const char *name);

/* The number of rows in a table, which may be NULL. */
int hp_options_count(const hp_option *table);

/* Whether `typed`, which has no dashes and may go on with =VALUE, names the option. */
bool hp_option_is_named(const hp_option *option, const char *typed);

/* Whether the verb takes the option, which is one of its own or a shared one. */
bool hp_verb_takes(const hp_verb *verb, const hp_option *option);

#endif
