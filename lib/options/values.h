/* Reading options' values. A bad one is a mistake for the option's parser, with a message that
 * names the option and the text. The function then returns what it would for an absent option. */
#ifndef HP_OPTIONS_VALUES_H
#define HP_OPTIONS_VALUES_H

#include "options/option.h"
#include "plan/chain.h"

#define HP_MAX_WHOLE INT64_C(1000000000000000) /* far past any limit, yet safe to add to */

/* Refuses the value with "--name 'text': WHY". */
void hp_arg_refuse(const hp_arg *arg, const char *why, ...) HP_PRINTF(2, 3);

/* Refuses the option if it was given, saying `when` it has no effect. */
void hp_arg_unused(const hp_arg *arg, const char *when);

/* Which of `count` neighbouring options of `verb` was given. Exactly one must be. */
int hp_arg_one_of(const hp_arg *args, int count, const char *verb);

/* The name of a file, which may not be empty. NULL if the option was not given. */
const char *hp_arg_file(const hp_arg *arg);

/* The index of the value among the option's choices, or `absent`. */
int hp_arg_choice(const hp_arg *arg, int absent);

/* A whole number from `low` to `high`, or `absent`. */
int64_t hp_arg_whole(const hp_arg *arg, int64_t low, int64_t high, int64_t absent);

/* Up to `most` such numbers with commas between them. Returns how many; 0 if it was not given. */
int hp_arg_wholes(const hp_arg *arg, int64_t low, int64_t high, int64_t *numbers, int most);

/* Sets `sides` from WxH, or with HP_SIDES_OPEN also from WxHxD, Wx or xH. A side that is left out
 * stays as it was. */
typedef enum { HP_SIDES_BOTH, HP_SIDES_OPEN } hp_size_form;
void hp_arg_size(const hp_arg *arg, hp_size_form form, int64_t *sides);

/* Real numbers or fractions that fit fp32, with commas between them; none if it was not given.
 * HP_ANY_REAL also admits nan and inf, and HP_STORED any value of fp64 or a 64-bit integer. */
typedef enum { HP_FINITE, HP_ANY_REAL, HP_STORED } hp_real_kind;
hp_values hp_arg_reals(const hp_arg *arg, hp_real_kind kind);

/* The same, but exactly `count` of them, which go to `numbers`. */
void hp_arg_exact_reals(const hp_arg *arg, hp_real_kind kind, double *numbers, int count);

/* Rows of finite numbers, all of one length, with semicolons between the rows. Sets `rows`. */
hp_values hp_arg_matrix(const hp_arg *arg, int *rows);

/* Whether the text is written as one number, even one out of range. */
bool hp_looks_real(const char *text);

#endif
