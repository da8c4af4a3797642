#include "cmd/inputs/gather.h"

#include <string.h>
#include <unistd.h>

#include "cmd/args/options.h"
#include "cmd/files/text_reader.h"
#include "cmd/inputs/archives.h"
#include "cmd/inputs/walk.h"
#include "cmd/memory.h"
#include "cmd/term/messages.h"
#include "core/path.h"

/* The name is the entry without its empty and "." parts. An entry that could lead out of the output
 * directory keeps only its last part. */
static const char *name_of_entry(const char *entry)
{
    if (entry[0] == '/')
        return hp_path_name(entry);
    while (strncmp(entry, "./", 2) == 0)
        entry += 1 + strspn(entry + 1, "/");
    if (!strstr(entry, "..") && !strstr(entry, "//") && !strstr(entry, "/./"))
        return entry;
    char *name = cli_keep_text("%s", entry), *to = name;
    for (const char *part = entry; *part; part += strspn(part, "/")) {
        size_t length = strcspn(part, "/");
        if (length == 2 && strncmp(part, "..", 2) == 0)
            return hp_path_name(entry);
        if (length != 1 || *part != '.') {
            if (to > name)
                *to++ = '/';
            to = mempcpy(to, part, length);
        }
        part += length;
    }
    *to = '\0';
    return name;
}

/* Blanks around a line cannot be seen and are seldom meant, but a file's name may have them. */
static const char *path_of_line(const cli_text_reader *reader)
{
    const char *text = reader->text, *start = text + strspn(text, " \t");
    int length = (int)strlen(start);
    while (length > 0 && strchr(" \t", start[length - 1]))
        length--;
    bool padded = start > text || start[length];
    if (padded && (reader->by_nul || access(text, F_OK) == 0))
        return cli_keep_text("%s", text);
    /* In a list, "-" is a file like any other. */
    return length == 1 && *start == '-' ? "./-" : cli_keep_text("%.*s", length, start);
}

static bool add_list(cli_inputs *inputs, const char *path, const hp_arg *shared)
{
    int64_t before = inputs->count;
    cli_text_reader reader;
    hp_error error;
    bool ok = cli_text_reader_open(&reader, hp_source_named(path), shared[CLI_NULL].text, &error);
    while (ok && (ok = cli_text_reader_next(&reader, &error)) && reader.text) {
        const char *entry = path_of_line(&reader);
        cli_input input = cli_input_at(entry);
        input.name = name_of_entry(entry);
        cli_inputs_add(inputs, input);
    }
    if (!ok)
        cli_say_error(path, &error);
    else if (inputs->count == before)
        cli_inputs_warn(inputs, shared, cli_input_name(path), "the list is empty");
    inputs->incomplete |= inputs->count == before;
    cli_text_reader_close(&reader);
    return ok;
}

bool cli_inputs_gather(cli_inputs *inputs, const hp_command *command)
{
    const hp_arg *shared = command->shared;
    const char *list = shared[CLI_FILES_FROM].text;
    bool lead = command->input_count + (list != NULL) > 1;
    inputs->several = lead || list;
    cli_walk walk = cli_walk_start(inputs, shared);
    for (int i = 0; i < command->input_count; i++) {
        const char *path = command->inputs[i];
        struct stat status;
        bool dash = hp_source_named(path).standard_input;
        bool exists = !dash && stat(path, &status) == 0;
        if (exists && S_ISDIR(status.st_mode)) {
            int64_t before = inputs->count;
            inputs->several = true;
            cli_walk_directory(&walk, path, lead);
            inputs->incomplete |= inputs->count == before;
        } else {
            inputs->incomplete |= !dash && !exists;
            cli_input input = dash ? (cli_input){path, .standard_input = true} : cli_input_at(path);
            input.name = hp_path_name(path);
            cli_inputs_add(inputs, input);
        }
    }
    cli_walk_finish(&walk);
    return !list || add_list(inputs, list, shared);
}
