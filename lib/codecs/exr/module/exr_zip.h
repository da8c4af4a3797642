/* OpenEXR's ZIP compression, which most files have. A chunk's even bytes go before its odd ones,
 * each byte becomes its difference from the one before, and the result is deflated.
 *
 * The library's version takes zlib, which is several times slower than ISA-L. It also cannot be
 * called for one chunk alone, and does not notice one that is too short. */
#ifndef HP_CODECS_EXR_MODULE_EXR_ZIP_H
#define HP_CODECS_EXR_MODULE_EXR_ZIP_H

#include <stdbool.h>
#include <stdint.h>

/* The scratch memory that these functions need for a chunk of `bytes`, which is an even number.
 * It must be aligned to HP_ALIGNMENT. */
int64_t hp_exr_zip_scratch_bytes(int64_t bytes);

/* Compresses the `bytes` at `data` in place, and returns their new number. If they would not
 * shrink it leaves them as they are, which is how the format stores such a chunk. */
int64_t hp_exr_zip(uint8_t *data, int64_t bytes, void *scratch);

/* Expands the `packed_bytes` at `data` in place. Returns whether they make exactly `bytes`, with
 * the right checksum. */
bool hp_exr_unzip(uint8_t *data, int64_t packed_bytes, int64_t bytes, void *scratch);

/* The same for the compression RLE, which has runs of bytes in place of deflate. */
bool hp_exr_expand_runs(uint8_t *data, int64_t packed_bytes, int64_t bytes, void *scratch);

/* Whether the `packed_bytes` at `data` inflate to exactly `bytes`, with the right checksum. */
bool hp_exr_inflates(const uint8_t *data, int64_t packed_bytes, int64_t bytes, void *scratch);

#endif
