#include "cmd/batch/remnant.h"

#include <string.h>

#include "codecs/array/npy_header.h"
#include "io/input.h"

enum { BLOCK_BYTES = 4096, SECTOR_BYTES = 512 };

/* Returns how many bytes it read; an error counts as the file's end. */
static int64_t read_at(hp_input *file, int64_t offset, void *to, int64_t bytes)
{
    hp_error unused;
    return hp_max(hp_input_read(file, offset, to, bytes, &unused), 0);
}

static bool is_zero_up_to(hp_input *file, int64_t end)
{
    static const uint8_t zeros[BLOCK_BYTES];
    uint8_t block[BLOCK_BYTES];
    for (int64_t at = 0; at < end; at += BLOCK_BYTES)
        if (memcmp(block, zeros, read_at(file, at, block, hp_min(BLOCK_BYTES, end - at))) != 0)
            return false;
    return true;
}

static bool png_is_whole(hp_input *file)
{
    enum { SIGNATURE_BYTES = 8, FRAME_BYTES = 12 }; /* a chunk's length, type and checksum */
    uint8_t head[FRAME_BYTES];
    for (int64_t at = SIGNATURE_BYTES; read_at(file, at, head, FRAME_BYTES) == FRAME_BYTES;) {
        if (memcmp(head + 4, "IEND\xae\x42\x60\x82", 8) == 0)
            return true;
        if (head[4] == 0)
            break;
        at += FRAME_BYTES + ((int64_t)head[0] << 24 | head[1] << 16 | head[2] << 8 | head[3]);
    }
    return false;
}

static bool jpeg_is_whole(hp_input *file)
{
    enum { START_OF_SCAN = 0xda };
    static const uint8_t end_marker[] = {0xff, 0xd9};
    /* The segments before the scan are passed over, since a thumbnail has an end of its own. */
    uint8_t block[BLOCK_BYTES];
    int64_t at = 2;
    while (read_at(file, at, block, 4) == 4 && block[0] == 0xff && block[1] != START_OF_SCAN)
        at += block[1] == 0xff ? 1 : 2 + (block[2] << 8 | block[3]);
    /* From the back, where the marker is unless a trailer follows it. */
    for (int64_t end = file->size; end > at + 1; end -= BLOCK_BYTES - 1) {
        int64_t first = hp_max(at, end - BLOCK_BYTES);
        if (memmem(block, read_at(file, first, block, end - first), end_marker, sizeof end_marker))
            return true;
    }
    return false;
}

static bool npy_is_whole(hp_input *file)
{
    enum { VERSION_AT = 6, LENGTH_AT = 8 };
    uint8_t prefix[12];
    if (read_at(file, 0, prefix, sizeof prefix) != sizeof prefix)
        return false;
    int length_bytes = prefix[VERSION_AT] == 1 ? 2 : 4;
    uint32_t length = 0;
    memcpy(&length, prefix + LENGTH_AT, length_bytes);
    int64_t start = LENGTH_AT + length_bytes + (int64_t)length;
    char text[HP_NPY_MAX_HEADER_BYTES];
    int64_t got = read_at(file, LENGTH_AT + length_bytes, text, hp_min(length, sizeof text));
    if (file->size < start || got == 0 || memchr(text, 0, got))
        return false;
    /* A header that cannot be parsed is another program's. */
    hp_npy_header header;
    hp_error unused;
    return !hp_npy_parse_header(text, got, &header, &unused) ||
           file->size - start >= hp_mul(hp_dims_count(&header.dims), hp_type_bytes(header.type));
}

static bool stops_short(hp_input *file)
{
    static const struct {
        const char *signature;
        bool (*is_whole)(hp_input *file);
    } formats[] = {
        {"\x89PNG", png_is_whole}, {"\xff\xd8", jpeg_is_whole}, {"\x93NUMPY", npy_is_whole}};
    char head[8] = "";
    read_at(file, 0, head, sizeof head - 1);
    /* The signature itself may be cut, or end in zeros. */
    for (int i = 0; *head && i < HP_COUNT(formats); i++)
        if (memcmp(head, formats[i].signature,
                   hp_min((int64_t)strlen(head), (int64_t)strlen(formats[i].signature))) == 0)
            return !formats[i].is_whole(file);
    return is_zero_up_to(file, SECTOR_BYTES);
}

bool cli_is_remnant(const char *path, bool raw)
{
    hp_input file;
    hp_error unused;
    bool remnant = hp_input_open(&file, (hp_source){.path = path}, &unused) &&
                   (raw ? is_zero_up_to(&file, file.size) : stops_short(&file));
    hp_input_close(&file);
    return remnant;
}
