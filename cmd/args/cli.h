/* The vocabulary of the command line: options, the verbs that own them, and a parsed command. */
#ifndef HP_CMD_ARGS_CLI_H
#define HP_CMD_ARGS_CLI_H

#include "pipeline/recipe.h"

enum { CLI_OK, CLI_FAILED, CLI_USAGE }; /* exit statuses */
enum { CLI_MAX_OPTIONS = 64 };          /* in one table */

/* Tables of these end with a zeroed entry. They drive the parser and the help. */
typedef struct {
    const char *name;
    const char *value; /* what to call its value, or NULL for a flag */
    const char *help;
    const char *const *choices; /* ending in NULL, if the value is one of a few words */
    char letter;
    unsigned group; /* of a common option */
} cli_option;

/* An option as it was last given. */
typedef struct {
    const cli_option *option;
    const char *text; /* NULL if it was not given, and "" for a flag */
    int position;     /* 0 if it was not given; later ones are higher */
} cli_arg;

/* Groups of common options. The first four are the topics of the help. The last is a choice from
 * those, for the commands that only read. */
enum { CLI_INPUT = 1, CLI_OUTPUT = 2, CLI_BATCH = 4, CLI_RUNNING = 8, CLI_INSPECTING = 16 };
enum { CLI_ALL_GROUPS = CLI_INPUT | CLI_OUTPUT | CLI_BATCH | CLI_RUNNING };

typedef struct cli_verb cli_verb;

/* A verb with its own options, indexed as in its table. */
typedef struct {
    const cli_verb *verb;
    cli_arg args[CLI_MAX_OPTIONS];
    const char *subject; /* the word that follows, for a verb that takes one */
} cli_clause;

typedef struct {
    cli_clause *clauses;
    int clause_count;
    cli_arg common[CLI_MAX_OPTIONS];
    const char **inputs;
    int input_count;
} cli_command;

/* What a step's options come to. */
typedef struct {
    hp_step step;
    hp_array *side_input; /* if not NULL, its file is to be loaded */
    bool takes_flow;      /* that file may be a .flo */
    bool blends;          /* --straight-alpha may matter to it */
} cli_step;

/* A step has `build`; a command that stands alone has `run`, which returns the exit status. */
struct cli_verb {
    const char *name, *summary;
    const char *usage;   /* what follows the name */
    const char *example; /* a whole command */
    const cli_option *options;
    unsigned groups;   /* the common options that it takes */
    bool has_subject;  /* its first bare word is no input */
    bool makes_tensor; /* its output is .npy unless a name or -f says otherwise */
    cli_step (*build)(const cli_arg *args, const hp_recipe *recipe);
    int (*run)(cli_command *command);
};

/* Every verb, ending in NULL. */
extern const cli_verb *const cli_verbs[];

extern const cli_verb cli_pad, cli_resize, cli_warp_grid, cli_convert_fp16, cli_convert_fp32,
    cli_crop, cli_normalize, cli_combine, cli_preset, cli_fill, cli_info, cli_compare, cli_devices,
    cli_help;

#endif
