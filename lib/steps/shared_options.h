/* The shared options that decide a result: how inputs are loaded, and how the result is stored.
 * The program adds its own, for files, batches and the terminal, after these. */
#ifndef HP_STEPS_SHARED_OPTIONS_H
#define HP_STEPS_SHARED_OPTIONS_H

#include "options/option.h"

/* Indices into hp_shared_options, and into a command's `shared`. */
enum {
    HP_OPTION_INPUT_LAYOUT,
    HP_OPTION_CHANNELS,
    HP_OPTION_STRAIGHT_ALPHA,
    HP_OPTION_INDEXED,
    HP_OPTION_ORIENT,
    HP_OPTION_NO_ORIENT,
    HP_OPTION_ORIENT_TIFF,
    HP_OPTION_TO_SRGB,
    HP_OPTION_KEEP_VALUES,
    HP_OPTION_FAST_DECODE,
    HP_OPTION_BACKGROUND,
    HP_OPTION_ALLOW_TRUNCATED,
    HP_OPTION_VOLUME,
    HP_OPTION_TENSOR,
    HP_OPTION_DTYPE,
    HP_OPTION_DEPTH,
    HP_OPTION_UNSCALED,
    HP_OPTION_KEEP_TYPE,
    HP_OPTION_LAYOUT,
    HP_OPTION_BATCH_AXIS,
    HP_OPTION_SQUEEZE,
    HP_OPTION_KEEP_METADATA,
    HP_OPTION_QUALITY,
    HP_OPTION_CHROMA,
    HP_OPTION_COMPRESSION,
    HP_OPTION_LOSSLESS,
    HP_OPTION_MAX_PIXELS,
    HP_OPTION_STRICT,
    HP_OPTION_COUNT
};

extern const hp_option hp_shared_options[HP_OPTION_COUNT + 1];

#endif
