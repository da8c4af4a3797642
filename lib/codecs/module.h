/* Modules: shared objects that hold the code for a library that is slow to load, so that only the
 * files that need it pay for that. lib/modules.mk builds them.
 *
 * A module has its own copy of whatever it calls in lib/core, lib/io and lib/codecs. So it works
 * with the program and with both libraries, and none of them exports anything for it. */
#ifndef HP_CODECS_MODULE_H
#define HP_CODECS_MODULE_H

#include "codecs/reader.h"
#include "codecs/writer.h"

/* The one thing that a module exports. Its first two fields can never change. */
typedef struct {
    const char *version;
    size_t layout; /* tells most stale builds of one version apart */
    const void *functions;
} hp_module;

#define HP_MODULE_LAYOUT (sizeof(hp_reader) << 20 | sizeof(hp_writer) << 10 | sizeof(hp_codec))

/* Once in each module. `functions` points at its table, which for a codec is hp_codec_functions. */
#define HP_MODULE(functions)                                                                       \
    __attribute__((visibility("default")))                                                         \
    const hp_module halfpix_module = {HP_VERSION, HP_MODULE_LAYOUT, functions}

/* Returns the table of the module `name`, which stays loaded for good. NULL on failure, with an
 * error that says that `purpose`, such as "TIFF", needs it. Any thread may call this.
 *
 * The file is halfpix-NAME.so. It is looked for in a folder halfpix-VERSION beside the program or
 * library that holds this code, then in that folder under the same prefix's lib, and then wherever
 * the dynamic linker looks. */
const void *hp_module_load(const char *name, const char *purpose, hp_error *error);

#endif
