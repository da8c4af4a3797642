/* Decides whether a colour space is carried or converted. Only this folder calls Little CMS. */
#ifndef HP_CODECS_COLOUR_COLOUR_H
#define HP_CODECS_COLOUR_COLOUR_H

#include "codecs/reader.h"
#include "codecs/writer.h"

/* Sets up an image reader's `recolour` for CMYK and --to-srgb, and drops a profile that does not
 * fit the channels that come out. Close it whether or not this succeeds. */
bool hp_colour_open(hp_reader *reader, hp_error *error);
void hp_colour_close(hp_reader *reader);

/* Sets up `recolour` to turn a reader's indices into RGB, or RGBA if its palette has alpha. Its
 * description then has no palette. A reader without one is left as it is. */
bool hp_colour_expand_palette(hp_reader *reader, hp_error *error);

/* For a picture that is to look the same in an image of the format `output`. Call it before
 * planning. If that format cannot state the reader's colour space, this sets up `recolour` to
 * convert it to sRGB or, if the format holds linear light, to fp32 of that with sRGB's primaries.
 * `channels` is 1 or 3 if loading makes the picture gray or RGB, -1 if it reorders the colours,
 * and otherwise 0. The description is then that of the converted samples. A palette is converted
 * in place, and always to sRGB.
 *
 * The caller applies sRGB's curve itself, between linear light and levels. So `linear` samples
 * stay linear, and get sRGB's primaries unless the output can state theirs. */
bool hp_colour_fit(hp_reader *reader, const hp_codec *output, int channels, hp_error *error);

/* Restates the colour space of an image's writer in the terms that its format has, which may take
 * a new profile. Call it before the codec's open_writer. */
bool hp_colour_restate(hp_writer *writer, hp_error *error);

#endif
