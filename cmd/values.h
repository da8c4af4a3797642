/* Reading options' values. A bad one is a usage error that names the option and the text. */
#ifndef HP_CMD_VALUES_H
#define HP_CMD_VALUES_H

#include "cmd/args/cli.h"

#define CLI_MAX_WHOLE INT64_C(1000000000000000) /* far past any limit, yet safe to add to */

/* "--name 'text': WHY". */
_Noreturn void cli_bad_value(const cli_arg *arg, const char *why, ...) HP_PRINTF(2, 3);

/* Refuses an option that was given although it could have no effect, saying `when` it has none. */
void cli_reject(const cli_arg *arg, const char *when);

/* Which of `count` options in a row was given. More or fewer than one is a usage error. */
int cli_one_of(const cli_arg *args, int count, const char *verb);

/* The name of a file, which is never empty. */
const char *cli_file(const cli_arg *arg);

/* The index among the option's choices, or `absent`. */
int cli_choice(const cli_arg *arg, int absent);

/* From `low` to `high`, or `absent`. */
int64_t cli_whole(const cli_arg *arg, int64_t low, int64_t high, int64_t absent);

/* Up to `most` whole numbers with commas between them. Returns how many. */
int cli_wholes(const cli_arg *arg, int64_t low, int64_t high, int64_t *numbers, int most);

/* WxH, or with CLI_SIZE_OPEN also WxHxD, Wx and xH. What is left out becomes 0. */
typedef enum { CLI_SIZE_PLAIN, CLI_SIZE_OPEN } cli_size_form;
void cli_size(const cli_arg *arg, cli_size_form form, int64_t *sides);

/* Real numbers or fractions that fit fp32, with commas between them; none if it was not given.
 * CLI_ANY_REAL also admits nan and inf, and CLI_STORED any value of fp64 or a 64-bit integer. */
typedef enum { CLI_FINITE, CLI_ANY_REAL, CLI_STORED } cli_real_kind;
hp_values cli_reals(const cli_arg *arg, cli_real_kind kind);

/* The same, but exactly `count` of them. */
void cli_exact_reals(const cli_arg *arg, cli_real_kind kind, double *numbers, int count);

/* Rows of finite numbers, all of one length, with semicolons between the rows. */
hp_values cli_matrix(const cli_arg *arg, int *rows);

/* Whether the text is written as one number, even one out of range. */
bool cli_looks_real(const char *text);

#endif
