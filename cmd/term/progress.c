#include "cmd/term/progress.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

#include "cmd/term/messages.h"
#include "core/sizes.h"

enum {
    WHOLE_SHARE = 1 << 20,
    TICKS_PER_SECOND = 10,
    LONE_FILE_TICKS = 3, /* most files are done by then, and a bar would only flicker */
    LEAST_BAR = 6,
    LONGEST_BAR = 40,
    FIELD_BYTES = 64,
};

/* In the order shown. */
enum { COUNT, FAILURES, RATE, TIME_LEFT, FIELDS };

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

/* Asked each time, since a window can be resized. The last column would wrap on some terminals. */
static int usable_columns(void)
{
    struct winsize size;
    bool known = ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0;
    return (int)hp_min(known ? size.ws_col : 80, CLI_STATUS_BYTES) - 1;
}

static void format_time_left(char *field, double seconds)
{
    int64_t whole = (int64_t)(seconds < 1e9 ? seconds : 1e9) + 1, minutes = whole / 60;
    if (minutes < 60)
        snprintf(field, FIELD_BYTES, "%" PRId64 ":%02" PRId64 " left", minutes, whole % 60);
    else
        snprintf(field, FIELD_BYTES, "%" PRId64 ":%02" PRId64 ":%02" PRId64 " left", minutes / 60,
                 minutes % 60, whole % 60);
}

/* Returns the fraction that is done. */
static double format_fields(const cli_progress *progress, double seconds,
                            char fields[FIELDS][FIELD_BYTES])
{
    int64_t skipped = progress->counts[CLI_SKIPPED], failed = progress->counts[CLI_NOT_DONE];
    int64_t ended = progress->counts[CLI_DONE] + progress->counts[CLI_TOO_SMALL] + skipped + failed;
    double done = (double)progress->ended + (double)progress->in_flight / WHOLE_SHARE;
    /* Skipping takes no time, and would flatter the rate of a resumed run. */
    double rate = (done - (double)progress->passed) / seconds,
           left = (double)progress->files - done;
    bool lone = progress->files == 1;
    if (progress->parts)
        snprintf(fields[COUNT], FIELD_BYTES, "%" PRId64 " %s", ended, progress->parts);
    else if (lone)
        snprintf(fields[COUNT], FIELD_BYTES, "%d%%", (int)(100 * done));
    else
        snprintf(fields[COUNT], FIELD_BYTES, "%" PRId64 "/%" PRId64, (int64_t)progress->ended,
                 progress->files);
    if (failed)
        snprintf(fields[FAILURES], FIELD_BYTES, "%" PRId64 " failed", failed);
    double shown = progress->parts ? (double)(ended - skipped) / seconds
                   : lone          ? rate * progress->megapixels
                                   : rate;
    if (progress->parts ? shown > 0 : rate > 0)
        snprintf(fields[RATE], FIELD_BYTES, "%.*f %s/s", shown < 1 ? 2 : shown < 100, shown,
                 progress->parts ? progress->parts
                 : lone          ? "Mpx"
                                 : "files");
    if (rate > 0) /* a pipe's length is not known, so it gets no further than 0 */
        format_time_left(fields[TIME_LEFT], left / rate);
    return done / (double)progress->files;
}

static int join(char *text, char fields[FIELDS][FIELD_BYTES])
{
    int length = 0;
    for (int i = 0; i < FIELDS; i++)
        if (fields[i][0])
            length += snprintf(text + length, FIELD_BYTES + 2, "%s%s", i ? "  " : "", fields[i]);
    return length;
}

/* A narrow terminal loses the bar first, then the fields in this order. */
static void draw(const cli_progress *progress, double seconds)
{
    static const int expendable[] = {RATE, FAILURES, TIME_LEFT};
    char fields[FIELDS][FIELD_BYTES] = {""}, text[FIELDS * (FIELD_BYTES + 2)];
    double fraction = format_fields(progress, seconds, fields);
    int columns = usable_columns(), length = join(text, fields);
    /* The bar keeps its width while the numbers grow, unless there is no room for that. */
    int width = (int)hp_min(hp_clamp(columns - 50, LEAST_BAR, LONGEST_BAR), columns - length - 3);
    for (int i = 0; i < HP_COUNT(expendable) && length > columns; i++) {
        fields[expendable[i]][0] = '\0';
        length = join(text, fields);
    }
    char line[LONGEST_BAR + 3 + sizeof text], *to = line;
    if (width >= LEAST_BAR) {
        *to++ = '[';
        for (int i = 0; i < width; i++)
            *to++ = i + 1 <= fraction * width ? '#' : '-';
        to = stpcpy(to, "] ");
    }
    snprintf(to, sizeof text, "%.*s", columns, text);
    cli_show_status(line);
}

static void draw_if_due(cli_progress *progress)
{
    double seconds = now() - progress->start;
    int64_t tick = (int64_t)(seconds * TICKS_PER_SECOND), due = progress->next_tick;
    if (tick >= due && atomic_compare_exchange_strong(&progress->next_tick, &due, tick + 1))
        draw(progress, seconds);
}

void cli_progress_start(cli_progress *progress, int64_t files, const char *parts, bool wanted)
{
    const char *terminal = getenv("TERM");
    *progress = (cli_progress){
        .files = files,
        .parts = parts,
        .shown =
            wanted && files && isatty(STDERR_FILENO) && !(terminal && !strcmp(terminal, "dumb")),
        .start = now(),
        .next_tick = files == 1 ? LONE_FILE_TICKS : 0,
    };
    if (progress->shown)
        draw_if_due(progress);
}

void cli_progress_advance(cli_progress *progress, cli_share *share, double done)
{
    if (!progress->shown)
        return;
    cli_share reached = (cli_share)(done * WHOLE_SHARE);
    progress->in_flight += reached - *share;
    *share = reached;
    draw_if_due(progress);
}

void cli_progress_count(cli_progress *progress, cli_outcome outcome, int64_t count)
{
    progress->counts[outcome] += count;
}

void cli_progress_end_file(cli_progress *progress, cli_share share, cli_outcome outcome)
{
    progress->in_flight -= share;
    progress->ended++;
    progress->passed += outcome == CLI_SKIPPED;
    if (progress->shown && progress->files > 1)
        draw_if_due(progress);
}

double cli_progress_finish(cli_progress *progress)
{
    if (progress->shown)
        cli_show_status("");
    return now() - progress->start;
}
