/* The stages that a pipeline is made of. Each function appends one or more, and
 * fails only if there is no memory. What it is given must last until the pipeline has run. */
#ifndef HP_PIPELINE_STAGES_H
#define HP_PIPELINE_STAGES_H

#include "codecs/reader.h"
#include "codecs/writer.h"
#include "cpu/kernels.h"
#include "pipeline/scheduler.h"

/* A pipeline starts with an open reader, with a whole tensor in memory, or with a fill plan.
 * `cropped` is as for hp_stages_add_ycbcr, and needs a reader of block rows with no `recolour`. */
bool hp_stages_add_reader(hp_pipeline *pipeline, hp_reader *reader, const hp_kernels *kernels,
                          bool cropped, hp_error *error);
bool hp_stages_add_tensor(hp_pipeline *pipeline, const hp_view *whole, hp_error *error);

/* Makes the reader's tensor from its block rows or, if `cropped`, a tensor of what is wanted. */
bool hp_stages_add_ycbcr(hp_pipeline *pipeline, const hp_reader *reader, const hp_kernels *kernels,
                         bool cropped, hp_error *error);

/* Runs `count` plans on the CPU, a stage each unless they fuse. If `whole` is not NULL, the last of
 * them writes to that tensor and ends the pipeline. */
bool hp_stages_add_plans(hp_pipeline *pipeline, const hp_plan *plans, int count,
                         const hp_kernels *kernels, const hp_view *whole, hp_error *error);

/* Cuts wide samples into parts that plans can move, or joins those again (see plan/opaque.h).
 * `out` is the tensor that results. */
bool hp_stages_add_opaque_copy(hp_pipeline *pipeline, const hp_tensor *out, hp_error *error);

/* Stores fp32 samples in the opaque type of `out`, by value. */
bool hp_stages_add_encoding(hp_pipeline *pipeline, const hp_tensor *out, hp_error *error);

/* Ends the pipeline with an open writer. */
bool hp_stages_add_writer(hp_pipeline *pipeline, hp_writer *writer, hp_error *error);

/* Ends it with a consumer, which gets the rows in order and on one thread at a time. It gets at
 * least `least_rows` at once, except at the end of an item. */
bool hp_stages_add_consumer(hp_pipeline *pipeline, hp_row_consumer *consumer, int64_t least_rows,
                            hp_error *error);

#endif
