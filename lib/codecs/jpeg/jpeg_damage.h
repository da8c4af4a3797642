/* Tells a whole JPEG from a cut or damaged one, by libjpeg's warnings and by what follows each
 * scan. What is refused jumps to the source's guard. */
#ifndef HP_CODECS_JPEG_JPEG_DAMAGE_H
#define HP_CODECS_JPEG_JPEG_DAMAGE_H

#include "codecs/jpeg/jpeg_source.h"
#include "codecs/reader.h"

typedef struct {
    struct jpeg_progress_mgr monitor; /* first, so that a codec's `progress` leads here */
    hp_reader *reader;
    int checked_scan; /* the number of the last scan whose end was checked */
    bool cut, damaged;
    bool picture_follows; /* another one starts where the end marker should be */
} hp_jpeg_watch;

/* Starts watching a codec whose source is an hp_jpeg_source, before it reads the header. */
void hp_jpeg_watch_attach(hp_jpeg_watch *watch, j_decompress_ptr codec, hp_reader *reader);

/* After the last row: finishes decoding, and checks the end of the file. Warns of a further picture
 * unless the header `declares_more`. */
void hp_jpeg_watch_finish(j_decompress_ptr codec, bool declares_more);

/* Whether another picture starts at the source's next byte, or after padding. */
bool hp_jpeg_picture_comes_next(hp_jpeg_source *source);

#endif
