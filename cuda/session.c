/* Orders the library's work on the caller's streams.
 *
 * The calling thread works on the caller's stream itself. Each other thread has a stream of its
 * own, which events tie to the caller's at both ends of a call. Between calls only events are kept,
 * since the caller may destroy its stream. */
#include "cuda/session.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

#include "cuda/current.h"
#include "cuda/run.h"

/* What one thread submits to. */
typedef struct {
    hp_gpu_queue *queue; /* taken when it is first needed, and kept until it fails */
    cudaStream_t own;    /* the queue's stream between calls */
    cudaEvent_t done;    /* follows all the queue's work, on whatever stream */
    bool working;        /* in the call under way */
} lane;

typedef struct {
    hp_gpu_session session; /* first, so that a pointer to it is one to this */
    hp_gpu *gpu;
    cudaEvent_t begun;
    cudaStream_t stream; /* the caller's, during a call */
    void *saved;         /* and its current device */
    int lane_count;
    lane lanes[];
} state;

/* The process that started CUDA, or 0. A child of it must leave CUDA alone. */
static _Atomic pid_t starter;

static bool is_forked(void)
{
    return starter && starter != getpid();
}

static bool check_not_forked(hp_error *error)
{
    return !is_forked() ||
           hp_fail(error, "CUDA does not work in a process that was forked after it had started; "
                          "use the GPU in the parent, or start the process afresh (spawn)");
}

static bool check(int index, cudaError_t status, hp_error *error)
{
    return status == cudaSuccess ||
           hp_fail(error, "cuda:%d failed: %s; try the CPU", index, cudaGetErrorString(status));
}

/* Freeing the queue waits for its own stream, which must therefore follow all its work. */
static void close_lane(state *self, lane *at)
{
    if (!at->queue)
        return;
    if (at->done) {
        (void)cudaStreamWaitEvent(at->own, at->done, 0);
        (void)cudaEventDestroy(at->done);
    }
    self->gpu->give_back(at->queue);
    *at = (lane){0};
}

static bool open_lane(state *self, lane *at, hp_error *error)
{
    at->queue = self->gpu->take(self->gpu, error);
    if (!at->queue)
        return false;
    at->own = at->queue->stream;
    hp_queue_check(at->queue, cudaEventCreateWithFlags(&at->done, cudaEventDisableTiming));
    return true;
}

/* A graph would keep the addresses of buffers that later calls free, and would send tables only
 * when it is launched, although later calls take them for sent. */
static bool check_not_capturing(const state *self, hp_error *error)
{
    enum cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
    return check(self->session.index, cudaStreamIsCapturing(self->stream, &capture), error) &&
           (capture == cudaStreamCaptureStatusNone ||
            hp_fail(error, "the stream is being captured in a CUDA graph, which cannot hold this "
                           "call; run the chain outside the graph"));
}

static bool begin(hp_gpu_session *session, void *stream, int threads, hp_error *error)
{
    state *self = (state *)session;
    if (!check_not_forked(error))
        return false;
    self->stream = stream;
    self->saved = hp_current_save();
    int index = session->index;
    bool ok = check(index, cudaSetDevice(index), error) && check_not_capturing(self, error) &&
              (threads == 1 || check(index, cudaEventRecord(self->begun, self->stream), error));
    if (!ok)
        hp_current_restore(self->saved);
    return ok;
}

/* The caller's stream may be another than last time, while the work of that call, which uses the
 * same buffers, has yet to run. Its handle does not tell, since handles are reused. */
static void join_call(state *self, lane *at)
{
    hp_gpu_queue *queue = at->queue;
    bool calling = at == self->lanes;
    at->working = true;
    if (calling)
        queue->stream = self->stream;
    if (hp_queue_check(queue, calling ? cudaSuccess : cudaSetDevice(self->session.index)))
        hp_queue_check(queue,
                       cudaStreamWaitEvent(queue->stream, calling ? at->done : self->begun, 0));
}

