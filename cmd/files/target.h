/* Where an output is to go: the counterpart of hp_source. */
#ifndef HP_CMD_FILES_TARGET_H
#define HP_CMD_FILES_TARGET_H

#include <stdbool.h>
#include <string.h>

typedef struct {
    const char *path; /* as the user wrote it, so "-" for standard output; not owned */
    bool standard_output;
} cli_target;

#define CLI_STANDARD_OUTPUT ((cli_target){"-", true})

/* Returns the target that `name` stands for on the command line. `name` may be NULL. */
static inline cli_target cli_target_named(const char *name)
{
    return (cli_target){name, name && strcmp(name, "-") == 0};
}

/* Returns what messages call `target`. */
static inline const char *cli_target_name(cli_target target)
{
    return target.standard_output ? "standard output" : target.path;
}

#endif
