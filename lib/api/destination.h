/* The tensor that a call writes. Each function that can fail fails the call, and returns false. */
#ifndef HP_API_DESTINATION_H
#define HP_API_DESTINATION_H

#include "api/context.h"
#include "api/mapping.h"

typedef struct {
    halfpix_context *context;
    hp_strided array; /* what the jobs are to write */
    bool on_gpu;
    hp_strided given;     /* the caller's tensor, which is `array` unless there is a `made` */
    hp_mapping mapping;   /* the file mapping that `given` lies in */
    halfpix_tensor *made; /* or NULL: the call's own tensor */
} hp_destination;

/* Starts with the caller's tensor, or with a new one on the context's device. After either
 * succeeds, hp_destination_end must follow. `filled` says that a call that succeeds writes every
 * sample. */
bool hp_destination_take(hp_destination *self, halfpix_context *context,
                         const halfpix_tensor *result, bool filled);
bool hp_destination_make(hp_destination *self, halfpix_context *context, hp_type type,
                         const hp_dims *dims);

/* Before any job runs: if the caller's tensor maps a file that this job reads, has the jobs write
 * new memory in its place. */
bool hp_destination_protect(hp_destination *self, const hp_recipe *recipe,
                            const halfpix_input *input);

/* Item number `index`, along the first axis. */
hp_strided hp_destination_item(const hp_destination *self, int64_t index);

/* Copies one of those items over another. */
bool hp_destination_move(const hp_destination *self, int64_t from, int64_t to);

/* If the call has not failed, completes the caller's tensor, or else returns the one that was made.
 * Otherwise returns NULL. */
halfpix_tensor *hp_destination_end(hp_destination *self);

#endif
