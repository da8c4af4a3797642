#include "cmd/batch/units.h"

#include <fcntl.h>
#include <malloc.h>
#include <stdlib.h>
#include <unistd.h>

#include "cmd/batch/attempt_run.h"
#include "cmd/batch/container.h"
#include "cmd/batch/stack.h"
#include "cmd/batch/stats.h"
#include "cmd/files/same_file.h"
#include "cmd/manifest/line.h"
#include "cmd/memory.h"
#include "cmd/term/messages.h"

/* Where the next unit comes from. */
typedef struct {
    cli_batch *batch;
    int64_t index;            /* among the chosen inputs */
    cli_container *container; /* that input, while its parts are being read */
} feed;

bool cli_batch_is_stacking(const cli_batch *batch)
{
    return cli_batch_has(batch, CLI_STACK) && !cli_batch_has(batch, CLI_CHECK) &&
           !cli_batch_has(batch, CLI_DRY_RUN) && !batch->stack_skipped;
}

static void *next_unit(void *context)
{
    feed *self = context;
    cli_batch *batch = self->batch;
    if (self->index == batch->count)
        return NULL;
    const cli_input *input = batch->chosen[self->index];
    cli_unit *unit = cli_need(malloc(sizeof *unit));
    *unit = (cli_unit){.index = self->index, .result = CLI_NO_RESULT};
    if (!self->container && cli_batch_is_container(batch, input))
        self->container = cli_container_open(batch, input);
    if (self->container)
        cli_container_read(self->container, unit);
    else
        unit->input = input;
    if (!self->container || unit->kind == CLI_UNIT_END) {
        self->container = NULL;
        self->index++;
    }
    return unit;
}

static cli_outcome refuse_link(cli_attempt *attempt, const char *link)
{
    hp_error_set(&attempt->job.error, NULL,
                 "it is a link to %.300s, which cannot be followed in one pass; make the archive "
                 "with tar --dereference --hard-dereference",
                 link);
    return CLI_NOT_DONE;
}

/* About what a unit holds until its turn. The queue limits the number of files by itself. */
static int64_t bytes_held(const cli_unit *unit)
{
    enum { LINE_BYTES = 512, HEADER_BYTES = 4096 };
    if (unit->container && unit->kind == CLI_UNIT_END)
        return (int64_t)sizeof(cli_container) + unit->container->result.line_count * LINE_BYTES;
    return unit->result.bytes.size + unit->member.size + unit->result.line_count * LINE_BYTES +
           (unit->container ? HEADER_BYTES : 0);
}

static void *run_unit(void *context, hp_worker *worker)
{
    cli_batch *batch = ((feed *)context)->batch;
    cli_unit *unit = worker->unit;
    if (unit->kind == CLI_UNIT_INPUT) {
        cli_attempt attempt;
        cli_attempt_start(&attempt, batch, worker, unit->input, &unit->result);
        if (unit->container)
            attempt.output = unit->container->attempt.output;
        const char *link = unit->member.link;
        cli_attempt_end(&attempt, link ? refuse_link(&attempt, link) : cli_attempt_work(&attempt));
        free(unit->frame);
        free(unit->member.bytes);
        unit->member.bytes = NULL;
        unit->member.size = 0;
    }
    worker->result_bytes = bytes_held(unit);
    return unit;
}

static void list_output(const cli_batch *batch, const char *path)
{
    if (cli_batch_has(batch, CLI_NULL))
        fwrite(path, 1, strlen(path) + 1, stdout);
    else
        cli_print_line(path);
}

/* An input's place in a stack is known only when all before it have ended. */
static void number_line(cli_batch *batch, char **text)
{
    json_t *line = cli_need(json_loads(*text, 0, NULL));
    int64_t items = cli_manifest_line_set_index(line, batch->stacked_items);
    batch->stacked_items = hp_min(batch->stacked_items + items, HP_TOO_LARGE);
    free(*text);
    *text = cli_json_line(line);
}

static void record_line(cli_batch *batch, const cli_result *result, char **line)
{
    bool stack = cli_batch_has(batch, CLI_STACK);
    if (cli_batch_has(batch, CLI_DRY_RUN)) {
        if (!stack || batch->stacked_items++ == 0)
            list_output(batch, *line);
        return;
    }
    if (stack && result->outcome != CLI_NOT_DONE)
        number_line(batch, line);
    cli_manifest_add(batch->manifest, *line, result->fresh);
}

/* Puts a result into what the whole batch makes, if it makes one thing. */
static void gather_result(cli_batch *batch, cli_unit *unit)
{
    if (cli_batch_has(batch, CLI_STATS))
        cli_batch_add_to_stats(batch, unit->input, &unit->result);
    else if (cli_batch_is_stacking(batch) && batch->has_parts)
        cli_batch_append_to_stack(batch, unit->input, &unit->result);
    else if (cli_batch_is_stacking(batch))
        cli_batch_keep_in_stack(batch, unit->index);
}

static void end_unit(void *context, void *returned)
{
    cli_batch *batch = ((feed *)context)->batch;
    cli_unit *unit = returned;
    cli_result *result = &unit->result;
    if (unit->kind == CLI_UNIT_INPUT && result->outcome == CLI_DONE)
        gather_result(batch, unit);
    if (unit->kind == CLI_UNIT_END)
        cli_container_end(unit->container, unit);
    else if (unit->container)
        cli_container_end_part(unit->container, unit);
    for (int64_t i = 0; i < result->line_count; i++)
        record_line(batch, result, &result->lines[i]);
    cli_result_free(result);
    hp_arena_free(&unit->arena);
    free(unit);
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

static bool stacks_into_pipe(const cli_batch *batch)
{
    const char *path = batch->destination.target.path;
    struct stat status;
    return batch->destination.kind == CLI_TO_STREAM ||
           (cli_batch_is_stacking(batch) && stat(path, &status) == 0 &&
            (!S_ISREG(status.st_mode) ||
             cli_target_replaces(CLI_STANDARD_OUTPUT, (hp_source){.path = path})));
}

void cli_batch_run_units(cli_batch *batch)
{
    const hp_engine *engine = &batch->recipe->engine;
    int64_t count = batch->has_parts ? INT64_MAX : batch->count;
    if (count > 1) {
        keep_buffers(batch);
        batch->plans = cli_need(calloc(engine->threads, sizeof *batch->plans));
    }
    hp_work_queue_run(&(hp_work_list){.count = count,
                                      .pool = engine->pool,
                                      .threads = engine->threads,
                                      .most_at_once = most_at_once(batch, count),
                                      .takes_turns = stacks_into_pipe(batch),
                                      .next = next_unit,
                                      .work = run_unit,
                                      .end = end_unit,
                                      .context = &(feed){batch}});
    for (int i = 0; batch->plans && i < engine->threads; i++)
        hp_plan_cache_free(&batch->plans[i]);
    free(batch->plans);
}
