/* Checks the parameters of HEVC pictures before libde265 sees them. It prints when some of them are
 * wrong, and sets aside memory for whatever size they claim. */
#ifndef HP_CODECS_HEIF_MODULE_HEIF_HEVC_H
#define HP_CODECS_HEIF_MODULE_HEIF_HEVC_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    int64_t width, height;
} hp_heif_size;

/* Whether the NAL unit of `bytes` at `unit` is anything but a sequence parameter set with depths or
 * sizes that H.265 forbids. Raises `largest` to the size of picture that such a set states. */
bool hp_hevc_check_unit(const uint8_t *unit, int64_t bytes, hp_heif_size *largest);

#endif
