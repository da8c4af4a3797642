#include "cuda/run.h"

#include <time.h>

#include "cuda/launchers.h"
#include "cuda/transfer.h"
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

/* The data as kernels address it, if it is on the device and lies as a buffer would. Otherwise the
 * result has no `data`. */
static hp_gpu_tensor in_place(const hp_gpu_data *given)
{
    const hp_strided *array = given->array;
    if (!array)
        return (hp_gpu_tensor){0};
    hp_gpu_tensor rows = hp_gpu_tensor_of(&given->tensor);
    hp_merged_axes axes;
    hp_strided_merge(array, &axes);
    if (!hp_type_is_opaque(array->type) && rows.pitch == rows.w && axes.size[0] == rows.samples &&
        axes.stride[0] == hp_type_bytes(array->type) && (uintptr_t)array->data % VECTOR_BYTES == 0)
        rows.data = array->data;
    return rows;
}

static hp_gpu_tensor load(hp_gpu_queue *queue, const hp_gpu_work *work, unsigned long long *lost)
{
    const hp_gpu_data *input = &work->input;
    hp_gpu_tensor rows = in_place(input);
    if (input->host) {
        rows = hp_queue_tensor(queue, HP_BUFFER_INPUT, &input->host->tensor);
        hp_queue_send_tensor(queue, &rows, input->host);
    } else if (input->array && !rows.data) {
        const hp_tensor *given = &input->tensor;
        hp_tensor tensor = hp_type_is_opaque(given->type) ? hp_opaque_split(given) : *given;
        rows = hp_queue_tensor(queue, HP_BUFFER_INPUT, &tensor);
        hp_launch_gather(&(hp_gpu_call){queue, .out = rows, .tally = lost}, work);
    }
    return rows;
}

/* Takes `rows` through the plans, and returns their result. */
static hp_gpu_tensor launch_plans(hp_gpu_queue *queue, const hp_gpu_work *work, hp_gpu_tensor rows,
                                  unsigned long long *counters)
{
    hp_arena arena = {0};
    for (int i = 0; i < work->count && !queue->failed; i++) {
        const hp_plan *plan = queue->plan = &work->plans[i];
        hp_gpu_tensor out = i == work->count - 1 ? in_place(&work->result) : (hp_gpu_tensor){0};
        if (!out.data)
            out = hp_queue_tensor(queue, HP_BUFFER_EVEN + i % 2, &plan->out);
        queue->plan_tables = 0;
        if (!queue->failed)
            launchers[plan->kind](&(hp_gpu_call){queue, plan, rows, out, counters + i, &arena});
        rows = out;
    }
    hp_arena_free(&arena);
    return rows;
}

static void store(hp_gpu_queue *queue, const hp_gpu_data *result, hp_gpu_tensor rows)
{
    if (result->host)
        hp_queue_fetch_tensor(queue, &rows, result->host);
    else if (rows.data != result->array->data && !queue->failed)
        hp_launch_scatter(&(hp_gpu_call){queue, .in = rows}, result);
}

/* For work that is timed, waits for the stream and returns the time in milliseconds. */
static double mark_time(hp_gpu_queue *queue, const hp_gpu_work *work)
{
    struct timespec now = {0};
    if (work->transfer_ms && hp_queue_check(queue, cudaStreamSynchronize(queue->stream)))
        clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

void hp_queue_run(hp_gpu_queue *queue, const hp_gpu_work *work)
{
    if (queue->gpu->test_mode.exact)
        hp_queue_free_tables(queue);
    queue->runs++;

    /* Kernels always count, but the counters are cleared only if someone will read them. */
    int64_t bytes = (work->count + 1) * (int64_t)sizeof *work->tallies;
    unsigned long long *counters = hp_queue_buffer(queue, HP_BUFFER_TALLIES, bytes);
    if (!counters)
        return;
    if (work->tallies)
        hp_queue_check(queue, cudaMemsetAsync(counters, 0, bytes, queue->stream));

    double start = mark_time(queue, work);
    hp_gpu_tensor rows = load(queue, work, counters + work->count);
    double loaded = mark_time(queue, work);
    rows = launch_plans(queue, work, rows, counters);
    double computed = mark_time(queue, work);
    store(queue, &work->result, rows);
    if (work->transfer_ms)
        *work->transfer_ms = loaded - start + mark_time(queue, work) - computed;

    if (work->tallies)
        hp_queue_fetch(queue, counters, work->tallies, bytes);
    hp_queue_trim_tables(queue);
    hp_queue_trim_buffers(queue);
}
