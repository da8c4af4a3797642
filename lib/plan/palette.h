/* Finding a border's colour in a palette. */
#ifndef HP_PLAN_PALETTE_H
#define HP_PLAN_PALETTE_H

#include "core/description.h"

/* Returns the first entry of `colour`, whose `count` numbers run from 0 to `white`, and adds one
 * if there is none. One number serves all channels, and none means 0.
 * Returns -1 if the palette is full, or has other channels than `colour`. */
int hp_palette_entry(hp_palette *palette, const double *colour, int count, float white);

#endif
