/* The part of CUDA C++ that the kernels use, so that their source compiles and runs on the CPU. */
#ifndef HP_CUDA_HOST_CUDA_RUNTIME_H
#define HP_CUDA_HOST_CUDA_RUNTIME_H

#include <stdint.h>

#include <functional>

#include "cuda_runtime_api.h"

#define __global__
#define __device__
#define __forceinline__ inline

struct dim3 {
    explicit constexpr dim3(unsigned count) : x(count)
    {
    }
    unsigned x;
};
struct alignas(8) uint2 {
    uint32_t x, y;
};
struct alignas(16) uint4 {
    uint32_t x, y, z, w;
};
struct alignas(16) float4 {
    float x, y, z, w;
};

inline thread_local dim3 blockIdx(0), threadIdx(0);

/* Every thread of a block must reach it, and once only. */
void __syncthreads();

/* Shared memory is poisoned for each block. An access that is misaligned, or beyond what the launch
 * asked for, aborts. */
void *shim_shared_at(int word, int words, bool stores);

template <class Words> Words load_shared(int word)
{
    return *static_cast<Words *>(shim_shared_at(word, sizeof(Words) / 4, false));
}

template <class Words> void store_shared(int word, Words value)
{
    *static_cast<Words *>(shim_shared_at(word, sizeof(Words) / 4, true)) = value;
}

/* Aborts unless that many bytes there are device memory, and aligned to their number. */
void shim_check_access(const void *data, size_t bytes);

cudaError_t shim_launch(std::function<void()> kernel, dim3 blocks, dim3 threads,
                        size_t shared_bytes, cudaStream_t stream);

template <class Word> Word __ldg(const Word *from)
{
    shim_check_access(from, sizeof *from);
    return *from;
}

/* The threads of a launch take turns on one thread of the host. */
inline void atomicAdd(unsigned long long *counter, unsigned long long amount)
{
    shim_check_access(counter, sizeof *counter);
    *counter += amount;
}

struct cudaFuncAttributes {
};

template <class Kernel> cudaError_t cudaFuncGetAttributes(cudaFuncAttributes *, Kernel *)
{
    return cudaSuccess;
}

template <class First, class Second>
cudaError_t cudaLaunchKernel(void (*kernel)(First, Second), dim3 blocks, dim3 threads,
                             void **arguments, size_t shared_bytes, cudaStream_t stream)
{
    static_assert(sizeof(First) + sizeof(Second) <= 4096, "CUDA's limit on arguments");
    First first = *static_cast<First *>(arguments[0]);
    Second second = *static_cast<Second *>(arguments[1]);
    return shim_launch([=] { kernel(first, second); }, blocks, threads, shared_bytes, stream);
}

#endif
