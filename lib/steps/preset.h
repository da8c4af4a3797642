/* Presets: chains of steps with a name, or from the config of a model. */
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

/* The rows of its table of options. */
enum {
    HP_PRESET_FROM,
    HP_PRESET_EXACT,
    HP_PRESET_SET,
    HP_PRESET_ALL_TENSORS,
    HP_PRESET_PRINT,
    HP_PRESET_LIST
};

/* Whether a preset in the command has that option. */
bool hp_presets_given(const hp_command *command, int option);

/* Replaces each preset by its steps, and adds its shared options where the user gave none.
 * Reads the files that --from names. A model's steps gain the one of steps/model_step.h.
 * Returns false if its parser has failed. */
bool hp_presets_expand(hp_command *command);

#endif
