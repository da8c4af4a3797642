#include "explain/picture.h"

#include <inttypes.h>

#include "explain/phrase.h"

static bool decode(hp_picture *picture, hp_trial *trial)
{
    hp_job *job = &trial->job;
    if (!job->reader.format->image)
        return hp_fail(trial->context->error,
                       "it is an array, not an image; name the image first, and then the tensor");
    /* Bytes are the quickest to resize, but would lose the precision of a deeper image. */
    if (!hp_job_plan_as_stored(job, &trial->recipe)) {
        *trial->context->error = job->error;
        return false;
    }
    picture->side[HP_AXIS_W] = job->chain.tensor.shape.w;
    picture->side[HP_AXIS_H] = job->chain.tensor.shape.h;
    if (job->reader.description.orientation != 1)
        picture->exif = trial->recipe.orient ? HP_EXIF_APPLIED : HP_EXIF_IGNORED;
    return hp_trial_store(trial, &picture->pixels);
}

static bool load(hp_picture *picture, const hp_trial_context *context, hp_source source,
                 const hp_target *target, bool upright, hp_warnings *warnings)
{
    hp_phrase loading = {0}, sketching = {0};
    hp_phrase_add(&loading, "convert-fp32 --channels %s%s", target->channels == 1 ? "gray" : "rgb",
                  upright ? "" : " --no-orient");
    hp_phrase_add(&sketching, "resize --mode bilinear --no-enlarge --cover %" PRId64 "x%" PRId64,
                  target->side[HP_AXIS_W] * 3 / 2, target->side[HP_AXIS_H] * 3 / 2);
    *picture = (hp_picture){0};
    hp_trial trial;
    bool ok = hp_trial_plan(&trial, context, loading.text, source) && decode(picture, &trial);
    *warnings = trial.job.warnings;
    hp_trial_close(&trial);
    return ok &&
           hp_trial_run(context, sketching.text, hp_picture_source(picture), &picture->sketch);
}

int hp_pictures_load(hp_picture pictures[2], const hp_trial_context *context, hp_source source,
                     const hp_target *target, hp_warnings *warnings)
{
    if (!load(&pictures[0], context, source, target, true, warnings))
        return 0;
    if (pictures[0].exif == HP_EXIF_NONE)
        return 1;
    return load(&pictures[1], context, source, target, false, warnings) ? 2 : 0;
}
