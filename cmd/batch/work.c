#include "cmd/batch/work.h"

#include <fcntl.h>
#include <inttypes.h>
#include <malloc.h>
#include <stdlib.h>
#include <unistd.h>

#include "cmd/batch/joint.h"
#include "cmd/batch/resume.h"
#include "cmd/batch/sink.h"
#include "cmd/batch/source.h"
#include "cmd/memory.h"
#include "cmd/term/messages.h"

static void tell_of_success(const cli_unit *unit)
{
    const cli_batch *batch = unit->batch;
    const hp_job *job = unit->job;
    const char *label = cli_input_label(unit->input);
    const char *input = label ? cli_input_name(label) : "fill";
    bool skipped = unit->outcome == CLI_SKIPPED;
    if (unit->opened && unit->outcome == CLI_DONE)
        cli_say_warnings(label, &job->warnings);
    if (!cli_batch_has(batch, CLI_VERBOSE))
        return;
    if (unit->outcome == CLI_TOO_SMALL)
        cli_say("%s: left out, since it is too small", input);
    else if (unit->output_count && cli_batch_has(batch, CLI_SPLIT))
        cli_say("%s: %s%" PRId64 " file%s in %s", input,
                skipped ? "skipped, since it has its " : "", unit->output_count,
                unit->output_count == 1 ? "" : "s", batch->destination.path);
    else if (skipped)
        cli_say("%s: skipped, since %s exists", input, unit->output);
    else if (!unit->output)
        cli_say("%s: %s", input, batch->sink->done ? batch->sink->done : "done");
    else if (!unit->planned)
        cli_say("%s -> %s", input, unit->output);
    else
        cli_say("%s -> %s: %s %s %s", input, unit->output, job->format->name,
                hp_type_name(job->chain.tensor.type), hp_dims_text(&job->dims).text);
}

static bool claim(cli_unit *unit)
{
    return !unit->batch->sink->claim || unit->batch->sink->claim(unit);
}

static bool enter(cli_unit *container)
{
    if (!claim(container))
        return cli_unit_fail(container, &container->error);
    if (container->outcome == CLI_SKIPPED)
        tell_of_success(container);
    /* A dry run knows all that it will list. */
    return container->outcome == CLI_DONE &&
           !(container->joint && cli_batch_has(container->batch, CLI_DRY_RUN));
}

static bool is_wanted(const cli_unit *container)
{
    return !(container->joint && container->joint->lost);
}

static bool work_on_picture(cli_unit *unit, void *context)
{
    (void)context;
    const cli_batch *batch = unit->batch;
    if (!unit->container && (batch->manifest || cli_batch_has(batch, CLI_SKIP_EXISTING)))
        unit->stamp = cli_stamp_of(unit->input->path);
    bool ok = claim(unit) && (unit->outcome == CLI_SKIPPED || batch->sink->work(unit));
    if (ok && unit->planned && unit->outcome == CLI_DONE && batch->manifest &&
        !unit->record_count && !cli_batch_has(batch, CLI_DRY_RUN))
        *cli_unit_new_records(unit, 1) =
            cli_unit_record(unit, unit->input, unit->output, unit->job);
    if (ok || unit->outcome == CLI_TOO_SMALL)
        tell_of_success(unit);
    return ok;
}

static void *run_unit(void *context, hp_worker *worker)
{
    (void)context;
    cli_unit *unit = worker->unit;
    unit->worker = worker;
    if (unit->kind == CLI_UNIT_PICTURE) {
        cli_unit_with_job(unit, work_on_picture, NULL);
        free(unit->frame);
        free(unit->member.bytes);
        unit->frame = unit->member.bytes = NULL;
        unit->member.size = 0;
    }
    if (unit->kind != CLI_UNIT_CONTAINER && !unit->container)
        cli_progress_end_file(&unit->batch->progress, unit->share, unit->outcome);
    /* About what the unit holds until its turn. */
    worker->result_bytes = (int64_t)sizeof *unit + unit->bytes.size + unit->member.size +
                           unit->record_count * (int64_t)sizeof(cli_record);
    return unit;
}

