/* Moves samples between the rows of a view and an array in C order. They go in spans: stretches of
 * the array that are large enough to be worth a system call. */
#ifndef HP_CODECS_ARRAY_SPANS_H
#define HP_CODECS_ARRAY_SPANS_H

#include "core/tensor.h"
#include "io/output.h"

/* Reads or writes `count` samples that start at index `first` of the array. */
typedef struct {
    bool (*move)(void *context, int64_t first, void *samples, int64_t count, hp_error *error);
    void *context;
    bool reading;
    /* The samples in the array. A flat tensor's rest is read as zeros, and not written. */
    int64_t total;
} hp_span_mover;

/* Rows that span items must cover them whole. Spans come in ascending order. */
bool hp_spans_move(const hp_span_mover *mover, const hp_view *view, hp_range rows, hp_error *error);

/* Moves the rows into an array of `total` samples that begins at byte `start` of the output. */
bool hp_spans_write(const hp_output *output, int64_t start, int64_t total, const hp_view *view,
                    hp_range rows, hp_error *error);

/* How many rows make each plane's share a span of a useful size. A pipe is `in_order`: it takes
 * one plane after the other, so several planes have to go by whole items. */
int64_t hp_spans_least_rows(const hp_tensor *tensor, bool in_order);

/* The same for writing. A small array goes whole, since one long span is written quicker than many
 * scattered ones. */
enum { HP_SMALL_ARRAY_BYTES = 1 << 20 };
int64_t hp_spans_least_written(const hp_tensor *tensor, bool in_order);

#endif
