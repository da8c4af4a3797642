#include "api/gpu_calls.h"

#include "pipeline/gpu_job.h"

halfpix_status halfpix_context_set_stream(halfpix_context *context, int device, void *stream)
{
    if (!hp_call_begin(context))
        return hp_call_end(context);
    hp_engine *engine = &context->engine;
    if (engine->session && engine->session->index != device) {
        engine->session->close(engine->session);
        engine->session = NULL;
    }
    context->stream = stream;
    hp_error error;
    if (device < -1) {
        hp_error_set(&error, NULL, "there is no GPU %d; count them from 0, or give -1 for the CPU",
                     device);
        hp_call_fail(context, HALFPIX_BAD_ARGUMENT, HP_NO_SUBJECT, &error);
    } else if (device >= 0 && !engine->session) {
        engine->session = hp_gpu_session_open(device, engine->threads, &error);
        if (!engine->session)
            hp_call_fail(context, HALFPIX_UNSUPPORTED, HP_NO_SUBJECT, &error);
    }
    return hp_call_end(context);
}

bool hp_gpu_call_begin(halfpix_context *context, int threads)
{
    hp_gpu_session *session = context->engine.session;
    hp_error error;
    return session->begin(session, context->stream, threads, &error) ||
           hp_call_fail(context, HALFPIX_GPU_FAILED, HP_NO_SUBJECT, &error);
}

void hp_gpu_call_end(halfpix_context *context)
{
    hp_gpu_session *session = context->engine.session;
    hp_error error;
    if (!session->end(session, &error))
        hp_call_fail(context, HALFPIX_GPU_FAILED, HP_NO_SUBJECT, &error);
}
