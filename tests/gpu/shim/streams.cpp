/* The shim's streams and events. Work runs only when something waits for it, so a missing wait
 * always shows. */
#include <deque>
#include <memory>

#include "shim.h"

namespace
{

/* A stream's work, which may outlast the stream. */
struct work_list {
    int device;
    std::deque<std::function<void()>> waiting;
    size_t done = 0;
    cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
};

/* The point on a stream after that much of its work. */
struct point {
    std::shared_ptr<work_list> list;
    size_t after = 0;

    void reach() const
    {
        for (; list && list->done < after; list->done++) {
            list->waiting.front()();
            list->waiting.pop_front();
        }
    }
};

auto &all_lists = *new std::vector<std::shared_ptr<work_list>>; /* outlasts exit */

std::shared_ptr<work_list> new_list()
{
    return all_lists.emplace_back(new work_list{shim_device()});
}

point end_of(const std::shared_ptr<work_list> &list)
{
    return {list, list->done + list->waiting.size()};
}

cudaError_t wait_for(const point &at)
{
    shim_counted.waits++;
    at.reach();
    return cudaSuccess;
}

} // namespace

struct shim_stream {
    std::shared_ptr<work_list> list;
};

struct shim_event {
    int device;
    point at;
};

static std::shared_ptr<work_list> list_of(cudaStream_t stream)
{
    static std::weak_ptr<work_list> legacy[SHIM_MOST_DEVICES];
    static thread_local std::weak_ptr<work_list> per_thread[SHIM_MOST_DEVICES];
    if (stream && stream != cudaStreamLegacy && stream != cudaStreamPerThread)
        return stream->list;
    auto &list = (stream == cudaStreamPerThread ? per_thread : legacy)[shim_device()];
    if (list.expired())
        list = new_list();
    return list.lock();
}

void shim_enqueue(cudaStream_t stream, std::function<void()> work)
{
    shim_lock held = shim_enter();
    std::shared_ptr<work_list> list = list_of(stream);
    if (list->device != shim_device())
        shim_fault("work on a stream of another device than the current one");
    if (list->capture != cudaStreamCaptureStatusNone)
        shim_fault("work on a stream that is being captured");
    list->waiting.push_back(std::move(work));
}

cudaError_t cudaDeviceSynchronize(void)
{
    shim_lock held = shim_enter();
    for (const auto &list : all_lists)
        if (list->device == shim_device())
            end_of(list).reach();
    return wait_for({});
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned)
{
    shim_lock held = shim_enter();
    shim_counted.allocations++;
    *stream = new shim_stream{new_list()};
    return cudaSuccess;
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream)
{
    shim_lock held = shim_enter();
    return wait_for(end_of(list_of(stream)));
}

cudaError_t cudaStreamQuery(cudaStream_t stream)
{
    shim_lock held = shim_enter();
    return list_of(stream)->waiting.empty() ? cudaSuccess : cudaErrorNotReady;
}

void shim_set_capture(cudaStream_t stream, cudaStreamCaptureStatus status)
{
    shim_lock held = shim_enter();
    list_of(stream)->capture = status;
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus *status)
{
    shim_lock held = shim_enter();
    *status = list_of(stream)->capture;
    return cudaSuccess;
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned)
{
    shim_lock held = shim_enter();
    auto wait = [at = event->at] { at.reach(); };
    if (list_of(stream)->device == shim_device())
        shim_enqueue(stream, wait);
    else /* unlike other work, a wait may go on a stream of any device */
        list_of(stream)->waiting.push_back(wait);
    return cudaSuccess;
}

cudaError_t cudaStreamDestroy(cudaStream_t stream)
{
    shim_lock held = shim_enter();
    shim_counted.allocations++;
    delete stream;
    return cudaSuccess;
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned)
{
    shim_lock held = shim_enter();
    shim_counted.allocations++;
    *event = new shim_event{shim_device()};
    return cudaSuccess;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream)
{
    shim_lock held = shim_enter();
    std::shared_ptr<work_list> list = list_of(stream);
    if (list->device != event->device)
        return cudaErrorInvalidValue;
    event->at = end_of(list);
    return cudaSuccess;
}

cudaError_t cudaEventSynchronize(cudaEvent_t event)
{
    shim_lock held = shim_enter();
    return wait_for(event->at);
}

cudaError_t cudaEventDestroy(cudaEvent_t event)
{
    shim_lock held = shim_enter();
    shim_counted.allocations++;
    delete event;
    return cudaSuccess;
}
