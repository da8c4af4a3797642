/* The stages that run plans on the CPU. */
#include <stdatomic.h>
#include <string.h>

#include "cpu/cpu.h"
#include "cpu/join.h"
#include "cpu/point/fusion.h"
#include "cpu/resize/vertical_first.h"
#include "cpu/tiles/stitch_canvas.h"
#include "pipeline/stages.h"

enum { TASKS_PER_THREAD = 4 }; /* between whole tensors; more than one evens out their speeds */

typedef struct {
    hp_cpu_plan cpu;
    bool *unread; /* optional; per output row of an item: the next plan skips it */
    hp_cpu_accumulator accumulator;
    hp_cpu_canvas canvas;
    _Atomic int64_t tally;
} plan_state;

/* Runs those of the band's rows that will be read. */
static int64_t run_band(const plan_state *state, hp_band band)
{
    if (!state->unread)
        return hp_cpu_run(&state->cpu, &band);
    for (int64_t y = band.rows.first, end = band.rows.end; y < end;) {
        band.rows.first = y;
        while (y < end && !state->unread[y])
            y++;
        band.rows.end = y;
        while (y < end && state->unread[y])
            y++;
        if (band.rows.end > band.rows.first)
            hp_cpu_run(&state->cpu, &band);
    }
    return 0;
}

static bool run_bands(void *context, const hp_work *work, hp_error *error)
{
    (void)error;
    plan_state *state = context;
    int64_t height = state->cpu.plan->out.shape.h, tally = 0;
    for (int64_t item = work->makes.first / height; item * height < work->makes.end; item++) {
        hp_range rows = {hp_max(work->makes.first - item * height, 0),
                         hp_min(work->makes.end - item * height, height)};
        tally += run_band(state, (hp_band){&work->in, &work->out, item, rows, work->scratch});
    }
    state->tally += tally;
    return true;
}

static void report_tally(void *context, hp_warnings *warnings)
{
    plan_state *state = context;
    hp_plan_warn(state->cpu.plan, state->tally, warnings);
}

static hp_stage *add_bands(hp_pipeline *pipeline, plan_state *state, bool from_whole, bool to_whole,
                           hp_error *error)
{
    const hp_plan *plan = state->cpu.plan;
    int64_t in_bytes = hp_mul(hp_pipeline_row_bytes(&plan->in), hp_tensor_rows(&plan->in)) /
                       hp_tensor_rows(&plan->out);
    /* A crop reads far less than its input, and its bands can be as tall as a copy's. */
    if (plan->kind == HP_PLAN_CONVERT)
        in_bytes = hp_pipeline_row_bytes(&plan->in);
    int64_t height =
        hp_pipeline_band_height(pipeline, hp_max(in_bytes, hp_pipeline_row_bytes(&plan->out)),
                                pipeline->band_bytes ? 1 : state->cpu.least_rows);
    int64_t tasks = pipeline->threads > 1 ? TASKS_PER_THREAD * pipeline->threads : 1;
    int64_t share = hp_div_up(hp_tensor_rows(&plan->out), tasks);
    if (!pipeline->band_bytes) {
        /* A whole tensor has no ring that a taller band would make larger. */
        int64_t for_output =
            hp_pipeline_band_height(pipeline, hp_pipeline_row_bytes(&plan->out), 1);
        height = hp_max(height, from_whole ? hp_min(for_output, share) : 1);
        height = hp_round_up(height, hp_max(state->cpu.least_rows, 1));
        height = hp_max(height, from_whole && to_whole ? share : 1);
    }

    hp_stage *stage = hp_pipeline_add_bands(pipeline, plan->out.shape, height, error);
    if (!stage)
        return NULL;
    for (hp_task *task = stage->tasks; task < stage->tasks + stage->task_count; task++)
        task->needs = hp_plan_needs(plan, task->makes);
    stage->run = run_bands;
    stage->report = report_tally;
    stage->whole_items = hp_plan_needs_whole_items(plan);
    return stage;
}

