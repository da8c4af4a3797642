#include "codecs/colour/profile_name.h"

#include "codecs/colour/cms_guard.h"

typedef struct {
    const hp_colour *colour;
    hp_profile_name *name;
} name_query;

static void read_name(cmsContext context, void *argument)
{
    const name_query *query = argument;
    cmsHPROFILE profile = cmsOpenProfileFromMemTHR(context, query->colour->profile.data,
                                                   (cmsUInt32Number)query->colour->profile.size);
    if (profile)
        cmsGetProfileInfoASCII(profile, cmsInfoDescription, "en", "US", query->name->text,
                               sizeof query->name->text);
}

bool hp_colour_profile_name(const hp_colour *colour, hp_profile_name *name, hp_arena *arena,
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
