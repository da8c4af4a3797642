#include "cmd/batch/kept_lines.h"

#include <stdlib.h>
#include <unistd.h>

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

void cli_resume_choose_kept_lines(cli_batch *batch)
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
    /* These are the signs of a mistyped path, or of a disk that is not mounted. */
    bool nothing_to_do = !any_input_exists(batch->inputs);
    bool doubtful = batch->inputs->incomplete || (manifest->resuming && !any_met);
    for (cli_manifest_entry *entry = earlier->at; entry < earlier->at + earlier->count; entry++)
        entry->kept = !entry->met && (nothing_to_do || (doubtful && entry->format) ||
                                      guards_a_file(manifest, entry));
}

json_t *cli_resume_recall_replacement(const cli_attempt *attempt)
{
    const cli_manifest *manifest = attempt->batch->manifest;
    const cli_manifest_entry *entry =
        cli_manifest_index_find(&manifest->earlier, attempt->input->name);
    return entry && *entry->input_hash ? cli_manifest_recall(manifest, entry) : NULL;
}
