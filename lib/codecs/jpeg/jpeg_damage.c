#include "codecs/jpeg/jpeg_damage.h"

#include "codecs/jpeg/jpeg_scans.h"
#include "codecs/table.h"

enum {
    LEAST_SCAN_BYTES = 10,  /* the header of a scan of one channel */
    MOST_ZEROS_AT_END = 16, /* libjpeg reads up to 8 bytes past the end of a scan */
    MOST_PADDING_BETWEEN_PICTURES = 64 << 10,
};

static hp_jpeg_watch *watch_of(j_decompress_ptr codec)
{
    return (hp_jpeg_watch *)codec->progress;
}

static hp_jpeg_source *source_of(j_decompress_ptr codec)
{
    return (hp_jpeg_source *)codec->src;
}

static bool is_restart(int marker)
{
    return marker >= JPEG_RST0 && marker < JPEG_RST0 + 8;
}

static bool may_follow_scan(int marker)
{
    enum { HUFFMAN_TABLES = 0xc4, ARITHMETIC_TABLES = 0xcc, RESTART_INTERVAL = 0xdd };
    return marker == HUFFMAN_TABLES || marker == ARITHMETIC_TABLES || marker == JPEG_COM ||
           (marker >= HP_JPEG_SCAN_MARKER && marker <= RESTART_INTERVAL) ||
           (marker >= JPEG_APP0 && marker < JPEG_APP0 + 16) || is_restart(marker);
}

static bool scan_is_decoded(j_decompress_ptr codec)
{
    return codec->input_iMCU_row >= codec->total_iMCU_rows;
}

/* Whether the scans so far cover every bit of every channel. */
static bool has_all_scans(j_decompress_ptr codec)
{
    for (int c = 0; c < codec->num_components; c++) {
        if (!codec->comp_info[c].quant_table) /* it is set by the channel's first scan */
            return false;
        for (int i = 0; codec->progressive_mode && i < DCTSIZE2; i++)
            if (codec->coef_bits[c][i] != 0)
                return false;
    }
    return true;
}

/* Refuses the file, or else ends it here. libjpeg takes what is missing as zero coefficients. */
static void record_cut(j_decompress_ptr codec)
{
    hp_jpeg_source *source = source_of(codec);
    if (!hp_reader_accept_cut(watch_of(codec)->reader,
                              source->exhausted ? HP_TRUNCATED
                                                : "the JPEG is truncated or corrupt (its data "
                                                  "ends early)",
                              source->guard->error))
        longjmp(source->guard->escape, 1);
    watch_of(codec)->cut = source->exhausted = true;
    codec->unread_marker = JPEG_EOI;
}

/* Refuses the file, or else lets libjpeg go on as well as it can. */
static void record_damage(j_decompress_ptr codec, const char *what)
{
    hp_jpeg_guard *guard = source_of(codec)->guard;
    char cause[JMSG_LENGTH_MAX + 32];
    snprintf(cause, sizeof cause, "the JPEG is corrupt (%s)", what);
    if (!watch_of(codec)->damaged &&
        !hp_reader_accept_damage(watch_of(codec)->reader, cause, guard->error))
        longjmp(guard->escape, 1);
    watch_of(codec)->damaged = true;
}

/* A decoder that has lost its place finishes a scan with bytes left over. */
#define STRAY_BYTES "stray bytes follow its compressed data"

/* libjpeg reports the bytes that it passed over before restart markers late, and as a sum. */
static void check_skipped_bytes(j_decompress_ptr codec, int64_t skipped)
{
    hp_jpeg_source *source = source_of(codec);
    if (source->in_header)
        return;
    /* A few bytes between two segments do no harm. More may be a scan that lost its marker. */
    int64_t harmless = codec->restart_interval ? 0 : LEAST_SCAN_BYTES - 1;
    if (skipped - hp_jpeg_source_take_padding(source) > harmless)
        record_damage(codec, STRAY_BYTES);
}

/* Looks at what follows a scan that has just been decoded. After the last one, anything but a
 * JPEG's own markers is a trailer in place of the end marker, and is kept from libjpeg. */
