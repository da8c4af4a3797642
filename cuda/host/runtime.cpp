/* The shim's device, memory, streams and events. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <algorithm>
#include <deque>
#include <mutex>

#include "shim.h"

struct shim_stream {
    std::deque<std::function<void()>> waiting;
    size_t done = 0;
};

struct shim_event {
    cudaStream_t stream = nullptr;
    size_t after = 0; /* this much of the stream's work */
};

static std::mutex lock; /* guards the allocations */
static std::vector<shim_memory> &allocations = *new std::vector<shim_memory>; /* outlasts exit */
static thread_local bool device_is_set;

void shim_fault(const char *what)
{
    fprintf(stderr, "CUDA shim: %s\n", what);
    abort();
}

const char *cudaGetErrorString(cudaError_t status)
{
    return status == cudaErrorMemoryAllocation       ? "out of memory"
           : status == cudaErrorInvalidConfiguration ? "invalid configuration argument"
                                                     : "invalid argument";
}

cudaError_t cudaDriverGetVersion(int *version)
{
    *version = CUDART_VERSION;
    return cudaSuccess;
}

cudaError_t cudaGetDeviceCount(int *count)
{
    const char *visible = getenv("CUDA_VISIBLE_DEVICES");
    *count = !visible || *visible;
    return *count ? cudaSuccess : cudaErrorNoDevice;
}

static size_t device_bytes()
{
    const char *given = getenv("HALFPIX_SHIM_MEMORY");
    return given ? strtoull(given, nullptr, 10) : size_t{16} << 30;
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp *about, int device)
{
    *about = {"host shim (no GPU)", device_bytes(), 0, 0};
    return device == 0 ? cudaSuccess : cudaErrorInvalidValue;
}

cudaError_t cudaSetDevice(int device)
{
    device_is_set = true;
    return device == 0 ? cudaSuccess : cudaErrorInvalidValue;
}

std::vector<shim_memory> shim_allocations()
{
    std::lock_guard<std::mutex> held(lock);
    return allocations;
}

static cudaError_t allocate(void **data, size_t bytes, bool pinned)
{
    if (!device_is_set)
        shim_fault("a thread allocates before it has chosen its device");
    std::lock_guard<std::mutex> held(lock);
    size_t used = 0;
    for (const shim_memory &memory : allocations)
        used += memory.pinned ? 0 : memory.bytes;
    if ((!pinned && used + bytes > device_bytes()) || posix_memalign(data, 256, bytes) != 0)
        return cudaErrorMemoryAllocation;
    memset(*data, SHIM_POISON, bytes);
    allocations.push_back({(uintptr_t)*data, bytes, pinned});
    return cudaSuccess;
}

static cudaError_t release(void *data, bool pinned)
{
    if (!data)
        return cudaSuccess;
    std::lock_guard<std::mutex> held(lock);
    auto found = std::find_if(allocations.begin(), allocations.end(), [&](shim_memory memory) {
        return memory.start == (uintptr_t)data && memory.pinned == pinned;
    });
    if (found == allocations.end())
        shim_fault("freeing what was not allocated");
    allocations.erase(found);
    free(data);
    return cudaSuccess;
}

cudaError_t cudaMalloc(void **data, size_t bytes)
{
    return allocate(data, bytes, false);
}

cudaError_t cudaFree(void *data)
{
    return release(data, false);
}

cudaError_t cudaMallocHost(void **data, size_t bytes)
{
    return allocate(data, bytes, true);
}

cudaError_t cudaFreeHost(void *data)
{
    return release(data, true);
}

static void check_range(const void *data, size_t bytes, bool pinned)
{
    for (const shim_memory &memory : shim_allocations())
        if (memory.pinned == pinned && memory.holds(data, bytes))
            return;
    shim_fault(pinned ? "a copy outside pinned memory" : "a copy outside device memory");
}

void shim_enqueue(cudaStream_t stream, std::function<void()> work)
{
    if (!device_is_set || !stream)
        shim_fault("work without a device or a stream");
    stream->waiting.push_back(std::move(work));
}

cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream)
{
    shim_enqueue(stream, [=] {
        check_range(to, bytes, kind == cudaMemcpyDeviceToHost);
        check_range(from, bytes, kind == cudaMemcpyHostToDevice);
        memcpy(to, from, bytes);
    });
    return cudaSuccess;
}

cudaError_t cudaMemsetAsync(void *data, int value, size_t bytes, cudaStream_t stream)
{
    shim_enqueue(stream, [=] {
        check_range(data, bytes, false);
        memset(data, value, bytes);
    });
    return cudaSuccess;
}

static void run_until(cudaStream_t stream, size_t done)
{
    for (; stream->done < done; stream->done++) {
        stream->waiting.front()();
        stream->waiting.pop_front();
    }
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned)
{
    *stream = new shim_stream;
    return cudaSuccess;
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream)
{
    run_until(stream, stream->done + stream->waiting.size());
    return cudaSuccess;
}

cudaError_t cudaStreamDestroy(cudaStream_t stream)
{
    cudaStreamSynchronize(stream);
    delete stream;
    return cudaSuccess;
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned)
{
    *event = new shim_event;
    return cudaSuccess;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream)
{
    *event = {stream, stream->done + stream->waiting.size()};
    return cudaSuccess;
}

cudaError_t cudaEventSynchronize(cudaEvent_t event)
{
    if (event->stream)
        run_until(event->stream, event->after);
    return cudaSuccess;
}

cudaError_t cudaEventDestroy(cudaEvent_t event)
{
    delete event;
    return cudaSuccess;
}
