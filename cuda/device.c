/* Opens a device, and lends out its queues. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "cuda/launchers.h"
#include "cuda/run.h"

typedef struct {
    hp_gpu gpu; /* first, so that a pointer to it is one to this */
    hp_kept *kept;
    pthread_mutex_t lock; /* guards `idle` */
    hp_gpu_queue *idle;
} device;

static bool upload(hp_gpu_queue *queue, const hp_view *whole, hp_error *error)
{
    queue->input = hp_queue_tensor(queue, HP_BUFFER_INPUT, &whole->tensor);
    hp_queue_send_tensor(queue, &queue->input, whole);
    return hp_queue_finish(queue, error);
}

static bool run(hp_gpu_queue *queue, const hp_plan *plans, int count, int64_t *tallies,
                hp_error *error)
{
    hp_queue_run(queue, plans, count, tallies);
    return hp_queue_finish(queue, error);
}

static bool download(hp_gpu_queue *queue, const hp_view *whole, hp_error *error)
{
    hp_queue_fetch_tensor(queue, &queue->result, whole);
    return hp_queue_finish(queue, error);
}

static void discard(hp_gpu_queue *queue)
{
    hp_queue_stop(queue);
    free(queue);
}

/* A queue that failed goes, and with it the memory that the next file may need. */
static void give_back(hp_gpu_queue *queue)
{
    device *own = (device *)queue->gpu;
    if (queue->failed) {
        discard(queue);
        return;
    }
    pthread_mutex_lock(&own->lock);
    queue->next = own->idle;
    own->idle = queue;
    pthread_mutex_unlock(&own->lock);
}

static hp_gpu_queue *take(hp_gpu *gpu, hp_error *error)
{
    device *own = (device *)gpu;
    pthread_mutex_lock(&own->lock);
    hp_gpu_queue *queue = own->idle;
    if (queue)
        own->idle = queue->next;
    pthread_mutex_unlock(&own->lock);
    if (!queue)
        queue = calloc(1, sizeof *queue);
    if (!queue) {
        hp_error_set(error, NULL, "out of memory");
        return NULL;
    }
    queue->gpu = gpu;
    queue->kept = own->kept;
    if (hp_queue_check(queue, cudaSetDevice(gpu->index)) && !queue->stream)
        hp_queue_start(queue);
    if (!queue->failed)
        return queue;
    *error = queue->error;
    discard(queue);
    return NULL;
}

static bool keep(hp_gpu *gpu, const hp_array *array, hp_error *error)
{
    device *own = (device *)gpu;
    int64_t bytes = hp_dims_count(&array->dims) * (int64_t)sizeof(float);
    if (bytes == 0)
        return true;
    hp_kept *kept = malloc(sizeof *kept);
    if (!kept)
        return hp_fail(error, "out of memory");
    hp_gpu_queue *queue = take(gpu, error);
    if (!queue) {
        free(kept);
        return false;
    }
    *kept = (hp_kept){own->kept, array->data, hp_queue_alloc(queue, bytes)};
    own->kept = kept;
    hp_queue_send(queue, kept->device, array->data, bytes);
    bool ok = hp_queue_finish(queue, error);
    if (!ok)
        kept->host = NULL;
    give_back(queue);
    return ok;
}

/* No result hangs on these calls, and there is no remedy if they fail. */
static void close_device(hp_gpu *gpu)
{
    device *own = (device *)gpu;
    (void)cudaSetDevice(gpu->index);
    for (hp_gpu_queue *queue = own->idle, *next; queue; queue = next) {
        next = queue->next;
        discard(queue);
    }
    for (hp_kept *kept = own->kept, *next; kept; kept = next) {
        next = kept->next;
        (void)cudaFree(kept->device);
        free(kept);
    }
    free(own);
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
    if (status == cudaSuccess)
        status = cudaSetDevice(index);
    if (status == cudaSuccess)
        status = hp_launch_probe();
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
    if (!check_usable(index, &about, &has_pools, error))
        return NULL;
    device *own = malloc(sizeof *own);
    if (!own) {
        hp_error_set(error, NULL, "out of memory");
        return NULL;
    }
    *own = (device){.gpu = {.index = index,
                            .has_pools = has_pools,
                            .keep = keep,
                            .take = take,
                            .give_back = give_back,
                            .upload = upload,
                            .run = run,
                            .download = download,
                            .close = close_device},
                    .lock = PTHREAD_MUTEX_INITIALIZER};
    snprintf(own->gpu.description, sizeof own->gpu.description, "%s, sm_%d%d, %zu MiB", about.name,
             about.major, about.minor, about.totalGlobalMem >> 20);
    return &own->gpu;
}
