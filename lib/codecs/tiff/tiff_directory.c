#include "codecs/tiff/tiff_directory.h"

#include <stdlib.h>
#include <string.h>
#include <tiff.h>

#include "core/sizes.h"

/* A directory is a count, its entries, and the offset of the next one. An entry is a tag and a type
 * of two bytes each, then two words: a count, and the values if they fit or else their offset. */
static int64_t word_bytes(bool big)
{
    return big ? 8 : 4;
}

static int64_t entry_at(bool big, int64_t index)
{
    return (big ? 8 : 2) + index * (4 + 2 * word_bytes(big));
}

int hp_tiff_type_bytes(int type)
{
    static const uint8_t bytes[] = {0, 1, 1, 2, 4, 8, 1, 1, 2, 4, 8, 4, 8, 4, 0, 0, 8, 8, 8};
    return type >= 0 && type < HP_COUNT(bytes) ? bytes[type] : 0;
}

static int64_t value_bytes(const hp_tiff_entry *entry)
{
    return hp_mul(entry->count, hp_tiff_type_bytes(entry->type));
}

static bool read_bytes(const hp_tiff_file *file, int64_t offset, void *to, int64_t bytes)
{
    hp_error unused;
    return offset >= 0 && offset + bytes <= file->size &&
           hp_input_read_all(file->input, offset, to, bytes, &unused);
}

static int64_t read_number(const hp_tiff_file *file, int64_t offset, int64_t bytes)
{
    uint8_t digits[8];
    if (!read_bytes(file, offset, digits, bytes))
        return -1;
    uint64_t number = 0;
    for (int i = 0; i < bytes; i++)
        number = number << 8 | digits[file->big_endian ? i : bytes - 1 - i];
    return number > HP_TOO_LARGE ? -1 : (int64_t)number;
}

bool hp_tiff_file_open(hp_tiff_file *file, hp_input *input, int64_t size)
{
    *file = (hp_tiff_file){.input = input, .size = size};
    file->big_endian = read_number(file, 0, 2) == TIFF_BIGENDIAN;
    file->big = read_number(file, 2, 2) == TIFF_VERSION_BIG;
    file->first = read_number(file, word_bytes(file->big), word_bytes(file->big));
    return file->first > 0;
}

int64_t hp_tiff_count_entries(const hp_tiff_file *file, int64_t directory)
{
    int64_t count = directory > 0 ? read_number(file, directory, entry_at(file->big, 0)) : -1;
    return count > UINT16_MAX ? -1 : count;
}

int64_t hp_tiff_next_directory(const hp_tiff_file *file, int64_t directory)
{
    int64_t count = hp_tiff_count_entries(file, directory);
    return count < 0
               ? -1
               : read_number(file, directory + entry_at(file->big, count), word_bytes(file->big));
}

bool hp_tiff_find_entry(const hp_tiff_file *file, int64_t directory, int64_t index,
                        hp_tiff_entry *entry)
{
    int64_t at = directory + entry_at(file->big, index), word = word_bytes(file->big);
    *entry = (hp_tiff_entry){.tag = (int)read_number(file, at, 2),
                             .type = (int)read_number(file, at + 2, 2),
                             .count = read_number(file, at + 4, word),
                             .offset = at + 4 + word};
    if (entry->count < 0 || !hp_tiff_type_bytes(entry->type))
        return false;
    if (value_bytes(entry) > word)
        entry->offset = read_number(file, entry->offset, word);
    return entry->offset > 0 && entry->offset + value_bytes(entry) <= file->size;
}

int64_t hp_tiff_number(const hp_tiff_file *file, const hp_tiff_entry *entry, int64_t index)
{
    int bytes = hp_tiff_type_bytes(entry->type);
    return index >= 0 && index < entry->count
               ? read_number(file, entry->offset + index * bytes, bytes)
               : -1;
}

bool hp_tiff_load_values(const hp_tiff_file *file, const hp_tiff_entry *entry, void *to)
{
    bool pairs = entry->type == TIFF_RATIONAL || entry->type == TIFF_SRATIONAL;
    int size = pairs ? 4 : hp_tiff_type_bytes(entry->type);
    int64_t bytes = value_bytes(entry);
    if (!read_bytes(file, entry->offset, to, bytes))
        return false;
    for (uint8_t *value = to; file->big_endian && bytes > 0; value += size, bytes -= size) {
        uint8_t stored[8];
        memcpy(stored, value, size);
        for (int i = 0; i < size; i++)
            value[i] = stored[size - 1 - i];
    }
    return true;
}

static uint8_t *put_number(uint8_t *to, int64_t number, int64_t bytes)
{
    return (uint8_t *)memcpy(to, &number, bytes) + bytes;
}

void hp_tiff_make_header(uint8_t *to, bool big, int64_t first_directory)
{
    to = put_number(to, TIFF_LITTLEENDIAN, 2);
    to = put_number(to, big ? TIFF_VERSION_BIG : TIFF_VERSION_CLASSIC, 2);
    if (big)
        to = put_number(to, word_bytes(big), 4);
    put_number(to, first_directory, word_bytes(big));
}

/* The room that an entry's values take after the directory. */
static int64_t outside_bytes(const hp_tiff_entry *entry, bool big)
{
    int64_t bytes = value_bytes(entry);
    return entry->values && bytes > word_bytes(big) ? hp_round_up(bytes, 2) : 0;
}

int64_t hp_tiff_directory_bytes(const hp_tiff_entry *entries, int count, bool big)
{
    int64_t bytes = entry_at(big, count) + word_bytes(big);
    for (int i = 0; i < count; i++)
        bytes += outside_bytes(&entries[i], big);
    return bytes;
}

static int by_tag(const void *a, const void *b)
{
    return ((const hp_tiff_entry *)a)->tag - ((const hp_tiff_entry *)b)->tag;
}

void hp_tiff_make_directory(uint8_t *to, hp_tiff_entry *entries, int count, bool big,
                            int64_t offset, int64_t next)
{
    int64_t word = word_bytes(big), outside = entry_at(big, count) + word;
    memset(to, 0, hp_tiff_directory_bytes(entries, count, big));
    qsort(entries, count, sizeof *entries, by_tag);
    put_number(to, count, entry_at(big, 0));
    for (int i = 0; i < count; i++) {
        const hp_tiff_entry *entry = &entries[i];
        uint8_t *at = put_number(to + entry_at(big, i), entry->tag, 2);
        at = put_number(put_number(at, entry->type, 2), entry->count, word);
        int64_t room = outside_bytes(entry, big);
        if (room || !entry->values)
            put_number(at, room ? offset + outside : entry->offset, word);
        if (entry->values)
            memcpy(room ? to + outside : at, entry->values, value_bytes(entry));
        outside += room;
    }
    put_number(to + entry_at(big, count), next, word);
}
