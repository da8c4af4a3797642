#include "cmd/batch/bench.h"

#include <stdio.h>

#include "measure/bench.h"

bool cli_bench(hp_job *job, int runs, const hp_codec *format, hp_output *output)
{
    const hp_engine *engine = &job->recipe->engine;
    hp_timing timing;
    if (!hp_bench_run(job, runs, format, output, &timing))
        return false;
    printf("{\"median_ms\":%.4f,\"min_ms\":%.4f,", timing.median_ms, timing.min_ms);
    if (engine->gpu)
        printf("\"transfer_ms\":%.4f,\"device\":\"cuda:%d\",", timing.transfer_ms,
               engine->gpu->index);
    else
        printf("\"device\":\"cpu\",");
    printf("\"isa\":\"%s\",\"threads\":%d}\n", engine->kernels->name, engine->threads);
    return true;
}
