/* Holds the PNG reader against libpng: on the input as it is, and with its checksums repaired. */
#include <isa-l/igzip_lib.h>
#include <png.h>
#include <stdlib.h>
#include <string.h>

#include "tests/fuzz/harness.h"
#include "tests/unit/png_oracle.h"

/* Repairs the Adler-32 of a stream in one chunk. ISA-L works it out, so that a stream that only
 * ISA-L takes has the right one too. */
static void repair_stream(uint8_t *file, size_t bytes)
{
    static struct inflate_state inflater;
    static uint8_t rows[1 << 20];
    uint8_t *name = bytes > 4 ? memmem(file + 4, bytes - 4, "IDAT", 4) : NULL;
    size_t size = name ? png_get_uint_32(name - 4) : 0;
    if (size < 6 || size + 4 > (size_t)(file + bytes - name))
        return;
    isal_inflate_init(&inflater);
    inflater.next_in = name + 6;
    inflater.avail_in = size - 6;
    inflater.next_out = rows;
    inflater.avail_out = sizeof rows;
    if (isal_inflate_stateless(&inflater) == ISAL_DECOMP_OK)
        png_save_uint_32(name + size, isal_adler32(1, rows, inflater.next_out - rows));
}

static void check(const uint8_t *file, size_t bytes)
{
    test_random random = {bytes};
    if (oracle_judge(file, (int64_t)bytes, &random) == ORACLE_DISAGREES)
        abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes)
{
    if (bytes < 8 || png_sig_cmp(data, 0, 8) != 0)
        return -1;
    uint8_t *file = malloc(bytes);
    if (!file)
        abort();
    check(memcpy(file, data, bytes), bytes);
    oracle_repair_chunks(file, (int64_t)bytes);
    check(file, bytes);
    repair_stream(file, bytes);
    oracle_repair_chunks(file, (int64_t)bytes);
    check(file, bytes);
    free(file);
    return 0;
}
