/* The count of a batch's files, and the bar that shows it on a terminal. It has no thread of its
 * own: whichever reports progress draws it, ten times a second at most. */
#ifndef HP_CMD_TERM_PROGRESS_H
#define HP_CMD_TERM_PROGRESS_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* What became of a file. CLI_OUTCOMES is their number. */
typedef enum { CLI_DONE, CLI_SKIPPED, CLI_NOT_DONE, CLI_TOO_SMALL, CLI_OUTCOMES } cli_outcome;

typedef struct {
    int64_t files;
    const char *parts; /* what the counts are of, such as "frames"; NULL if of the files */
    bool shown;
    double megapixels; /* of a lone file, whose rate is given in those; set it when it is known */
    double start;
    _Atomic int64_t counts[CLI_OUTCOMES]; /* of files or parts; the caller adds to these */
    _Atomic int64_t ended;                /* files */
    _Atomic int64_t passed;               /* those of them that were skipped */
    _Atomic int64_t in_flight;            /* the sum of the shares */
    _Atomic int64_t next_tick;
} cli_progress;

/* How much of one unfinished file has been counted. Start it at 0. */
typedef int64_t cli_share;

/* Starts the clock for a batch of `files`. The bar shows if it is `wanted` and standard error is a
 * terminal. */
void cli_progress_start(cli_progress *progress, int64_t files, const char *parts, bool wanted);

/* Notes that the file which has `share` is `done` of the way, from 0 to 1. Threads may report
 * different files at once. */
void cli_progress_advance(cli_progress *progress, cli_share *share, double done);

/* Notes that the file which had `share` has ended with `outcome`. Thread-safe. */
void cli_progress_end_file(cli_progress *progress, cli_share share, cli_outcome outcome);

/* Takes the bar away, and returns the seconds since the start. */
double cli_progress_finish(cli_progress *progress);

#endif
