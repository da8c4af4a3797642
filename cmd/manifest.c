#include "cmd/manifest.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "cmd/lines.h"
#include "cmd/messages.h"
#include "cmd/store.h"

static bool give_up(cli_manifest *manifest, const hp_error *error)
{
    if (!atomic_exchange(&manifest->broken, true))
        cli_say_error(manifest->path, error);
    return false;
}

static bool fail_to_write(cli_manifest *manifest)
{
    hp_error error;
    hp_error_set(&error, strcmp(manifest->path, "-") ? NULL : "standard output",
                 "cannot write the manifest: %s", strerror(errno));
    return give_up(manifest, &error);
}

/* "--manifest *.jpg" must not cost a photo. */
static bool may_replace(const char *path)
{
    char head[8] = "";
    FILE *file = fopen(path, "re");
    size_t bytes = file ? fread(head, 1, sizeof head - 1, file) : 0;
    if (file)
        fclose(file);
    size_t blank = strspn(head, "\xef\xbb\xbf \t\r\n");
    return blank == bytes || head[blank] == '{';
}

bool cli_manifest_prepare(cli_manifest *manifest, const char *path, bool resuming)
{
    if (hp_output_replaces("-", path))
        path = "-";
    *manifest = (cli_manifest){.path = path, .fd = -1};
    struct stat status;
    bool dash = strcmp(path, "-") == 0, exists = !dash && stat(path, &status) == 0;
    manifest->regular = exists ? S_ISREG(status.st_mode) : !dash;
    if (!exists || !manifest->regular)
        return true;
    if (!may_replace(path))
        cli_usage_error(
            "%s: --manifest would replace this file, which is no manifest; name another", path);
    hp_error error;
    return !resuming || cli_records_read(&manifest->earlier, path, true, &error) ||
           give_up(manifest, &error);
}

static bool start_replacement(cli_manifest *manifest)
{
    hp_error error;
    manifest->replacing =
        hp_output_open(&manifest->replacement, manifest->path, &manifest->arena, &error);
    return manifest->replacing || give_up(manifest, &error);
}

bool cli_manifest_start(cli_manifest *manifest)
{
    int flags = (manifest->regular ? O_RDWR : O_WRONLY) | O_CREAT | O_APPEND | O_CLOEXEC | O_NOCTTY;
    manifest->fd =
        strcmp(manifest->path, "-") ? open(manifest->path, flags, 0666) : dup(STDOUT_FILENO);
    if (manifest->fd < 0)
        return fail_to_write(manifest);
    if (!manifest->regular)
        return true;
    hp_error error;
    if (flock(manifest->fd, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
        hp_error_set(&error, NULL, "another run is writing this manifest; give each its own");
        return give_up(manifest, &error);
    }
    if (ftruncate(manifest->fd, manifest->earlier.whole_bytes) != 0)
        return fail_to_write(manifest);
    if (manifest->earlier.count)
        return start_replacement(manifest);
    const char *leftover = hp_temporary_name(manifest->path, &manifest->arena, &error);
    if (leftover)
        hp_temporary_clear(leftover);
    return true;
}

json_t *cli_manifest_recall(const cli_manifest *manifest, const cli_record *record)
{
    char *text = cli_reallocate(NULL, record->length, 1);
    bool whole = pread(manifest->fd, text, record->length, record->offset) == record->length;
    json_t *line = whole ? json_loadb(text, record->length, 0, NULL) : NULL;
    free(text);
    return line;
}

static void add_to_replacement(cli_manifest *manifest, const char *line)
{
    hp_error error;
    if (!manifest->broken &&
        !hp_output_write(&manifest->replacement, line, (int64_t)strlen(line), &error))
        give_up(manifest, &error);
}

void cli_manifest_add(cli_manifest *manifest, const char *line, bool fresh)
{
    if (fresh && !manifest->broken && dprintf(manifest->fd, "%s", line) < 0)
        fail_to_write(manifest);
    if (manifest->replacing)
        add_to_replacement(manifest, line);
}

bool cli_manifest_finish(cli_manifest *manifest)
{
    hp_error error;
    /* Closing reports delayed write errors, as on NFS. */
    if (close(dup(manifest->fd)) != 0)
        fail_to_write(manifest);
    if (manifest->replacing) {
        if (!manifest->broken && !hp_output_commit(&manifest->replacement, &error))
            give_up(manifest, &error);
        hp_output_close(&manifest->replacement);
        manifest->replacing = false;
    }
    return !manifest->broken;
}

void cli_manifest_retract(cli_manifest *manifest, const char *cause)
{
    if (!manifest->regular || manifest->broken || !start_replacement(manifest))
        return;
    cli_lines lines;
    hp_error error;
    bool ok = cli_lines_open(&lines, manifest->path, false, &error);
    while (ok && (ok = cli_lines_next(&lines, &error)) && lines.text) {
        json_t *line = cli_need(json_loads(lines.text, 0, NULL));
        cli_line_mark_failed(line, cause);
        char *text = cli_json_line(line);
        add_to_replacement(manifest, text);
        free(text);
    }
    cli_lines_close(&lines);
    if (!ok)
        give_up(manifest, &error);
    cli_manifest_finish(manifest);
}

void cli_manifest_close(cli_manifest *manifest)
{
    if (manifest->replacing)
        hp_output_close(&manifest->replacement);
    if (manifest->fd >= 0)
        close(manifest->fd);
    cli_records_free(&manifest->earlier);
    hp_arena_free(&manifest->arena);
}
