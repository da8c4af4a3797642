/* Jobs whose result goes to a caller's GPU memory. Unlike gpu_stage.h, nothing comes back. */
#ifndef HP_PIPELINE_GPU_JOB_H
#define HP_PIPELINE_GPU_JOB_H

#include "pipeline/job.h"

/* Loads the CUDA module and opens a session, or else returns NULL and says why it cannot. */
hp_gpu_session *hp_gpu_session_open(int index, int threads, hp_error *error);

typedef enum { HP_GPU_JOB_QUEUED, HP_GPU_JOB_BAD_INPUT, HP_GPU_JOB_GPU_FAILED } hp_gpu_job_outcome;

/* Does what hp_job_write_array does for an array on the GPU, as `thread` of a call that the
 * engine's session has begun. With `input_on_gpu`, the job's source is an array there too.
 *
 * The warnings that count samples would have to wait for the GPU, so only `strict` has them. */
hp_gpu_job_outcome hp_gpu_job_write_array(hp_job *job, bool input_on_gpu, const hp_strided *array,
                                          int thread);

#endif
