#include "pipeline/pages.h"

#include <inttypes.h>
#include <stdlib.h>

static bool next_frame(hp_pages *pages, hp_error *error)
{
    free(pages->frame.owned);
    return hp_frames_next(&pages->frames, &pages->frame, error) &&
           (pages->frame.format || hp_fail(error, "the file has changed while it was being read"));
}

/* The input is opened a second time, which leaves the first job's reader as it is. */
static bool start(hp_pages *pages, hp_error *error)
{
    hp_reader *reader = &pages->first->reader;
    hp_source source = pages->first->source;
    if (!hp_frames_source_again(&reader->input, &source, error))
        return false;
    pages->started = true;
    return hp_frames_start(&pages->frames, source, &reader->options, error) &&
           next_frame(pages, error);
}

bool hp_pages_next(hp_pages *pages, const hp_recipe *recipe)
{
    hp_job *job = &pages->job;
    pages->index++;
    pages->open = (pages->started || start(pages, &job->error)) && next_frame(pages, &job->error);
    return pages->open && hp_job_open(job, recipe, pages->frame.source);
}

bool hp_pages_end_picture(hp_pages *pages, bool ok)
{
    hp_job *first = pages->first, *job = &pages->job;
    if (pages->open) {
        hp_warnings_add(&first->warnings, &job->warnings);
        hp_job_close(job);
    }
    pages->open = false;
    if (ok)
        return true;
    first->error = job->error;
    /* An error that names a file is about the output, and "out of memory" has to come first. */
    if (!job->error.file && !job->error.out_of_memory)
        hp_error_set(&first->error, NULL, "%s %" PRId64 " of %" PRId64 ": %.440s",
                     first->reader.compose ? "frame" : "page", pages->index + 1,
                     first->reader.pictures, job->error.text);
    return false;
}

void hp_pages_close(hp_pages *pages)
{
    free(pages->frame.owned);
    if (pages->started)
        hp_frames_close(&pages->frames);
}

/* Shows the caller's watcher one run, in place of a run for each picture. */
typedef struct {
    const hp_watcher *caller;
    const hp_sequence *sequence;
} progress;

static int admit(void *context, int64_t bytes)
{
    const hp_watcher *caller = ((const progress *)context)->caller;
    return caller->admit(caller->context, bytes);
}

static void advance(void *context, double done)
{
    const progress *self = context;
    if (self->caller->advance)
        self->caller->advance(self->caller->context, ((double)self->sequence->index + done) /
                                                         (double)self->sequence->count);
}

static bool write_picture(hp_job *job, const hp_view *from, hp_output *output)
{
    return output ? hp_job_write(job, from, output) : hp_job_drain(job, NULL, 1);
}

static bool write_further(hp_job *job, hp_output *output)
{
    hp_pages pages = {.first = job};
    hp_job *page = &pages.job;
    bool ok = true;
    while (ok && ++job->sequence->index < job->sequence->count) {
        ok = hp_pages_next(&pages, job->recipe);
        page->sequence = job->sequence;
        page->watcher = job->watcher;
        ok = ok && hp_job_plan(page, job->format) && write_picture(page, NULL, output);
        if (ok && job->recipe->digest)
            job->digest = hp_digest_join(job->digest, page->digest);
        hp_pages_end_picture(&pages, ok);
    }
    hp_pages_close(&pages);
    return ok;
}

bool hp_pages_write(hp_job *job, const hp_view *from, hp_output *output)
{
    hp_sequence sequence = {.count = job->reader.pictures};
    const hp_watcher *caller = job->watcher;
    hp_watcher watcher = {admit, advance, &(progress){caller, &sequence},
                          caller ? caller->usual_threads : 0};
    job->sequence = &sequence;
    job->watcher = caller ? &watcher : NULL;
    bool ok = write_picture(job, from, output) && write_further(job, output);
    if (sequence.state)
        sequence.release(sequence.state);
    job->sequence = NULL;
    job->watcher = caller;
    return ok;
}

/* Whether the input can be read to its end without --allow-truncated. */
static bool is_sound(const hp_job *job)
{
    hp_recipe exacting = *job->recipe;
    exacting.read.allow_truncated = false;
    hp_job trial;
    bool sound = hp_job_open(&trial, &exacting, job->source) && hp_job_plan(&trial, job->format) &&
                 hp_job_drain(&trial, NULL, 1);
    hp_job_close(&trial);
    return sound;
}

bool hp_pages_change_nothing(hp_job *job)
{
    /* Frames are all of one size, but a later page may be of a size that the steps do change. */
    int64_t count = job->reader.compose ? 1 : job->reader.pictures;
    hp_pages pages = {.first = job};
    bool unchanged = hp_job_changes_nothing(job);
    while (unchanged && pages.index + 1 < count) {
        unchanged = hp_pages_next(&pages, job->recipe) && hp_job_plan(&pages.job, job->format) &&
                    hp_job_changes_nothing(&pages.job);
        hp_pages_end_picture(&pages, true);
    }
    hp_pages_close(&pages);
    return unchanged && (!job->recipe->read.allow_truncated || is_sound(job));
}

bool hp_pages_digest_stored(hp_job *job, hp_recipe *recipe)
{
    const hp_recipe unplanned = *recipe;
    hp_pages pages = {.first = job};
    bool ok = hp_job_plan_as_stored(job, recipe) && hp_job_drain(job, NULL, 1);
    while (ok && pages.index + 1 < job->reader.pictures) {
        hp_recipe own = unplanned;
        ok = hp_pages_next(&pages, &own) && hp_job_plan_as_stored(&pages.job, &own) &&
             hp_job_drain(&pages.job, NULL, 1);
        if (ok)
            job->digest = hp_digest_join(job->digest, pages.job.digest);
        hp_pages_end_picture(&pages, ok);
    }
    hp_pages_close(&pages);
    return ok;
}
