#include "codecs/tar/tar.h"

#include <strings.h>

#include "codecs/foreign.h"
#include "codecs/module.h"
#include "codecs/table.h"
#include "core/path.h"

enum { BLOCK_BYTES = 512, END_MARK_BYTES = 2 * BLOCK_BYTES };

const hp_tar_functions *hp_tar_load(hp_error *error)
{
    return hp_module_load("tar", "a tar archive", error);
}

bool hp_tar_has_extension(const char *path)
{
    return strcasecmp(hp_path_extension(path), ".tar") == 0;
}

bool hp_tar_recognize(hp_input *input, bool named, bool *is, hp_error *error)
{
    static const hp_signature posix = HP_SIGNATURE(257, "ustar\0"
                                                        "00"),
                              gnu = HP_SIGNATURE(257, "ustar  \0");
    uint8_t head[BLOCK_BYTES];
    int64_t bytes = hp_input_read(input, 0, head, posix.offset + posix.bytes, error);
    if (bytes < 0)
        return false;
    *is = hp_signature_matches(&posix, head, bytes) || hp_signature_matches(&gnu, head, bytes);
    hp_error unused;
    bytes = hp_min(bytes, HP_SIGNATURE_BYTES);
    *is |= named && (bytes == 0 ||
                     (!hp_codec_of_head(head, bytes, &unused) && !hp_foreign_advice(head, bytes)));
    return true;
}

bool hp_tar_looks_whole(const char *path)
{
    static const uint8_t mark[END_MARK_BYTES];
    uint8_t end[END_MARK_BYTES];
    hp_input file;
    hp_error unused;
    bool is_tar;
    bool whole =
        hp_input_open(&file, (hp_source){.path = path}, &unused) &&
        hp_tar_recognize(&file, false, &is_tar, &unused) && is_tar &&
        file.size % BLOCK_BYTES == 0 && file.size > END_MARK_BYTES &&
        hp_input_read_all(&file, file.size - END_MARK_BYTES, end, END_MARK_BYTES, &unused) &&
        memcmp(end, mark, END_MARK_BYTES) == 0;
    hp_input_close(&file);
    return whole;
}
