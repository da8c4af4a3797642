#include "pipeline/bench.h"

#include <stdlib.h>
#include <time.h>

static double now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static int ascending(const void *a, const void *b)
{
    double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

/* Runs the chain's plans into `to`, which is allocated if it has no data yet, and empties the chain
 * for the plans that follow. */
static bool run_whole(hp_job *job, const hp_view *from, hp_view *to)
{
    hp_chain *chain = &job->chain;
    if (chain->count == 0 && from) {
        *to = *from;
        return true;
    }
    if (!to->data && !hp_view_alloc(to, &chain->tensor, hp_tensor_rows(&chain->tensor), &job->arena,
                                    &job->error))
        return false;
    hp_flow flow;
    bool ok = hp_job_start_flow(job, from, to, &flow) && hp_job_run_flow(job, &flow);
    chain->plans = NULL;
    chain->count = chain->room = 0;
    return ok;
}

bool hp_bench_run(hp_job *job, int runs, hp_format format, const char *path, hp_timing *timing)
{
    hp_chain *chain = &job->chain;
    hp_view input = {0}, result = {0};
    double *times = hp_arena_alloc(&job->arena, runs, sizeof *times, &job->error);
    if (!times || !hp_job_plan_loading(job))
        return false;
    if (job->reader.read && !run_whole(job, NULL, &input))
        return false;

    hp_chain loaded = *chain;
    /* An extra first run faults the result's pages in, and is not counted. */
    for (int run = -1; run < runs; run++) {
        hp_arena arena = {0};
        double start = now_ms();
        *chain = loaded;
        chain->arena = &arena;
        bool ok = hp_job_plan_steps(job) && hp_job_plan_storing(job, format, true) &&
                  run_whole(job, input.data ? &input : NULL, &result);
        hp_arena_free(&arena);
        times[hp_max(run, 0)] = now_ms() - start;
        chain->arena = &job->arena;
        if (!ok)
            return false;
    }
    qsort(times, runs, sizeof *times, ascending);
    *timing = (hp_timing){(times[(runs - 1) / 2] + times[runs / 2]) / 2, times[0]};
    return !path || (hp_job_plan_storing(job, format, false) && hp_job_write(job, &result, path));
}
