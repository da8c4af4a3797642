/* What the shim's halves share: runtime.cpp has memory and streams, threads.cpp launches. */
#ifndef HP_CUDA_HOST_SHIM_H
#define HP_CUDA_HOST_SHIM_H

#include <vector>

#include "cuda_runtime.h"

constexpr int SHIM_POISON = 0xff; /* NaN in both float types, and -1 as an index */

struct shim_memory {
    uintptr_t start;
    size_t bytes;
    bool pinned;

    bool holds(const void *data, size_t length) const
    {
        return length <= bytes && (uintptr_t)data - start <= bytes - length;
    }
};

/* All that is allocated just now. */
std::vector<shim_memory> shim_allocations();

void shim_enqueue(cudaStream_t stream, std::function<void()> work);

/* Aborts on a fault in the back end, which a GPU might or might not have shown. */
[[noreturn]] void shim_fault(const char *what);

#endif
