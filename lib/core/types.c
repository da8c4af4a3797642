#include "core/types.h"

#include <string.h>

#define TRAITS(constant, name, kind, bytes) {name, kind},
static const struct {
    const char *name;
    char kind;
} traits[] = {HP_TYPES(TRAITS)};

static_assert(HP_COUNT(traits) <= 16, "hp_type_bytes packs the sizes into 32 bits");

const char *hp_type_name(hp_type type)
{
    return traits[type].name;
}

char hp_type_kind(hp_type type)
{
    return traits[type].kind;
}

bool hp_type_named(const char *name, hp_type *type)
{
    for (int i = 0; i < HP_COUNT(traits); i++) {
        if (strcmp(traits[i].name, name) == 0) {
            *type = i;
            return true;
        }
    }
    return false;
}

bool hp_type_of_kind(char kind, int bytes, hp_type *type)
{
    for (int i = 0; i < HP_COUNT(traits); i++) {
        if (traits[i].kind == kind && hp_type_bytes(i) == bytes) {
            *type = i;
            return true;
        }
    }
    return false;
}
