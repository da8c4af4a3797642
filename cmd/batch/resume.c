#include "cmd/batch/resume.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "cmd/memory.h"
#include "codecs/remnant.h"
#include "pipeline/dict.h"
#include "pipeline/pages.h"

static bool is_negation(const hp_arg *arg, const hp_arg *of)
{
    const char *name = arg->option->name;
    return strncmp(name, "no-", 3) == 0 && strcmp(name + 3, of->option->name) == 0;
}

/* The keys of the options are added, so that neither their order nor a new release's order of the
 * table matters. Of --NAME and --no-NAME, only the later one counts. */
static cli_key key_of_options(const hp_arg *args, int count)
{
    cli_key sum = {0};
    for (const hp_arg *arg = args; arg < args + count; arg++) {
        bool counts = arg->text;
        for (const hp_arg *other = args; counts && other < args + count; other++)
            counts = other->position <= arg->position ||
                     !(is_negation(arg, other) || is_negation(other, arg));
        if (!counts)
            continue;
        cli_key key = cli_key_join(cli_key_of_text(arg->option->name), cli_key_of_text(arg->text));
        sum = (cli_key){sum.low + key.low, sum.high + key.high};
    }
    return sum;
}

/* The key of all in the command that decides a result: the steps, their options and the samples of
 * their side inputs, and the options for loading and storing. */
static cli_key key_of_recipe(const cli_batch *batch)
{
    const hp_command *command = batch->command;
    const hp_recipe *recipe = batch->recipe;
    /* These only decide whether an input fails. */
    hp_arg shared[HP_OPTION_COUNT];
    memcpy(shared, command->shared, sizeof shared);
    shared[HP_OPTION_MAX_PIXELS].text = shared[HP_OPTION_STRICT].text = NULL;
    cli_key key = key_of_options(shared, HP_OPTION_COUNT);
    const bool forms[] = {batch->model, cli_batch_has(batch, CLI_FRAMES),
                          cli_batch_has(batch, CLI_SPLIT)};
    key = cli_key_join(key, cli_key_of(forms, sizeof forms));
    for (int i = 0; i < command->clause_count; i++) {
        const hp_clause *clause = &command->clauses[i];
        key = cli_key_join(key, cli_key_of_text(clause->verb->name));
        key = cli_key_join(key,
                           key_of_options(clause->args, hp_options_count(clause->verb->options)));
    }
    for (int i = 0; i < recipe->step_count; i++) {
        const hp_array *array = recipe->steps[i].side_input;
        if (!array || !array->data)
            continue;
        key = cli_key_join(key, cli_key_of(array->dims.size, array->dims.rank * sizeof(int64_t)));
        key =
            cli_key_join(key, cli_key_of(array->data, hp_dims_count(&array->dims) * sizeof(float)));
    }
    return key;
}

/* Whether the output of the line exists, or is not known. Sets `line`, or zeroes it. */
static bool has_output(const cli_manifest *manifest, const cli_manifest_entry *entry,
                       cli_record *line, hp_arena *arena)
{
    *line = (cli_record){0};
    return cli_manifest_recall(manifest, entry, line, arena) &&
           (!line->text[CLI_OUTPUT] || access(line->text[CLI_OUTPUT], F_OK) == 0);
}

/* For a line that no input of this run has: whether it must stay, since it alone keeps a result
 * that lies among the inputs from being processed again. */
static bool guards_a_result(cli_batch *batch, const cli_manifest_entry *entry, hp_arena *arena)
{
    cli_manifest *manifest = batch->manifest;
    cli_record line;
    if (!entry->replaced && !(manifest->resuming && batch->lines_first))
        return false;
    bool exists = has_output(manifest, entry, &line, arena);
    if (entry->replaced && !cli_same_key(line.input_hash, line.output.hash))
        cli_table_set(&manifest->renamed_results, line.output.hash, (intptr_t)entry);
    if (entry->replaced)
        return exists;
    /* Its input is gone, as when a HEIC has been deleted for its PNG. */
    cli_input *result = cli_registry_reader(batch, line.text[CLI_OUTPUT]);
    cli_fingerprint file;
    return result && result->name && !result->set_aside &&
           cli_same_key(line.recipe, batch->recipe_key) &&
           cli_fingerprint_of_path(result->path, &file) &&
           (result->set_aside = cli_same_key(file.hash, line.output.hash));
}

