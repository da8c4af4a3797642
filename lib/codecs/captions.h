/* What the codecs share in keeping comments and IPTC. */
#ifndef HP_CODECS_CAPTIONS_H
#define HP_CODECS_CAPTIONS_H

#include "codecs/reader.h"

/* The keyword in a metadata's `text` of a comment that has none of its own. */
#define HP_COMMENT_KEYWORD "Comment"

/* Says that some metadata is left out for its size. That counts among the reader's `extras`. */
void hp_metadata_over_limit(hp_reader *reader, const char *what);

/* Adds `more` to a `list` that started empty and has grown only in this way. */
bool hp_bytes_append(hp_bytes *list, hp_bytes more, hp_arena *arena, hp_error *error);

/* Adds a comment to the reader's metadata. The text ends at its first zero, if it has one. */
bool hp_comment_add(hp_reader *reader, const char *keyword, hp_bytes text, hp_error *error);

/* Takes the first comment off the `rest` of a metadata's `text`, unless there is none. */
bool hp_comment_next(hp_bytes *rest, const char **keyword, const char **text);

/* What no output gets of `metadata`, as for a reader's `extras`. A thumbnail does not count. */
const char *hp_metadata_extras(const hp_metadata *metadata);

/* The IPTC records among Photoshop's resources, or none. */
hp_bytes hp_photoshop_find_iptc(hp_bytes resources);

/* Makes the resource that holds `iptc`, in the arena. There is none if that is none. */
bool hp_photoshop_wrap_iptc(hp_bytes iptc, hp_bytes *resource, hp_arena *arena, hp_error *error);

#endif
