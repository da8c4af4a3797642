#include "cmd/task.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "cmd/bench.h"
#include "cmd/common.h"
#include "cmd/messages.h"
#include "cmd/store.h"
#include "io/peek.h"

typedef struct {
    cli_batch *batch;
    hp_hand *hand;
    const cli_input *input;
    const char *output; /* NULL until it is known */
    hp_recipe recipe;   /* the batch's, which a check adapts to its line */
    hp_job job;
    bool opened;
    hp_watcher watcher;
    cli_share share;
    json_t *recalled; /* the earlier line of a skipped input */
    hp_arena arena;
} task;

static bool has(const task *self, int option)
{
    return self->batch->common[option].text;
}

static int admit(void *context, int64_t bytes)
{
    task *self = context;
    return hp_crew_admit(self->hand, bytes);
}

static void advance(void *context, double done)
{
    task *self = context;
    cli_progress_advance(&self->batch->progress, &self->share, done);
}

/* A blank at the end of a list's line cannot be seen, in the list or in the message. */
static bool point_out_blank(const char *path, hp_error *error)
{
    hp_error cause = *error;
    if (path && *path && strchr(" \t", path[strlen(path) - 1]) && access(path, F_OK) != 0)
        hp_error_set(error, cause.file, "%.400s; its name ends in a blank", cause.text);
    return false;
}

static bool open_input(task *self)
{
    self->opened = true;
    if (!hp_job_open(&self->job, &self->recipe, self->input->path))
        return point_out_blank(self->input->path, &self->job.error);
    self->watcher = (hp_watcher){admit, advance, self};
    self->job.watcher = self->batch->bench_runs ? NULL : &self->watcher;
    hp_shape shape = self->job.reader.tensor.shape;
    if (self->batch->count == 1)
        self->batch->progress.megapixels = (double)hp_shape_count(&shape) / (double)shape.c / 1e6;
    return true;
}

static bool name_output(task *self, hp_format input_format)
{
    self->output = cli_output_path(&self->batch->destination, self->input->name, input_format,
                                   &self->arena, &self->job.error);
    return self->output != NULL;
}

static bool check_not_an_input(task *self)
{
    cli_batch *batch = self->batch;
    const char *output = self->output, *path = self->input->path;
    struct stat status;
    bool dash = strcmp(output, "-") == 0;
    if (has(self, CLI_FORCE) || (dash ? fstat(STDOUT_FILENO, &status) : stat(output, &status)) != 0)
        return true;
    bool own = path && hp_output_replaces(output, path);
    for (int i = 0; batch->steps && i < self->recipe.step_count; i++) {
        const hp_array *side_input = batch->steps[i].side_input;
        own |= side_input && hp_output_replaces(output, side_input->file);
    }
    if (!own && !(S_ISREG(status.st_mode) && cli_inputs_include(batch->inputs, &status)))
        return true;
    return hp_fail_at(&self->job.error, dash ? "standard output" : output,
                      "the output would replace %s input; name another, or add --force",
                      own ? "its own" : "another");
}

/* Most files go where the thread's last one went, and making sure of that costs a system call for
 * each part of the path. */
static bool make_directories(task *self)
{
    static _Thread_local char last[256];
    if (self->batch->destination.kind != CLI_TO_DIRECTORY)
        return true;
    size_t length = strrchr(self->output, '/') + 1 - self->output;
    if (strlen(last) == length && memcmp(last, self->output, length) == 0)
        return true;
    if (!hp_output_make_directories(self->output, &self->job.error))
        return false;
    if (length < sizeof last)
        *(char *)mempcpy(last, self->output, length) = '\0';
    return true;
}

static bool write_file(task *self)
{
    const cli_batch *batch = self->batch;
    hp_job *job = &self->job;
    if (!open_input(self))
        return false;
    hp_format format = cli_output_format(&batch->destination, job->reader.format);
    if (batch->destination.kind == CLI_TO_NOWHERE)
        return cli_bench(job, batch->bench_runs, format, NULL);
    if (!name_output(self, job->reader.format) || !check_not_an_input(self))
        return false;
    if (batch->bench_runs)
        return make_directories(self) && cli_bench(job, batch->bench_runs, format, self->output);
    return hp_job_plan(job, format) && make_directories(self) &&
           hp_job_write(job, NULL, self->output);
}

