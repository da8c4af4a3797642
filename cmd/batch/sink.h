/* A sink is what becomes of a batch's units: files, a stack, statistics and so on. Each is a file
 * in cmd/sinks/, and cmd/commands/run.c chooses one. Any function but `work` may be NULL. */
#ifndef HP_CMD_BATCH_SINK_H
#define HP_CMD_BATCH_SINK_H

#include "cmd/batch/unit.h"

struct cli_sink {
    /* Comes before all units, and may set the batch's `state` to memory from malloc. Returns false,
     * having said why, if the batch cannot run. */
    bool (*begin)(cli_batch *batch);

    /* Claims the unit's outputs and writes nothing, so a dry run can call it too. If they are up to
     * date, it sets the unit's outcome to CLI_SKIPPED. A container is claimed before its parts are
     * read. Any other unit is claimed on the thread that then works on it. */
    bool (*claim)(cli_unit *unit);

    /* Works on a picture that has been claimed and is not skipped. Threads call this side by side.
     * Like `claim`, it returns false with the cause in the unit's `error` or else in its job's. */
    bool (*work)(cli_unit *unit);

    /* Takes every unit, whatever its kind and outcome, in order and on one thread at a time. It may
     * still fail the unit, with cli_unit_fail. */
    void (*end_in_order)(cli_unit *unit);

    /* Comes after all units. Returns false, having said why, if the batch has failed as a whole. */
    bool (*finish)(cli_batch *batch);

    const char *done; /* what a picture's success is called, if not "done" */
    bool prints;      /* it writes lines to standard output, so a bar would be in the way */
    bool (*takes_turns)(const cli_batch *batch); /* whether `work` may wait for earlier units */
};

extern const cli_sink cli_files_sink, cli_stream_sink, cli_tar_sink, cli_stack_sink, cli_stats_sink,
    cli_check_sink, cli_bench_sink, cli_tensors_sink;

/* Returns the sink that lists what `real` would write. */
const cli_sink *cli_dry_run_sink(const cli_sink *real);

#endif