static bool run_accumulator(void *context, const hp_work *work, hp_error *error)
{
    (void)error;
    plan_state *state = context;
    int64_t height = state->cpu.plan->in.shape.h, item = work->needs.first / height;
    hp_range rows = {work->needs.first - item * height, work->needs.end - item * height};
    hp_cpu_accumulator_add(&state->accumulator,
                           &(hp_band){&work->in, &work->out, item, rows, work->scratch});
    return true;
}

static hp_stage *add_accumulator(hp_pipeline *pipeline, plan_state *state, hp_error *error)
{
    const hp_plan *plan = state->cpu.plan;
    if (!hp_cpu_accumulator_prepare(&state->accumulator, &state->cpu, pipeline->arena, error))
        return NULL;
    int64_t in_height = plan->in.shape.h, out_height = plan->out.shape.h;
    int64_t height = hp_pipeline_band_height(pipeline, hp_pipeline_row_bytes(&plan->in), HP_BLOCK);
    hp_stage *stage =
        hp_pipeline_add_bands(pipeline, plan->in.shape, hp_min(height, in_height), error);
    if (!stage)
        return NULL;
    for (hp_task *task = stage->tasks; task < stage->tasks + stage->task_count; task++) {
        int64_t item = task->needs.first / in_height;
        hp_range rows = {task->needs.first - item * in_height, task->needs.end - item * in_height};
        task->makes.first =
            item * out_height + hp_cpu_accumulator_finished(&state->accumulator, rows.first);
        task->makes.end =
            item * out_height + hp_cpu_accumulator_finished(&state->accumulator, rows.end);
    }
    stage->run = run_accumulator;
    stage->ordered = true;
    return stage;
}

static bool run_canvas(void *context, const hp_work *work, hp_error *error)
{
    (void)error;
    const plan_state *state = context;
    hp_cpu_canvas_add(&state->canvas, &work->in, work->needs);
    hp_cpu_canvas_write(&state->canvas, &work->out, work->makes);
    return true;
}

/* For each row of tiles, some tasks take it in, and then others write the rows that it finished.
 * Returns how many tasks that makes, and sets them unless `tasks` is NULL. */
static int64_t list_canvas_tasks(const hp_pipeline *pipeline, const hp_plan *plan, hp_task *tasks)
{
    const hp_tiling *down = &plan->stitch.tiling[HP_AXIS_H];
    int64_t in_band = hp_pipeline_band_height(pipeline, hp_pipeline_row_bytes(&plan->in), 1);
    int64_t out_band = hp_pipeline_band_height(pipeline, hp_pipeline_row_bytes(&plan->out), 1);
    int64_t per_row = plan->stitch.tiling[HP_AXIS_W].count * plan->in.shape.h;
    int64_t taken = 0, made = 0, count = 0;
    for (int64_t row = 1; taken < hp_tensor_rows(&plan->in); row++) {
        int64_t finished =
            row / down->count * down->side + hp_tiling_start(down, (int32_t)(row % down->count));
        for (; made < finished; count++) {
            hp_task task = {{0, 0}, {made, made}};
            if (taken < row * per_row) {
                task.needs = (hp_range){taken, hp_min(taken + in_band, row * per_row)};
                taken = task.needs.end;
            } else {
                made = task.makes.end = hp_min(made + out_band, finished);
            }
            if (tasks)
                tasks[count] = task;
        }
    }
    return count;
}

static hp_stage *add_canvas(hp_pipeline *pipeline, plan_state *state, hp_error *error)
{
    const hp_plan *plan = state->cpu.plan;
    if (!hp_cpu_canvas_prepare(&state->canvas, &state->cpu, pipeline->arena, error))
        return NULL;
    hp_stage *stage = hp_pipeline_add(pipeline, list_canvas_tasks(pipeline, plan, NULL), error);
    if (!stage)
        return NULL;
    list_canvas_tasks(pipeline, plan, stage->tasks);
    stage->run = run_canvas;
    stage->ordered = true;
    pipeline->held_bytes += hp_cpu_canvas_bytes(plan);
    return stage;
}

