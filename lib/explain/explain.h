/* Finds a chain that makes a given tensor from a given image.
 *
 * framing.c ranks the ways to reach the tensor's size, search.c runs the likeliest with each
 * library's resize, scaling.c names the mean and deviation, and account.c writes the command. */
#ifndef HP_EXPLAIN_EXPLAIN_H
#define HP_EXPLAIN_EXPLAIN_H

#include "explain/account.h"

typedef enum {
    HP_EXPLAINED, /* the command gives the tensor, within rounding */
    HP_NEAREST,   /* it gives much the same picture */
    HP_UNRELATED, /* not even that */
} hp_verdict;

typedef struct {
    hp_verdict verdict;
    hp_account account;
    double max_difference; /* from running the command on the image, in the tensor's own units */
    hp_warnings warnings;  /* about the image */
} hp_explanation;

/* `image` is the path of a file that can be read more than once. The error names its file. */
bool hp_explain(hp_explanation *explanation, const hp_engine *engine, const char *image,
                const char *tensor, hp_error *error);

#endif
