#include "cmd/batch/unit.h"

#include <stdlib.h>

#include "cmd/memory.h"
#include "pipeline/dict.h"
#include "pipeline/pages.h"
#include "pipeline/split.h"

cli_unit *cli_unit_new(cli_batch *batch, const cli_input *input, cli_unit *container)
{
    cli_unit *unit = cli_need(malloc(sizeof *unit));
    *unit = (cli_unit){
        .batch = batch, .input = input, .container = container, .bytes = HP_EMPTY_BUFFER};
    unit->replaced = container ? container->replaced : input->replaced;
    if (container) {
        unit->tar = container->tar;
        unit->stamp = container->stamp;
        unit->output = container->output;
        unit->joint = container->joint;
    }
    return unit;
}

void cli_unit_free(cli_unit *unit)
{
    if (unit->tar)
        unit->tar->free_member(&unit->member);
    if (unit->frames)
        hp_frames_close(unit->frames);
    free(unit->frame);
    free(unit->bytes.data);
    hp_arena_free(&unit->arena);
    free(unit);
}

bool cli_unit_with_job(cli_unit *unit, bool (*work)(cli_unit *unit, void *context), void *context)
{
    hp_recipe recipe = *unit->batch->recipe;
    hp_job job;
    job.error = (hp_error){0};
    unit->recipe = &recipe;
    unit->job = &job;
    bool ok = work(unit, context);
    if (!ok && unit->outcome != CLI_TOO_SMALL)
        cli_unit_fail(unit, *unit->error.text ? &unit->error : &job.error);
    if (unit->opened)
        hp_job_close(&job);
    unit->recipe = NULL;
    unit->job = NULL;
    return ok;
}

static int admit(void *context, int64_t bytes)
{
    cli_unit *unit = context;
    return hp_work_queue_admit(unit->worker, bytes);
}

static void advance(void *context, double done)
{
    cli_unit *unit = context;
    cli_progress_advance(&unit->batch->progress, &unit->share, done);
}

static bool is_too_small(const cli_unit *unit)
{
    const hp_reader *reader = &unit->job->reader;
    const int64_t *least = unit->batch->min_size;
    hp_shape shape = reader->tensor.shape;
    if (reader->flat && reader->dims.rank >= 2)
        shape = (hp_shape){.w = reader->dims.size[reader->dims.rank - 1],
                           .h = reader->dims.size[reader->dims.rank - 2]};
    bool turned = hp_job_orientation(unit->job) > 4;
    return (turned ? shape.h : shape.w) < least[HP_AXIS_W] ||
           (turned ? shape.w : shape.h) < least[HP_AXIS_H];
}

bool cli_unit_may_be_too_small(const cli_unit *unit)
{
    return cli_batch_has(unit->batch, CLI_MIN_SIZE) && unit->kind == CLI_UNIT_PICTURE &&
           (unit->container || cli_stamp_of(unit->input->path).known);
}

bool cli_unit_open(cli_unit *unit)
{
    hp_job *job = unit->job;
    if (unit->opened)
        return true;
    if (unit->input->fault)
        return hp_fail(&unit->error, "%s", unit->input->fault);
    hp_source source = cli_input_source(unit->input);
    source.replaced = unit->replaced;
    unit->opened = true;
    if (!hp_job_open(job, unit->recipe, source))
        return false;
    unit->input_format = job->reader.format;
    if (is_too_small(unit)) {
        unit->outcome = CLI_TOO_SMALL;
        return false;
    }
    if (!unit->worker)
        return true;
    unit->watcher = (hp_watcher){admit, unit->container ? NULL : advance, unit,
                                 hp_work_queue_usual_threads(unit->worker)};
    job->watcher = &unit->watcher;
    hp_shape shape = job->reader.tensor.shape;
    if (unit->batch->count == 1 && !unit->container)
        unit->batch->progress.megapixels = (double)hp_shape_count(&shape) / (double)shape.c / 1e6;
    return true;
}

bool cli_unit_plan(cli_unit *unit, const hp_codec *format)
{
    const cli_batch *batch = unit->batch;
    hp_job *job = unit->job;
    if (unit->planned || !cli_unit_open(unit))
        return unit->planned;
    cli_destination destination = batch->destination;
    if (unit->tar) /* a member keeps its format, even on a pipe */
        destination.kind = CLI_TO_FILE;
    format = format ? format : cli_output_format(&destination, job->reader.format);
    if (cli_batch_has(batch, CLI_SPLIT))
        return unit->planned = hp_split_plan(job, format, &unit->stored);
    /* A recipe whose serial is 0 has been changed for this unit alone. */
    unit->planned = batch->plans && unit->worker && unit->recipe->serial
                        ? hp_plan_cache_plan(&batch->plans[unit->worker->thread], job, format)
                        : hp_job_plan(job, format);
    if (unit->planned)
        unit->stored = job->chain.tensor.type;
    return unit->planned;
}

bool cli_unit_write(const cli_unit *unit, hp_job *job, hp_output *output)
{
    const hp_model *model = unit->batch->model;
    return model ? hp_dict_write_job(model, job, output) : hp_job_write(job, NULL, output);
}

bool cli_unit_encode(cli_unit *unit)
{
    hp_output output = hp_output_to_buffer(&unit->bytes, unit->output);
    if (!cli_unit_plan(unit, NULL))
        return false;
    unit->format = unit->job->format;
    if (!unit->replaced || !hp_pages_change_nothing(unit->job))
        return cli_unit_write(unit, unit->job, &output);
    return hp_job_drain(unit->job, NULL, 1) &&
           hp_output_write(&output, unit->member.bytes, unit->member.size, &unit->error);
}

cli_record cli_unit_record(const cli_unit *unit, const cli_input *input, const char *output,
                           const hp_job *job)
{
    cli_record record = cli_record_of(input, output, CLI_DONE);
    cli_record_set_result(&record, job);
    record.recipe = unit->batch->recipe_key;
    record.input = unit->stamp;
    return record;
}

cli_record *cli_unit_new_records(cli_unit *unit, int64_t count)
{
    unit->record_count = count;
    return unit->records = cli_new(&unit->arena, count, cli_record);
}

bool cli_unit_fail(cli_unit *unit, const hp_error *error)
{
    unit->outcome = CLI_NOT_DONE;
    if (error != &unit->error)
        unit->error = *error;
    if (error->file)
        unit->error.file = cli_text(&unit->arena, "%s", error->file);
    unit->record_count = 0;
    return false;
}
