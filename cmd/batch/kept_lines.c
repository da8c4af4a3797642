#include "cmd/batch/kept_lines.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cmd/memory.h"

static bool any_input_exists(const cli_inputs *inputs)
{
    for (const cli_input *input = inputs->at; input < inputs->at + inputs->count; input++)
        if (!input->path || input->standard_input || access(input->path, F_OK) == 0)
            return true;
    return false;
}

/* Such a line is all that keeps the file from being done twice. */
static bool guards_a_file(const cli_manifest *manifest, const cli_manifest_entry *entry)
{
    if (!*entry->input_hash)
        return false;
    json_t *line = cli_manifest_recall(manifest, entry);
    char *output = cli_json_get_path(line, "output");
    bool guards = !output || access(output, F_OK) == 0;
    free(output);
    json_decref(line);
    return guards;
}

static int by_output_hash(const void *a, const void *b)
{
    return strcmp((*(cli_manifest_entry *const *)a)->output.hash,
                  (*(cli_manifest_entry *const *)b)->output.hash);
}

/* Lists the lines of replaced files whose names no input has. The files may still be among the
 * inputs, under other names. */
static void list_strays(cli_manifest_index *earlier)
{
    earlier->strays = cli_reallocate(NULL, earlier->count, sizeof(cli_manifest_entry *));
    for (cli_manifest_entry *entry = earlier->at; entry < earlier->at + earlier->count; entry++)
        if (!entry->met && *entry->input_hash && strcmp(entry->input_hash, entry->output.hash) != 0)
            earlier->strays[earlier->stray_count++] = entry;
    qsort(earlier->strays, earlier->stray_count, sizeof(cli_manifest_entry *), by_output_hash);
}

const cli_manifest_entry *cli_kept_lines_find_stray(const cli_manifest *manifest, const char *path)
{
    const cli_manifest_index *earlier = &manifest->earlier;
    cli_manifest_entry file, *key = &file;
    if (earlier->stray_count == 0 || !cli_fingerprint_of_path(path, &file.output))
        return NULL;
    cli_manifest_entry **found = bsearch(&key, earlier->strays, earlier->stray_count,
                                         sizeof(cli_manifest_entry *), by_output_hash);
    return found ? *found : NULL;
}

void cli_kept_lines_choose(cli_batch *batch)
{
    cli_manifest *manifest = batch->manifest;
    cli_manifest_index *earlier = &manifest->earlier;
    if (earlier->count == 0)
        return;
    bool any_met = false;
    for (int64_t i = 0; i < batch->count; i++) {
        cli_manifest_entries own = cli_manifest_index_find_all(earlier, batch->chosen[i]->name);
        for (int64_t e = 0; e < own.count; e++) {
            own.at[e]->met = true;
            any_met |= own.at[e]->format != NULL;
        }
    }
    list_strays(earlier);
    /* These are the signs of a mistyped path, or of a disk that is not mounted. */
    bool nothing_to_do = !any_input_exists(batch->inputs);
    bool doubtful = batch->inputs->incomplete || (manifest->resuming && !any_met);
    for (cli_manifest_entry *entry = earlier->at; entry < earlier->at + earlier->count; entry++)
        entry->kept = !entry->met && (nothing_to_do || (doubtful && entry->format) ||
                                      guards_a_file(manifest, entry));
}

json_t *cli_kept_lines_recall_replacement(const cli_attempt *attempt)
{
    const cli_manifest *manifest = attempt->batch->manifest;
    const cli_manifest_entry *entry =
        cli_manifest_index_find(&manifest->earlier, attempt->input->name);
    return entry && *entry->input_hash ? cli_manifest_recall(manifest, entry) : NULL;
}
