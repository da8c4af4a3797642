/* Finds the pages of a TIFF. A directory that is a smaller copy of another, or a mask for it, is no
 * page. A page is known by the offset of its directory or, if it has none, of its pixels. */
#ifndef HP_CODECS_TIFF_TIFF_PAGES_H
#define HP_CODECS_TIFF_TIFF_PAGES_H

#include "codecs/metadata/directory.h"

/* HP_TIFF_SMALLER_COPY and HP_TIFF_MASK, where the directory is such. */
int64_t hp_tiff_subfile_flags(hp_tiff_file *file, int64_t directory);

/* The number after "\nKEY=" in ImageJ's description, or `otherwise`. */
double hp_tiff_imagej_number(const char *description, const char *key, double otherwise);

/* Past 4 GB, ImageJ writes only a stack's first directory. Its description counts the pages, whose
 * pixels follow one another. */
typedef struct {
    int64_t offset, page_bytes;
    int64_t count; /* of the pages that start within the file; 0 if it is no such stack */
    bool cut;      /* there should be more */
} hp_tiff_bare_stack;

hp_tiff_bare_stack hp_tiff_find_bare_stack(hp_tiff_file *file);

/* The page that follows `after`, or the first if that is 0. 0 if there is none, and -1 if the file
 * is cut or corrupt. A file of nothing but smaller copies gives its first. */
int64_t hp_tiff_next_page(hp_tiff_file *file, int64_t after);

typedef struct {
    int64_t count;
    bool cut, circular; /* the list of directories ends in that way */
    bool masks;
    /* These are only found if they are asked for. */
    bool alike;           /* all pages have one size and type */
    double relative_size; /* the bytes of all pages, over those of the first */
} hp_tiff_survey;

hp_tiff_survey hp_tiff_survey_pages(hp_tiff_file *file, bool compare);

#endif
