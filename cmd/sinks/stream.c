/* The sink that writes frames one after another, each as soon as those before it are done. */
#include "cmd/batch/joint.h"
#include "cmd/batch/sink.h"

static bool begin(cli_batch *batch)
{
    return cli_joint_begin(batch, NULL);
}

static void end_in_order(cli_unit *unit)
{
    cli_joint *joint = unit->batch->joint;
    hp_error error;
    if (unit->outcome == CLI_DONE && !joint->lost &&
        !(cli_joint_open(joint, &error) &&
          hp_output_write(&joint->output.file.output, unit->bytes.data, unit->bytes.size, &error)))
        cli_joint_lose(joint, &error);
}

static bool finish(cli_batch *batch)
{
    cli_joint *joint = batch->joint;
    return cli_joint_finish(joint, !joint->output.file.open || cli_joint_commit(joint), NULL);
}

const cli_sink cli_stream_sink = {begin, cli_joint_claim, cli_unit_encode, end_in_order, finish};