/* Inputs that are batches themselves may differ in length, and the header needs their sum. */
static int64_t count_items(task *self)
{
    cli_batch *batch = self->batch;
    if (self->job.dims.rank < 4)
        return batch->count;
    int64_t *first = batch->first_items = cli_reallocate(NULL, batch->count + 1, sizeof *first);
    first[0] = 0;
    for (int64_t i = 0; i < batch->count; i++) {
        int64_t items = hp_stack_items(&self->job);
        const char *path = batch->chosen[i]->path;
        struct stat status; /* a pipe cannot be read twice, and has to be like the first */
        if (i > self->hand->index && strcmp(path, "-") != 0 && stat(path, &status) == 0 &&
            S_ISREG(status.st_mode)) {
            hp_job other;
            if (hp_job_open(&other, &self->recipe, path) && hp_job_plan(&other, self->job.format))
                items = hp_stack_items(&other);
            hp_job_close(&other);
        }
        first[i + 1] = hp_min(first[i] + items, HP_TOO_LARGE);
    }
    return first[batch->count];
}

/* The first input that can be planned decides the stack's shape. */
static bool open_stack(task *self)
{
    cli_batch *batch = self->batch;
    if (!batch->stack_open)
        hp_crew_wait_turn(self->hand);
    if (!batch->stack_open && !batch->stack_lost)
        batch->stack_open = check_not_an_input(self) &&
                            hp_stack_open(&batch->stack, self->output, count_items(self),
                                          has(self, CLI_SQUEEZE), &self->job);
    return batch->stack_open;
}

static bool wait_to_stack(void *context)
{
    task *self = context;
    hp_crew_wait_turn(self->hand);
    return self->batch->progress.counts[CLI_NOT_DONE] == 0;
}

static bool add_to_stack(task *self)
{
    cli_batch *batch = self->batch;
    hp_job *job = &self->job;
    self->output = batch->destination.path;
    hp_error_set(&job->error, self->output, "the stack could not be written");
    if (batch->stack_lost || !open_input(self) || !hp_job_plan(job, batch->destination.format) ||
        !open_stack(self))
        return false;
    int64_t index = self->hand->index;
    const int64_t *first = batch->first_items;
    if (hp_stack_items(job) != (first ? first[index + 1] - first[index] : 1))
        return hp_fail(&job->error,
                       "its result has %" PRId64
                       " items, unlike the stack's first; to join batches "
                       "of any length, name only files, with a batch first",
                       hp_stack_items(job));
    hp_stack_place place = {first ? first[index] : index, wait_to_stack, self};
    return hp_stack_put(&batch->stack, job, &place);
}

static bool plan_like(task *self, const cli_record *record)
{
    hp_recipe *recipe = &self->recipe;
    bool integers = hp_type_is_integer(record->type);
    recipe->format = record->format;
    recipe->depth = integers ? 8 * hp_type_bytes(record->type) : 0;
    /* Stating a layout that it has anyway would refuse an array that is no image. */
    bool usual = record->layout == HP_LAYOUT_CHW && recipe->input_layout != HP_LAYOUT_HWC;
    recipe->layout = usual ? HP_LAYOUT_UNSTATED : record->layout;
    if (!open_input(self) || !hp_job_plan(&self->job, record->format))
        return false;
    /* If the steps do not lead to that type by themselves, it came from --dtype. */
    if (self->job.chain.tensor.type == record->type || recipe->dtype_given ||
        strcmp(self->input->path, "-") == 0 || !self->job.reader.input.regular)
        return true;
    recipe->dtype_given = true;
    recipe->dtype = record->type;
    hp_job_close(&self->job);
    return open_input(self) && hp_job_plan(&self->job, record->format);
}

static bool check(task *self)
{
    hp_job *job = &self->job;
    const char *manifest = cli_input_name(self->batch->common[CLI_CHECK].text);
    cli_record *record = cli_records_find(&self->batch->expected, self->input->name);
    if (!record)
        return hp_fail(&job->error, "%.200s has no line for it, by the name %.200s", manifest,
                       self->input->name);
    record->met = true;
    if (record->format == HP_FORMAT_NONE)
        return hp_fail(&job->error, "%.200s has no digest for it, since it failed then", manifest);
    if (!plan_like(self, record) || !hp_job_drain(job, NULL, 1))
        return false;
    return strcmp(job->digest.text, record->digest.text) == 0 ||
           hp_fail(&job->error, "its digest differs: %s, but %.200s has %s", job->digest.text,
                   manifest, record->digest.text);
}

