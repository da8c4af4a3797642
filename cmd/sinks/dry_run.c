/* The sink of --dry-run, which lets another claim its outputs, and prints their paths. */
#include <string.h>

#include "cmd/batch/joint.h"
#include "cmd/batch/sink.h"
#include "cmd/term/messages.h"
#include "cmd/term/streams.h"

static void list(const cli_batch *batch, const char *path)
{
    if (cli_batch_has(batch, CLI_NULL))
        fwrite(path, 1, strlen(path) + 1, cli_stdout);
    else
        cli_print_line(path);
}

/* For a missing file or a directory, opening it gives the error that a real run would. */
static bool look_for(cli_unit *unit, void *context)
{
    (void)context;
    const cli_input *input = unit->input;
    struct stat status;
    bool plain = input->part || input->standard_input ||
                 (stat(input->path, &status) == 0 && !S_ISDIR(status.st_mode));
    return (plain && !input->fault && !cli_unit_may_be_too_small(unit)) || cli_unit_open(unit);
}

static bool work(cli_unit *unit)
{
    return look_for(unit, NULL);
}

static void end_in_order(cli_unit *unit)
{
    bool own_joint = unit->joint && unit->joint != unit->batch->joint;
    if (unit->kind == CLI_UNIT_CONTAINER && unit->outcome == CLI_DONE && unit->joint)
        cli_unit_with_job(unit, look_for, NULL);
    for (int64_t i = 0; unit->outcome == CLI_DONE && i < unit->output_count; i++)
        list(unit->batch, unit->outputs[i].path);
    if (own_joint && unit->outcome == CLI_DONE)
        list(unit->batch, unit->output);
    if (own_joint) {
        cli_joint_free(unit->joint);
        unit->joint = NULL;
    }
}

static bool finish(cli_batch *batch)
{
    /* An archive is written even if it has no member. */
    bool empty = batch->destination.tar && batch->joint && !batch->joint->skipped &&
                 !batch->inputs->incomplete;
    if (batch->joint && (batch->progress.counts[CLI_DONE] || empty))
        list(batch, batch->joint->output.path);
    return true;
}

const cli_sink *cli_dry_run_sink(const cli_sink *real)
{
    static cli_sink sink;
    sink =
        (cli_sink){real->begin, real->claim, work, end_in_order, finish, "to do", .prints = true};
    return &sink;
}
