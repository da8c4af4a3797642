/* The back end as the library uses it: on the caller's stream and in the caller's device memory,
 * without waiting for the device. The library loads it as the module halfpix-cuda.so. */
#ifndef HP_CUDA_SESSION_H
#define HP_CUDA_SESSION_H

#include "core/strided.h"
#include "plan/plan.h"

/* An array in device memory, with aligned samples. Taken in C order, they are the rows of `tensor`.
 * If there are too few, the rest are read as 0 and not written. An array of an opaque type is
 * loaded by value if the tensor is fp32, and is otherwise cut into parts (plan/opaque.h). */
typedef struct {
    const hp_strided *array;
    hp_tensor tensor;
} hp_gpu_array;

/* One input's way through its plans, of which there may be none. */
typedef struct {
    const hp_view *host; /* the whole input, which is sent; if NULL, it is `input` */
    hp_gpu_array input, result;
    const hp_plan *plans;
    int count;
    /* If not NULL, gets each plan's tally, and then the number of samples that loading by value
     * lost, as hp_decode_opaque counts them with `to_half`. That waits for the device. */
    int64_t *tallies;
    bool to_half;
} hp_gpu_work;

/* One GPU, with the buffers and tables that it keeps from call to call. No function leaves the
 * current device of the caller's thread changed. In a child of fork, all that can fail do. */
typedef struct hp_gpu_session hp_gpu_session;
struct hp_gpu_session {
    int index;

    /* One thread calls `begin` and, if that succeeds, `end`. All that is submitted between them
     * runs after what `stream` holds at the beginning, and before what it is given after the end.
     * `threads` may submit at once, each with a number under it; 0 is the thread that began.
     * Nothing on the host that the work points at is needed once `submit` returns. */
    bool (*begin)(hp_gpu_session *session, void *stream, int threads, hp_error *error);
    bool (*submit)(hp_gpu_session *session, int thread, const hp_gpu_work *work, hp_error *error);
    bool (*end)(hp_gpu_session *session, hp_error *error);

    /* Device memory that may outlive the session. Freeing it waits for all work on its GPU. */
    void *(*alloc)(int index, int64_t bytes, hp_error *error);
    void (*free)(int index, void *data);

    /* Waits for the work that was submitted. The streams that it was given need not exist. */
    void (*close)(hp_gpu_session *session);
};

/* What the module exports. */
typedef struct {
    size_t layout; /* HP_GPU_MODULE_LAYOUT */
    /* A session for up to `threads` threads, or NULL with the reason. */
    hp_gpu_session *(*open)(int index, int threads, hp_error *error);
} hp_gpu_module;
extern const hp_gpu_module hp_gpu_functions;

#define HP_GPU_MODULE_LAYOUT                                                                       \
    (sizeof(hp_plan) << 20 | sizeof(hp_gpu_work) << 10 | sizeof(hp_gpu_session))

#endif