void cli_resume_start(cli_batch *batch)
{
    batch->recipe_key = key_of_recipe(batch);
    cli_manifest *manifest = batch->manifest;
    cli_manifest_index *earlier = &manifest->earlier;
    hp_arena arena = {0};
    bool any_met = false;
    for (int64_t i = 0; earlier->count && i < batch->inputs->count; i++) {
        cli_input *input = &batch->inputs->at[i];
        cli_manifest_entries own = cli_manifest_index_find_all(earlier, input->name);
        for (int64_t e = 0; e < own.count && cli_batch_takes(batch, input); e++) {
            own.at[e].met = true;
            any_met |= own.at[e].format != NULL;
            if (own.at[e].replaced && manifest->resuming && !input->replaced &&
                has_output(manifest, &own.at[e], &(cli_record){0}, &arena))
                input->fault =
                    "the manifest says that a result has replaced an input of this name; "
                    "repeat that run's command, or give this run another manifest";
            hp_arena_free(&arena);
        }
    }
    /* A missing input may be a typo, or a disk that is not mounted, so the lines stay. */
    bool keeps_all = batch->inputs->incomplete || (manifest->resuming && !any_met);
    for (int64_t i = 0; i < earlier->count; i++) {
        cli_manifest_entry *entry = &earlier->at[i];
        entry->kept = !entry->met && (guards_a_result(batch, entry, &arena) || keeps_all);
        hp_arena_free(&arena);
    }
}

static bool recall(cli_unit *unit, const cli_input *input, cli_record *line)
{
    const cli_manifest *manifest = unit->batch->manifest;
    return manifest &&
           cli_manifest_recall(manifest, cli_manifest_index_find(&manifest->earlier, input->name),
                               line, &unit->arena);
}

/* Whether `line` says that a result replaced the input. In a line without hashes, only the output's
 * path shows that. */
static bool tells_of_replacing(const cli_unit *unit, const cli_record *line)
{
    const char *output = line->text[CLI_OUTPUT];
    return cli_is_key(line->input_hash) ||
           (unit->replaced && output && line->result.format && !cli_is_key(line->output.hash) &&
            cli_same_file(output, unit->input->path));
}

cli_record cli_resume_record_without_result(cli_unit *unit)
{
    cli_record record = cli_record_of(unit->input, NULL, unit->outcome), line;
    if (unit->outcome == CLI_TOO_SMALL)
        record.input = unit->stamp;
    if (recall(unit, unit->input, &line) && tells_of_replacing(unit, &line)) {
        record = line;
        record.status = unit->outcome;
    }
    const hp_error *error = &unit->error;
    record.text[CLI_ERROR] = unit->outcome != CLI_NOT_DONE ? NULL
                             : error->file
                                 ? cli_text(&unit->arena, "%s: %s", error->file, error->text)
                                 : error->text;
    return record;
}

static bool is_later(cli_stamp a, cli_stamp b)
{
    return a.known && (a.time.tv_sec != b.time.tv_sec ? a.time.tv_sec > b.time.tv_sec
                                                      : a.time.tv_nsec > b.time.tv_nsec);
}

bool cli_resume_is_recent(const cli_batch *batch, const cli_output *output, cli_stamp input)
{
    bool recent = output->before.known && !is_later(input, output->before);
    /* With a manifest, the hash of a side input's samples is compared instead of its time. */
    for (int i = 0; recent && !batch->manifest && i < batch->recipe->step_count; i++) {
        const hp_array *side_input = batch->recipe->steps[i].side_input;
        recent = !side_input || !is_later(cli_stamp_of(side_input->file), output->before);
    }
    return recent;
}

