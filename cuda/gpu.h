/* The CUDA back end: runs plans on whole tensors, with the CPU's bits.
 *
 * Nothing touches the driver before hp_gpu_count or hp_gpu_open is called. The rest is reached
 * through the open device, so only a program that opens one has to link the back end. */
#ifndef HP_CUDA_GPU_H
#define HP_CUDA_GPU_H

#include "plan/plan.h"

/* A stream with its staging and device buffers, which it keeps from one holder to the next. */
typedef struct hp_gpu_queue hp_gpu_queue;

/* For tests, which reach with small tensors what otherwise takes huge ones. No sample changes. */
typedef struct {
    bool wide;           /* 64-bit indices, whatever the sizes */
    bool exact;          /* no buffer is larger than what it holds, and no table is reused */
    int64_t most_blocks; /* in one launch; 0 for CUDA's limit */
} hp_gpu_strain;

typedef struct hp_gpu hp_gpu;
struct hp_gpu {
    int index;
    char description[320]; /* its name, architecture and memory */
    bool has_pools;        /* of memory, which a virtual GPU may lack */
    hp_gpu_strain strain;
    bool in_library; /* so errors advise none of the program's options */

    /* Copies a side input to the device once, for all plans that point at it. The array must stay
     * as it is for as long as plans run. Call it before any queue is taken. */
    bool (*keep)(hp_gpu *gpu, const hp_array *array, hp_error *error);

    /* Any thread may take a queue, and must itself use it and give it back; so there are as many
     * as threads ever worked at once. After a failure only giving back is left. */
    hp_gpu_queue *(*take)(hp_gpu *gpu, hp_error *error);
    void (*give_back)(hp_gpu_queue *queue);

    /* `run` takes the last tensor uploaded, which it leaves intact, through at least one plan, and
     * sets a tally for each. `download` fetches its result. All three wait for the device. */
    bool (*upload)(hp_gpu_queue *queue, const hp_view *whole, hp_error *error);
    bool (*run)(hp_gpu_queue *queue, const hp_plan *plans, int count, int64_t *tallies,
                hp_error *error);
    bool (*download)(hp_gpu_queue *queue, const hp_view *whole, hp_error *error);

    /* Every queue must have been given back. */
    void (*close)(hp_gpu *gpu);
};

/* How many GPUs there are. If none, the error says why. */
int hp_gpu_count(hp_error *error);

/* Opens a GPU that can run the kernels, or else returns NULL and says why it cannot. */
hp_gpu *hp_gpu_open(int index, hp_error *error);

#endif
