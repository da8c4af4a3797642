/* Reads and writes a raster: interleaved rows of pixels that lie uncompressed in a file, each the
 * same number of bytes after the last. */
#ifndef HP_CODECS_RASTER_RASTER_H
#define HP_CODECS_RASTER_RASTER_H

#include "codecs/reader.h"
#include "codecs/writer.h"

typedef struct {
    int64_t start, stride; /* in bytes: where the first stored row is, and from one to the next */
    int pixel_bits;
    bool bottom_up; /* the last row is stored first */
    /* Turns `pixels` stored ones into the tensor's samples, on any thread. It is NULL if the two
     * are the same, and rows then go straight from the file to their place. */
    bool (*unpack)(const hp_reader *reader, const uint8_t *stored, void *samples, int64_t pixels,
                   hp_error *error);
    int64_t available; /* where the bytes that can be read end; set by hp_raster_open */
} hp_raster;

/* The byte after the last pixel of a raster of this shape. */
static inline int64_t hp_raster_end(const hp_raster *raster, const hp_shape *shape)
{
    return raster->start + hp_mul(raster->stride, shape->h - 1) +
           hp_div_up(shape->w * raster->pixel_bits, 8);
}

/* For a reader that has its image set: checks the raster against the input's size, and chooses
 * whether rows are `ordered`. A pipe streams, unless it is bottom-up and so has to be held. */
bool hp_raster_open(hp_reader *reader, hp_raster *raster, hp_error *error);

/* Does the work of the reader's `read`. It takes nothing from a pipe past the last pixel. Where a
 * cut is allowed, the pixels that are missing are 0. */
bool hp_raster_read(hp_reader *reader, const hp_raster *raster, const hp_view *view, hp_range rows,
                    hp_error *error);

/* Writes the `bytes` of `header`, and sets the writer up to follow it with rows that have no gaps
 * between them. A pipe gets bottom-up rows only when all are there. */
enum { HP_RASTER_BOTTOM_UP = 1, HP_RASTER_BIG_ENDIAN = 2 };
bool hp_raster_open_writer(hp_writer *writer, const void *header, int64_t bytes, unsigned flags,
                           hp_error *error);

/* How many of `rows`, from the first on, follow each other in memory without a gap. */
static inline int64_t hp_raster_adjacent_rows(const hp_view *view, hp_range rows)
{
    if (view->row_stride != hp_tensor_row_bytes(&view->tensor))
        return 1;
    return hp_min(rows.end - rows.first, view->capacity - hp_view_slot(view, rows.first));
}

/* Rows that cannot move in place, or are too few bytes for a system call, go through a buffer. */
enum { HP_RASTER_BUFFER_BYTES = 64 << 10, HP_RASTER_DIRECT_BYTES = 16 << 10 };

#endif
