/* For readers that keep a palette. */
#ifndef HP_CODECS_COLOUR_PALETTE_H
#define HP_CODECS_COLOUR_PALETTE_H

#include "codecs/reader.h"

/* A file may use indices past the end of its palette, which show as black. This gives them entries,
 * so that a colour which a step adds later cannot take their place. Call it last in open_reader, if
 * the palette is kept for `keep_palette`. Unless it has all that `bits` can index, the file is read
 * once more for that, so a pipe must be held to its end. */
bool hp_palette_cover_indices(hp_reader *reader, int bits, hp_error *error);

#endif