static hp_stage *add_plan(hp_pipeline *pipeline, plan_state *state, bool from_whole, bool to_whole,
                          hp_error *error)
{
    if (!from_whole && hp_cpu_is_strong_shrink(state->cpu.plan))
        return add_accumulator(pipeline, state, error);
    if (!from_whole && hp_cpu_canvas_is_smaller(state->cpu.plan))
        return add_canvas(pipeline, state, error);
    return add_bands(pipeline, state, from_whole, to_whole, error);
}

/* A shrink that does not antialias skips rows. The plan before it may skip them too, if it has no
 * tally and works a row at a time. */
static bool mark_unread_rows(plan_state *state, const hp_plan *next, hp_arena *arena,
                             hp_error *error)
{
    const hp_plan *plan = state->cpu.plan;
    bool by_rows = plan->kind == HP_PLAN_EXACT
                       ? plan->exact.rule == HP_EXACT_OPENCV_FIRST
                       : plan->kind == HP_PLAN_CONVERT && plan->in.type == plan->out.type &&
                             !plan->convert.clip;
    int64_t taps = next->kind == HP_PLAN_REMAP   ? 1
                   : next->kind == HP_PLAN_EXACT ? next->exact.taps.taps
                                                 : next->in.shape.h;
    if (!by_rows || taps * next->out.shape.h >= next->in.shape.h)
        return true;
    state->unread = hp_arena_alloc(arena, next->in.shape.h, sizeof(bool), error);
    if (!state->unread)
        return false;
    memset(state->unread, true, next->in.shape.h);
    for (int64_t y = 0; y < next->out.shape.h; y++) {
        hp_range read = hp_plan_needs(next, (hp_range){y, y + 1});
        memset(state->unread + read.first, false, read.end - read.first);
    }
    return true;
}

/* Prepares `state` for as many of `count` plans as can run as one, and may change those plans.
 * Returns how many, or 0 if memory runs out. */
static int prepare(plan_state *state, hp_plan *plans, int count, bool from_whole,
                   const hp_kernels *kernels, hp_arena *arena, hp_error *error)
{
    hp_plan joined;
    int at = hp_cpu_join(&joined, plans, count, !from_whole, arena, error) - 1;
    if (at < 0)
        return 0;
    plans[at] = joined;
    int fused = hp_cpu_prepare_fused(&state->cpu, plans + at, count - at, kernels, arena, error);
    int taken = at + fused;
    return fused && (taken == count || mark_unread_rows(state, &plans[taken], arena, error)) ? taken
                                                                                             : 0;
}

bool hp_stages_add_plans(hp_pipeline *pipeline, const hp_plan *plans, int count,
                         const hp_kernels *kernels, const hp_view *whole, hp_error *error)
{
    hp_arena *arena = pipeline->arena;
    hp_plan *copies = hp_arena_alloc(arena, count, sizeof *copies, error);
    if (!copies)
        return false;
    for (int i = 0; i < count; i++)
        copies[i] = plans[i];
    for (int done = 0; done < count;) {
        bool from_whole = !pipeline->last || pipeline->last->out.data;
        plan_state *state = hp_arena_zeroed(arena, 1, sizeof *state, error);
        int taken =
            state ? prepare(state, copies + done, count - done, from_whole, kernels, arena, error)
                  : 0;
        if (taken == 0)
            return false;
        done += taken;
        bool to_whole = whole && done == count;
        hp_stage *stage = add_plan(pipeline, state, from_whole, to_whole, error);
        if (!stage)
            return false;
        stage->state = state;
        stage->scratch_bytes = state->cpu.scratch_bytes;
        stage->out = to_whole ? *whole : (hp_view){.tensor = state->cpu.plan->out};
    }
    return true;
}
