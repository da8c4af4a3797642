/* Reads PBM, PGM, PPM and PFM. */
#ifndef HP_CODECS_PNM_PNM_READ_H
#define HP_CODECS_PNM_PNM_READ_H

#include "codecs/reader.h"

bool hp_pnm_open_reader(hp_reader *reader, hp_error *error);

/* For pictures that follow each other; call it before the first row. The reader then takes nothing
 * from a pipe past its picture, and does not warn of what follows. Only the HP_SIGNATURE_BYTES that
 * told the format may reach further, and the input still holds those. The call that reads the last
 * row sets `*end` to the offset after the picture. After a plain one, white space may come next. */
void hp_pnm_stop_at_end(hp_reader *reader, int64_t *end);

/* The codecs' is_whole. */
bool hp_pnm_is_whole(hp_input *file);

#endif
