/* Opens a GPU, and finds a queue and a stream for each run. */
#include <inttypes.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "cuda/current.h"
#include "cuda/launchers.h"
#include "cuda/run.h"

typedef struct {
    hp_gpu gpu;           /* first, so that a pointer to it is one to this */
    pthread_mutex_t lock; /* guards `idle` */
    hp_gpu_queue *idle;   /* there are as many queues as threads ever ran at once */
} device;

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

/* A graph would keep the addresses of buffers that later runs free, and would send tables only
 * when it is launched, although later runs take them for sent. */
static bool check_not_capturing(int index, cudaStream_t stream, hp_error *error)
{
    enum cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
    return check(index, cudaStreamIsCapturing(stream, &capture), error) &&
           (capture == cudaStreamCaptureStatusNone ||
            hp_fail(error, "the stream is being captured in a CUDA graph, which cannot hold this "
                           "call; run the chain outside the graph"));
}

/* The queue's last run may still be waiting on another stream, and it uses the same buffers. The
 * stream's handle would not tell, since handles are reused. */
static void move_to_stream(hp_gpu_queue *queue, cudaStream_t stream)
{
    queue->stream = stream;
    if (queue->done)
        hp_queue_check(queue, cudaStreamWaitEvent(stream, queue->done, 0));
}

static void discard(hp_gpu_queue *queue)
{
    if (queue->own) {
        move_to_stream(queue, queue->own);
        hp_queue_free_tables(queue);
        hp_queue_stop(queue);
    }
    free(queue);
}

static hp_gpu_queue *take(device *self)
{
    pthread_mutex_lock(&self->lock);
    hp_gpu_queue *queue = self->idle;
    if (queue)
        self->idle = queue->next;
    pthread_mutex_unlock(&self->lock);
    if (!queue && (queue = calloc(1, sizeof *queue))) {
        queue->gpu = &self->gpu;
        hp_queue_start(queue);
    }
    return queue;
}

static bool run_on_queue(device *self, const hp_gpu_work *work, hp_error *error)
{
    hp_gpu_queue *queue = take(self);
    if (!queue)
        return hp_fail_memory(error, "out of memory");
    move_to_stream(queue, work->result.host ? queue->own : work->stream);
    /* The first record fails on a stream of another GPU, before anything is allocated there. */
    if (!queue->failed && hp_queue_check(queue, cudaEventRecord(queue->done, queue->stream))) {
        hp_queue_run(queue, work);
        hp_queue_check(queue, cudaEventRecord(queue->done, queue->stream));
    }
    if (queue->failed) { /* it goes, and with it the memory that the next input may need */
        *error = queue->error;
        discard(queue);
        return false;
    }
    pthread_mutex_lock(&self->lock);
    queue->next = self->idle;
    self->idle = queue;
    pthread_mutex_unlock(&self->lock);
    return true;
}

static bool run(hp_gpu *gpu, const hp_gpu_work *work, hp_error *error)
{
    if (!check_not_forked(error))
        return false;
    void *saved = hp_current_save();
    bool ok = check(gpu->index, cudaSetDevice(gpu->index), error) &&
              (work->result.host || check_not_capturing(gpu->index, work->stream, error)) &&
              run_on_queue((device *)gpu, work, error);
    hp_current_restore(saved);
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
                         "out of memory on cuda:%d, for a tensor of %" PRId64
                         " MiB; free some of it, or use the CPU",
                         index, hp_div_up(bytes, 1 << 20));
    return NULL;
}

/* Here and in closing, no result depends on the calls, and there is no remedy if they fail. */
static void free_data(int index, void *data)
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
static void close_device(hp_gpu *gpu)
{
    device *self = (device *)gpu;
    if (!is_forked()) {
        void *saved = hp_current_save();
        (void)cudaSetDevice(gpu->index);
        while (self->idle)
            discard(take(self));
        hp_current_restore(saved);
    }
    free(self);
}

int hp_gpu_count(hp_error *error)
{
    int count = 0, driver = 0;
    cudaError_t status = cudaGetDeviceCount(&count);
    if (status == cudaSuccess && count > 0)
        return count;
    if (status == cudaSuccess || status == cudaErrorNoDevice)
        hp_error_set(error, NULL, "no GPU is visible; check nvidia-smi and CUDA_VISIBLE_DEVICES");
    else if (status != cudaErrorInsufficientDriver || cudaDriverGetVersion(&driver) != cudaSuccess)
        hp_error_set(error, NULL, "CUDA does not start (%s); check nvidia-smi",
                     cudaGetErrorString(status));
    else if (driver == 0)
        hp_error_set(error, NULL, "no NVIDIA driver is loaded; install one for CUDA %d",
                     CUDART_VERSION / 1000);
    else
        hp_error_set(error, NULL, "the NVIDIA driver is for CUDA %d.%d; install one for CUDA %d",
                     driver / 1000, driver % 1000 / 10, CUDART_VERSION / 1000);
    return 0;
}

static bool check_usable(int index, struct cudaDeviceProp *about, int *has_pools, hp_error *error)
{
    int count = hp_gpu_count(error);
    if (count == 0)
        return false;
    if (index >= count)
        return hp_fail(error, "there is no GPU %d; choose one that 'halfpix devices' lists", index);
    cudaError_t status = cudaGetDeviceProperties(about, index);
    if (status == cudaSuccess)
        status = cudaDeviceGetAttribute(has_pools, cudaDevAttrMemoryPoolsSupported, index);
    void *saved = hp_current_save();
    if (status == cudaSuccess)
        status = cudaSetDevice(index);
    if (status == cudaSuccess)
        status = hp_launch_probe();
    hp_current_restore(saved);
    if (status == cudaErrorNoKernelImageForDevice || status == cudaErrorInvalidDeviceFunction)
        return hp_fail(error, "this build has no code for the %s (sm_%d%d); check CUDA_ARCHS",
                       about->name, about->major, about->minor);
    return status == cudaSuccess || hp_fail(error, "GPU %d does not start (%s); check nvidia-smi",
                                            index, cudaGetErrorString(status));
}

hp_gpu *hp_gpu_open(int index, hp_error *error)
{
    struct cudaDeviceProp about = {0};
    int has_pools = 0;
    if (!check_not_forked(error) || !check_usable(index, &about, &has_pools, error))
        return NULL;
    starter = getpid();
    device *self = malloc(sizeof *self);
    if (!self) {
        (void)hp_fail_memory(error, "out of memory");
        return NULL;
    }
    *self = (device){{index, .has_pools = has_pools, .run = run, alloc, free_data, close_device},
                     PTHREAD_MUTEX_INITIALIZER};
    snprintf(self->gpu.description, sizeof self->gpu.description, "%s, sm_%d%d, %zu MiB",
             about.name, about.major, about.minor, about.totalGlobalMem >> 20);
    return &self->gpu;
}
