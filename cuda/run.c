#include "cuda/run.h"

#include "cuda/launchers.h"
#include "plan/opaque.h"

enum { VECTOR_BYTES = 16 }; /* the most that a kernel loads or stores at once */

static void (*const launchers[])(const hp_gpu_call *call) = {
    [HP_PLAN_CONVERT] = hp_launch_convert,     [HP_PLAN_REMAP] = hp_launch_remap,
    [HP_PLAN_TRANSPOSE] = hp_launch_transpose, [HP_PLAN_PATCHES] = hp_launch_patches,
    [HP_PLAN_TILE] = hp_launch_tile,           [HP_PLAN_STITCH] = hp_launch_stitch,
    [HP_PLAN_RESIZE] = hp_launch_resize,       [HP_PLAN_MIX] = hp_launch_mix,
    [HP_PLAN_EXACT] = hp_launch_exact,         [HP_PLAN_WARP] = hp_launch_warp,
    [HP_PLAN_POINT] = hp_launch_point,         [HP_PLAN_FILL] = hp_launch_fill,
};

/* Kernels count whether or not anyone reads the counters, which are cleared only for a reader. */
static unsigned long long *start_run(hp_gpu_queue *queue, int count, bool counted)
{
    if (queue->gpu->strain.exact)
        hp_queue_free_tables(queue);
    queue->runs++;
    int64_t bytes = count * (int64_t)sizeof(unsigned long long);
    unsigned long long *counters = hp_queue_buffer(queue, HP_BUFFER_TALLIES, bytes);
    if (counters && counted)
        hp_queue_check(queue, cudaMemsetAsync(counters, 0, bytes, queue->stream));
    return counters;
}

static void end_run(hp_gpu_queue *queue, const void *counters, int count, int64_t *tallies)
{
    hp_queue_trim_tables(queue);
    if (tallies)
        hp_queue_fetch(queue, counters, tallies, count * (int64_t)sizeof *tallies);
}

/* The last plan writes to `last`, or if that has no data to a buffer like the others. */
static void launch_plans(hp_gpu_queue *queue, const hp_plan *plans, int count,
                         unsigned long long *counters, hp_gpu_tensor last)
{
    hp_arena arena = {0};
    queue->result = count && plans->kind == HP_PLAN_FILL ? (hp_gpu_tensor){0} : queue->input;
    for (int i = 0; i < count && !queue->failed; i++) {
        hp_gpu_tensor in = queue->result;
        queue->result = i == count - 1 && last.data
                            ? last
                            : hp_queue_tensor(queue, HP_BUFFER_EVEN + i % 2, &plans[i].out);
        queue->plan = &plans[i];
        queue->plan_tables = 0;
        if (!queue->failed)
            launchers[plans[i].kind](
                &(hp_gpu_call){queue, &plans[i], in, queue->result, counters + i, &arena});
    }
    hp_arena_free(&arena);
}

void hp_queue_run(hp_gpu_queue *queue, const hp_plan *plans, int count, int64_t *tallies)
{
    unsigned long long *counters = start_run(queue, count, tallies);
    launch_plans(queue, plans, count, counters, (hp_gpu_tensor){0});
    end_run(queue, counters, count, tallies);
}

/* The array as kernels address it, if it lies as a buffer would. Otherwise that has no data. */
static hp_gpu_tensor in_place(const hp_gpu_array *given)
{
    const hp_strided *array = given->array;
    hp_gpu_tensor rows = hp_gpu_tensor_of(&given->tensor);
    hp_merged_axes axes;
    hp_strided_merge(array, &axes);
    if (!hp_type_is_opaque(array->type) && rows.pitch == rows.w && axes.size[0] == rows.samples &&
        axes.stride[0] == hp_type_bytes(array->type) && (uintptr_t)array->data % VECTOR_BYTES == 0)
        rows.data = array->data;
    return rows;
}

static void load(hp_gpu_queue *queue, const hp_gpu_work *work, unsigned long long *lost)
{
    if (work->host) {
        queue->input = hp_queue_tensor(queue, HP_BUFFER_INPUT, &work->host->tensor);
        hp_queue_send_tensor(queue, &queue->input, work->host);
        return;
    }
    queue->input = in_place(&work->input);
    if (queue->input.data)
        return;
    const hp_tensor *given = &work->input.tensor;
    hp_tensor tensor = hp_type_is_opaque(given->type) ? hp_opaque_cut(given) : *given;
    queue->input = hp_queue_tensor(queue, HP_BUFFER_INPUT, &tensor);
    hp_launch_gather(&(hp_gpu_call){queue, .out = queue->input, .tally = lost}, &work->input,
                     work->to_half);
}

void hp_queue_run_work(hp_gpu_queue *queue, const hp_gpu_work *work)
{
    unsigned long long *counters = start_run(queue, work->count + 1, work->tallies);
    if (!counters)
        return;
    load(queue, work, counters + work->count);
    hp_gpu_tensor last = work->count ? in_place(&work->result) : (hp_gpu_tensor){0};
    launch_plans(queue, work->plans, work->count, counters, last);
    if (!last.data && !queue->failed)
        hp_launch_scatter(&(hp_gpu_call){queue, .in = queue->result}, &work->result);
    end_run(queue, counters, work->count + 1, work->tallies);
}
