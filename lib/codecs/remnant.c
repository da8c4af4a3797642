#include "codecs/remnant.h"

#include <string.h>

#include "codecs/table.h"

enum { PIECE_BYTES = 4096, SECTOR_BYTES = 512 };

int64_t hp_remnant_read(hp_input *file, int64_t offset, void *to, int64_t bytes)
{
    hp_error unused;
    return hp_max(hp_input_read(file, offset, to, bytes, &unused), 0);
}

static bool is_zero_up_to(hp_input *file, int64_t end)
{
    static const uint8_t zeros[PIECE_BYTES];
    uint8_t piece[PIECE_BYTES];
    for (int64_t at = 0; at < end; at += PIECE_BYTES)
        if (memcmp(piece, zeros, hp_remnant_read(file, at, piece, hp_min(PIECE_BYTES, end - at))) !=
            0)
            return false;
    return true;
}

/* The codec with a signature that the start of the file is a part of, before it ends or goes on in
 * zeros; NULL if there is none. */
static const hp_codec *codec_of_cut_signature(const char *head)
{
    size_t bytes = strlen(head);
    for (const hp_codec *const *codec = hp_codecs; bytes && *codec; codec++) {
        const hp_signature *signature = &(*codec)->signatures[0];
        if (!signature->offset && (int)bytes < signature->bytes &&
            memcmp(head, signature->text, bytes) == 0)
            return *codec;
    }
    return NULL;
}

static bool stops_short(hp_input *file)
{
    char head[HP_SIGNATURE_BYTES + 1] = "";
    int64_t bytes = hp_remnant_read(file, 0, head, HP_SIGNATURE_BYTES);
    hp_error unused;
    const hp_codec *codec = hp_codec_of_head((const uint8_t *)head, bytes, &unused);
    if (!codec)
        codec = codec_of_cut_signature(head);
    return codec && codec->is_whole ? !codec->is_whole(file) : is_zero_up_to(file, SECTOR_BYTES);
}

bool hp_is_remnant(const char *path, bool bare)
{
    hp_input file;
    hp_error unused;
    bool remnant = hp_input_open(&file, (hp_source){.path = path}, &unused) &&
                   (bare ? is_zero_up_to(&file, file.size) : stops_short(&file));
    hp_input_close(&file);
    return remnant;
}