/* A container that has been read is counted and recorded through its parts. */
static void record(cli_unit *unit, bool say_error)
{
    cli_batch *batch = unit->batch;
    if (say_error)
        cli_say_error(cli_input_label(unit->input), &unit->error);
    bool dry = cli_batch_has(batch, CLI_DRY_RUN);
    if (unit->kind == CLI_UNIT_PICTURE || unit->outcome != CLI_DONE || (dry && unit->output))
        batch->progress.counts[unit->outcome]++;
    if (!batch->manifest || dry)
        return;
    if (unit->outcome == CLI_NOT_DONE || unit->outcome == CLI_TOO_SMALL)
        *cli_unit_new_records(unit, 1) = cli_resume_record_without_result(unit);
    for (int64_t i = 0; i < unit->record_count; i++)
        if (unit->joint && unit->joint->holds_lines && unit->outcome != CLI_SKIPPED)
            cli_joint_hold(unit->joint, &unit->records[i]);
        else
            cli_manifest_add(batch->manifest, &unit->records[i]);
}

static void check_not_empty(cli_unit *container)
{
    if (container->number || !container->tar || container->outcome != CLI_DONE ||
        (container->joint && container->joint->lost))
        return;
    hp_error_set(&container->error, NULL, "it holds no image (an error under --strict)");
    if (container->batch->recipe->strict)
        cli_unit_fail(container, &container->error);
    else
        cli_warn(container->input->path, "it holds no image");
}

static void end_unit(void *context, void *returned)
{
    cli_batch *batch = ((cli_source *)context)->batch;
    cli_unit *unit = returned;
    if (unit->kind == CLI_UNIT_CONTAINER)
        check_not_empty(unit);
    if (batch->sink->end_in_order)
        batch->sink->end_in_order(unit);
    /* An output that is lost gets one message, and a container's failure stands for its parts'. */
    if (!unit->joint || !unit->joint->lost) {
        record(unit, unit->outcome == CLI_NOT_DONE);
    } else if (!unit->container && unit->kind != CLI_UNIT_OTHER) {
        cli_unit_fail(unit, &unit->joint->error);
        record(unit, !unit->joint->told);
        unit->joint->told = true;
    }
    if (unit->container)
        cli_progress_advance(&batch->progress, &unit->container->share, unit->progress);
    else if (unit->kind == CLI_UNIT_CONTAINER)
        cli_progress_end_file(&batch->progress, unit->share, unit->outcome);
    cli_unit_free(unit);
}

static void *next_unit(void *source)
{
    return cli_source_next(source);
}

/* Left alone, the allocator hands each file's buffers back to the system, and the next file pays
 * to fault them in again. A large file's buffers still go back. The limits are higher for parts,
 * which are held whole. */
static void keep_buffers(const cli_batch *batch)
{
#ifdef M_MMAP_THRESHOLD
    mallopt(M_MMAP_THRESHOLD, batch->has_parts ? 32 << 20 : 4 << 20);
    mallopt(M_TRIM_THRESHOLD, batch->has_parts ? 64 << 20 : 16 << 20);
#else
    (void)batch;
#endif
}

/* How many inputs can be worked on at once with the descriptors that the process may still open. */
static int most_at_once(const cli_batch *batch, int64_t count)
{
    enum { PER_INPUT = 3, SHARED = 4 }; /* input, output and a spare; the stack's */
    int64_t wanted = hp_min(count, batch->recipe->engine.threads) * PER_INPUT + SHARED;
    int64_t limit = sysconf(_SC_OPEN_MAX), unused = 0;
    for (int fd = 0; count > 1 && fd < limit && unused < wanted; fd++)
        unused += fcntl(fd, F_GETFD) < 0;
    return (int)hp_max((unused - SHARED) / PER_INPUT, 1);
}

void cli_batch_work(cli_batch *batch)
{
    const hp_engine *engine = &batch->recipe->engine;
    int64_t count = batch->has_parts ? INT64_MAX : batch->count;
    if (count > 1) {
        keep_buffers(batch);
        batch->plans = cli_need(calloc(engine->threads, sizeof *batch->plans));
    }
    hp_work_queue_run(&(hp_work_list){
        .count = count,
        .pool = engine->pool,
        .threads = engine->threads,
        .most_at_once = most_at_once(batch, count),
        .takes_turns = batch->sink->takes_turns && batch->sink->takes_turns(batch),
        .next = next_unit,
        .work = run_unit,
        .end = end_unit,
        .context = &(cli_source){batch, batch->chosen, batch->count, enter, is_wanted}});
    for (int i = 0; batch->plans && i < engine->threads; i++)
        hp_plan_cache_free(&batch->plans[i]);
    free(batch->plans);
}