/* With a manifest, an output counts only if a line says what it holds. */
static bool can_skip(task *self, hp_format input_format)
{
    cli_batch *batch = self->batch;
    struct stat status;
    if (has(self, CLI_STACK) ? !batch->stack_skipped
                             : stat(self->output, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    if (!batch->manifest)
        return true;
    const cli_record *record = cli_records_find(&batch->manifest->earlier, self->input->name);
    if (!record || record->format == HP_FORMAT_NONE ||
        record->format != cli_output_format(&batch->destination, input_format))
        return false;
    return has(self, CLI_DRY_RUN) ||
           (self->recalled = cli_manifest_recall(batch->manifest, record));
}

static cli_outcome skip(task *self)
{
    if (has(self, CLI_DRY_RUN) || (has(self, CLI_STACK) && self->hand->index > 0))
        return CLI_SKIPPED;
    /* A run that was replacing this output may have been killed. */
    const char *leftover = hp_temporary_name(self->output, &self->arena, &self->job.error);
    if (leftover)
        hp_temporary_clear(leftover);
    return CLI_SKIPPED;
}

static bool rehearse(task *self)
{
    const char *path = self->input->path;
    struct stat status;
    bool is_file = strcmp(path, "-") == 0 || (stat(path, &status) == 0 && !S_ISDIR(status.st_mode));
    /* Opening what is no file gives the error of a real run. */
    return is_file ? check_not_an_input(self) : open_input(self);
}

static cli_outcome work(task *self)
{
    if (has(self, CLI_SKIP_EXISTING) || has(self, CLI_DRY_RUN)) {
        hp_format format = hp_peek_format(self->input->path);
        if (!name_output(self, format))
            return CLI_NOT_DONE;
        if (has(self, CLI_SKIP_EXISTING) && can_skip(self, format))
            return skip(self);
    }
    bool ok = has(self, CLI_DRY_RUN) ? rehearse(self)
              : has(self, CLI_CHECK) ? check(self)
              : has(self, CLI_STACK) ? add_to_stack(self)
                                     : write_file(self);
    return ok ? CLI_DONE : CLI_NOT_DONE;
}

static void tell_of_failure(task *self)
{
    /* One error of the output is enough for a whole stack. */
    const char *file = self->job.error.file;
    bool of_stack = has(self, CLI_STACK) && file && self->output &&
                    (strcmp(file, self->output) == 0 || strcmp(file, "standard output") == 0);
    if (!of_stack || !atomic_exchange(&self->batch->stack_lost, true))
        cli_say_error(self->input->path, &self->job.error);
}

static void tell_of_success(const task *self, cli_outcome outcome)
{
    const hp_job *job = &self->job;
    const char *path = self->input->path, *input = path ? cli_input_name(path) : "fill";
    if (self->opened && !has(self, CLI_QUIET))
        cli_say_warnings(path, &job->warnings);
    if (!has(self, CLI_VERBOSE))
        return;
    if (outcome == CLI_SKIPPED)
        cli_say("%s: skipped, since %s exists", input, self->output);
    else if (has(self, CLI_CHECK))
        cli_say("%s: matches", input);
    else if (!self->opened)
        cli_say("%s -> %s", input, self->output);
    else if (self->output)
        cli_say("%s -> %s: %s %s %s", input, self->output, hp_format_name(job->format),
                hp_type_name(job->chain.tensor.type), hp_dims_text(&job->dims).text);
}

static char *line_of(task *self, cli_outcome outcome)
{
    if (has(self, CLI_DRY_RUN)) {
        bool listed = outcome == CLI_DONE && (self->hand->index == 0 || !has(self, CLI_STACK));
        return listed ? cli_need(strdup(self->output)) : NULL;
    }
    if (!self->batch->manifest)
        return NULL;
    if (outcome == CLI_SKIPPED)
        return cli_json_line(cli_line_of_skip(self->input, self->output, self->recalled));
    return cli_json_line(outcome == CLI_DONE
                             ? cli_line_of_result(self->input, self->output, &self->job)
                             : cli_line_of_failure(self->input, NULL, &self->job.error));
}

cli_outcome cli_task_run(cli_batch *batch, hp_hand *hand, char **line)
{
    task self = {.batch = batch,
                 .hand = hand,
                 .input = batch->chosen[hand->index],
                 .recipe = *batch->recipe};
    cli_outcome outcome = work(&self);
    if (outcome == CLI_NOT_DONE)
        tell_of_failure(&self);
    else
        tell_of_success(&self, outcome);
    *line = line_of(&self, outcome);
    if (self.opened)
        hp_job_close(&self.job);
    hp_arena_free(&self.arena);
    cli_progress_count(&batch->progress, self.share, outcome);
    return outcome;
}
