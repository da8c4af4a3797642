#include "cmd/batch/resume_lines.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool any_input_exists(const cli_inputs *inputs)
{
    for (const cli_input *input = inputs->at; input < inputs->at + inputs->count; input++)
        if (!input->path || strcmp(input->path, "-") == 0 || access(input->path, F_OK) == 0)
            return true;
    return false;
}

/* Such a line is all that keeps the file from being done twice. */
static bool guards_a_file(const cli_manifest *manifest, const cli_record *record)
{
    if (!*record->input_hash)
        return false;
    json_t *line = cli_manifest_recall(manifest, record);
    char *output = cli_json_get_path(line, "output");
    bool guards = !output || access(output, F_OK) == 0;
    free(output);
    json_decref(line);
    return guards;
}

void cli_resume_choose_kept_lines(cli_batch *batch)
{
    cli_manifest *manifest = batch->manifest;
    cli_records *earlier = &manifest->earlier;
    if (earlier->count == 0)
        return;
    bool any_met = false;
    for (int64_t i = 0; i < batch->count; i++) {
        cli_record *record = cli_records_find(earlier, batch->chosen[i]->name);
        if (record) {
            record->met = true;
            any_met |= record->format != HP_FORMAT_NONE;
        }
    }
    /* These are the signs of a mistyped path, or of a disk that is not mounted. */
    bool nothing_to_do = !any_input_exists(batch->inputs);
    bool doubtful = batch->inputs->incomplete || (manifest->resuming && !any_met);
    for (cli_record *record = earlier->at; record < earlier->at + earlier->count; record++)
        record->kept =
            !record->met && (nothing_to_do || (doubtful && record->format != HP_FORMAT_NONE) ||
                             guards_a_file(manifest, record));
}

json_t *cli_resume_recall_replacement(const cli_task *task)
{
    const cli_manifest *manifest = task->batch->manifest;
    const cli_record *record = cli_records_find(&manifest->earlier, task->input->name);
    return record && *record->input_hash ? cli_manifest_recall(manifest, record) : NULL;
}
