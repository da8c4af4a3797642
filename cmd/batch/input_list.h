/* A batch's inputs, in the order in which they are worked on. */
#ifndef HP_CMD_BATCH_INPUT_LIST_H
#define HP_CMD_BATCH_INPUT_LIST_H

#include <pthread.h>
#include <sys/stat.h>

#include "cmd/args/options.h"

typedef struct {
    const char *path; /* "-" is standard input, and NULL stands for a fill */
    const char *name; /* its place under the output folder, which it cannot lead out of */
} cli_input;

/* What tells one file from another, whatever it is called. */
typedef struct {
    dev_t device;
    ino_t inode;
} cli_identity;

/* Orders two of them, for qsort. */
int cli_identity_compare(const void *left, const void *right);

/* Starts as CLI_NO_INPUTS. */
typedef struct {
    cli_input *at;
    int64_t count, room;
    bool several;     /* the command is one for any number of files */
    int64_t failures; /* of directories and lists, each of which has been named */
    bool incomplete;  /* an argument or a list is missing, unreadable or without inputs */

    pthread_mutex_t lock; /* guards the identities, which are found when first needed */
    cli_identity *identities;
    int64_t identity_count;
} cli_inputs;

#define CLI_NO_INPUTS                                                                              \
    {                                                                                              \
        .lock = PTHREAD_MUTEX_INITIALIZER                                                          \
    }

/* It keeps the pointers `path` and `name`, and does not copy their texts. */
void cli_inputs_add(cli_inputs *inputs, const char *path, const char *name);

/* A warning about a directory or a list, which --strict makes a failure. */
void cli_inputs_warn(cli_inputs *inputs, const hp_arg *shared, const char *path, const char *text);

/* Whether an existing file is one of them. Threads may call this. */
bool cli_inputs_include(cli_inputs *inputs, const struct stat *file);

void cli_inputs_free(cli_inputs *inputs);

#endif
