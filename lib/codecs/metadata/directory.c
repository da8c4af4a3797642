#include "codecs/metadata/directory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "codecs/samples.h"

enum { LITTLE_ENDIAN_MARK = 0x4949, BIG_ENDIAN_MARK = 0x4d4d }; /* II and MM */
enum { CLASSIC_VERSION = 42, BIG_VERSION = 43 };

/* A directory is a count, its entries, and the offset of the next one. An entry is a tag and a type
 * of two bytes each, then two words: a count, and the values if they fit or else their offset. */
static int64_t word_bytes(hp_tiff_form form)
{
    return form.big ? 8 : 4;
}

static int64_t entry_offset(hp_tiff_form form, int64_t index)
{
    return (form.big ? 8 : 2) + index * (4 + 2 * word_bytes(form));
}

int hp_tiff_type_bytes(int type)
{
    static const uint8_t bytes[] = {0, 1, 1, 2, 4, 8, 1, 1, 2, 4, 8, 4, 8, 4, 0, 0, 8, 8, 8};
    return type >= 0 && type < HP_COUNT(bytes) ? bytes[type] : type == HP_TIFF_UTF8;
}

int64_t hp_tiff_value_bytes(const hp_tiff_entry *entry)
{
    return hp_mul(entry->count, hp_tiff_type_bytes(entry->type));
}

/* Changes the byte order of an entry's values, which are at `values`. */
static void reverse_values(const hp_tiff_entry *entry, uint8_t *values)
{
    bool pairs = entry->type == HP_TIFF_RATIONAL || entry->type == HP_TIFF_SRATIONAL;
    int size = pairs ? 4 : hp_tiff_type_bytes(entry->type);
    hp_reverse_bytes(values, size, pairs ? 2 * entry->count : entry->count);
}

static bool read_bytes(hp_tiff_file *file, int64_t offset, void *to, int64_t bytes)
{
    if (offset < 0 || offset + bytes > file->size || file->unreadable)
        return false;
    file->unreadable = !hp_input_read_all(file->input, offset, to, bytes, &file->cause);
    return !file->unreadable;
}

static int64_t read_number(hp_tiff_file *file, int64_t offset, int64_t bytes)
{
    if (offset < file->near_at || offset + bytes > file->near_at + file->near_bytes) {
        int64_t wanted = hp_clamp(file->size - offset, bytes, sizeof file->near);
        if (!read_bytes(file, offset, file->near, wanted))
            return -1;
        file->near_at = offset;
        file->near_bytes = wanted;
    }
    const uint8_t *digits = file->near + (offset - file->near_at);
    uint64_t number = 0;
    for (int i = 0; i < bytes; i++)
        number = number << 8 | digits[file->form.big_endian ? i : bytes - 1 - i];
    return number > HP_TOO_LARGE ? -1 : (int64_t)number;
}

bool hp_tiff_file_open(hp_tiff_file *file, hp_input *input, int64_t size)
{
    *file = (hp_tiff_file){.input = input, .size = size};
    int64_t order = read_number(file, 0, 2);
    file->form.big_endian = order == BIG_ENDIAN_MARK;
    int64_t version = read_number(file, 2, 2);
    file->form.big = version == BIG_VERSION;
    file->first = read_number(file, word_bytes(file->form), word_bytes(file->form));
    return (order == BIG_ENDIAN_MARK || order == LITTLE_ENDIAN_MARK) &&
           (version == BIG_VERSION || version == CLASSIC_VERSION) && file->first > 0;
}

int64_t hp_tiff_count_entries(hp_tiff_file *file, int64_t directory)
{
    int64_t count = directory > 0 ? read_number(file, directory, entry_offset(file->form, 0)) : -1;
    return count > UINT16_MAX ? -1 : count;
}

int64_t hp_tiff_next_directory(hp_tiff_file *file, int64_t directory)
{
    int64_t count = hp_tiff_count_entries(file, directory);
    if (count < 0)
        return -1;
    return read_number(file, directory + entry_offset(file->form, count), word_bytes(file->form));
}

