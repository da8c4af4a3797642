/* Reads PBM, PGM, PPM and PFM. */
#ifndef HP_CODECS_PNM_PNM_READ_H
#define HP_CODECS_PNM_PNM_READ_H

#include "codecs/reader.h"

bool hp_pnm_open_reader(hp_reader *reader, hp_error *error);

/* See hp_codec's `measure`. */
int64_t hp_pnm_measure(hp_input *stream, int64_t limit, hp_error *error);

/* The codecs' is_whole. */
bool hp_pnm_is_whole(hp_input *file);

#endif
