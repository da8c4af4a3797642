/* One input on its way to one output: open, plan, write, close. */
#ifndef HP_PIPELINE_JOB_H
#define HP_PIPELINE_JOB_H

#include "pipeline/digest.h"
#include "pipeline/recipe.h"
#include "pipeline/scheduler.h"

/* A job stays where it is from hp_job_open to hp_job_close. After a failure, `error` has the cause
 * and only closing is left. The warnings and the error's text outlive it. */
typedef struct {
    const hp_recipe *recipe;
    hp_source source;
    hp_arena arena;
    hp_warnings warnings;
    hp_error error;
    hp_reader reader; /* without a `read` function for a fill */
    hp_chain chain;
    const hp_codec *format;    /* of the output */
    hp_dims dims;              /* of the output, as an array */
    hp_digest_string digest;   /* of the output, once it is made, if the recipe asks for that */
    const hp_watcher *watcher; /* of its pipelines; may be set after opening */
    hp_sequence *sequence;     /* while the job is one of several pages or frames of its output */
} hp_job;

/* Whether an output in `format` gets all of the input's pages or frames. */
static inline bool hp_job_carries_pictures(const hp_job *job, const hp_codec *format)
{
    unsigned needed = job->reader.compose ? HP_CARRIES_ANIMATION : HP_CARRIES_PAGES;
    return job->reader.pictures > 1 && format->carries & needed;
}

/* Whether a planned job reads only the first of several. */
static inline bool hp_job_leaves_pictures(const hp_job *job)
{
    return job->reader.pictures > 1 && !job->sequence && !job->reader.options.every_picture &&
           !(job->format && hp_job_carries_pictures(job, job->format));
}

/* Reads the header of `source`, which a fill ignores. Close the job even if this fails. */
bool hp_job_open(hp_job *job, const hp_recipe *recipe, hp_source source);
void hp_job_close(hp_job *job);

/* The orientation, 1 to 8, that loading applies to the input. */
int hp_job_orientation(const hp_job *job);

/* Plans everything from the reader's rows to the rows of an output in `format`. */
bool hp_job_plan(hp_job *job, const hp_codec *format);

/* The three parts of hp_job_plan: loading, the steps, and storing. With `keep_planar`, storing
 * stops short of interleaving, and can be planned again to finish. */
bool hp_job_plan_loading(hp_job *job);
bool hp_job_plan_steps(hp_job *job);
bool hp_job_plan_storing(hp_job *job, const hp_codec *format, bool keep_planar);

/* Starts a pipeline that runs the chain's plans. Here and below, `from` is a whole tensor to run
 * them on, or NULL for the reader's rows. If `to` is not NULL, that whole tensor gets the result
 * and ends the pipeline. */
bool hp_job_start_pipeline(hp_job *job, const hp_view *from, const hp_view *to,
                           hp_pipeline *pipeline);

/* Starts a pipeline with only the stages that come before the plans. Those stages may do the work
 * of the first few plans, and `plans_done` is set to how many. */
bool hp_job_start_reading(hp_job *job, const hp_view *from, hp_pipeline *pipeline, int *plans_done);

/* For hp_job_start_reading: runs the trunk of the chain's fork once, and each branch on its result.
 * Returns the joined items as a whole tensor in the job's arena, or NULL. */
const hp_view *hp_job_run_fork(hp_job *job, const hp_view *from);

/* Fails if the warnings hold a failure or, under `strict`, anything at all. */
bool hp_job_check_strict(hp_job *job);

/* Runs a pipeline that has been started. Under `strict`, fails if there is a warning by then. */
bool hp_job_run_pipeline(hp_job *job, hp_pipeline *pipeline);

/* Runs the plans on `from` into the whole tensor `to`. If that has no data yet, it is
 * first allocated in the job's arena. */
bool hp_job_run_whole(hp_job *job, const hp_view *from, hp_view *to);

/* Runs the plans on `from`, and writes the file to `output`. The caller opens that, and
 * commits it if this succeeds. */
bool hp_job_write(hp_job *job, const hp_view *from, hp_output *output);

/* Runs the plans on the reader's rows and gives the result to `consumer`, as hp_stages_add_consumer
 * does, or discards it if that is NULL. */
bool hp_job_drain(hp_job *job, hp_row_consumer *consumer, int64_t least_rows);

/* Runs the plans on the reader's rows, into an array of the job's type and number of samples. */
bool hp_job_write_array(hp_job *job, const hp_strided *array);

/* Plans a result that is the input itself: upright, and with integers left as integers. The job
 * must have been opened with `recipe`, which this changes. */
bool hp_job_plan_as_stored(hp_job *job, hp_recipe *recipe);

/* Whether a planned job would only write its input again, in the same format. An input that is
 * `replaced` is then better left as it is. */
bool hp_job_changes_nothing(const hp_job *job);

/* The recipe's options for writing, with --lossless implied by a lossless input unless --quality
 * is given. */
hp_write_options hp_job_write_options(const hp_job *job);

/* The least rank at which the first axis of a planned job's output counts items. */
int hp_job_batch_rank(const hp_job *job);

/* The shape of a planned job's output as a reader of it would state it: C, H, W for an image. */
hp_dims hp_job_output_dims(const hp_job *job);

#endif
