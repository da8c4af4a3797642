/* What the fuzz targets share: an input as a file, and a job run on it. */
#ifndef HP_TESTS_FUZZ_HARNESS_H
#define HP_TESTS_FUZZ_HARNESS_H

#include "pipeline/job.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes);

/* The path of a file in memory that holds these bytes, until the next call. */
const char *fuzz_file(const uint8_t *data, size_t bytes);

/* The same for a pipe, which holds up to FUZZ_PIPE_BYTES. */
enum { FUZZ_PIPE_BYTES = 64 << 10 };
const char *fuzz_pipe(const uint8_t *data, size_t bytes);

/* The command line's defaults, on one thread and with a pixel limit that keeps runs short. */
hp_recipe fuzz_recipe(const hp_step *steps, int step_count);

/* Runs the recipe on `source`, and returns whether it succeeded. Failing is fine, if it has a
 * message. */
bool fuzz_write(const hp_recipe *recipe, hp_source source, const hp_codec *format,
                hp_output *output);

/* The same for the file at the path `input`, with the output discarded. */
void fuzz_job(const hp_recipe *recipe, const char *input, const hp_codec *format);

#endif
