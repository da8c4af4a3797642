/* Checks the parameters of an HEVC picture before libde265 sees them. It prints when some of them
 * are wrong, and fills tables for whatever size they claim before it asks us for memory. */
#ifndef HP_CODECS_HEIF_MODULE_HEVC_CHECK_H
#define HP_CODECS_HEIF_MODULE_HEVC_CHECK_H

#include <stdbool.h>

#include "core/bytes.h"

/* Whether a sequence parameter set has depths and sizes that H.265 allows, and a picture within
 * those limits. */
bool hp_hevc_parameters_fit(hp_bytes unit, int64_t max_width, int64_t max_height);

#endif
