/* The table of steps. */
#ifndef HP_STEPS_STEPS_H
#define HP_STEPS_STEPS_H

#include "options/grammar.h"

/* In the order of the help, and ending in NULL. */
extern const hp_verb *const hp_steps[];

#endif
