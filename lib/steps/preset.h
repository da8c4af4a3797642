/* Presets: chains of steps with a name. */
#ifndef HP_STEPS_PRESET_H
#define HP_STEPS_PRESET_H

#include "options/command.h"

typedef struct {
    const char *name, *chain;
} hp_preset;

/* Ends with a zeroed row. */
extern const hp_preset hp_presets[];

/* It has no `build`: hp_presets_expand replaces it before the steps are built. */
extern const hp_verb hp_preset_step;

/* Whether the command has `preset --list`. */
bool hp_presets_are_listed(const hp_command *command);

/* Replaces each preset by its steps, and adds its shared options where the user gave none.
 * Returns false if its parser has failed. */
bool hp_presets_expand(hp_command *command);

#endif
