/* The stages that a pipeline is made of. Each function appends to the pipeline. */
#ifndef HP_PIPELINE_STAGES_H
#define HP_PIPELINE_STAGES_H

#include "codecs/reader.h"
#include "codecs/writer.h"
#include "cpu/kernels.h"
#include "pipeline/scheduler.h"

/* A pipeline starts with a file, or with a whole tensor in memory, or with a fill plan. */
bool hp_stages_add_reader(hp_pipeline *pipeline, hp_reader *reader, hp_error *error);
bool hp_stages_add_tensor(hp_pipeline *pipeline, const hp_view *whole, hp_error *error);

/* Runs plans on the CPU. If `whole` is not NULL, the last of them fills it and ends the pipeline.
 */
bool hp_stages_add_plans(hp_pipeline *pipeline, const hp_plan *plans, int count,
                         const hp_kernels *kernels, const hp_view *whole, hp_error *error);

/* Cuts the rows of an opaque tensor into parts, or joins those; `out` is what comes of it. */
bool hp_stages_add_opaque_copy(hp_pipeline *pipeline, const hp_tensor *out, hp_error *error);

/* Ends the pipeline with an open writer. */
bool hp_stages_add_writer(hp_pipeline *pipeline, hp_writer *writer, hp_error *error);

/* Or with a consumer, which gets the rows in order: `least_rows` or more at once, but for an item's
 * last. */
bool hp_stages_add_consumer(hp_pipeline *pipeline, hp_row_consumer *consumer, int64_t least_rows,
                            hp_error *error);

#endif