static bool submit(hp_gpu_session *session, int thread, const hp_gpu_work *work, hp_error *error)
{
    state *self = (state *)session;
    lane *at = &self->lanes[thread];
    if (!at->queue && !open_lane(self, at, error))
        return false;
    if (!at->working)
        join_call(self, at);
    hp_queue_run_work(at->queue, work);
    if (at->queue->failed)
        *error = at->queue->error;
    return !at->queue->failed;
}

static void leave_call(state *self, lane *at)
{
    hp_gpu_queue *queue = at->queue;
    at->working = false;
    if (!queue->failed)
        hp_queue_trim_buffers(queue);
    if (at->done)
        hp_queue_check(queue, cudaEventRecord(at->done, queue->stream));
    if (at->done && at != self->lanes)
        hp_queue_check(queue, cudaStreamWaitEvent(self->stream, at->done, 0));
    queue->stream = at->own;
}

static bool end(hp_gpu_session *session, hp_error *error)
{
    state *self = (state *)session;
    bool ok = true;
    for (lane *at = self->lanes; at < self->lanes + self->lane_count; at++) {
        if (!at->working)
            continue;
        leave_call(self, at);
        if (at->queue->failed) {
            *error = at->queue->error;
            ok = false;
            close_lane(self, at);
        }
    }
    hp_current_restore(self->saved);
    return ok;
}

static void *alloc(int index, int64_t bytes, hp_error *error)
{
    if (!check_not_forked(error))
        return NULL;
    void *saved = hp_current_save(), *data = NULL;
    cudaError_t status = cudaSetDevice(index);
    if (status == cudaSuccess)
        status = cudaMalloc(&data, hp_max(bytes, 1));
    hp_current_restore(saved);
    if (status != cudaErrorMemoryAllocation)
        return check(index, status, error) ? data : NULL;
    (void)hp_fail_memory(error,
                         "out of memory on cuda:%d, for a result of %" PRId64
                         " MiB; free some of it, or use the CPU",
                         index, hp_div_up(bytes, 1 << 20));
    return NULL;
}

/* Here and in closing, no result hangs on the calls, and there is no remedy if they fail. */
static void free_result(int index, void *data)
{
    if (is_forked())
        return;
    void *saved = hp_current_save();
    (void)cudaSetDevice(index);
    (void)cudaDeviceSynchronize();
    (void)cudaFree(data);
    hp_current_restore(saved);
}

/* A child of fork leaves the queues behind, since only CUDA could free them. */
static void close_session(hp_gpu_session *session)
{
    state *self = (state *)session;
    if (!is_forked()) {
        void *saved = hp_current_save();
        (void)cudaSetDevice(session->index);
        for (int i = 0; i < self->lane_count; i++)
            close_lane(self, &self->lanes[i]);
        if (self->begun)
            (void)cudaEventDestroy(self->begun);
        self->gpu->close(self->gpu);
        hp_current_restore(saved);
    }
    free(self);
}

static hp_gpu_session *open_session(int index, int threads, hp_error *error)
{
    if (!check_not_forked(error))
        return NULL;
    state *self = calloc(1, sizeof *self + threads * sizeof *self->lanes);
    if (!self) {
        (void)hp_fail_memory(error, "out of memory");
        return NULL;
    }
    self->session = (hp_gpu_session){index, begin, submit, end, alloc, free_result, close_session};
    self->lane_count = threads;
    void *saved = hp_current_save();
    self->gpu = hp_gpu_open(index, error);
    bool ok = self->gpu &&
              check(index, cudaEventCreateWithFlags(&self->begun, cudaEventDisableTiming), error);
    hp_current_restore(saved);
    if (!self->gpu) {
        free(self);
        return NULL;
    }
    starter = getpid();
    self->gpu->in_library = true;
    if (ok)
        return &self->session;
    close_session(&self->session);
    return NULL;
}

const hp_gpu_module hp_gpu_functions = {HP_GPU_MODULE_LAYOUT, open_session};
