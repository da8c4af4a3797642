#include "codecs/tiff/module/tiff_native.h"

#include <string.h>

#include "core/sizes.h"

bool hp_tiff_native_load(hp_tiff_native *native, hp_tiff_file *file, int64_t directory, int tag,
                         int type, hp_arena *arena, hp_error *error)
{
    enum { MOST_MIB = 256 };
    hp_tiff_entry entry;
    if (!hp_tiff_find_tag(file, directory, tag, &entry) || entry.type != type)
        return true;
    if (hp_tiff_value_bytes(&entry) > MOST_MIB << 20)
        return hp_fail(error, "its tag %d is over the limit of %d MiB; remove it with tiffset -u",
                       tag, MOST_MIB);
    if (!hp_tiff_load_values(file, &entry, arena, error))
        return false;
    native->tags[native->tag_count++] = entry;
    return true;
}

hp_tiff_entry hp_tiff_native_tag(const hp_tiff_native *native, int tag)
{
    for (int i = 0; i < native->tag_count; i++)
        if (native->tags[i].tag == tag)
            return native->tags[i];
    return (hp_tiff_entry){0};
}

/* The values follow the struct, and each entry's `offset` says where. */
bool hp_tiff_native_pack(const hp_tiff_native *native, hp_bytes *bytes, hp_arena *arena,
                         hp_error *error)
{
    hp_tiff_native head;
    memcpy(&head, native, sizeof head);
    int64_t size = sizeof head;
    for (int i = 0; i < head.tag_count; i++) {
        head.tags[i].values = NULL;
        head.tags[i].offset = size;
        size += hp_round_up(hp_tiff_value_bytes(&head.tags[i]) + 1, sizeof(double));
    }
    uint8_t *packed = hp_arena_zeroed(arena, size, 1, error);
    if (!packed)
        return false;
    memcpy(packed, &head, sizeof head);
    for (int i = 0; i < head.tag_count; i++)
        memcpy(packed + head.tags[i].offset, native->tags[i].values,
               hp_tiff_value_bytes(&head.tags[i]));
    *bytes = (hp_bytes){packed, size};
    return true;
}

void hp_tiff_native_unpack(hp_bytes bytes, hp_tiff_native *native)
{
    *native = (hp_tiff_native){0};
    if (!bytes.data)
        return;
    memcpy(native, bytes.data, sizeof *native);
    for (int i = 0; i < native->tag_count; i++)
        native->tags[i].values = bytes.data + native->tags[i].offset;
}
