/* Gives Little CMS an arena's memory. It must never see an allocation fail: version 2.14 crashes
 * after some, and after others quietly makes a less accurate transform. A profile can ask for any
 * amount, so no reserve would do, and a failure leaves it by a longjmp instead. That leaks nothing,
 * since the arena owns all that it had. */
#ifndef HP_CODECS_COLOUR_CMS_GUARD_H
#define HP_CODECS_COLOUR_CMS_GUARD_H

#include <lcms2.h>

#include "core/arena.h"

typedef struct hp_cms_guard hp_cms_guard;

/* NULL on failure. Close the guard before the arena is freed. */
hp_cms_guard *hp_cms_guard_open(hp_arena *arena, hp_error *error);
void hp_cms_guard_close(hp_cms_guard *guard);

/* Calls `work`, and fails if that ran out of memory. What it makes in the context lasts until the
 * guard is closed, and needs no deleting. */
bool hp_cms_guard_run(hp_cms_guard *guard, void (*work)(cmsContext context, void *argument),
                      void *argument, hp_error *error);

#endif
