#include "pipeline/stack.h"

#include "codecs/array/spans.h"

int64_t hp_stack_items(const hp_job *job)
{
    return job->dims.rank >= hp_job_batch_rank(job) ? job->dims.size[0] : 1;
}

hp_dims hp_stack_item_dims(const hp_job *job)
{
    const hp_dims *dims = &job->dims;
    hp_layout layout = job->recipe->layout ? job->recipe->layout : job->recipe->read.layout;
    bool one_channel = dims->rank == 2 && !job->chain.grid[HP_AXIS_W];
    if (one_channel && layout == HP_LAYOUT_HWC)
        return (hp_dims){3, {dims->size[0], dims->size[1], 1}};
    if (one_channel)
        return (hp_dims){3, {1, dims->size[0], dims->size[1]}};
    hp_dims item = {0};
    for (int axis = dims->rank >= hp_job_batch_rank(job); axis < dims->rank; axis++)
        item.size[item.rank++] = dims->size[axis];
    return item;
}

static int64_t item_bytes(const hp_stack *stack)
{
    return hp_dims_count(&stack->item) * hp_type_bytes(stack->type);
}

static const hp_output *items_output(const hp_stack *stack)
{
    return stack->spool ? stack->spool : stack->output;
}

hp_dims hp_stack_dims(const hp_stack *stack, int64_t items)
{
    hp_dims dims = {0};
    for (int axis = -1; axis < stack->item.rank; axis++) {
        int64_t size = axis < 0 ? items : stack->item.size[axis];
        if (!stack->squeeze || size != 1)
            dims.size[dims.rank++] = size;
    }
    return dims;
}

static bool write_header(hp_stack *stack, int64_t items, hp_error *error)
{
    hp_dims dims = hp_stack_dims(stack, items);
    stack->output->position = 0;
    return stack->format->bare ||
           stack->format->write_header(stack->output, stack->type, &dims, &stack->options, error);
}

bool hp_stack_start(hp_stack *stack, int64_t items, hp_job *job)
{
    stack->format = job->format;
    stack->options = job->recipe->write;
    stack->type = job->chain.tensor.type;
    stack->item = hp_stack_item_dims(job);
    int64_t most = HP_TOO_LARGE / 2 / hp_max(item_bytes(stack), 1);
    bool ok = stack->spool || write_header(stack, hp_min(items, most), &job->error);
    stack->start = stack->output->position;
    return ok;
}

static bool check_fit(const hp_stack *stack, hp_job *job)
{
    hp_dims item = hp_stack_item_dims(job);
    hp_type type = job->chain.tensor.type;
    if (!hp_dims_equal(&item, &stack->item))
        return hp_fail(&job->error,
                       "its result has shape %s, but the stack's first has %s; make them alike "
                       "with resize, crop, pad or --channels",
                       hp_dims_text(&item).text, hp_dims_text(&stack->item).text);
    return type == stack->type ||
           hp_fail(&job->error,
                   "its result is %s, but the stack's first is %s; add --dtype, in place of any "
                   "--keep-type",
                   hp_type_name(type), hp_type_name(stack->type));
}

/* One job's share of the stack. */
typedef struct {
    const hp_output *output;
    const hp_stack_place *place;
    int64_t start, samples;
    bool must_wait, wanted;
} part;

static bool write_rows(void *context, const hp_view *view, hp_range rows, hp_error *error)
{
    part *own = context;
    if (own->must_wait)
        own->wanted = own->place->wait(own->place->context);
    own->must_wait = false;
    return !own->wanted || hp_spans_write(own->output, own->start, own->samples, view, rows, error);
}

bool hp_stack_put(const hp_stack *stack, hp_job *job, const hp_stack_place *place)
{
    const hp_tensor *tensor = &job->chain.tensor;
    if (!check_fit(stack, job))
        return false;
    part own = {.output = items_output(stack),
                .place = place,
                .start = stack->start + place->first_item * item_bytes(stack),
                .samples = hp_dims_count(&job->dims),
                .must_wait = !items_output(stack)->seekable,
                .wanted = true};
    hp_row_consumer consumer = {write_rows, &own};
    return hp_job_drain(job, &consumer, hp_spans_least_written(tensor, own.must_wait));
}

bool hp_stack_close_gaps(hp_stack *stack, const hp_range *kept, int64_t count, hp_error *error)
{
    int64_t items = 0, bytes = item_bytes(stack);
    for (int64_t i = 0; i < count; i++)
        items += kept[i].end - kept[i].first;
    /* A header for fewer items is never longer, so it overwrites none of them. */
    bool ok = write_header(stack, items, error);
    for (int64_t i = 0; ok && i < count; i++)
        ok =
            hp_output_copy(stack->output, items_output(stack), stack->start + kept[i].first * bytes,
                           (kept[i].end - kept[i].first) * bytes, error);
    return ok && hp_output_truncate(stack->output, error);
}