/* Under --all-tensors the pixels stand for the rest. A dict that cannot be made fits no file. */
static cli_header planned_dict(const hp_model *model, hp_job *job)
{
    hp_dict_picture picture;
    hp_model_dict dict = {model, &picture, 1};
    if (!hp_dict_measure(&picture, model, job, &job->arena) ||
        !hp_dict_lay_out(&dict, &(int64_t){0}, &job->error))
        return (cli_header){job->format};
    return (cli_header){job->format, dict.arrays->dims, dict.arrays->type, 1,
                        .tensor = *dict.names};
}

cli_header cli_resume_planned(const cli_unit *unit)
{
    if (unit->batch->model)
        return planned_dict(unit->batch->model, unit->job);
    const hp_job *job = unit->job;
    const hp_codec *format = job->format;
    bool split = cli_batch_has(unit->batch, CLI_SPLIT);
    return (cli_header){format,
                        split ? job->dims : hp_job_output_dims(job),
                        unit->stored,
                        !split && hp_job_carries_pictures(job, format) ? job->reader.pictures : 1,
                        job->chain.description.palette.entries &&
                            format->carries & HP_CARRIES_PALETTE,
                        job->recipe->read.volume && format->volumes && job->chain.rank == 5};
}

/* A recipe that reads an output as it was written. */
static hp_recipe recipe_to_read_back(bool indexed)
{
    return (hp_recipe){.read = {.max_pixels = INT64_MAX, .indexed = indexed},
                       .unscaled = indexed,
                       .format = &hp_npy_codec,
                       .digest = true};
}

bool cli_resume_fits(hp_source file, cli_header planned)
{
    if (planned.format->bare)
        return (file.path ? cli_stamp_of(file.path).bytes : file.size) ==
               hp_mul(hp_dims_count(&planned.dims), hp_type_bytes(planned.type));
    hp_recipe recipe = recipe_to_read_back(planned.indexed);
    recipe.format = planned.format;
    recipe.read.kept_types = HP_BIT(planned.type);
    recipe.read.keep_palette = planned.type == HP_BOOL; /* or else bits are read as levels */
    recipe.read.volume = planned.volume;
    recipe.read.tensor_name = planned.tensor;
    hp_job job;
    const hp_reader *found = &job.reader;
    bool fits = hp_job_open(&job, &recipe, file) && found->format == planned.format &&
                found->description.stored_type == planned.type &&
                hp_max(found->pictures, 1) == planned.pictures;
    /* Such an encoder may add colour to gray, and drop an alpha that is opaque. */
    if (fits && planned.format->takes & HP_TAKES_LOSSLESS)
        planned.dims.size[0] = found->dims.size[0];
    fits = fits && hp_dims_equal(&found->dims, &planned.dims);
    hp_job_close(&job);
    return fits;
}

/* Whether a PNG or .npy has the digest of its line, or a JPEG, which is lossy, the shape. */
static bool decodes_to(const cli_unit *unit, const cli_result *result)
{
    hp_recipe recipe = recipe_to_read_back(unit->recipe->read.indexed);
    recipe.engine = (hp_engine){.kernels = unit->recipe->engine.kernels, .threads = 1};
    hp_job job;
    bool same = hp_job_open(&job, &recipe, cli_input_source(unit->input)) &&
                job.reader.format == result->format &&
                (result->format->lossy ? hp_dims_equal(&job.reader.dims, &result->shape)
                                       : hp_pages_digest_stored(&job, &recipe) &&
                                             strcmp(job.digest.text, result->digest.text) == 0);
    hp_job_close(&job);
    return same;
}

