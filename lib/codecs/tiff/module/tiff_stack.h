/* A microscope's stack: the channel, slice and time of each page, and the distances between
 * samples. ImageJ and OME state these in the first page's description. */
#ifndef HP_CODECS_TIFF_MODULE_TIFF_STACK_H
#define HP_CODECS_TIFF_MODULE_TIFF_STACK_H

#include "codecs/reader.h"
#include "codecs/tiff/module/tiff_native.h"
#include "codecs/writer.h"

/* Reads the description of the first page, which is at `directory` and has native->samples, into
 * `native`, and sets the reader's `spacing`. It sets the reader's `extras` if the description says
 * more than a writer keeps. The stack's sizes stay 0 unless they account for exactly `pages`. */
bool hp_tiff_read_stack(hp_reader *reader, hp_tiff_native *native, hp_tiff_file *file,
                        int64_t directory, int64_t pages, hp_error *error);

/* The same for a further page, which gets only the calibration. */
bool hp_tiff_read_calibration(hp_reader *reader, hp_tiff_native *native, hp_tiff_file *file,
                              hp_error *error);

/* Adds the description for a file whose pages, of `samples` each, make `stack`. `same_values` says
 * that its channels are the input's, in their units. */
bool hp_tiff_add_stack(hp_tiff_tags *tags, const hp_writer *writer, const hp_tiff_native *native,
                       const hp_tiff_stack *stack, int samples, bool same_values, hp_error *error);

#endif
