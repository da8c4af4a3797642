/* Between the rows of a view and an array in C order, in pieces large enough for a system call. */
#ifndef HP_IO_PIECES_H
#define HP_IO_PIECES_H

#include "core/tensor.h"

/* Reads or writes `count` samples that start at index `first` of the array. */
typedef struct {
    bool (*move)(void *context, int64_t first, void *samples, int64_t count, hp_error *error);
    void *context;
    bool reading;
    int64_t
        total; /* samples in the array; a flat tensor's rest is read as zeros, and not written */
} hp_piece_mover;

/* Rows that span items must cover them whole. Pieces come in ascending order. */
bool hp_pieces_move(const hp_piece_mover *mover, const hp_view *view, hp_range rows,
                    hp_error *error);

/* How many rows make each plane's share a piece of a useful size. */
int64_t hp_pieces_least_rows(const hp_tensor *tensor);

#endif