static void check_scan_end(j_common_ptr common)
{
    j_decompress_ptr codec = (j_decompress_ptr)common;
    hp_jpeg_watch *watch = watch_of(codec);
    hp_jpeg_source *source = source_of(codec);
    if (watch->cut || watch->checked_scan == codec->input_scan_number || !scan_is_decoded(codec))
        return;
    watch->checked_scan = codec->input_scan_number;
    bool stray = false, ends_in_zeros = hp_jpeg_source_zeros(source) > MOST_ZEROS_AT_END;
    int marker = codec->unread_marker;
    if (!marker)
        marker = hp_jpeg_source_next_marker(source, &stray);
    bool goes_on = marker == JPEG_EOI || (is_restart(marker) && codec->restart_interval) ||
                   (may_follow_scan(marker) && !stray) || !has_all_scans(codec);
    if (source->exhausted || !goes_on) {
        watch->picture_follows = marker == HP_JPEG_START_MARKER && !stray;
        source->exhausted = true;
        /* Arithmetic coding decodes whatever it is given, so only a marker shows that the scan was
         * whole. Any coding decodes the zeros that fill the rest of an unfinished download. */
        if (codec->arith_code || ends_in_zeros || !has_all_scans(codec)) {
            record_cut(codec);
            return;
        }
        marker = JPEG_EOI;
    } else if (stray) {
        record_damage(codec, STRAY_BYTES);
    }
    /* libjpeg reports what it has skipped only when it finds a marker for itself. */
    codec->unread_marker = 0;
    hp_jpeg_source_put_back(source, marker);
}

/* After most of its warnings libjpeg makes pixels up. A few leave the picture as it is. */
static void on_message(j_common_ptr common, int level)
{
    j_decompress_ptr codec = (j_decompress_ptr)common;
    hp_jpeg_watch *watch = watch_of(codec);
    const struct jpeg_error_mgr *message = codec->err;
    /* libjpeg-turbo 3 accepts the header of a lossless file, and only its trace tells. */
    if (message->msg_code == JTRC_SOF && hp_jpeg_is_lossless(message->msg_parm.i[0]))
        ERREXIT1(codec, JERR_SOF_UNSUPPORTED, message->msg_parm.i[0]);
    if (level >= 0 || watch->cut)
        return;
    switch (message->msg_code) {
    case JWRN_JFIF_MAJOR:
    case JWRN_ADOBE_XFORM:
    case JWRN_NOT_SEQUENTIAL:
        break;
    case JWRN_EXTRANEOUS_DATA:
        check_skipped_bytes(codec, (unsigned)message->msg_parm.i[0]);
        break;
    case JWRN_BOGUS_ICC:
        hp_warn(watch->reader->warnings, "its ICC profile is damaged, and is ignored");
        break;
    case JWRN_BOGUS_PROGRESSION:
        record_damage(codec, "its progressive scans are out of order");
        break;
    default:
        if (source_of(codec)->exhausted ||
            (message->msg_code == JWRN_HIT_MARKER && !is_restart(codec->unread_marker)) ||
            (message->msg_code == JWRN_MUST_RESYNC && codec->unread_marker == JPEG_EOI)) {
            record_cut(codec);
        } else {
            char text[JMSG_LENGTH_MAX];
            message->format_message(common, text);
            record_damage(codec, text);
        }
    }
}

void hp_jpeg_watch_attach(hp_jpeg_watch *watch, j_decompress_ptr codec, hp_reader *reader)
{
    *watch = (hp_jpeg_watch){.monitor.progress_monitor = check_scan_end, .reader = reader};
    codec->progress = &watch->monitor;
    codec->err->emit_message = on_message;
}

bool hp_jpeg_picture_comes_next(hp_jpeg_source *source)
{
    uint8_t head[HP_SIGNATURE_BYTES];
    int bytes = 0, padding = 0, byte;
    while (bytes < HP_SIGNATURE_BYTES && (byte = hp_jpeg_source_byte(source)) >= 0)
        if (bytes > 0 || byte != 0 || ++padding > MOST_PADDING_BETWEEN_PICTURES)
            head[bytes++] = (uint8_t)byte;
    return hp_codec_starts_picture(head, bytes);
}

void hp_jpeg_watch_finish(j_decompress_ptr codec, bool declares_more)
{
    hp_jpeg_watch *watch = watch_of(codec);
    hp_jpeg_source *source = source_of(codec);
    check_scan_end((j_common_ptr)codec);
    if (source->exhausted && !has_all_scans(codec)) /* it ran out between two scans */
        record_cut(codec);
    jpeg_finish_decompress(codec);
    if (!declares_more && (watch->picture_follows || hp_jpeg_picture_comes_next(source)))
        hp_reader_warn_of_more_pictures(watch->reader);
}