/* The output is the input, so only the hashes in `line`, which may be NULL, tell which it is. */
static cli_outcome judge_replaced(cli_unit *unit, const hp_codec *format, cli_record *line)
{
    const cli_manifest *manifest = unit->batch->manifest;
    hp_error *error = &unit->error;
    cli_fingerprint file;
    if (!line && !manifest->renamed_results.count)
        return CLI_DONE;
    if (!cli_fingerprint_of_path(unit->output, &file)) {
        hp_error_set(error, NULL, "cannot compare it with its line: %s", strerror(errno));
        return CLI_NOT_DONE;
    }
    if (!line) {
        const cli_manifest_entry *renamed =
            (cli_manifest_entry *)cli_table_get(&manifest->renamed_results, file.hash);
        if (!renamed)
            return CLI_DONE;
        hp_error_set(
            error, NULL,
            "it is already the result that replaced '%.200s'; name the inputs as in that run",
            renamed->name);
        return CLI_NOT_DONE;
    }
    bool is_result = cli_is_key(line->output.hash) ? cli_same_key(line->output.hash, file.hash)
                                                   : decodes_to(unit, &line->result);
    bool same_steps =
        line->result.format == format &&
        (!cli_is_key(line->recipe) || cli_same_key(line->recipe, unit->batch->recipe_key));
    if (is_result && same_steps)
        return CLI_SKIPPED;
    if (cli_same_key(line->input_hash, file.hash))
        return CLI_DONE;
    if (is_result)
        hp_error_set(error, NULL,
                     "it is already the result of other steps or options; restore the original, or "
                     "give this run another manifest to work on that result");
    else
        hp_error_set(error, NULL,
                     "it is neither the original nor the result that replaced it; restore either, "
                     "or if it is a new file delete its lines from %.200s",
                     manifest->path);
    return CLI_NOT_DONE;
}

bool cli_resume_has_same_input(const cli_record *line, cli_stamp input)
{
    return !input.known || (line->input.known && input.bytes == line->input.bytes &&
                            !is_later(input, line->input) && !is_later(line->input, input));
}

bool cli_resume_has_same_output(const cli_record *line, cli_output *output)
{
    if (!cli_is_key(output->fingerprint.hash) && output->before.bytes == line->output.bytes)
        cli_fingerprint_of_path(output->path, &output->fingerprint);
    return cli_same_key(line->output.hash, output->fingerprint.hash);
}

static cli_outcome judge_by_header(cli_unit *unit, cli_output *output, const hp_codec *format)
{
    hp_source file = {.path = output->path};
    bool ours = hp_is_remnant(file.path, format && format->bare), good = !ours;
    /* A pipe cannot be read twice, and halfpix did not write a file that is in no known format. */
    if (good && format && (unit->stamp.known || unit->container || unit->planned) &&
        (format->bare || hp_codec_of_file(file.path))) {
        if (!cli_unit_plan(unit, format))
            return CLI_NOT_DONE;
        ours = good = cli_resume_fits(file, cli_resume_planned(unit));
    }
    if (ours && output->replaces == CLI_REPLACES_DOUBTFUL)
        output->replaces = CLI_REPLACES_OUTPUT;
    return good && cli_resume_is_recent(unit->batch, output, unit->stamp) ? CLI_SKIPPED : CLI_DONE;
}

cli_outcome cli_resume_judge(cli_unit *unit, const cli_input *input, cli_output *output,
                             const hp_codec *format, cli_record *record)
{
    const cli_batch *batch = unit->batch;
    bool resuming = cli_batch_has(batch, CLI_SKIP_EXISTING);
    bool doubtful = output->replaces == CLI_REPLACES_DOUBTFUL;
    if (!output->before.known || input->fault || !(resuming || doubtful))
        return CLI_DONE;
    cli_outcome verdict = CLI_DONE;
    cli_record line;
    bool has_line = recall(unit, input, &line) && line.result.format;
    if (has_line && doubtful && cli_same_file(output->path, line.text[CLI_OUTPUT]))
        output->replaces = CLI_REPLACES_OUTPUT;
    if (!resuming)
        return CLI_DONE;
    if (!batch->manifest)
        verdict = judge_by_header(unit, output, format);
    else if (unit->replaced)
        verdict = judge_replaced(unit, format,
                                 has_line && tells_of_replacing(unit, &line) ? &line : NULL);
    else if (has_line && cli_resume_is_recent(batch, output, unit->stamp) &&
             line.result.format == format && cli_same_key(line.recipe, batch->recipe_key) &&
             cli_resume_has_same_input(&line, unit->stamp) &&
             cli_resume_has_same_output(&line, output))
        verdict = CLI_SKIPPED;
    if (has_line && verdict == CLI_SKIPPED) {
        *record = line;
        memcpy(record->text, cli_record_of(input, output->path, verdict).text, sizeof record->text);
        record->status = verdict;
        record->written = true;
    }
    return verdict;
}
