/* The size and hash of a file's bytes, by which a later run knows it to be the same file. */
#ifndef HP_IO_FINGERPRINT_H
#define HP_IO_FINGERPRINT_H

#include <stdbool.h>
#include <stdint.h>

enum { HP_FINGERPRINT_DIGITS = 32 };

/* Zeroed, it stands for no file. */
typedef struct {
    int64_t bytes;
    char hash[HP_FINGERPRINT_DIGITS + 1]; /* XXH3-128, in lower-case hexadecimal */
} hp_fingerprint;

/* Each reads a regular file from its start, and returns false with errno set if it cannot. */
bool hp_fingerprint_of_descriptor(int fd, hp_fingerprint *fingerprint);
bool hp_fingerprint_of_path(const char *path, hp_fingerprint *fingerprint);

#endif