bool hp_tiff_entry_at(hp_tiff_file *file, int64_t directory, int64_t index, hp_tiff_entry *entry)
{
    int64_t at = directory + entry_offset(file->form, index), word = word_bytes(file->form);
    *entry = (hp_tiff_entry){.tag = (int)read_number(file, at, 2), .offset = at + 4 + word};
    entry->type = (int)read_number(file, at + 2, 2);
    entry->count = read_number(file, at + 4, word);
    if (entry->count < 0 || !hp_tiff_type_bytes(entry->type))
        return false;
    if (hp_tiff_value_bytes(entry) > word)
        entry->offset = read_number(file, entry->offset, word);
    return entry->offset > 0 && entry->offset + hp_tiff_value_bytes(entry) <= file->size;
}

bool hp_tiff_find_tag(hp_tiff_file *file, int64_t directory, int tag, hp_tiff_entry *entry)
{
    int64_t count = hp_tiff_count_entries(file, directory);
    for (int64_t i = 0; i < count; i++)
        if (read_number(file, directory + entry_offset(file->form, i), 2) == tag)
            return hp_tiff_entry_at(file, directory, i, entry);
    return false;
}

int64_t hp_tiff_number(hp_tiff_file *file, const hp_tiff_entry *entry, int64_t index)
{
    int bytes = hp_tiff_type_bytes(entry->type);
    return index >= 0 && index < entry->count
               ? read_number(file, entry->offset + index * bytes, bytes)
               : -1;
}

int64_t hp_tiff_integer(hp_tiff_file *file, int64_t directory, int tag, int64_t otherwise)
{
    hp_tiff_entry entry;
    bool found =
        hp_tiff_find_tag(file, directory, tag, &entry) &&
        (entry.type == HP_TIFF_SHORT || entry.type == HP_TIFF_LONG || entry.type == HP_TIFF_LONG8);
    int64_t number = found ? hp_tiff_number(file, &entry, 0) : -1;
    return number < 0 ? otherwise : number;
}

double hp_tiff_real(hp_tiff_file *file, int64_t directory, int tag, double otherwise)
{
    hp_tiff_entry entry;
    if (!hp_tiff_find_tag(file, directory, tag, &entry) || !entry.count)
        return otherwise;
    if (entry.type != HP_TIFF_RATIONAL) {
        int64_t whole = hp_tiff_integer(file, directory, tag, -1);
        return whole < 0 ? otherwise : (double)whole;
    }
    int64_t above = read_number(file, entry.offset, 4);
    int64_t below = read_number(file, entry.offset + 4, 4);
    return below > 0 ? (double)above / (double)below : otherwise;
}

void hp_tiff_text_start(hp_tiff_file *file, int64_t directory, int tag, char *to, int64_t room)
{
    hp_tiff_entry entry;
    bool found = hp_tiff_find_tag(file, directory, tag, &entry) && entry.type == HP_TIFF_ASCII;
    int64_t bytes = found ? hp_min(entry.count, room - 1) : 0;
    to[bytes && read_bytes(file, entry.offset, to, bytes) ? bytes : 0] = 0;
}

bool hp_tiff_load_values(hp_tiff_file *file, hp_tiff_entry *entry, hp_arena *arena, hp_error *error)
{
    int64_t bytes = hp_tiff_value_bytes(entry);
    uint8_t *values = hp_arena_alloc(arena, bytes + 1, 1, error);
    if (!values || !hp_input_read_all(file->input, entry->offset, values, bytes, error))
        return false;
    values[bytes] = 0;
    if (file->form.big_endian)
        reverse_values(entry, values);
    entry->values = values;
    return true;
}

hp_tiff_entry *hp_tiff_tags_find(const hp_tiff_tags *tags, int tag)
{
    for (int i = 0; i < tags->count; i++)
        if (tags->entries[i].tag == tag)
            return &tags->entries[i];
    return NULL;
}

