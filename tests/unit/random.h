/* Seeded random numbers that are the same on every machine. Draw at most once per expression:
 * compilers differ in the order in which they evaluate operands and arguments. */
#ifndef TESTS_UNIT_RANDOM_H
#define TESTS_UNIT_RANDOM_H

#include "core/sizes.h"

typedef struct {
    uint64_t state;
} test_random;

/* SplitMix64. */
static inline uint64_t random_bits(test_random *random)
{
    uint64_t bits = random->state += UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ (bits >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ (bits >> 27)) * UINT64_C(0x94d049bb133111eb);
    return bits ^ (bits >> 31);
}

/* From `low` to `high`, both included. */
static inline int random_int(test_random *random, int64_t low, int64_t high)
{
    return (int)(low + (int64_t)(random_bits(random) % (uint64_t)(high - low + 1)));
}

static inline bool random_one_in(test_random *random, int chances)
{
    return random_int(random, 1, chances) == 1;
}

static inline double random_real(test_random *random, double low, double high)
{
    return low + (high - low) * ((double)(random_bits(random) >> 11) * 0x1p-53);
}

#define RANDOM_PICK(random, array) (array)[random_int(random, 0, HP_COUNT(array) - 1)]

#endif
