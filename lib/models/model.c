/* Finds a model's settings and their class, searching its files as transformers does. */
#include "models/model.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "core/path.h"
#include "models/json_file.h"
#include "models/overrides.h"
#include "models/timm.h"

enum { GIVEN, MODEL, PROCESSOR, PREPROCESSOR, OPEN_CLIP, FILES };

/* The files of one model. Each is loaded when it is first needed. */
typedef struct {
    const char *folder; /* empty, or ending in a slash */
    hp_parser *parser;
    hp_config files[FILES];
} model_files;

static hp_config load(model_files *model, int which, const char *path)
{
    hp_config *file = &model->files[which];
    if (!file->path)
        *file = (hp_config){hp_json_file_load(path, which != GIVEN, model->parser), path,
                            model->parser};
    return *file;
}

/* One of the folder's files. It has no keys if it is missing. */
static hp_config in_folder(model_files *model, int which)
{
    static const char *const names[] = {[MODEL] = "config.json",
                                        [PROCESSOR] = "processor_config.json",
                                        [PREPROCESSOR] = "preprocessor_config.json",
                                        [OPEN_CLIP] = "open_clip_config.json"};
    const char *path = hp_parser_print(model->parser, "%s%s", model->folder, names[which]);
    return load(model, which, path ? path : "");
}

/* The settings inside a processor_config.json. They have no keys if it has none. */
static hp_config nested(hp_config file)
{
    json_t *inner = hp_config_value(&file, "image_processor");
    if (inner && !json_is_object(inner))
        hp_config_refuse(&file, "image_processor", "should be an object");
    file.keys = inner;
    return file;
}

static hp_config search_folder(model_files *model)
{
    hp_config found = in_folder(model, MODEL);
    if (!hp_timm_owns(found.keys))
        found = nested(in_folder(model, PROCESSOR));
    if (!found.keys)
        found = in_folder(model, PREPROCESSOR);
    if (!found.keys)
        found = in_folder(model, OPEN_CLIP);
    if (!found.keys)
        hp_refuse(model->parser,
                  "%.200s: has no preprocessor_config.json, no processor_config.json with an "
                  "\"image_processor\", no config.json of timm and no open_clip_config.json; "
                  "fetch the model's",
                  *model->folder ? model->folder : ".");
    return found;
}

static hp_config find_settings(model_files *model, const char *path, bool is_folder)
{
    if (is_folder)
        return search_folder(model);
    hp_config file = load(model, GIVEN, path), inner = nested(file);
    if (inner.keys)
        return inner;
    /* These two belong to the model, but may leave the settings to another file. */
    bool elsewhere = hp_is_listed(hp_path_name(path), "config.json processor_config.json") &&
                     !hp_timm_owns(file.keys) &&
                     !json_object_get(file.keys, "image_processor_type") &&
                     !json_object_get(file.keys, "feature_extractor_type");
    return elsewhere ? search_folder(model) : file;
}

static const hp_processor_class *class_named(const hp_config *config, const char *key,
                                             const char *name)
{
    const hp_processor_class *class = hp_class_named(name);
    if (!class)
        hp_config_refuse(config, key,
                         "is not a class that halfpix reproduces; see the list in "
                         "halfpix-preset(1), or use transformers for this model");
    return class;
}

static const hp_processor_class *find_class(model_files *model, hp_config *config)
{
    static const char *const keys[] = {"image_processor_type", "feature_extractor_type"};
    json_t *own_code = hp_config_value(config, "auto_map");
    if (json_object_get(own_code, "AutoImageProcessor") ||
        json_object_get(own_code, "AutoFeatureExtractor"))
        hp_config_refuse(config, "auto_map",
                         "names code of the model's own, which halfpix cannot follow; use "
                         "transformers for this model, or set auto_map=None for the class of "
                         "that name in transformers");
    const char *name;
    for (int i = 0; i < 2; i++)
        if ((name = hp_config_text(config, keys[i], NULL)))
            return class_named(config, keys[i], name);
    hp_config whole = in_folder(model, MODEL);
    if ((name = hp_config_text(&whole, keys[0], NULL)))
        return class_named(&whole, keys[0], name);
    name = hp_config_text(&whole, "model_type", NULL);
    const hp_processor_class *class = name ? hp_class_of_model(name) : NULL;
    if (!name)
        hp_refuse(model->parser,
                  "%.200s: names no class; put the model's config.json beside it, or add a key "
                  "such as \"image_processor_type\": \"ViTImageProcessor\"",
                  config->path);
    else if (!class)
        hp_config_refuse(&whole, "model_type",
                         "has no image processor that halfpix reproduces; use transformers for "
                         "this model");
    return class;
}

