/* Writes a model's preprocessing as a chain of steps, in the words of the command line. */
#ifndef HP_MODELS_CHAIN_TEXT_H
#define HP_MODELS_CHAIN_TEXT_H

#include "options/option.h"

/* The options that load a file as Pillow's Image.open does. */
#define HP_LIKE_IMAGE_OPEN " --no-orient --orient-tiff --keep-values"

/* Start it with only the parser set. */
typedef struct {
    hp_parser *parser;
    const char *text; /* in the parser's arena; NULL while there is no step */
    double least[2];  /* the width and height that the steps so far are sure to reach, or 0 */
} hp_chain_text;

/* Starts another step with these words. */
void hp_text_step(hp_chain_text *chain, const char *format, ...) HP_PRINTF(2, 3);

/* Adds words to the last step. */
void hp_text_add(hp_chain_text *chain, const char *format, ...) HP_PRINTF(2, 3);

/* Adds an option with `count` numbers, each in the fewest digits that give the same fp32. */
void hp_text_numbers(hp_chain_text *chain, const char *option, const float *numbers, int count);

/* Start a resize to this size, or to this short side. The caller adds its filter. */
void hp_text_resize(hp_chain_text *chain, double width, double height);
void hp_text_resize_short(hp_chain_text *chain, double side);

/* Adds a crop of the centre, with the options `for_crop`. If the image could be smaller, a pad with
 * the options `for_pad` comes first. Each is empty, or starts with a blank. */
void hp_text_crop(hp_chain_text *chain, double width, double height, const char *for_pad,
                  const char *for_crop);

/* Add a crop to a window at `x` and `y`, and a cut into tiles. */
void hp_text_window(hp_chain_text *chain, double x, double y, double width, double height);
void hp_text_tile(hp_chain_text *chain, double width, double height);

#endif
