#include "pipeline/split.h"

#include <string.h>

#include "codecs/array/array_read.h"

/* The reader of an item, whose state is the task that has its rows. */
static bool copy_rows(hp_reader *reader, const hp_view *view, hp_range rows, hp_error *error)
{
    (void)error;
    const hp_work *work = reader->state;
    for (int64_t plane = 0; plane < hp_tensor_planes(&reader->tensor); plane++)
        for (int64_t y = rows.first; y < rows.end; y++)
            memcpy(hp_view_row(view, plane, y),
                   hp_view_row(&work->in, plane, work->needs.first + y),
                   hp_tensor_row_bytes(&reader->tensor));
    return true;
}

/* Plans the storing of item `index`. Only the arena of `item` is then to be freed. */
static bool plan_item(const hp_job *whole, const hp_recipe *recipe, int64_t index, hp_job *item)
{
    const hp_reader *input = &whole->reader;
    *item = (hp_job){
        .recipe = recipe, .source.replaced = whole->source.replaced, .chain = whole->chain};
    item->reader = (hp_reader){.format = input->format,
                               .options = input->options,
                               .tensor = input->tensor,
                               .dims = input->dims,
                               .lossless = input->lossless,
                               .description = input->description,
                               .read = copy_rows,
                               .least_rows = 1};
    hp_chain *chain = &item->chain;
    chain->description.matrix = hp_chain_matrix(chain, index);
    chain->tiled = NULL;
    chain->tensor.shape.n = 1;
    if (chain->rank == 4) /* rows of patches have no axis of channels either */
        chain->rank = chain->grid[HP_AXIS_W] ? 2 : 3;
    chain->plans = NULL;
    chain->count = chain->room = 0;
    chain->fork = NULL;
    chain->arena = &item->arena;
    chain->warnings = &item->warnings;
    return hp_job_plan_storing(item, whole->format, false);
}

bool hp_split_plan(hp_job *job, const hp_codec *format, hp_type *stored)
{
    job->format = format;
    if (!hp_reader_unflatten(&job->reader, &job->error) || !hp_job_plan_loading(job) ||
        !hp_job_plan_steps(job))
        return false;
    hp_job item;
    bool ok = plan_item(job, job->recipe, 0, &item);
    if (!ok)
        job->error = item.error;
    else
        job->dims = hp_job_output_dims(&item);
    *stored = item.chain.tensor.type;
    hp_arena_free(&item.arena);
    return ok;
}

typedef struct {
    hp_job whole;     /* a copy, which stays as it is while the job's own reader works */
    hp_recipe recipe; /* of the items */
    hp_item_taker take;
    void *context;
    pthread_mutex_t lock; /* of the warnings */
    hp_warnings warnings;
} splitter;

static bool run_item(void *state, const hp_work *work, hp_error *error)
{
    splitter *self = state;
    hp_job item;
    bool ok = plan_item(&self->whole, &self->recipe, work->index, &item);
    item.reader.tensor = work->in.tensor;
    item.reader.tensor.shape.n = 1;
    item.reader.state = (void *)work;
    ok = ok && self->take(self->context, work->index, &item);
    if (!ok)
        *error = item.error;
    pthread_mutex_lock(&self->lock);
    hp_warnings_add(&self->warnings, &item.warnings);
    pthread_mutex_unlock(&self->lock);
    hp_arena_free(&item.arena);
    return ok;
}

static void report(void *state, hp_warnings *warnings)
{
    const splitter *self = state;
    hp_warnings_add(warnings, &self->warnings);
}

bool hp_split_run(hp_job *job, hp_item_taker take, void *context)
{
    splitter self = {*job, *job->recipe, take, context, PTHREAD_MUTEX_INITIALIZER};
    hp_shape shape = job->chain.tensor.shape;
    self.recipe.engine.gpu = NULL; /* storing is little work, and gives the same bits anywhere */
    if (shape.n > 1)
        self.recipe.engine.threads = 1;
    hp_pipeline pipeline;
    if (!hp_job_start_pipeline(job, NULL, NULL, &pipeline))
        return false;
    hp_stage *stage = hp_pipeline_add_bands(&pipeline, shape, shape.h, &job->error);
    if (!stage)
        return false;
    stage->run = run_item;
    stage->report = report;
    stage->state = &self;
    job->format = NULL; /* so that further pages of the input count as left out */
    bool ok = hp_job_run_pipeline(job, &pipeline);
    job->format = self.whole.format;
    return ok;
}