static void follow_wrapper(model_files *model, hp_config *config)
{
    hp_config processor = in_folder(model, PROCESSOR), whole = in_folder(model, MODEL);
    const char *name = hp_config_text(&whole, "processor_class", NULL);
    name = hp_config_text(config, "processor_class", name);
    hp_override_as_wrapper(config, hp_config_text(&processor, "processor_class", name),
                           hp_config_text(&whole, "model_type", NULL));
}

static void read_processor(model_files *files, hp_config *config, hp_model *model,
                           hp_chain_text *chain)
{
    hp_override_as_set(config); /* which may name the class */
    model->class = find_class(files, config);
    if (!model->class)
        return;
    config->owner = model->class->name;
    if (hp_wrapper_may_override(config->owner))
        follow_wrapper(files, config);
    hp_override_as_set(config);
    hp_processor_write(model, config, chain);
    char *settings = json_dumps(config->keys, JSON_COMPACT | JSON_SORT_KEYS);
    if (settings)
        model->settings = hp_parser_print(config->parser, "%s", settings);
    else
        hp_refuse_memory(config->parser, config->path);
    free(settings);
}

static void read_settings(model_files *files, hp_config config, hp_model_backend backend,
                          hp_model *model)
{
    hp_chain_text chain = {config.parser};
    bool timm = hp_timm_owns(config.keys);
    if (timm || hp_open_clip_owns(config.keys)) {
        config.owner = timm ? "timm" : "open_clip";
        if (backend == HP_BACKEND_TORCHVISION)
            hp_refuse(config.parser, "%.200s: %s resizes with Pillow; leave out --exact",
                      config.path, config.owner);
        (timm ? hp_timm_write : hp_open_clip_write)(&config, &chain);
    } else {
        read_processor(files, &config, model, &chain);
    }
    model->chain = chain.text;
}

bool hp_model_read(hp_model *model, const char *path, hp_model_backend backend, const hp_arg *set,
                   hp_parser *parser)
{
    struct stat status;
    bool is_folder = stat(path, &status) == 0 && S_ISDIR(status.st_mode);
    const char *name = hp_path_name(path);
    model_files files = {is_folder ? hp_parser_print(parser, "%s%s", path, *name ? "/" : "")
                                   : hp_parser_print(parser, "%.*s", (int)(name - path), path),
                         parser};
    if (!files.folder)
        return false;
    *model = (hp_model){.pillow = backend == HP_BACKEND_PILLOW};
    hp_config config = find_settings(&files, path, is_folder);
    config.set = set->text ? set : NULL;
    if (!parser->failed)
        read_settings(&files, config, backend, model);
    for (int i = 0; i < FILES; i++)
        json_decref(files.files[i].keys);
    return !parser->failed;
}

hp_pieces *hp_model_pieces(const hp_model *model, hp_sides size, hp_parser *parser)
{
    hp_pieces *pieces = hp_parser_alloc(parser, 1, sizeof *pieces);
    hp_piece *first = hp_parser_alloc(parser, 1, sizeof *first);
    if (!first)
        return NULL;
    *pieces = (hp_pieces){{parser}, first, .grid = {1, 1}, .number = model->merge};
    if (!model->by_size)
        return pieces;
    const char *settings = model->settings;
    hp_config config = {hp_json_parse(settings, strlen(settings), JSON_ALLOW_NUL, NULL),
                        "its model's config", parser, model->class->name};
    if (config.keys)
        hp_processor_cut(model, &config, size, pieces);
    else
        hp_refuse_memory(parser, config.path);
    json_decref(config.keys);
    if (pieces->failure)
        hp_refuse(parser, "%s", pieces->failure);
    return parser->failed ? NULL : pieces;
}
