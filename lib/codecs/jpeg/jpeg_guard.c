#include "codecs/jpeg/jpeg_guard.h"

static void on_error(j_common_ptr codec)
{
    hp_jpeg_guard *guard = (hp_jpeg_guard *)codec->err;
    char message[JMSG_LENGTH_MAX];
    guard->manager.format_message(codec, message);
    switch (guard->manager.msg_code) {
    case JERR_OUT_OF_MEMORY:
        (void)hp_fail_memory(guard->error, "out of memory in the JPEG codec");
        break;
    case JERR_BAD_PRECISION:
        hp_error_set(guard->error, NULL,
                     "the JPEG has %d-bit precision, and only 8 is read; convert it to a PNG",
                     guard->manager.msg_parm.i[0]);
        break;
    case JERR_SOF_UNSUPPORTED:
        hp_error_set(guard->error, NULL, "this kind of JPEG is not read (%s); convert it to a PNG",
                     hp_jpeg_is_lossless(guard->manager.msg_parm.i[0]) ? "lossless" : message);
        break;
    case JERR_IMAGE_TOO_BIG:
    case JERR_CONVERSION_NOTIMPL:
    case JERR_FRACT_SAMPLE_NOTIMPL:
        hp_error_set(guard->error, NULL, "this kind of JPEG is not read (%s); convert it to a PNG",
                     message);
        break;
    default:
        hp_error_set(guard->error, NULL, "the JPEG is corrupt (%s); copy or export it again",
                     message);
    }
    longjmp(guard->escape, 1);
}

static void on_message(j_common_ptr codec, int level)
{
    if (level < 0)
        on_error(codec);
}

struct jpeg_error_mgr *hp_jpeg_guard_init(hp_jpeg_guard *guard)
{
    jpeg_std_error(&guard->manager);
    guard->manager.error_exit = on_error;
    guard->manager.emit_message = on_message;
    return &guard->manager;
}
