/* Streams over the standard descriptors. The C library's own lose data on a descriptor that another
 * program has made non-blocking, as Node.js and ssh do; these wait. */
#ifndef HP_CMD_TERM_STREAMS_H
#define HP_CMD_TERM_STREAMS_H

#include <stdbool.h>
#include <stdio.h>

/* Replaces stdout and stderr, so that every printf waits. Call it before anything is printed. It
 * needs glibc, which lets a program assign to them. */
void cli_streams_start(void);

/* Flushes stdout, and returns whether all of it has been written. If not it says why, once, unless
 * the reader has merely had enough, as `head` does. */
bool cli_streams_flush(void);

/* Returns a stream that reads standard input, or NULL with errno set. The caller closes it, which
 * leaves the descriptor open. */
FILE *cli_streams_open_input(void);

#endif
