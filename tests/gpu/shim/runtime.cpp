/* The shim's devices and their memory. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <algorithm>

#include "shim.h"

extern "C" {
#include "cuda/current.h"
}

shim_counts shim_counted;
static std::vector<shim_memory> &allocations = *new std::vector<shim_memory>; /* outlasts exit */
static thread_local int current_device = -1;

shim_lock shim_enter()
{
    static std::recursive_mutex lock;
    return shim_lock(lock);
}

void shim_fault(const char *what)
{
    fprintf(stderr, "CUDA shim: %s\n", what);
    abort();
}

const char *cudaGetErrorString(cudaError_t status)
{
    return status == cudaErrorMemoryAllocation       ? "out of memory"
           : status == cudaErrorNotSupported         ? "operation not supported"
           : status == cudaErrorInvalidConfiguration ? "invalid configuration argument"
                                                     : "invalid argument";
}

cudaError_t cudaDriverGetVersion(int *version)
{
    *version = CUDART_VERSION;
    return cudaSuccess;
}

static size_t setting(const char *name, size_t usual)
{
    const char *given = getenv(name);
    return given ? strtoull(given, nullptr, 10) : usual;
}

static int device_count()
{
    const char *visible = getenv("CUDA_VISIBLE_DEVICES");
    size_t count = std::min<size_t>(setting("HALFPIX_SHIM_DEVICES", 1), SHIM_MOST_DEVICES);
    return visible && !*visible ? 0 : (int)count;
}

static size_t device_bytes()
{
    return setting("HALFPIX_SHIM_MEMORY", size_t{16} << 30);
}

cudaError_t cudaGetDeviceCount(int *count)
{
    *count = device_count();
    return *count ? cudaSuccess : cudaErrorNoDevice;
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp *about, int device)
{
    *about = {"host shim (no GPU)", device_bytes(), 0, 0};
    return device >= 0 && device < device_count() ? cudaSuccess : cudaErrorInvalidValue;
}

static bool has_pools()
{
    return setting("HALFPIX_SHIM_POOLS", 1);
}

cudaError_t cudaDeviceGetAttribute(int *value, cudaDeviceAttr, int)
{
    *value = has_pools();
    return cudaSuccess;
}

cudaError_t cudaSetDevice(int device)
{
    if (device < 0 || device >= device_count())
        return cudaErrorInvalidValue;
    current_device = device;
    return cudaSuccess;
}

/* These two stand in for cuda/current.c, which needs the driver. */
static char contexts[SHIM_MOST_DEVICES];

void *hp_current_save(void)
{
    return current_device < 0 ? nullptr : &contexts[current_device];
}

void hp_current_restore(void *saved)
{
    current_device = saved ? (int)(static_cast<char *>(saved) - contexts) : -1;
}

int shim_current_device(void)
{
    return current_device;
}

int shim_device()
{
    if (current_device < 0)
        shim_fault("a thread uses a device before it has chosen one");
    return current_device;
}

std::vector<shim_memory> shim_allocations(int device)
{
    shim_lock held = shim_enter();
    std::vector<shim_memory> found;
    for (const shim_memory &memory : allocations)
        if (memory.pinned || memory.device == device)
            found.push_back(memory);
    return found;
}

static size_t used_bytes(int device)
{
    size_t used = 0;
    for (const shim_memory &memory : shim_allocations(device))
        used += memory.pinned || memory.uncounted ? 0 : memory.bytes;
    return used;
}

shim_counts shim_count(void)
{
    shim_lock held = shim_enter();
    shim_counts counts = shim_counted;
    for (int device = 0; device < SHIM_MOST_DEVICES; device++)
        counts.device_bytes += used_bytes(device);
    return counts;
}

static cudaError_t allocate(void **data, size_t bytes, bool pinned)
{
    shim_lock held = shim_enter();
    shim_counted.allocations++;
    int device = shim_device();
    if ((!pinned && used_bytes(device) + bytes > device_bytes()) ||
        posix_memalign(data, 256, bytes) != 0)
        return cudaErrorMemoryAllocation;
    memset(*data, SHIM_POISON, bytes);
    allocations.push_back({(uintptr_t)*data, bytes, pinned, device, false});
    return cudaSuccess;
}

static std::vector<shim_memory>::iterator find_allocation(void *data, bool pinned)
{
    auto found = std::find_if(allocations.begin(), allocations.end(), [&](shim_memory memory) {
        return memory.start == (uintptr_t)data && memory.pinned == pinned;
    });
    if (found == allocations.end())
        shim_fault("freeing what was not allocated");
    return found;
}

static void release(void *data, bool pinned)
{
    allocations.erase(find_allocation(data, pinned));
    free(data);
}

static cudaError_t release_at_once(void *data, bool pinned)
{
    shim_lock held = shim_enter();
    shim_counted.allocations++;
    if (data)
        release(data, pinned);
    return cudaSuccess;
}

cudaError_t cudaMalloc(void **data, size_t bytes)
{
    return allocate(data, bytes, false);
}

cudaError_t cudaFree(void *data)
{
    return release_at_once(data, false);
}

/* The second poisoning spoils whatever another stream has written there too early. */
cudaError_t cudaMallocAsync(void **data, size_t bytes, cudaStream_t stream)
{
    cudaError_t status = has_pools() ? allocate(data, bytes, false) : cudaErrorNotSupported;
    if (status == cudaSuccess)
        shim_enqueue(stream, [made = *data, bytes] { memset(made, SHIM_POISON, bytes); });
    return status;
}

cudaError_t cudaFreeAsync(void *data, cudaStream_t stream)
{
    shim_lock held = shim_enter();
    shim_counted.allocations++;
    find_allocation(data, false)->uncounted = true;
    shim_enqueue(stream, [=] { release(data, false); });
    return cudaSuccess;
}

cudaError_t cudaMallocHost(void **data, size_t bytes)
{
    return allocate(data, bytes, true);
}

cudaError_t cudaFreeHost(void *data)
{
    return release_at_once(data, true);
}

void shim_adopt(void *data, size_t bytes)
{
    shim_lock held = shim_enter();
    allocations.push_back({(uintptr_t)data, bytes, false, shim_device(), true});
}

void shim_disown(void *data)
{
    shim_lock held = shim_enter();
    allocations.erase(find_allocation(data, false));
}

static void check_range(int device, const void *data, size_t bytes, bool pinned)
{
    for (const shim_memory &memory : shim_allocations(device))
        if (memory.pinned == pinned && memory.holds(data, bytes))
            return;
    shim_fault(pinned ? "a copy outside pinned memory" : "a copy outside device memory");
}

static cudaError_t enqueue_copy(cudaStream_t stream, size_t bytes, std::function<void()> copy)
{
    shim_lock held = shim_enter();
    shim_counted.copies++;
    shim_counted.copied_bytes += bytes;
    shim_enqueue(stream, std::move(copy));
    return cudaSuccess;
}

cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream)
{
    return enqueue_copy(stream, bytes, [=, device = shim_device()] {
        check_range(device, to, bytes, kind == cudaMemcpyDeviceToHost);
        check_range(device, from, bytes, kind == cudaMemcpyHostToDevice);
        memcpy(to, from, bytes);
    });
}

cudaError_t cudaMemsetAsync(void *data, int value, size_t bytes, cudaStream_t stream)
{
    return enqueue_copy(stream, bytes, [=, device = shim_device()] {
        check_range(device, data, bytes, false);
        memset(data, value, bytes);
    });
}
