#include "explain/trial.h"

#include "options/parse.h"
#include "steps/shared_options.h"
#include "steps/steps.h"

static const hp_grammar grammar = {{hp_steps}, {hp_shared_options}};

static bool pass_on(const hp_trial *trial, const hp_error *error)
{
    *trial->context->error = *error;
    return false;
}

bool hp_trial_plan(hp_trial *trial, const hp_trial_context *context, const char *words,
                   hp_source source)
{
    *trial = (hp_trial){.context = context};
    hp_parser parser = {&trial->arena};
    hp_command command;
    if (!hp_command_parse(&command, hp_words_split(&parser, words), &grammar, &parser))
        return pass_on(trial, &parser.error);
    trial->recipe = hp_recipe_of(&command);
    trial->recipe.format = &hp_raw_codec;
    trial->recipe.engine = *context->engine;
    if (!hp_recipe_add_steps(&trial->recipe, &command))
        return pass_on(trial, &parser.error);
    trial->opened = true;
    hp_job *job = &trial->job;
    return (hp_job_open(job, &trial->recipe, source) && hp_job_plan(job, &hp_raw_codec)) ||
           pass_on(trial, &job->error);
}

bool hp_trial_store(hp_trial *trial, hp_strided *result)
{
    hp_job *job = &trial->job;
    result->type = job->chain.tensor.type;
    result->dims = job->dims;
    hp_strided_pack(result, false);
    if (!result->data)
        result->data = hp_arena_alloc(trial->context->arena, hp_dims_count(&result->dims),
                                      hp_type_bytes(result->type), &job->error);
    return (result->data && hp_job_write_array(job, result)) || pass_on(trial, &job->error);
}

void hp_trial_close(hp_trial *trial)
{
    if (trial->opened)
        hp_job_close(&trial->job);
    hp_arena_free(&trial->arena);
}

bool hp_trial_run(const hp_trial_context *context, const char *words, hp_source source,
                  hp_strided *result)
{
    hp_trial trial;
    bool ok = hp_trial_plan(&trial, context, words, source) && hp_trial_store(&trial, result);
    hp_trial_close(&trial);
    return ok;
}
