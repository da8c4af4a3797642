/* What reader.c and writer.c share with the files of each format. */
#ifndef HP_IO_CODECS_H
#define HP_IO_CODECS_H

#include "io/reader.h"
#include "io/writer.h"

/* Each fills in a reader whose input is open, as hp_reader_open promises. */
bool hp_png_open_reader(hp_reader *reader, hp_error *error);
bool hp_jpeg_open_reader(hp_reader *reader, hp_error *error);
bool hp_npy_open_reader(hp_reader *reader, hp_error *error);
bool hp_flo_open_reader(hp_reader *reader, hp_error *error);

/* Each does the work of hp_writer_open. */
bool hp_png_open_writer(hp_writer *writer, hp_error *error);
bool hp_jpeg_open_writer(hp_writer *writer, hp_error *error);
bool hp_array_open_writer(hp_writer *writer, hp_error *error); /* .npy and raw */

/* Fills in the reader for an interleaved image that is read in order, and checks the limits. */
bool hp_reader_set_image(hp_reader *reader, int64_t width, int64_t height, int channels,
                         hp_type type, hp_error *error);

/* The factor for hp_reader_reduce. */
int hp_jpeg_choose_reduction(const hp_reader *reader, int64_t most);

/* The orientation in EXIF data, with or without its "Exif" prefix; 1 if there is none. */
bool hp_exif_orientation(const uint8_t *data, int64_t bytes, int *orientation, hp_error *error);

/* Sets up `recolour` for CMYK and --to-srgb, and drops a profile that misfits what comes out. */
bool hp_colour_open(hp_reader *reader, hp_error *error);
void hp_colour_close(hp_reader *reader);

#define hp_profile_too_large(error)                                                                \
    hp_fail(error, "its ICC profile is over the limit of %d MiB; strip or replace the profile",    \
            HP_MAX_PROFILE_BYTES >> 20)

#endif
