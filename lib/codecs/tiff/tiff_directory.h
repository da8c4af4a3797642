/* TIFF's directories as lists of entries, for what libtiff cannot do: write to a pipe, and move
 * tags between a TIFF and an EXIF block, which is a small TIFF without pixels. */
#ifndef HP_CODECS_TIFF_TIFF_DIRECTORY_H
#define HP_CODECS_TIFF_TIFF_DIRECTORY_H

#include "io/input.h"

typedef struct {
    int tag, type; /* TIFF's codes */
    int64_t count;
    const void *values; /* little-endian; NULL in an entry that is only found */
    int64_t offset;     /* of the values, in an entry that is found */
} hp_tiff_entry;

/* The size of one value; 0 for a type that TIFF does not have. */
int hp_tiff_type_bytes(int type);

/* A file or block to read from. A read that fails counts as its end. */
typedef struct {
    hp_input *input;
    int64_t size;
    bool big, big_endian; /* the first is for BigTIFF */
    int64_t first;        /* the offset of its first directory */
} hp_tiff_file;

/* Each of these is false, or -1, if what it asks for is not all there. */
bool hp_tiff_file_open(hp_tiff_file *file, hp_input *input, int64_t size);
int64_t hp_tiff_count_entries(const hp_tiff_file *file, int64_t directory);
int64_t hp_tiff_next_directory(const hp_tiff_file *file, int64_t directory); /* 0 for none */
bool hp_tiff_find_entry(const hp_tiff_file *file, int64_t directory, int64_t index,
                        hp_tiff_entry *entry);
int64_t hp_tiff_number(const hp_tiff_file *file, const hp_tiff_entry *entry, int64_t index);
bool hp_tiff_load_values(const hp_tiff_file *file, const hp_tiff_entry *entry, void *to);

/* Writes a little-endian file's header, of 8 bytes or with `big` 16, to `to`. */
enum { HP_TIFF_HEADER_BYTES = 8, HP_TIFF_BIG_HEADER_BYTES = 16 };
void hp_tiff_make_header(uint8_t *to, bool big, int64_t first_directory);

/* The bytes of a directory of `count` entries, with the values that follow it. */
int64_t hp_tiff_directory_bytes(const hp_tiff_entry *entries, int count, bool big);

/* Sorts the entries, and writes them to `to` as a directory that lies at the even `offset` of its
 * file and leads to the one at `next`. An entry without `values` holds its `offset` as a number. */
void hp_tiff_make_directory(uint8_t *to, hp_tiff_entry *entries, int count, bool big,
                            int64_t offset, int64_t next);

#endif
