/* How finely a lossy WebP is coded, so that one which is made from it can be no coarser. */
#ifndef HP_CODECS_WEBP_MODULE_WEBP_QUALITY_H
#define HP_CODECS_WEBP_MODULE_WEBP_QUALITY_H

#include "core/bytes.h"

/* The least --quality that is as fine as the finest part of a frame, whose `chunks` end with its
 * pixels. 0 if those are lossless. */
int hp_webp_quality_of(hp_bytes chunks);

#endif
