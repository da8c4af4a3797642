/* Puts a finding into words: a command of halfpix, and the library calls that it stands for. */
#ifndef HP_EXPLAIN_ACCOUNT_H
#define HP_EXPLAIN_ACCOUNT_H

#include "explain/search.h"

enum { HP_MOST_CALLS = 12 };

typedef struct {
    hp_phrase command; /* the words between `halfpix` and the input, joined by single blanks */
    hp_phrase calls[HP_MOST_CALLS];
    int call_count;
    double level;     /* one of the 255 steps from black to white, in the target's units */
    double tolerance; /* the largest difference from the target that rounding accounts for */
} hp_account;

/* With `narrowed`, the command rounds to the target's `narrow` type, and then widens to fp32. */
void hp_account_of(hp_account *account, const hp_finding *finding, const hp_target *target,
                   bool narrowed);

#endif
