/* Undoes PNG's row filters. */
#ifndef HP_CODECS_PNG_PNG_UNFILTER_H
#define HP_CODECS_PNG_PNG_UNFILTER_H

#include <stdint.h>

enum { HP_PNG_GROUP_ROWS = 16, HP_PNG_MAX_PIXEL_BYTES = 8 };
enum { HP_PNG_MARGIN = HP_PNG_GROUP_ROWS * (HP_PNG_MAX_PIXEL_BYTES + 1) };

/* HP_PNG_GROUP_ROWS rows. Each `filtered` row starts with its filter's number, and HP_PNG_MARGIN
 * bytes may be read after the last. As many may be overwritten after each `restored` row. */
typedef struct {
    uint8_t *filtered, *restored;
    int64_t filtered_stride, restored_stride;
    int64_t bytes, pixel_bytes;
} hp_png_group;

/* Restores `bytes` of each row. The first row's filter must be HP_PNG_NONE. */
void hp_png_unfilter(const hp_png_group *group);

#endif
