/* A context, and what every call on one does first and last. */
#ifndef HP_API_CONTEXT_H
#define HP_API_CONTEXT_H

#include <fenv.h>
#include <limits.h>
#include <locale.h>
#include <stdatomic.h>

#include "api/halfpix.h"
#include "pipeline/plan_cache.h"

struct halfpix_context {
    hp_pool pool;
    hp_engine engine; /* the CPU's; without kernels until the first call */
    hp_gpu *gpu;      /* or NULL */
    void *stream;     /* the caller's, on that GPU */
    locale_t c_locale;
    atomic_bool cancelled; /* never cleared, so it also stops calls that begin later */

    /* The caller's, while a call runs. */
    locale_t locale;
    fenv_t float_mode;
    int cancel_state;

    /* The report of the last call. */
    halfpix_status status;
    char message[PATH_MAX + 2 * HP_MESSAGE_BYTES];
    ptrdiff_t failed_input;
    const char **warnings;
    size_t warning_count, warning_room;
    const char **left_out; /* NULL, or for each of `input_count` inputs NULL or why it failed */
    size_t input_count;
    hp_arena arena; /* owns those texts */

    int64_t shape[HP_MAX_RANK], strides[HP_MAX_RANK]; /* of the last tensor described */

    hp_plan_cache plans[]; /* one for each of the engine's threads */
};

/* What a message is about. */
typedef struct {
    const char *file; /* or NULL */
    ptrdiff_t input;  /* its index, or -1 if it is no input */
    bool in_batch;    /* so the message gives that index */
} hp_subject;

#define HP_NO_SUBJECT ((hp_subject){NULL, -1, false})

/* Clears the report, and puts the thread in the C locale and the default floating-point mode.
 * pthread_cancel has to wait meanwhile, since workers use the thread's stack.
 * Returns false if the call has failed already. Either way, hp_call_end must follow. */
bool hp_call_begin(halfpix_context *context);

/* Gives the thread back its locale and mode, and returns the call's status. */
halfpix_status hp_call_end(halfpix_context *context);

/* Fails the call with `status`, or with HALFPIX_NO_MEMORY if that is what the error says. Only the
 * first failure is kept. Returns false. */
bool hp_call_fail(halfpix_context *context, halfpix_status status, hp_subject subject,
                  const hp_error *error);

/* Fails the call with HALFPIX_BAD_ARGUMENT if `pointer`, the argument called `name`, is NULL.
 * Returns true if the call may go on. */
bool hp_call_needs(halfpix_context *context, const void *pointer, const char *name);

/* Fails the call with HALFPIX_CANCELLED if the context is cancelled. Returns true if the call may
 * go on. */
bool hp_call_may_go_on(halfpix_context *context);

/* Records why a batch of `count` inputs leaves one out. Fails the call if there is no memory. */
void hp_call_leave_out(halfpix_context *context, hp_subject subject, size_t count,
                       const hp_error *error);

/* Adds warnings to the report. Fails the call, and returns false, if there is no memory. */
bool hp_call_warn(halfpix_context *context, hp_subject subject, const hp_warnings *warnings);

#endif
