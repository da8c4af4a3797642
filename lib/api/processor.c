/* The calls that make all of a model's tensors.
 *
 * The shapes depend on every input, so all headers are read first. Each input is then opened again,
 * since a long list could not keep its files open, and is run straight into its place. */
#include <stdlib.h>

#include "api/chain.h"
#include "api/input_job.h"
#include "api/tensors.h"
#include "pipeline/dict.h"
#include "pipeline/work_queue.h"

/* What halfpix_entries_free frees. It lies in its own arena. */
typedef struct {
    halfpix_entry entries[HP_MAX_KEYS + 2];
    int64_t shapes[HP_MAX_KEYS + 1][2][HP_MAX_RANK];
    hp_arena arena;
} result;

typedef struct {
    hp_plan_cache plans; /* from the first round, for the second */
    hp_arena arena;
    halfpix_status status;
    hp_error error;
    hp_warnings warnings;
} input_state;

typedef struct {
    halfpix_context *context;
    hp_recipe recipe;
    const halfpix_input *inputs;
    input_state *states;
    hp_model_dict dict;
    bool measured;          /* the first round is over */
    _Atomic int64_t failed; /* some input that has failed, or the count; none after it is started */
} call;

static int admit(void *worker, int64_t bytes)
{
    return hp_work_queue_admit(worker, bytes);
}

static bool run_picture(call *self, hp_input_job *input, hp_worker *worker)
{
    hp_watcher watcher = {.admit = admit, .context = worker};
    hp_strided place = hp_dict_place(&self->dict, worker->index);
    if (!hp_input_job_fits(input, &place))
        return hp_fail(&input->job.error, "it changed while it was being read");
    input->job.watcher = &watcher;
    hp_dict_fill(&self->dict, worker->index);
    return hp_input_job_run(input, &place, false);
}

static void *measure_or_run(void *context, hp_worker *worker)
{
    call *self = context;
    int64_t index = worker->index;
    input_state *own = &self->states[index];
    if (index > self->failed || self->context->cancelled)
        return NULL;
    hp_input_job input;
    bool ok = hp_input_job_open(&input, self->context, &self->recipe, &self->inputs[index], false,
                                &own->plans) &&
              (self->measured ? run_picture(self, &input, worker)
                              : hp_dict_measure(&self->dict.pictures[index], self->dict.model,
                                                &input.job, &own->arena));
    hp_input_job_close(&input);
    own->warnings = input.job.warnings;
    if (!ok) {
        own->status = input.status;
        own->error = input.job.error;
        self->failed = index;
    }
    return own;
}

static hp_subject subject_of(const call *self, int64_t index)
{
    return index < 0 ? HP_NO_SUBJECT : (hp_subject){self->inputs[index].path, index, true};
}

static void report_failure(void *context, void *done)
{
    call *self = context;
    const input_state *own = done;
    if (own && own->status != HALFPIX_OK)
        hp_call_fail(self->context, own->status, subject_of(self, own - self->states), &own->error);
}

static bool run_round(call *self)
{
    const hp_engine *engine = &self->context->engine;
    hp_work_queue_run(&(hp_work_list){.count = self->dict.count,
                                      .pool = engine->pool,
                                      .threads = engine->threads,
                                      .most_at_once = HP_MAX_THREADS,
                                      .work = measure_or_run,
                                      .end = report_failure,
                                      .context = self});
    return hp_call_may_go_on(self->context) && self->context->status == HALFPIX_OK;
}

static bool make_dict(call *self, bool whole, hp_arena *arena)
{
    hp_model_dict *dict = &self->dict;
    hp_error error;
    int64_t culprit = -1;
    if (!run_round(self))
        return false;
    if (!hp_dict_lay_out(dict, &culprit, &error) || !hp_dict_allocate(dict, whole, arena, &error))
        return hp_call_fail(self->context, HALFPIX_BAD_INPUT, subject_of(self, culprit), &error);
    self->measured = true;
    for (int64_t i = 0; !whole && i < dict->count; i++)
        hp_dict_fill(dict, i);
    bool ok = !whole || run_round(self);
    for (int64_t i = 0; ok && whole && i < dict->count; i++)
        ok = hp_call_warn(self->context, subject_of(self, i), &self->states[i].warnings);
    return ok;
}

