/* Takes a job on to the further pages or frames of its input. Each is a job of its own, planned for
 * itself and closed before the next is opened, so that many take no more memory than one. */
#ifndef HP_PIPELINE_PAGES_H
#define HP_PIPELINE_PAGES_H

#include "codecs/frames.h"
#include "pipeline/job.h"

/* Set `first` to the open job of the first picture, and zero the rest. It stays where it is. */
typedef struct {
    hp_job *first;
    int64_t index; /* of the picture that `job` is for; 0 until there is one */
    hp_job job;
    hp_frames frames;
    hp_frame frame;
    bool started, open; /* whether `frames` and `job` are to be closed */
} hp_pages;

/* Opens `job` with `recipe` for the next picture, which must be among the reader's `pictures`.
 * Whether or not this succeeds, hp_pages_end_picture comes next. */
bool hp_pages_next(hp_pages *pages, const hp_recipe *recipe);

/* Closes `job`, and hands its warnings to the first job. Unless it is `ok`, it also hands over its
 * error, with the picture's number. Returns `ok`. */
bool hp_pages_end_picture(hp_pages *pages, bool ok);

void hp_pages_close(hp_pages *pages);

/* Writes every picture of a planned job that hp_job_carries_pictures to `output`, or drains them if
 * that is NULL. `from` is as for hp_job_write, for the first. The job's digest covers them all. */
bool hp_pages_write(hp_job *job, const hp_view *from, hp_output *output);

/* As hp_job_changes_nothing, but for every page. False also if a page cannot be planned, or if
 * --allow-truncated has damage to mend. */
bool hp_pages_change_nothing(hp_job *job);

/* Sets the digest of an open job to that of all of its input's pictures, each as
 * hp_job_plan_as_stored plans it. The job's `recipe` must ask for a digest and `every_picture`. */
bool hp_pages_digest_stored(hp_job *job, hp_recipe *recipe);

#endif
