/* The parts of a file's path. Results point into `path`, and the file need not exist. */
#ifndef HP_CORE_PATH_H
#define HP_CORE_PATH_H

/* Returns what follows the last slash of `path`, or all of it if it has none. */
const char *hp_path_name(const char *path);

/* Returns the dot that starts the extension of `path`, or its end if it has none. The leading dot
 * of a hidden file starts no extension. */
const char *hp_path_extension(const char *path);

#endif
