#include "core/path.h"

#include <string.h>

const char *hp_path_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *hp_path_extension(const char *path)
{
    const char *name = hp_path_name(path), *dot = strrchr(name, '.');
    return dot && dot != name ? dot : name + strlen(name);
}
