#include "cmd/batch/attempt_split.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "cmd/batch/attempt_check.h"
#include "cmd/batch/attempt_write.h"
#include "cmd/batch/resume.h"
#include "cmd/inputs/parts.h"
#include "cmd/memory.h"
#include "pipeline/split.h"

typedef struct {
    cli_attempt *whole;
    const hp_codec *format; /* of the input */
    pthread_mutex_t lock;   /* of the whole attempt's arena */
    bool *written;          /* for each item */
} splitting;

/* An item has an attempt of its own, whose job only holds an error. */
static void start_item(const splitting *split, int64_t index, cli_attempt *item)
{
    *item = (cli_attempt){.batch = split->whole->batch, .recipe = split->whole->recipe};
    item->input = cli_item_input(split->whole->input, index, split->format, &item->arena);
    if (!cli_attempt_name_output(item, split->format))
        cli_out_of_memory();
}

/* Hands the item's error on to `error`, which outlasts the item's texts. */
static bool end_item(splitting *split, cli_attempt *item, bool ok, hp_error *error)
{
    const hp_error *own = &item->job.error;
    if (!ok && own->file) {
        *error = *own;
        hp_error unused;
        pthread_mutex_lock(&split->lock);
        error->file = cli_need(hp_arena_print(&split->whole->arena, &unused, "%s", own->file));
        pthread_mutex_unlock(&split->lock);
    } else if (!ok) {
        hp_error_set(error, NULL, "item %" PRId64 ": %.470s", item->input->part->item, own->text);
    }
    json_decref(item->recalled);
    hp_arena_free(&item->arena);
    return ok;
}

static bool adopt_error(cli_attempt *item, const hp_job *job)
{
    item->job.error = job->error;
    return false;
}

static bool write_item(void *context, int64_t index, hp_job *job)
{
    splitting *split = context;
    cli_attempt item;
    cli_file file = {0};
    start_item(split, index, &item);
    bool ok = cli_attempt_spares_inputs(&item) &&
              cli_attempt_open_output(&item, &file, &item.job.error) &&
              (hp_job_write(job, NULL, &file.output) || adopt_error(&item, job)) &&
              cli_attempt_commit(&item, &file);
    split->written[index] = ok && file.final_path;
    cli_file_close(&file);
    if (ok && item.batch->manifest)
        split->whole->result->lines[index] = cli_attempt_line(&item, job);
    return end_item(split, &item, ok, &job->error);
}

static bool write_items(splitting *split)
{
    cli_attempt *self = split->whole, item;
    for (int64_t i = 0; self->batch->manifest && i < self->items; i++)
        cli_result_add_line(self->result, NULL);
    split->written = cli_need(calloc(self->items, sizeof *split->written));
    bool ok = hp_split_run(&self->job, write_item, split);
    for (int64_t i = 0; !ok && i < self->items; i++) {
        if (!split->written[i])
            continue;
        start_item(split, i, &item);
        unlink(item.output.path);
        end_item(split, &item, true, NULL);
    }
    free(split->written);
    return ok;
}

static bool check_item(void *context, int64_t index, hp_job *job)
{
    splitting *split = context;
    cli_attempt item = {.batch = split->whole->batch, .recipe = split->whole->recipe};
    item.input = cli_item_input(split->whole->input, index, split->format, &item.arena);
    bool ok =
        hp_job_drain(job, NULL, 1) ? cli_attempt_compare(&item, job) : adopt_error(&item, job);
    return end_item(split, &item, ok, &job->error);
}

static bool check_items(splitting *split)
{
    cli_attempt *self = split->whole;
    cli_manifest_index *expected = &self->batch->expected;
    /* A pipe's format is not known before it is opened, so its line is found by its place. */
    cli_manifest_entries lines = cli_manifest_index_find_all(expected, self->input->name);
    const char *first =
        lines.count
            ? lines.at[0]->name
            : cli_item_input(self->input, 0, cli_input_format(self->input), &self->arena)->name;
    if (!cli_attempt_plan_like_line(self, first))
        return false;
    split->format = self->job.reader.format;
    if (hp_split_run(&self->job, check_item, split))
        return true;
    /* One message is enough, so the items that were not reached are not called missing. */
    for (int64_t i = 0; i < lines.count; i++)
        lines.at[i]->met = true;
    return false;
}

static bool can_skip(splitting *split)
{
    cli_attempt *self = split->whole, item;
    bool good = true;
    for (int64_t i = 0; good && i < self->items; i++) {
        start_item(split, i, &item);
        good = cli_resume_judge(&item, split->format) == CLI_SKIPPED;
        if (good && self->batch->manifest && !cli_batch_has(self->batch, CLI_DRY_RUN))
            cli_result_add_line(self->result, cli_resume_line_of_skip(&item));
        end_item(split, &item, true, NULL);
    }
    if (!good)
        cli_result_drop_lines(self->result);
    return good;
}

static bool list_items(splitting *split)
{
    cli_attempt *self = split->whole, item;
    bool ok = true;
    for (int64_t i = 0; ok && i < self->items; i++) {
        start_item(split, i, &item);
        cli_result_add_line(self->result, cli_need(strdup(item.output.path)));
        ok = end_item(split, &item, cli_attempt_spares_inputs(&item), &self->job.error);
    }
    return ok;
}

cli_outcome cli_attempt_split(cli_attempt *self)
{
    const cli_batch *batch = self->batch;
    splitting split = {self, .lock = PTHREAD_MUTEX_INITIALIZER};
    if (cli_batch_has(batch, CLI_CHECK))
        return check_items(&split) ? CLI_DONE : CLI_NOT_DONE;
    if (!cli_attempt_open(self))
        return CLI_NOT_DONE;
    split.format = self->job.reader.format;
    if (!cli_attempt_plan(self, cli_output_format(&batch->destination, split.format)))
        return CLI_NOT_DONE;
    if (cli_batch_has(batch, CLI_SKIP_EXISTING) && can_skip(&split))
        return CLI_SKIPPED;
    if (cli_batch_has(batch, CLI_DRY_RUN) ? list_items(&split) : write_items(&split))
        return CLI_DONE;
    cli_result_drop_lines(self->result);
    return CLI_NOT_DONE;
}
