/* Reads the bytes of a file, a pipe or memory, by position. A function that fails sets `error`,
 * which names no file. */
#ifndef HP_IO_INPUT_H
#define HP_IO_INPUT_H

#include <stdint.h>

#include "io/source.h"

/* A pipe cannot be read twice, so what came from it is held, until hp_input_stream. */
typedef struct hp_input {
    int fd;
    const uint8_t *memory; /* if not NULL, this holds the bytes, and there is no `fd` */
    bool regular;          /* it can be read at any position */
    bool streaming;        /* hp_input_stream has been called */
    int64_t start, size;   /* of a regular file; standard input may start inside one */
    int64_t page;          /* as in the source */
    uint8_t *held;
    int64_t held_bytes, room;
} hp_input;

/* Opens `source`, which is of any kind but an array. Close the input whether or not this succeeds.
 * Closing leaves standard input open. */
bool hp_input_open(hp_input *input, hp_source source, hp_error *error);
void hp_input_close(hp_input *input);

/* Returns the input's size or `limit`, whichever is less, or -1 on failure. A pipe is read and held
 * that far. */
int64_t hp_input_size(hp_input *input, int64_t limit, hp_error *error);

/* Reads `bytes` at `offset` into `to`. Returns how many it read, which is fewer only at the end, or
 * -1 on failure. Threads may share the input below a size that hp_input_size has returned. */
int64_t hp_input_read(hp_input *input, int64_t offset, void *to, int64_t bytes, hp_error *error);

/* The same, but returns whether it read them all. An early end fails as hp_input_truncated. */
bool hp_input_read_all(hp_input *input, int64_t offset, void *to, int64_t bytes, hp_error *error);

/* Promises that from now on each read starts where the last one ended, so that no more of a pipe
 * has to be held. */
void hp_input_stream(hp_input *input);

/* The next two are for an input that is not `regular`, and holds one file after another. */

/* Points `bytes` at what has arrived from `offset` on, and waits only if that is nothing. Returns
 * how much it is, 0 at the end, or -1 on failure. The pointer lasts until the next call. */
int64_t hp_input_peek(hp_input *input, int64_t offset, const uint8_t **bytes, hp_error *error);

/* Cuts off the first `bytes`, which are held, so that the input starts after them. Returns them for
 * the caller to free, or NULL on failure. */
uint8_t *hp_input_take(hp_input *input, int64_t bytes, hp_error *error);

/* Sets `error` for a file that ends too soon, and is false. */
#define hp_input_truncated(error) hp_fail(error, "the file is truncated; copy or download it again")

#endif
