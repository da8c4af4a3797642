/* Opens and closes readers and writers, through the codec of their format. */
#ifndef HP_CODECS_OPEN_H
#define HP_CODECS_OPEN_H

#include "codecs/reader.h"
#include "codecs/writer.h"

/* Tells the format of `source` by its content, reads its header, and checks that against the limits
 * and the file's size. The reader takes memory from `arena` and adds to `warnings`. It must stay
 * where it is, and be closed whether or not this succeeds. */
bool hp_reader_open(hp_reader *reader, hp_source source, const hp_read_options *options,
                    hp_arena *arena, hp_warnings *warnings, hp_error *error);
void hp_reader_close(hp_reader *reader);

/* Before any row is read, lets the decoder shrink the image by a factor of up to `most`. Returns
 * the factor, which is 1 if it cannot. The tensors' sides are divided by it, rounding up. */
int hp_reader_reduce(hp_reader *reader, int64_t most);

/* Starts the file of a writer whose first fields are set. Its last row completes the file, which
 * the caller then commits. The writer must stay where it is, and be closed whether or not this
 * succeeds. */
bool hp_writer_open(hp_writer *writer, hp_error *error);
void hp_writer_close(hp_writer *writer);

#endif
