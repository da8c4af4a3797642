/* What the header of an OpenEXR file says about its samples.
 *
 * A description's `native` is the attributes that are still right after any steps, as the file
 * stores them. The list of channels is among them, for their types. */
#ifndef HP_CODECS_EXR_MODULE_EXR_MEANING_H
#define HP_CODECS_EXR_MODULE_EXR_MEANING_H

#include "codecs/exr/module/exr_library.h"
#include "codecs/reader.h"

typedef struct {
    const char *name, *type;
    hp_bytes value, whole;
} hp_exr_attribute;

/* Takes the attribute that `header` starts with. Returns false if there is none. */
bool hp_exr_take_attribute(hp_bytes *header, hp_exr_attribute *attribute);

/* Fills in the reader's description, and sets `planes` to the tensor's channel for each of the
 * picture's. */
bool hp_exr_read_meaning(hp_reader *reader, const hp_exr_file *file, int *planes, hp_error *error);

#endif
