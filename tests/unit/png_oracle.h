/* Holds the PNG reader against libpng and zlib, for test_png.c and the fuzz target. */
#ifndef TESTS_UNIT_PNG_ORACLE_H
#define TESTS_UNIT_PNG_ORACLE_H

#include "tests/unit/random.h"

typedef enum { ORACLE_DISAGREES, ORACLE_READ, ORACLE_REFUSED } oracle_verdict;

/* Reads a file both ways. `random` picks --indexed, a crop and the heights of the bands. */
oracle_verdict oracle_judge(const uint8_t *file, int64_t bytes, test_random *random);

/* Gives each chunk its right CRC. */
void oracle_repair_chunks(uint8_t *file, int64_t bytes);

#endif
