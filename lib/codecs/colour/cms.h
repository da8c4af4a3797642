/* All that is asked of Little CMS. What it makes lasts until the guard is closed. */
#ifndef HP_CODECS_COLOUR_CMS_H
#define HP_CODECS_COLOUR_CMS_H

#include "codecs/colour/cms_guard.h"
#include "codecs/colour/space.h"
#include "core/types.h"

/* From a profile to sRGB. Gray stays gray, on sRGB's curve, and CMYK becomes RGB. */
typedef struct {
    hp_bytes profile;
    int colours;     /* 1, 3 or 4, which are interleaved with nothing between them */
    hp_type in, out; /* HP_U8, HP_U16 or HP_F32 */
    bool to_linear;  /* the result is linear light, with sRGB's primaries */
} hp_cms_request;

/* Sets `transform`, for cmsDoTransform on any thread, or to NULL if the profile cannot be used. */
bool hp_cms_transform(hp_cms_guard *guard, const hp_cms_request *request, cmsHTRANSFORM *transform,
                      hp_error *error);

/* Sets `unchanged` to whether that would move no colour by more than one level of 8 bits, as far as
 * a few hundred colours show. This recognizes the many profiles that only say sRGB. */
bool hp_cms_changes_nothing(hp_cms_guard *guard, const hp_cms_request *request, bool *unchanged,
                            hp_error *error);

/* Makes the profile of a space that hp_space_fits_profile, with the same bytes in every run. */
bool hp_cms_make_profile(const hp_space *space, bool gray, hp_bytes *profile, hp_arena *arena,
                         hp_error *error);

typedef struct {
    char text[256];
} hp_profile_name;

/* Sets `name` to what the profile calls itself, in ASCII, or to "unnamed". */
bool hp_cms_profile_name(hp_bytes profile, hp_profile_name *name, hp_arena *arena, hp_error *error);

#endif
