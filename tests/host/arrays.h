/* Tensors that lie in memory in every way that a caller's might, between pages that fault. */
#ifndef TESTS_HOST_ARRAYS_H
#define TESTS_HOST_ARRAYS_H

#include "host.h"
#include "tests/unit/random.h"

enum { MAX_RANK = 5 };

typedef enum {
    PACKED,
    PADDED,    /* gaps after rows, planes and items */
    SHUFFLED,  /* the same, with the axes outside a row in any order */
    UNALIGNED, /* at an odd address */
    WILD,      /* all axes in any order and either direction, with gaps between samples too */
    FENCED,    /* each row beside a page that faults */
    VAST,      /* one axis spans gigabytes */
    BROADCAST, /* one axis takes steps of 0 */
    ARRANGEMENTS
} arrangement;

/* It must not move. */
typedef struct {
    halfpix_tensor tensor;
    int64_t shape[MAX_RANK], strides[MAX_RANK];
    uint8_t *mapping;
    int64_t mapped_bytes;
    struct {
        uint8_t *start, *end;
    } * open; /* the parts that do not fault */
    int open_count;
} array;

/* Makes room for a tensor of the shape and type of `like`. Its rows are its last `row_rank` axes.
 * Every byte starts as 0xff, which is NaN in floats. */
void array_make(array *self, const halfpix_tensor *like, int row_rank, arrangement how,
                test_random *random);

/* Copy all samples from and to C order. array_take leaves 0xff in their place. */
void array_write(const array *self, const void *packed);
void array_read(const array *self, void *packed);
void array_take(const array *self, void *packed);

/* Whether every byte, in the gaps too, is 0xff. */
bool array_is_blank(const array *self);

void array_free(array *self);

/* Fills a tensor in C order with finite samples. */
void fill_randomly(const halfpix_tensor *tensor, test_random *random);

#endif
