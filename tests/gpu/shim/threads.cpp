/* The shim's launches: blocks one after another, and a block's threads in turn.
 *
 * A thread at the barrier calls the next thread, on the same stack; when the last has arrived, they
 * go on and return one by one. That is the least convenient order for a kernel that lacks a
 * barrier, and needs no coroutines, which sanitizers dislike. It allows one barrier per kernel. */
#include <stdlib.h>
#include <string.h>

#include <algorithm>

#include "banks.h"
#include "shim.h"

namespace
{

struct launch {
    const std::function<void()> &kernel;
    unsigned threads;
    bool backwards;
    std::vector<shim_memory> memory; /* in order of address */
    size_t shared_bytes;
    bool checks_banks;
    std::vector<uint4> shared;
    shim_banks banks;
    unsigned started, arrived; /* of the block under way */
};

thread_local launch *running;

void start_thread()
{
    unsigned turn = running->started++;
    threadIdx.x = running->backwards ? running->threads - 1 - turn : turn;
    running->kernel();
}

} // namespace

void __syncthreads()
{
    if (++running->arrived != running->started)
        shim_fault("a thread skips the barrier, or reaches a second");
    unsigned own = threadIdx.x;
    if (running->started < running->threads)
        start_thread();
    if (running->arrived != running->threads)
        shim_fault("a thread skips the barrier");
    threadIdx.x = own;
}

void *shim_shared_at(int word, int words, bool stores)
{
    if (word < 0 || word % words || (word + words) * sizeof(uint32_t) > running->shared_bytes)
        shim_fault("an access to shared memory that is misaligned or outside it");
    if (running->checks_banks)
        running->banks.note(threadIdx.x, word, words, stores);
    return reinterpret_cast<uint32_t *>(running->shared.data()) + word;
}

void shim_check_access(const void *data, size_t bytes)
{
    if ((uintptr_t)data & (bytes - 1))
        shim_fault("a misaligned access");
    const std::vector<shim_memory> &all = running->memory;
    auto after = std::partition_point(all.begin(), all.end(), [&](const shim_memory &memory) {
        return memory.start <= (uintptr_t)data;
    });
    if (after == all.begin() || !after[-1].holds(data, bytes) || after[-1].pinned)
        shim_fault("an access outside device memory");
}

cudaError_t shim_launch(std::function<void()> kernel, dim3 blocks, dim3 threads,
                        size_t shared_bytes, cudaStream_t stream)
{
    if (blocks.x < 1 || blocks.x > INT32_MAX || threads.x < 1 || threads.x > 1024)
        return cudaErrorInvalidConfiguration;
    if (shared_bytes > 48 << 10)
        return cudaErrorInvalidValue;
    shim_lock held = shim_enter();
    shim_counted.launches++;
    shim_enqueue(stream, [=, device = shim_device()] {
        launch state = {kernel,
                        threads.x,
                        getenv("HALFPIX_SHIM_BACKWARDS") != nullptr,
                        shim_allocations(device),
                        shared_bytes,
                        getenv("HALFPIX_SHIM_BANKS") != nullptr};
        std::sort(state.memory.begin(), state.memory.end(),
                  [](const shim_memory &a, const shim_memory &b) { return a.start < b.start; });
        state.shared.resize((shared_bytes + sizeof(uint4) - 1) / sizeof(uint4));
        running = &state;
        for (unsigned turn = 0; turn < blocks.x; turn++) {
            blockIdx.x = state.backwards ? blocks.x - 1 - turn : turn;
            if (shared_bytes)
                memset(state.shared.data(), SHIM_POISON, shared_bytes);
            state.started = state.arrived = 0;
            while (state.started < state.threads)
                start_thread();
            state.banks.end_block();
        }
        running = nullptr;
    });
    return cudaSuccess;
}
