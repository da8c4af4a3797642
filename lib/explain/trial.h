/* Runs a chain from its words, so that what is tried is just what is printed. */
#ifndef HP_EXPLAIN_TRIAL_H
#define HP_EXPLAIN_TRIAL_H

#include "pipeline/job.h"

/* What all trials of a search share. */
typedef struct {
    const hp_engine *engine;
    hp_arena *arena; /* for what outlasts a trial */
    hp_error *error;
} hp_trial_context;

/* It points into itself, so it must not move. */
typedef struct {
    const hp_trial_context *context;
    hp_arena arena;
    hp_recipe recipe;
    hp_job job;
    bool opened;
} hp_trial;

/* Plans the words for an input. Close the trial even if this fails. */
bool hp_trial_plan(hp_trial *trial, const hp_trial_context *context, const char *words,
                   hp_source source);

/* Runs it into `result`, packed. If its `data` is NULL, that comes from the context's arena. */
bool hp_trial_store(hp_trial *trial, hp_strided *result);

void hp_trial_close(hp_trial *trial);

/* Plans, stores and closes a trial. */
bool hp_trial_run(const hp_trial_context *context, const char *words, hp_source source,
                  hp_strided *result);

#endif
