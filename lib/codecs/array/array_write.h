/* Writes an array as its format's header, if it has one, and then the samples in C order. */
#ifndef HP_CODECS_ARRAY_ARRAY_WRITE_H
#define HP_CODECS_ARRAY_ARRAY_WRITE_H

#include "codecs/writer.h"

/* The open_writer of any such format. */
bool hp_array_open_writer(hp_writer *writer, hp_error *error);

/* The same, but leaves the header to the caller. */
void hp_array_start_rows(hp_writer *writer);

#endif
