/* The bytes of an input, in a file, a pipe or memory, by position. */
#ifndef HP_IO_INPUT_H
#define HP_IO_INPUT_H

#include <stdint.h>

#include "io/source.h"

/* A pipe cannot be read twice, so what came from it is held, until hp_input_stream. */
typedef struct {
    int fd;
    const uint8_t *memory; /* if not NULL, this holds the bytes, and there is no `fd` */
    bool regular;          /* it can be read at any position */
    bool streaming;
    int64_t start, size; /* of a regular file; standard input may start inside one */
    uint8_t *held;
    int64_t held_bytes, room;
} hp_input;

/* Takes any source but an array. Close the input whether or not this succeeds. */
bool hp_input_open(hp_input *input, hp_source source, hp_error *error);
void hp_input_close(hp_input *input);

/* The input's size or `limit`, whichever is less; -1 on error. */
int64_t hp_input_size(hp_input *input, int64_t limit, hp_error *error);

/* Returns how many bytes it read, fewer than `bytes` only at the end; -1 on error. Threads may
 * share the input below a size that hp_input_size has returned. */
int64_t hp_input_read(hp_input *input, int64_t offset, void *to, int64_t bytes, hp_error *error);

/* The same, failing as hp_input_truncated where the input ends too soon. */
bool hp_input_read_all(hp_input *input, int64_t offset, void *to, int64_t bytes, hp_error *error);

/* Promises that from now on each read starts where the last one ended. */
void hp_input_stream(hp_input *input);

#define hp_input_truncated(error) hp_fail(error, "the file is truncated; copy or download it again")

#endif
