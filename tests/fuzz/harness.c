#include "tests/fuzz/harness.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

const char *fuzz_file(const uint8_t *data, size_t bytes)
{
    static int fd = -1;
    static char path[32];
    if (fd < 0) {
        fd = memfd_create("input", 0);
        snprintf(path, sizeof path, "/dev/fd/%d", fd);
    }
    if (ftruncate(fd, 0) != 0 || pwrite(fd, data, bytes, 0) != (ssize_t)bytes)
        abort();
    return path;
}

const char *fuzz_pipe(const uint8_t *data, size_t bytes)
{
    static int ends[2] = {-1};
    static char path[32];
    if (ends[0] >= 0)
        close(ends[0]);
    if (pipe(ends) != 0 || write(ends[1], data, bytes) != (ssize_t)bytes)
        abort();
    close(ends[1]);
    snprintf(path, sizeof path, "/dev/fd/%d", ends[0]);
    return path;
}

hp_recipe fuzz_recipe(const hp_step *steps, int step_count)
{
    const hp_kernels *tables[HP_MAX_KERNEL_TABLES];
    int count = hp_kernels_usable(tables);
    return (hp_recipe){.read.max_pixels = 1 << 16,
                       .orient = true,
                       .steps = steps,
                       .step_count = step_count,
                       .write.quality = 90,
                       .engine = {.kernels = tables[count - 1], .threads = 1}};
}

bool fuzz_write(const hp_recipe *recipe, hp_source source, const hp_codec *format,
                hp_output *output)
{
    hp_job job = {0};
    bool done = hp_job_open(&job, recipe, source) && hp_job_plan(&job, format) &&
                hp_job_write(&job, NULL, output);
    if (!done && !job.error.text[0])
        abort();
    hp_job_close(&job);
    return done;
}

void fuzz_job(const hp_recipe *recipe, const char *input, const hp_codec *format)
{
    hp_output output = hp_output_to_stream(open("/dev/null", O_WRONLY | O_CLOEXEC), "/dev/null");
    fuzz_write(recipe, hp_source_named(input), format, &output);
    close(output.fd);
}
