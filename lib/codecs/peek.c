#include "codecs/peek.h"

#include <sys/stat.h>

#include "codecs/colour/cms_guard.h"

hp_format hp_peek_format(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return hp_format_of_path(path);
    hp_input input;
    hp_error error;
    hp_format format;
    bool known = hp_input_open(&input, (hp_source){.path = path}, &error) &&
                 hp_format_of_input(&input, &format, &error);
    hp_input_close(&input);
    return known && format != HP_FORMAT_FLO ? format : HP_FORMAT_NONE;
}

typedef struct {
    const hp_colour *colour;
    hp_profile_name *name;
} name_query;

static void read_name(cmsContext context, void *argument)
{
    const name_query *query = argument;
    cmsHPROFILE profile = cmsOpenProfileFromMemTHR(context, query->colour->profile,
                                                   (cmsUInt32Number)query->colour->profile_bytes);
    if (profile)
        cmsGetProfileInfoASCII(profile, cmsInfoDescription, "en", "US", query->name->text,
                               sizeof query->name->text);
}

bool hp_peek_profile_name(const hp_colour *colour, hp_profile_name *name, hp_arena *arena,
                          hp_error *error)
{
    *name = (hp_profile_name){""};
    hp_cms_guard *guard = hp_cms_guard_open(arena, error);
    bool ok = guard && hp_cms_guard_run(guard, read_name, &(name_query){colour, name}, error);
    hp_cms_guard_close(guard);
    for (char *letter = name->text; *letter; letter++)
        if (*letter < ' ' || *letter > '~')
            *letter = '?';
    if (!name->text[0])
        *name = (hp_profile_name){"unnamed"};
    return ok;
}
