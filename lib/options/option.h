/* Options as they are declared and as they are given, and the parser that collects a mistake. */
#ifndef HP_OPTIONS_OPTION_H
#define HP_OPTIONS_OPTION_H

#include "core/arena.h"

/* Groups of the options that all steps share. The first four are the topics of the help. The last
 * is a choice from those, for the commands that only read. */
enum {
    HP_FOR_INPUT = 1,
    HP_FOR_OUTPUT = 2,
    HP_FOR_BATCH = 4,
    HP_FOR_RUNNING = 8,
    HP_FOR_INSPECTING = 16,
    HP_ALL_TOPICS = HP_FOR_INPUT | HP_FOR_OUTPUT | HP_FOR_BATCH | HP_FOR_RUNNING,
};

/* A row in a table of options, which ends with a zeroed row. The tables drive the parser, the help
 * and the shell completions. */
typedef struct {
    const char *name;           /* without its dashes */
    const char *value;          /* what the help calls its value, or NULL for a flag */
    const char *help;           /* a few words */
    const char *const *choices; /* ending in NULL, if the value is one of a few words */
    char letter;                /* its short form, if it has one */
    unsigned groups;            /* of a shared option; 0 if every verb takes it */
    bool ends_command;          /* the words after it are not read, as after --help */
    bool rare;                  /* a step's help only names it, to leave room for the others */
} hp_option;

/* The state of reading one command.
 *
 * The first mistake is kept in `error` and sets `failed`. Later ones are ignored, and every
 * function that reads a value then returns a harmless one. So code can read and check option after
 * option, and look at `failed` once at the end. */
typedef struct {
    hp_arena *arena; /* owns all that is parsed */
    bool failed;
    hp_error error;
    /* Optional: is told of the first mistake at once. The program exits here. */
    void (*on_mistake)(const hp_error *error);
} hp_parser;

/* An option as it was last given. */
typedef struct hp_arg {
    const hp_option *option;
    hp_parser *parser;            /* gets any mistake in it */
    const char *text;             /* NULL if it was not given, and "" for a flag */
    int position;                 /* 0 if it was not given; later ones are higher */
    const struct hp_arg *earlier; /* the same option as it was given before, or NULL */
} hp_arg;

/* Records a mistake in the command, unless there is one already. */
void hp_refuse(hp_parser *parser, const char *format, ...) HP_PRINTF(2, 3);

/* Zeroed room for `count` items in the parser's arena. NULL if the parser has failed, as it has
 * once there is no memory. */
void *hp_parser_alloc(hp_parser *parser, int64_t count, int64_t item_bytes);

/* The same for a formatted string. */
char *hp_parser_print(hp_parser *parser, const char *format, ...) HP_PRINTF(2, 3);

/* Records that there was no memory for reading `file`, unless there is a mistake already. */
void hp_refuse_memory(hp_parser *parser, const char *file);

#endif
