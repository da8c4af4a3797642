/* A launcher for each kind of plan: it sends the plan's tables and puts its kernels on the queue's
 * stream. Failures are left in the queue. */
#ifndef HP_CUDA_LAUNCHERS_H
#define HP_CUDA_LAUNCHERS_H

#include "cuda/tables.h"

typedef struct {
    hp_gpu_queue *queue;
    const hp_plan *plan;
    hp_gpu_tensor in, out;
    unsigned long long *tally; /* on the device, and 0 to start with */
    hp_arena *arena;           /* for tables that are rearranged before they are sent */
} hp_gpu_call;

void hp_launch_convert(const hp_gpu_call *call);
void hp_launch_remap(const hp_gpu_call *call);
void hp_launch_transpose(const hp_gpu_call *call);
void hp_launch_patches(const hp_gpu_call *call);
void hp_launch_tile(const hp_gpu_call *call);
void hp_launch_stitch(const hp_gpu_call *call);
void hp_launch_resize(const hp_gpu_call *call);
void hp_launch_mix(const hp_gpu_call *call);
void hp_launch_exact(const hp_gpu_call *call);
void hp_launch_warp(const hp_gpu_call *call);
void hp_launch_point(const hp_gpu_call *call);
void hp_launch_fill(const hp_gpu_call *call);

/* One pass of a resize, from the call's input to its output, with any number of taps. */
void hp_launch_pass(const hp_gpu_call *call, hp_axis axis, const hp_taps *taps);

/* A conversion that changes the layout. The first takes the usual colour images, and returns false
 * for all else, having done nothing. */
bool hp_launch_pixels(const hp_gpu_call *call);
void hp_launch_layout(const hp_gpu_call *call);

/* These two have no plan. The first fills the call's output from the work's input, and its tally is
 * that of lost samples (see hp_gpu_work). The second writes the call's input to an array. */
void hp_launch_gather(const hp_gpu_call *call, const hp_gpu_work *work);
void hp_launch_scatter(const hp_gpu_call *call, const hp_gpu_data *to);

/* Whether this build has code that the current device runs. */
cudaError_t hp_launch_probe(void);

#endif