void hp_tiff_add(hp_tiff_tags *tags, int tag, int type, int64_t count, const void *values)
{
    tags->entries[tags->count++] = (hp_tiff_entry){tag, type, count, values};
}

void hp_tiff_add_number(hp_tiff_tags *tags, int tag, int type, int64_t number)
{
    tags->entries[tags->count++] = (hp_tiff_entry){tag, type, 1, .offset = number};
}

void hp_tiff_add_text(hp_tiff_tags *tags, int tag, const char *text)
{
    hp_tiff_add(tags, tag, HP_TIFF_ASCII, (int64_t)strlen(text) + 1, text);
}

void hp_tiff_ratio(double value, uint32_t ratio[2])
{
    uint32_t scale = 1;
    value = fmin(value, UINT32_MAX);
    while (scale < 1000000000 && value * scale != rint(value * scale) && value * scale < 1e8)
        scale *= 10;
    ratio[0] = (uint32_t)fmax(rint(value * scale), 1);
    ratio[1] = scale;
}

static uint8_t *put_number(uint8_t *to, hp_tiff_form form, int64_t number, int64_t bytes)
{
    for (int i = 0; i < bytes; i++)
        to[form.big_endian ? bytes - 1 - i : i] = (uint8_t)(number >> 8 * i);
    return to + bytes;
}

void hp_tiff_make_header(uint8_t *to, hp_tiff_form form, int64_t first_directory)
{
    to = put_number(to, form, form.big_endian ? BIG_ENDIAN_MARK : LITTLE_ENDIAN_MARK, 2);
    to = put_number(to, form, form.big ? BIG_VERSION : CLASSIC_VERSION, 2);
    if (form.big)
        to = put_number(put_number(to, form, word_bytes(form), 2), form, 0, 2);
    put_number(to, form, first_directory, word_bytes(form));
}

/* The room that an entry's values take after the directory. */
static int64_t outside_bytes(const hp_tiff_entry *entry, hp_tiff_form form)
{
    int64_t bytes = hp_tiff_value_bytes(entry);
    return entry->values && bytes > word_bytes(form) ? hp_round_up(bytes, 2) : 0;
}

int64_t hp_tiff_directory_bytes(const hp_tiff_tags *tags, hp_tiff_form form)
{
    int64_t bytes = entry_offset(form, tags->count) + word_bytes(form);
    for (int i = 0; i < tags->count; i++)
        bytes += outside_bytes(&tags->entries[i], form);
    return bytes;
}

static int by_tag(const void *a, const void *b)
{
    return ((const hp_tiff_entry *)a)->tag - ((const hp_tiff_entry *)b)->tag;
}

void hp_tiff_make_directory(uint8_t *to, hp_tiff_tags *tags, hp_tiff_form form, int64_t offset)
{
    int64_t word = word_bytes(form), outside = entry_offset(form, tags->count) + word;
    memset(to, 0, hp_tiff_directory_bytes(tags, form));
    qsort(tags->entries, tags->count, sizeof *tags->entries, by_tag);
    put_number(to, form, tags->count, entry_offset(form, 0));
    for (int i = 0; i < tags->count; i++) {
        const hp_tiff_entry *entry = &tags->entries[i];
        int64_t room = outside_bytes(entry, form), bytes = hp_tiff_value_bytes(entry);
        uint8_t *at = put_number(to + entry_offset(form, i), form, entry->tag, 2);
        at = put_number(put_number(at, form, entry->type, 2), form, entry->count, word);
        if (!entry->values) {
            put_number(at, form, entry->offset, bytes);
            continue;
        }
        if (room) {
            put_number(at, form, offset + outside, word);
            at = to + outside;
            outside += room;
        }
        memcpy(at, entry->values, bytes);
        if (form.big_endian)
            reverse_values(entry, at);
    }
}

void hp_tiff_link_directory(uint8_t *directory, int count, hp_tiff_form form, int64_t next)
{
    put_number(directory + entry_offset(form, count), form, next, word_bytes(form));
}
