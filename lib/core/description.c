#include "core/description.h"

#include <stddef.h>
#include <string.h>

#include "core/sizes.h"

/* Where the fields of hp_bytes are. */
static const size_t blocks[] = {
    offsetof(hp_description, names),         offsetof(hp_description, colour.profile),
    offsetof(hp_description, metadata.exif), offsetof(hp_description, metadata.xmp),
    offsetof(hp_description, metadata.iptc), offsetof(hp_description, metadata.text),
    offsetof(hp_description, native),
};

static hp_bytes *block_of(hp_description *description, int index)
{
    return (hp_bytes *)(void *)((char *)description + blocks[index]);
}

bool hp_description_equal(const hp_description *a, const hp_description *b)
{
    hp_description copies[2];
    memcpy(&copies[0], a, sizeof *a);
    memcpy(&copies[1], b, sizeof *b);
    for (int i = 0; i < HP_COUNT(blocks); i++) {
        hp_bytes *first = block_of(&copies[0], i), *second = block_of(&copies[1], i);
        if (first->data && second->data && first->size == second->size &&
            memcmp(first->data, second->data, first->size) == 0)
            second->data = first->data;
    }
    /* Padding that differs only makes equal ones look different. */
    return memcmp((const char *)&copies[0], (const char *)&copies[1], sizeof *a) == 0;
}

bool hp_description_detach(hp_description *description, hp_arena *arena, hp_error *error)
{
    for (int i = 0; i < HP_COUNT(blocks); i++) {
        hp_bytes *block = block_of(description, i);
        if (!block->data)
            continue;
        uint8_t *copy = hp_arena_alloc(arena, block->size + 1, 1, error);
        if (!copy)
            return false;
        block->data = memcpy(copy, block->data, block->size);
    }
    return true;
}
