/* The step that stands for a model in a command, beside the ordinary steps of its chain. It checks
 * the input, and plans the pieces of a model whose steps depend on the picture's size. */
#ifndef HP_STEPS_MODEL_STEP_H
#define HP_STEPS_MODEL_STEP_H

#include "models/model.h"
#include "options/command.h"

typedef struct {
    /* The clause's one option. Its text is the model's settings, so that whoever compares two
     * commands sees a changed config. It comes first, for the step to find the rest by. */
    hp_arg arg;
    hp_model model;
    const hp_grammar *grammar;
    bool alone; /* no step comes before the model, and only conversions follow it */
} hp_model_use;

/* A clause for `use`, which has its model and `alone`, and lies in the command's arena. */
hp_clause hp_model_clause(hp_model_use *use, const hp_command *command);

/* The model that a step stands for, or NULL if it is another step. */
const hp_model_use *hp_model_of_step(const hp_step *step);

#endif
