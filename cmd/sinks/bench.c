/* The sink of --bench, which times one file and prints a line of JSON. */
#include "measure/bench.h"

#include "cmd/batch/sink.h"
#include "cmd/term/streams.h"
#include "options/values.h"

static bool claim(cli_unit *unit)
{
    return unit->batch->destination.kind == CLI_TO_NOWHERE || cli_files_sink.claim(unit);
}

static void print(const hp_engine *engine, const hp_timing *timing)
{
    cli_printf("{\"median_ms\":%.4f,\"min_ms\":%.4f,", timing->median_ms, timing->min_ms);
    if (engine->gpu)
        cli_printf("\"transfer_ms\":%.4f,\"device\":\"cuda:%d\",", timing->transfer_ms,
                   engine->gpu->index);
    else
        cli_printf("\"device\":\"cpu\",");
    cli_printf("\"isa\":\"%s\",\"threads\":%d}\n", engine->kernels->name, engine->threads);
}

static bool work(cli_unit *unit)
{
    cli_batch *batch = unit->batch;
    cli_output *output = unit->outputs;
    hp_job *job = unit->job;
    if (!cli_unit_open(unit))
        return false;
    job->watcher = NULL;
    int runs = (int)hp_arg_whole(&batch->command->shared[CLI_BENCH], 1, INT32_MAX, 0);
    hp_timing timing;
    bool ok = (!output || cli_output_open(output, batch, &unit->error)) &&
              hp_bench_run(job, runs, cli_output_format(&batch->destination, job->reader.format),
                           output ? &output->file.output : NULL, &timing);
    if (ok)
        print(&batch->recipe->engine, &timing);
    if (output) {
        ok = ok && cli_output_commit(output, batch, NULL, &unit->error);
        cli_file_close(&output->file);
    }
    return ok;
}

const cli_sink cli_bench_sink = {NULL, claim, work, .prints = true};