static void export_dict(const hp_model_dict *dict, result *made)
{
    for (int i = 0; i < dict->entries; i++) {
        const hp_strided *array = &dict->arrays[i];
        halfpix_entry *entry = &made->entries[i];
        *entry = (halfpix_entry){dict->names[i],
                                 hp_tensor_export(array->type, &array->dims, NULL,
                                                  made->shapes[i][0], made->shapes[i][1]),
                                 dict->keys[i] ? (int32_t)dict->keys[i]->form : HALFPIX_AS_TENSOR};
        entry->tensor.data = array->data;
    }
}

static bool check_counts(size_t count, const size_t *groups, size_t group_count, hp_error *error)
{
    if (count == 0 || count > INT32_MAX || (groups && group_count > INT32_MAX))
        return hp_fail(error, "a list needs from 1 to 2^31 - 1 pictures, and no more inner lists");
    size_t listed = groups ? 0 : count;
    for (size_t i = 0; groups && i < group_count; i++)
        listed += groups[i] <= count ? groups[i] : count + 1;
    return listed == count || hp_fail(error, "`groups` must add up to `count`");
}

static void run_call(call *self, bool whole, halfpix_entry **entries)
{
    hp_model_dict *dict = &self->dict;
    hp_arena scratch = {0}, kept = {0};
    hp_error error;
    result *made = hp_arena_zeroed(&kept, 1, sizeof *made, &error);
    self->states = hp_arena_zeroed(&scratch, dict->count, sizeof *self->states, &error);
    dict->pictures = hp_arena_alloc(&scratch, dict->count, sizeof *dict->pictures, &error);
    if (!made || !self->states || !dict->pictures) {
        hp_call_fail(self->context, HALFPIX_NO_MEMORY, HP_NO_SUBJECT, &error);
    } else if (make_dict(self, whole, &kept)) {
        export_dict(dict, made);
        made->arena = kept;
        kept = (hp_arena){0};
        *entries = made->entries;
    }
    for (int64_t i = 0; self->states && i < dict->count; i++) {
        hp_plan_cache_free(&self->states[i].plans);
        hp_arena_free(&self->states[i].arena);
    }
    hp_arena_free(&scratch);
    hp_arena_free(&kept);
}

static halfpix_status process(halfpix_context *context, const halfpix_chain *chain,
                              const halfpix_input *inputs, size_t count, const size_t *groups,
                              size_t group_count, bool whole, halfpix_entry **entries)
{
    hp_error error;
    if (entries)
        *entries = NULL;
    if (!hp_call_begin(context) || !hp_call_needs(context, chain, "chain") ||
        !hp_call_needs(context, inputs, "inputs") || !hp_call_needs(context, entries, "entries") ||
        !entries)
        return hp_call_end(context);
    const hp_model *model = hp_dict_model(&chain->recipe, &error);
    if (!model || !check_counts(count, groups, group_count, &error)) {
        hp_call_fail(context, model ? HALFPIX_BAD_ARGUMENT : HALFPIX_BAD_CHAIN, HP_NO_SUBJECT,
                     &error);
        return hp_call_end(context);
    }
    call self = {context, chain->recipe, inputs,
                 .dict = {model, NULL, (int64_t)count, groups, (int64_t)group_count},
                 .failed = (int64_t)count};
    self.recipe.layout = HP_LAYOUT_CHW;
    self.recipe.read.allow_truncated |= !whole; /* the start of a file will do */
    run_call(&self, whole, entries);
    return hp_call_end(context);
}

halfpix_status halfpix_process(halfpix_context *context, const halfpix_chain *chain,
                               const halfpix_input *inputs, size_t count, const size_t *groups,
                               size_t group_count, halfpix_entry **entries)
{
    return process(context, chain, inputs, count, groups, group_count, true, entries);
}

halfpix_status halfpix_process_describe(halfpix_context *context, const halfpix_chain *chain,
                                        const halfpix_input *inputs, size_t count,
                                        const size_t *groups, size_t group_count,
                                        halfpix_entry **entries)
{
    return process(context, chain, inputs, count, groups, group_count, false, entries);
}

void halfpix_entries_free(halfpix_entry *entries)
{
    if (!entries)
        return;
    hp_arena arena = ((result *)entries)->arena;
    hp_arena_free(&arena);
}
