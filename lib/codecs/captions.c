#include "codecs/captions.h"

#include <string.h>

#include "codecs/metadata/embedded.h"
#include "codecs/metadata/xmp.h"
#include "codecs/take.h"

void hp_metadata_over_limit(hp_reader *reader, const char *what)
{
    reader->extras = "metadata that is over the limit of size";
    hp_warn(reader->warnings, "its %s is over the limit of %d MiB, and is left out", what,
            HP_MAX_METADATA_BYTES >> 20);
}

/* A list's capacity is not stored, but worked out from its size. */
static int64_t room_for(int64_t size)
{
    int64_t room = 256;
    while (room < size)
        room *= 2;
    return room;
}

bool hp_bytes_append(hp_bytes *list, hp_bytes more, hp_arena *arena, hp_error *error)
{
    if (more.size == 0)
        return true;
    uint8_t *data = (uint8_t *)list->data;
    int64_t size = list->size + more.size;
    if (!data || size > room_for(list->size)) {
        if (!(data = hp_arena_alloc(arena, room_for(size), 1, error)))
            return false;
        if (list->data)
            memcpy(data, list->data, list->size);
    }
    memcpy(data + list->size, more.data, more.size);
    *list = (hp_bytes){data, size};
    return true;
}

bool hp_comment_add(hp_reader *reader, const char *keyword, hp_bytes text, hp_error *error)
{
    hp_bytes *list = &reader->description.metadata.text, zero = {(const uint8_t *)"", 1};
    hp_bytes head = {(const uint8_t *)keyword, (int64_t)strlen(keyword) + 1};
    text.size = text.size ? (int64_t)strnlen((const char *)text.data, text.size) : 0;
    if (list->size + head.size + text.size >= HP_MAX_METADATA_BYTES) {
        hp_metadata_over_limit(reader, "text");
        return true;
    }
    return hp_bytes_append(list, head, reader->arena, error) &&
           hp_bytes_append(list, text, reader->arena, error) &&
           hp_bytes_append(list, zero, reader->arena, error);
}

bool hp_comment_next(hp_bytes *rest, const char **keyword, const char **text)
{
    if (rest->size == 0)
        return false;
    *keyword = (const char *)rest->data;
    *text = *keyword + strlen(*keyword) + 1;
    int64_t bytes = *text + strlen(*text) + 1 - *keyword;
    *rest = (hp_bytes){rest->data + bytes, rest->size - bytes};
    return true;
}

const char *hp_metadata_extras(const hp_metadata *metadata)
{
    if (metadata->xmp.data && hp_xmp_embeds_more(metadata->xmp.data, metadata->xmp.size))
        return "the depth map, picture or sound inside its XMP";
    hp_bytes comments = metadata->text;
    for (const char *keyword, *text; hp_comment_next(&comments, &keyword, &text);) {
        int64_t bytes = (int64_t)strlen(text);
        if (hp_may_hold_picture(text, bytes) && !hp_holds_image_file(text, bytes))
            return "a comment of encoded data, which could be a picture";
    }
    return NULL;
}

/* A resource is a signature and a number, a name after its length, the size of its data, and the
 * data. The name and the data are each padded to an even length. */
static const char iptc_start[] = "8BIM\4\4";
enum { NAME_AT = 6, SIZE_BYTES = 4, LEAST_HEAD_BYTES = NAME_AT + 2 + SIZE_BYTES };

hp_bytes hp_photoshop_find_iptc(hp_bytes resources)
{
    while (resources.size >= LEAST_HEAD_BYTES) {
        const uint8_t *start = hp_take_bytes(&resources, NAME_AT).data;
        hp_take_bytes(&resources, hp_take(&resources, 1) | 1);
        hp_bytes data = hp_take_bytes(&resources, hp_take(&resources, SIZE_BYTES));
        if (data.size && memcmp(start, iptc_start, NAME_AT) == 0)
            return data;
        hp_take_bytes(&resources, data.size % 2);
    }
    return (hp_bytes){0};
}

bool hp_photoshop_wrap_iptc(hp_bytes iptc, hp_bytes *resource, hp_arena *arena, hp_error *error)
{
    *resource = (hp_bytes){0};
    if (!iptc.data)
        return true;
    int64_t size = LEAST_HEAD_BYTES + iptc.size + iptc.size % 2;
    uint8_t *data = hp_arena_zeroed(arena, size, 1, error);
    if (!data)
        return false;
    memcpy(data, iptc_start, sizeof iptc_start);
    for (int i = 0; i < SIZE_BYTES; i++)
        data[LEAST_HEAD_BYTES - 1 - i] = (uint8_t)(iptc.size >> 8 * i);
    memcpy(data + LEAST_HEAD_BYTES, iptc.data, iptc.size);
    *resource = (hp_bytes){data, size};
    return true;
}
