/* What the shim's parts share: runtime.cpp has devices and memory, streams.cpp streams and events,
 * and threads.cpp launches. */
#ifndef HP_CUDA_HOST_SHIM_H
#define HP_CUDA_HOST_SHIM_H

#include <mutex>
#include <vector>

#include "cuda_runtime.h"

constexpr int SHIM_POISON = 0xff; /* NaN in both float types, and -1 as an index */
constexpr int SHIM_MOST_DEVICES = 4;

struct shim_memory {
    uintptr_t start;
    size_t bytes;
    bool pinned;
    int device;
    bool uncounted; /* adopted, or freed on a stream that has not got that far */

    bool holds(const void *data, size_t length) const
    {
        return length <= bytes && (uintptr_t)data - start <= bytes - length;
    }
};

/* Guards all of the shim, and is held while a stream's work runs. */
using shim_lock = std::unique_lock<std::recursive_mutex>;
shim_lock shim_enter();

extern shim_counts shim_counted;

/* The thread's current device. Aborts if it has chosen none. */
int shim_device();

/* All that is allocated on a device just now, and all pinned memory. */
std::vector<shim_memory> shim_allocations(int device);

/* Aborts unless the stream is one of the current device. */
void shim_enqueue(cudaStream_t stream, std::function<void()> work);

/* Aborts on a fault in the back end, which a GPU might or might not have shown. */
[[noreturn]] void shim_fault(const char *what);

#endif
