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
    FIELD_BYTES = 56,
};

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
    int whole = (int)(seconds < 1e9 ? seconds : 1e9) + 1, minutes = whole / 60;
    if (minutes < 60)
        snprintf(field, FIELD_BYTES, "  %d:%02d left", minutes, whole % 60);
    else
        snprintf(field, FIELD_BYTES, "  %d:%02d:%02d left", minutes / 60, minutes % 60, whole % 60);
}

/* A narrow terminal loses the bar first, and then the rate, the failures and the time left. */
static void show(double fraction, const char *count, char *failures, char *rate, char *left)
{
    char *const expendable[] = {rate, failures, left};
    char bar[LONGEST_BAR + 4] = "", line[sizeof bar + 4 * FIELD_BYTES];
    int columns = usable_columns();
    int length = (int)(strlen(count) + strlen(failures) + strlen(rate) + strlen(left));
    /* The bar keeps its width while the numbers grow, unless there is no room for that. */
    int width = (int)hp_min(hp_clamp(columns - 50, LEAST_BAR, LONGEST_BAR), columns - length - 3);
    if (width >= LEAST_BAR)
        snprintf(bar, sizeof bar, "[%*s] ", width, "");
    for (int i = 1; *bar && i <= width; i++)
        bar[i] = i <= fraction * width ? '#' : '-';
    for (int i = 0; i < HP_COUNT(expendable) && length > columns; i++) {
        length -= (int)strlen(expendable[i]);
        *expendable[i] = '\0';
    }
    snprintf(line, sizeof line, "%s%s%s%s%s", bar, count, failures, rate, left);
    line[columns] = '\0';
    cli_show_status(line);
}

static void draw(const cli_progress *progress, double seconds)
{
    char count[FIELD_BYTES], failures[FIELD_BYTES] = "", rate[FIELD_BYTES] = "",
                             left[FIELD_BYTES] = "";
    int64_t skipped = progress->counts[CLI_SKIPPED], failed = progress->counts[CLI_NOT_DONE];
    int64_t worked = progress->counts[CLI_DONE] + progress->counts[CLI_TOO_SMALL] + failed;
    double done = (double)progress->ended + (double)progress->in_flight / WHOLE_SHARE;
    /* Skipping takes no time, and would flatter the rate of a resumed run. */
    double files_a_second = (done - (double)progress->passed) / seconds, speed = files_a_second;
    const char *unit = "files";
    if (progress->parts) {
        snprintf(count, sizeof count, "%" PRId64 " %s", worked + skipped, progress->parts);
        speed = (double)worked / seconds;
        unit = progress->parts;
    } else if (progress->files == 1) {
        snprintf(count, sizeof count, "%d%%", (int)(100 * done));
        speed *= progress->megapixels;
        unit = "Mpx";
    } else {
        snprintf(count, sizeof count, "%" PRId64 "/%" PRId64, (int64_t)progress->ended,
                 progress->files);
    }
    if (failed)
        snprintf(failures, sizeof failures, "  %" PRId64 " failed", failed);
    if (speed > 0)
        snprintf(rate, sizeof rate, "  %.*f %s/s", speed < 1 ? 2 : speed < 100, speed, unit);
    if (files_a_second > 0) /* a pipe's length is not known, so it gets no further than 0 */
        format_time_left(left, ((double)progress->files - done) / files_a_second);
    show(done / (double)progress->files, count, failures, rate, left);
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
