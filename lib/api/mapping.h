/* Finds out whether a result is a mapping of a file that the call also reads. Its addresses then
 * differ from the input's, but writing it changes the input all the same. */
#ifndef HP_API_MAPPING_H
#define HP_API_MAPPING_H

#include "api/halfpix.h"
#include "pipeline/recipe.h"

/* Addresses that show part of a file. `inode` is 0 for any other memory. */
typedef struct {
    uintptr_t start, end;
    uint64_t inode;
} hp_mapping;

/* The mapping that holds the readable byte at `address`. Without /proc, none is found. */
hp_mapping hp_mapping_at(const void *address);

/* Whether running `recipe` on `input` reads the mapped file, other than through these addresses. It
 * may be true for another file with the same inode number, since /proc and stat can disagree on
 * devices. */
bool hp_mapping_is_read(const hp_mapping *mapping, const hp_recipe *recipe,
                        const halfpix_input *input);

#endif
