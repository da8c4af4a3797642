/* The part of the CUDA runtime's C interface that the back end calls, for its test build on the
 * CPU.
 *
 * It is as unforgiving as CUDA may be: work on a stream waits until something waits for it, new
 * memory is poisoned, and a copy or a read outside device memory aborts. It reads these variables:
 *   CUDA_VISIBLE_DEVICES    if empty, there is no device
 *   HALFPIX_SHIM_DEVICES    otherwise how many there are, by default 1 and at most 4
 *   HALFPIX_SHIM_MEMORY     a device's size in bytes
 *   HALFPIX_SHIM_POOLS      if 0, a device has no memory pools
 *   HALFPIX_SHIM_BANKS      if set, a conflict in the banks of shared memory aborts
 *   HALFPIX_SHIM_BACKWARDS  if set, blocks and threads run from the last to the first */
#ifndef HP_CUDA_HOST_CUDA_RUNTIME_API_H
#define HP_CUDA_HOST_CUDA_RUNTIME_API_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

#define CUDART_VERSION 13000

typedef enum {
    cudaSuccess,
    cudaErrorInvalidValue,
    cudaErrorMemoryAllocation,
    cudaErrorInvalidConfiguration,
    cudaErrorInsufficientDriver,
    cudaErrorInvalidDeviceFunction,
    cudaErrorNoDevice,
    cudaErrorNotReady,
    cudaErrorNotSupported,
    cudaErrorNoKernelImageForDevice,
} cudaError_t;

enum cudaMemcpyKind { cudaMemcpyHostToDevice, cudaMemcpyDeviceToHost };
enum cudaDeviceAttr { cudaDevAttrMemoryPoolsSupported };
enum cudaStreamCaptureStatus { cudaStreamCaptureStatusNone, cudaStreamCaptureStatusActive };
enum { cudaStreamNonBlocking = 1, cudaEventDisableTiming = 2 };

typedef struct shim_stream *cudaStream_t;
typedef struct shim_event *cudaEvent_t;
#define cudaStreamLegacy ((cudaStream_t)1)
#define cudaStreamPerThread ((cudaStream_t)2)

struct cudaDeviceProp {
    char name[256];
    size_t totalGlobalMem;
    int major, minor;
};

const char *cudaGetErrorString(cudaError_t status);
cudaError_t cudaDriverGetVersion(int *version);
cudaError_t cudaGetDeviceCount(int *count);
cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *about, int device);
cudaError_t cudaDeviceGetAttribute(int *value, enum cudaDeviceAttr which, int device);
cudaError_t cudaSetDevice(int device);
cudaError_t cudaDeviceSynchronize(void);

cudaError_t cudaMalloc(void **data, size_t bytes);
cudaError_t cudaFree(void *data);
cudaError_t cudaMallocAsync(void **data, size_t bytes, cudaStream_t stream);
cudaError_t cudaFreeAsync(void *data, cudaStream_t stream);
cudaError_t cudaMallocHost(void **data, size_t bytes);
cudaError_t cudaFreeHost(void *data);
cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t bytes, enum cudaMemcpyKind kind,
                            cudaStream_t stream);
cudaError_t cudaMemsetAsync(void *data, int value, size_t bytes, cudaStream_t stream);

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned flags);
cudaError_t cudaStreamSynchronize(cudaStream_t stream);
cudaError_t cudaStreamQuery(cudaStream_t stream);
cudaError_t cudaStreamIsCapturing(cudaStream_t stream, enum cudaStreamCaptureStatus *status);
cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags);
cudaError_t cudaStreamDestroy(cudaStream_t stream);
cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned flags);
cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream);
cudaError_t cudaEventSynchronize(cudaEvent_t event);
cudaError_t cudaEventDestroy(cudaEvent_t event);

/* The rest is not CUDA's, and is for tests. */

/* Counts that memory as the current device's, until shim_disown. */
void shim_adopt(void *data, size_t bytes);
void shim_disown(void *data);

/* Marks a stream as being captured in a graph, or as no longer so. Work on it then aborts. */
void shim_set_capture(cudaStream_t stream, enum cudaStreamCaptureStatus status);

/* The thread's current device, or -1 if it has chosen none. */
int shim_current_device(void);

/* What the process has asked for so far. */
typedef struct {
    size_t launches;
    size_t copies;       /* and memsets */
    size_t copied_bytes; /* by those */
    size_t allocations;  /* all calls that make or free memory, a stream or an event */
    size_t waits;        /* of the host, even for work that is done */
    size_t device_bytes; /* held just now, on all devices */
} shim_counts;
shim_counts shim_count(void);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
