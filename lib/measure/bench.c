#include "measure/bench.h"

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

/* Does what hp_job_run_whole does, and empties the chain for the plans that follow. */
static bool run_whole(hp_job *job, const hp_view *from, hp_view *to)
{
    hp_chain *chain = &job->chain;
    if (chain->count == 0 && !chain->fork && from && !hp_type_is_opaque(chain->tensor.type)) {
        *to = *from;
        return true;
    }
    bool ok = hp_job_run_whole(job, from, to);
    chain->plans = NULL;
    chain->count = chain->room = 0;
    chain->fork = NULL;
    return ok;
}

/* What is timed: the steps, from the loaded input to the result. */
typedef struct {
    hp_job *job;
    const hp_codec *format;
    hp_chain loaded;
    bool pixels; /* the input stays interleaved, so the changes of layout are timed too */
    hp_view input, result;
    double *times;
    double transfer_ms; /* of the last run on a GPU, which its time leaves out */
} trial;

static bool time_runs(trial *bench, int runs)
{
    hp_job *job = bench->job;
    hp_chain *chain = &job->chain;
    const hp_recipe *shared = job->recipe;
    hp_recipe recipe = *shared;
    recipe.engine.transfer_ms = &bench->transfer_ms;
    job->recipe = &recipe;
    bool ok = true;
    for (int run = 0; ok && run < runs; run++) {
        hp_arena arena = {0};
        double start = now_ms();
        *chain = bench->loaded;
        chain->arena = &arena;
        ok = (!bench->pixels || hp_chain_convert(chain, HP_U8, false, &job->error)) &&
             hp_job_plan_steps(job) && hp_job_plan_storing(job, bench->format, !bench->pixels) &&
             run_whole(job, bench->input.data ? &bench->input : NULL, &bench->result);
        hp_arena_free(&arena);
        bench->times[run] = now_ms() - start - bench->transfer_ms;
        chain->arena = &job->arena;
    }
    job->recipe = shared;
    return ok;
}

static bool only_splits_bytes(const hp_chain *chain)
{
    const hp_plan *plan = chain->plans;
    return chain->count == 1 && plan->kind == HP_PLAN_CONVERT && plan->in.interleaved &&
           plan->in.type == HP_U8 && plan->out.type == HP_U8;
}

bool hp_bench_run(hp_job *job, int runs, const hp_codec *format, hp_output *output,
                  hp_timing *timing)
{
    double *times = hp_arena_alloc(&job->arena, runs, sizeof *times, &job->error);
    trial bench = {.job = job, .format = format, .times = times};
    if (!times || !hp_job_plan_loading(job))
        return false;
    bench.pixels = only_splits_bytes(&job->chain);
    if (bench.pixels) {
        job->chain.tensor = job->chain.plans->in;
        job->chain.count = 0;
    }
    if (job->reader.read && !run_whole(job, NULL, &bench.input))
        return false;
    bench.loaded = job->chain;

    /* An extra first run faults the result's pages in, and is not counted. */
    if (!time_runs(&bench, 1) || !time_runs(&bench, runs))
        return false;
    qsort(times, runs, sizeof *times, ascending);
    *timing =
        (hp_timing){(times[(runs - 1) / 2] + times[runs / 2]) / 2, times[0], bench.transfer_ms};
    return !output ||
           (hp_job_plan_storing(job, format, false) && hp_job_write(job, &bench.result, output));
}
