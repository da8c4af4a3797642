/* How finely an AV1 picture is coded, which libavif does not tell. */
#ifndef HP_CODECS_AVIF_MODULE_AV1_QUANTISER_H
#define HP_CODECS_AVIF_MODULE_AV1_QUANTISER_H

#include "core/bytes.h"

/* The quantiser of the first frame among the `units`, from 0, which is lossless, to 255. It is 1
 * for the rare headers that are not followed that far, so that they count as fine. */
int hp_av1_quantiser(hp_bytes units);

#endif
