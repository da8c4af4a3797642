#include "api/context.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *halfpix_version(void)
{
    return HP_VERSION;
}

halfpix_context *halfpix_context_new(int threads)
{
    threads = threads > 0 ? (int)hp_min(threads, HP_MAX_THREADS) : hp_threads_available();
    halfpix_context *context = calloc(1, sizeof *context + threads * sizeof *context->plans);
    if (!context)
        return NULL;
    context->c_locale = newlocale(LC_ALL_MASK, "C", NULL);
    if (!context->c_locale) {
        free(context);
        return NULL;
    }
    context->engine.pool = &context->pool;
    context->engine.threads = threads;
    context->failed_input = -1;
    return context;
}

void halfpix_context_free(halfpix_context *context)
{
    if (!context)
        return;
    hp_pool_close(&context->pool);
    if (context->gpu)
        context->gpu->close(context->gpu);
    for (int i = 0; i < context->engine.threads; i++)
        hp_plan_cache_free(&context->plans[i]);
    hp_arena_free(&context->arena);
    freelocale(context->c_locale);
    free(context);
}

halfpix_status halfpix_context_set_stream(halfpix_context *context, int device, void *stream)
{
    if (!hp_call_begin(context))
        return hp_call_end(context);
    if (context->gpu && context->gpu->index != device) {
        context->gpu->close(context->gpu);
        context->gpu = NULL;
    }
    context->stream = stream;
    hp_error error;
    if (device < -1) {
        hp_error_set(&error, NULL, "there is no GPU %d; count them from 0, or give -1 for the CPU",
                     device);
        hp_call_fail(context, HALFPIX_BAD_ARGUMENT, HP_NO_SUBJECT, &error);
    } else if (device >= 0 && !context->gpu) {
        context->gpu = hp_engine_load_gpu(device, &error);
        if (!context->gpu)
            hp_call_fail(context, HALFPIX_UNSUPPORTED, HP_NO_SUBJECT, &error);
    }
    return hp_call_end(context);
}

void halfpix_context_cancel(halfpix_context *context)
{
    context->cancelled = true;
}

const char *halfpix_message(const halfpix_context *context)
{
    return context->message;
}

const char *halfpix_warning(const halfpix_context *context, size_t index)
{
    return index < context->warning_count ? context->warnings[index] : NULL;
}

ptrdiff_t halfpix_failed_input(const halfpix_context *context)
{
    return context->failed_input;
}

const char *halfpix_input_message(const halfpix_context *context, size_t index)
{
    return context->left_out && index < context->input_count ? context->left_out[index] : NULL;
}

bool hp_call_begin(halfpix_context *context)
{
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &context->cancel_state);
    fegetenv(&context->float_mode);
    fesetenv(FE_DFL_ENV);
    context->locale = uselocale(context->c_locale);

    context->status = HALFPIX_OK;
    context->message[0] = '\0';
    context->failed_input = -1;
    context->warning_count = context->warning_room = 0;
    context->left_out = NULL;
    hp_arena_free(&context->arena);

    if (!hp_call_may_go_on(context))
        return false;
    hp_error error;
    if (!context->engine.kernels)
        context->engine.kernels = hp_engine_choose_kernels(&error);
    return context->engine.kernels ||
           hp_call_fail(context, HALFPIX_UNSUPPORTED, HP_NO_SUBJECT, &error);
}

halfpix_status hp_call_end(halfpix_context *context)
{
    uselocale(context->locale);
    fesetenv(&context->float_mode);
    pthread_setcancelstate(context->cancel_state, NULL);
    return context->status;
}

/* "input 3: photo.jpg: TEXT", with the parts that the subject has. */
static void compose(char *to, size_t room, hp_subject subject, const char *text)
{
    char index[32] = "";
    if (subject.in_batch)
        snprintf(index, sizeof index, "input %td: ", subject.input);
    snprintf(to, room, "%s%.*s%s%s", index, PATH_MAX, subject.file ? subject.file : "",
             subject.file ? ": " : "", text);
}

bool hp_call_fail(halfpix_context *context, halfpix_status status, hp_subject subject,
                  const hp_error *error)
{
    if (context->status != HALFPIX_OK)
        return false;
    context->status = error->out_of_memory ? HALFPIX_NO_MEMORY : status;
    context->failed_input = subject.input;
    if (error->file)
        subject.file = error->file;
    compose(context->message, sizeof context->message, subject, error->text);
    return false;
}

bool hp_call_needs(halfpix_context *context, const void *pointer, const char *name)
{
    if (pointer)
        return true;
    hp_error error;
    hp_error_set(&error, NULL, "the argument `%s` is NULL; see halfpix(3)", name);
    return hp_call_fail(context, HALFPIX_BAD_ARGUMENT, HP_NO_SUBJECT, &error);
}

bool hp_call_may_go_on(halfpix_context *context)
{
    if (!context->cancelled)
        return true;
    hp_error error;
    hp_error_set(&error, NULL, "the context was cancelled; free it and make a new one");
    return hp_call_fail(context, HALFPIX_CANCELLED, HP_NO_SUBJECT, &error);
}

void hp_call_leave_out(halfpix_context *context, hp_subject subject, size_t count,
                       const hp_error *error)
{
    char text[sizeof context->message];
    subject.file = error->file ? error->file : subject.file;
    compose(text, sizeof text, subject, error->text);
    hp_arena *arena = &context->arena;
    hp_error no_memory;
    context->input_count = count;
    if (!context->left_out)
        context->left_out = hp_arena_zeroed(arena, (int64_t)count, sizeof(char *), &no_memory);
    if (!context->left_out ||
        !(context->left_out[subject.input] = hp_arena_print(arena, &no_memory, "%s", text)))
        hp_call_fail(context, HALFPIX_NO_MEMORY, subject, &no_memory);
}

static bool add_warning(halfpix_context *context, const char *text, hp_error *error)
{
    size_t count = context->warning_count;
    if (count == context->warning_room) {
        size_t room = 2 * count + HP_MAX_WARNINGS;
        const char **more = hp_arena_alloc(&context->arena, (int64_t)room, sizeof *more, error);
        if (!more)
            return false;
        for (size_t i = 0; i < count; i++)
            more[i] = context->warnings[i];
        context->warnings = more;
        context->warning_room = room;
    }
    context->warnings[count] = hp_arena_print(&context->arena, error, "%s", text);
    context->warning_count += context->warnings[count] != NULL;
    return context->warning_count > count;
}

bool hp_call_warn(halfpix_context *context, hp_subject subject, const hp_warnings *warnings)
{
    for (int i = 0; i < warnings->count; i++) {
        char text[sizeof context->message];
        hp_error error;
        compose(text, sizeof text, subject, warnings->text[i]);
        if (!add_warning(context, text, &error))
            return hp_call_fail(context, HALFPIX_NO_MEMORY, subject, &error);
    }
    return true;
}
