/* Rounds the results of the horizontal pass, and transposes them back into rows. */
#ifndef HP_CPU_RESIZE_KERNEL_FILTER_STORE_H
#define HP_CPU_RESIZE_KERNEL_FILTER_STORE_H

#include "cpu/resize/kernel_columns.h"

enum { PIECE = HP_FILTER_PIECE };

/* The outputs from `first` on, for the lines from `top` on. They are a column for each sample:
 * channel by channel, PIECE apart, or pixel by pixel if the output is interleaved. */
typedef struct {
    int64_t top, rows, first, count;
    float *results;
} filter_piece;

HP_INLINE void store_rows(hp_type type, uint8_t *const *out, int64_t rows, const float *results,
                          int64_t at, int64_t count)
{
    enum { QUAD = COLUMN < 4 ? COLUMN : 4 };
    int32_t lanes[LANES];
    for (int lane = 0; lane < LANES; lane++)
        lanes[lane] = lane * COLUMN;
    for (int row = 0; row < rows; row += QUAD) {
        for (int64_t x = 0; x < count; x += LANES) {
            vi word[4];
            vi_gather((const uint8_t *)(results + x * COLUMN + row), lanes, 4, 4 * QUAD, word);
            HP_UNROLL
            for (int i = 0; i < QUAD; i++) {
                if (row + i == rows)
                    break;
                uint8_t *to = out[row + i] + at + x * hp_type_bytes(type);
                if (x == 0) /* 16 streams of stores are more than the processor follows */
                    prefetch(to, 3 * (int64_t)HP_ALIGNMENT);
                store_values(type, to, 0, vf_from_bits(word[i]), count - x, false);
            }
        }
    }
}

/* The usual case, with constant counts, loses its tests. */
HP_INLINE void store_floats(hp_type type, const hp_filter *job, filter_piece piece)
{
    for (int64_t c = 0; c < job->channels; c++) {
        const float *results = piece.results + c * PIECE * COLUMN;
        const int64_t at =
            (piece.first - job->panel.outputs.first) * hp_type_bytes(type) + c * job->out_stride;
        if (piece.count == PIECE && piece.rows == COLUMN)
            store_rows(type, job->out + piece.top, COLUMN, results, at, PIECE);
        else
            store_rows(type, job->out + piece.top, piece.rows, results, at, piece.count);
    }
}

/* Where the `part`th PIECE of results go in a row, and how many bytes of them there are. */
HP_INLINE int64_t place_of(const hp_filter *job, filter_piece piece, int64_t part)
{
    const int64_t x = piece.first - job->panel.outputs.first;
    return job->pixels_out ? x * job->channels + part * PIECE : x + part * job->out_stride;
}

HP_INLINE int64_t bytes_of(const hp_filter *job, filter_piece piece, int64_t part)
{
    return job->pixels_out ? piece.count * job->channels - part * PIECE : piece.count;
}

HP_INLINE void store_bytes(const hp_filter *job, filter_piece piece)
{
    for (int64_t part = 0; part < job->channels; part++) {
        for (int64_t row = 0; row < piece.rows; row += LANES) {
            const float *results = piece.results + part * PIECE * COLUMN + row;
            vi words[4];
            HP_UNROLL
            for (int64_t w = 0; w < 4; w++) {
                vf four[4];
                HP_UNROLL
                for (int64_t i = 0; i < 4; i++)
                    four[i] = vf_load(results + (4 * w + i) * COLUMN);
                words[w] = round_to_bytes(four, true);
            }
            store_words(words, job->out + piece.top + row, piece.rows - row,
                        place_of(job, piece, part), bytes_of(job, piece, part));
        }
    }
}

#endif
