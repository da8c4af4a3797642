/* PNG's row filters, which replace each byte by its difference from a prediction. */
#ifndef HP_CODECS_PNG_PNG_FILTER_H
#define HP_CODECS_PNG_PNG_FILTER_H

#include <stdint.h>

typedef enum { HP_PNG_NONE, HP_PNG_SUB, HP_PNG_UP, HP_PNG_AVERAGE, HP_PNG_PAETH } hp_png_filter;

typedef struct {
    const uint8_t *row, *above; /* above the first row are zeros */
    int64_t bytes, pixel_bytes;
} hp_png_row;

/* Writes the filter's number, then `bytes` differences. */
void hp_png_filter_row(hp_png_filter filter, const hp_png_row *row, uint8_t *out);

/* The same with the filter whose differences are smallest. */
void hp_png_filter_best(const hp_png_row *row, uint8_t *out);

#endif
