#include "batch/job_file.h"

#include "batch/job_formats.h"
#include "formats/svoz/svoz.h"
#include "volume/editing/apply.h"
#include "voxelize/placement.h"

#include <stdlib.h>

#define ALL_MODELS                                                                                           \
    "*.{obj,ply,off,stl,gltf,glb,vrm,fbx,dae,3ds,3mf,amf,ifc,x3d,lwo,blend,vxb,vxb.gz,"                      \
    "las,laz,pcd,xyz,xyzn,xyzrgb}"

enum { MOST_JOB_MIB = 4, USUAL_TILE_SIZE = 128, USUAL_SUBTREE_SIZE = 1000, USUAL_PACK_BYTES = 256 << 10 };

/* Turns a path from the job file's folder into one from the working folder. */
static vxl_status keep_path(vxl_context *context, vxl_batch_job *job, const char *text, const char **path) {
    size_t length = strlen(text);
    while (length > 1 && text[length - 1] == '/')
        length--;
    vxl_file_name name;
    VXL_TRY(vxl_name_file(context, &name, "%.*s%.*s",
                          vxl_path_is_absolute(text) ? 0 : (int)vxl_path_folder_length(job->path), job->path,
                          (int)length, text));
    return vxl_keep_text(context, &job->texts, name.text, path);
}

/* Leaves `path` alone if the key has no text. */
static vxl_status read_path(vxl_context *context, vxl_batch_job *job, const char *key, const char **path) {
    const char *text = vxl_text_at(job, key);
    return *text ? keep_path(context, job, text, path) : VXL_OK;
}

static vxl_status read_patterns(vxl_context *context, const vxl_batch_job *job, const char *key,
                                vxl_texts *patterns) {
    const json_t *value = json_object_get(job->document, key);
    vxl_status status = VXL_OK;
    for (size_t i = 0; vxl_json_item(value, i) && status == VXL_OK; i++)
        status = vxl_add_globs(context, json_string_value(vxl_json_item(value, i)), patterns);
    return status == VXL_OK ? VXL_OK : VXL_FAIL(context, status, "\"%s\": %s", key, context->message);
}

static vxl_status place_statistics(vxl_context *context, vxl_batch_job *job) {
    const char *given = vxl_text_at(job, "statistics");
    vxl_file_name name;
    VXL_TRY(vxl_name_file(context, &name, "%s/%s", job->destination, *given ? given : "statistics.json"));
    if (vxl_path_is_absolute(given) || strstr(name.text + strlen(job->destination), "/../"))
        return VXL_FAIL(context, VXL_ERROR_DATA,
                        "\"statistics\" is a name within the destination, so it cannot start with / or hold "
                        "..; " VXL_NAME("batchReport") " prints the same");
    if (!vxl_path_ends_in(name.text, ".json") || vxl_is_same_file(name.text, job->path) ||
        strcmp(name.text + vxl_path_folder_length(name.text), "tileset.json") == 0)
        return VXL_FAIL(context, VXL_ERROR_DATA,
                        "\"statistics\" must name a .json file that is neither the job nor a tileset");
    return vxl_keep_text(context, &job->texts, name.text, &job->statistics);
}

static vxl_status read_paths(vxl_context *context, vxl_batch_job *job) {
    static const char *const needed[] = {"source", "destination", "format"};
    for (size_t i = 0; i < sizeof needed / sizeof needed[0]; i++) {
        if (!vxl_has_key(job, needed[i]))
            return VXL_FAIL(context, VXL_ERROR_DATA, "it needs the key \"%s\"", needed[i]);
    }
    VXL_TRY(read_path(context, job, "source", &job->source));
    VXL_TRY(read_path(context, job, "destination", &job->destination));
    if (vxl_has_key(job, "statistics"))
        VXL_TRY(place_statistics(context, job));
    VXL_TRY(read_patterns(context, job, "exclude", &job->excluded));
    return vxl_has_key(job, "pattern") ? read_patterns(context, job, "pattern", &job->patterns)
                                       : vxl_add_globs(context, ALL_MODELS, &job->patterns);
}

/* An option that no format of the job takes is an error, as it is for the command. A key that only jobs have
 * gets a warning, so that one job file can be tried with several formats. */
static vxl_status check_use(vxl_context *context, const vxl_batch_job *job, const vxl_option *option) {
    const bool lacks_format = option->format && vxl_format_taking(job, option) == job->format_count;
    const bool lacks_tiles = strcmp(option->section, "tiles") == 0 && !job->makes_tiles;
    if (lacks_format && option->flag)
        return VXL_FAIL(context, VXL_ERROR_DATA, "\"%s\" is for the format %s only", option->name,
                        option->format);
    if (lacks_tiles || lacks_format)
        vxl_log(context, VXL_LOG_WARNING, "%s: \"%s\" is for %s, so it has no effect here", job->path,
                option->name, lacks_tiles ? "tiles" : option->format + 1);
    return VXL_OK;
}

/* Stores a text or a path, or a list of them. Models may always name files in the source folder. */
static vxl_status read_texts(vxl_context *context, vxl_batch_job *job, const vxl_option *option,
                             const json_t *value, vxl_settings *settings) {
    /* There is room for a single text, the source folder and the NULL at the end. */
    const char **texts = (const char **)calloc(json_array_size(value) + 3, sizeof *texts);
    job->lists[option - vxl_options] = texts;
    if (!texts)
        return VXL_OUT_OF_MEMORY(context);
    size_t count = 0;
    for (const json_t *item; (item = vxl_json_item(value, count)); count++) {
        char number[16];
        snprintf(number, sizeof number, "%d", (int)json_number_value(item));
        const char *text = json_is_string(item) ? json_string_value(item) : number;
        VXL_TRY(option->kind == VXL_OPTION_PATH ? keep_path(context, job, text, &texts[count])
                                                : vxl_keep_text(context, &job->texts, text, &texts[count]));
    }
    if (strcmp(option->name, "allowDir") == 0 && vxl_is_folder(job->source))
        texts[count] = job->source;
    vxl_set_option(settings, option, 0, option->traits & VXL_MAY_REPEAT ? (const void *)texts : *texts);
    return VXL_OK;
}

/* Stores any option but a length, which depends on the model's unit. A list is stored even if empty. */
static vxl_status read_setting(vxl_context *context, vxl_batch_job *job, const vxl_option *option,
                               vxl_settings *settings) {
    const json_t *value = json_object_get(job->document, option->name);
    if (value)
        VXL_TRY(check_use(context, job, option));
    const bool is_text = option->kind == VXL_OPTION_TEXT || option->kind == VXL_OPTION_PATH;
    if (is_text && option->field && (value || option->traits & VXL_MAY_REPEAT))
        return read_texts(context, job, option, value, settings);
    if (value && !vxl_is_length(option))
        vxl_set_key(settings, option, value);
    return VXL_OK;
}

/* An option that is for one format goes into that format's `save`, and not into the job's settings. */
static vxl_status read_settings(vxl_context *context, vxl_batch_job *job) {
    for (const vxl_option *option = vxl_options; option->name; option++) {
        if (vxl_format_taking(job, option) == job->format_count)
            VXL_TRY(read_setting(context, job, option, &job->settings));
    }
    vxl_finish_settings(&job->settings);
    for (size_t i = 0; i < job->format_count; i++) {
        vxl_settings own = job->settings;
        for (const vxl_option *option = vxl_options; option->name; option++) {
            if (vxl_format_taking(job, option) == i)
                VXL_TRY(read_setting(context, job, option, &own));
        }
        job->formats[i].save = own.save;
    }
    return VXL_OK;
}

/* Adds what the options imply, as a solid for the coverage. */
static vxl_status check_shape(vxl_context *context, vxl_batch_job *job) {
    const vxl_shape_options given = job->settings.shape;
    if (vxl_shape_options_read(context, &given, &job->settings.shape) != VXL_OK)
        return VXL_ERROR_DATA;
    if (job->makes_tiles && given.channels & VXL_WITH_DISTANCE)
        return VXL_FAIL(
            context, VXL_ERROR_DATA,
            "\"with\": tiles cannot hold the distance, whose band would swell each level by another "
            "width; use a format of single files, such as svoz or vdb");
    return VXL_OK;
}

static vxl_status check_grid(vxl_context *context, const vxl_batch_job *job) {
    const bool is_sized = vxl_has_key(job, "voxelSize");
    const bool is_cube = vxl_has_key(job, "cube");
    if (!is_sized && (job->makes_tiles || !vxl_has_key(job, "height")))
        return VXL_FAIL(context, VXL_ERROR_DATA, "%s",
                        job->makes_tiles ? "tiles need \"voxelSize\", which is the finest level's"
                                         : "it needs the key \"height\" or \"voxelSize\"");
    if (is_sized && (vxl_has_key(job, "height") || vxl_has_key(job, "fit") || is_cube))
        return VXL_FAIL(context, VXL_ERROR_DATA,
                        "\"voxelSize\" cannot be combined with \"height\", \"fit\" or \"cube\"");
    if (job->makes_tiles && job->settings.grid.pad > 0)
        return VXL_FAIL(context, VXL_ERROR_DATA,
                        "\"pad\" is for single files, since a tileset stores no empty cells; leave it out");
    if (job->makes_tiles && job->settings.level.operation_count > 0)
        return VXL_FAIL(context, VXL_ERROR_DATA,
                        "\"operations\" are for single files, since each level of a tileset is voxelized by "
                        "itself; leave them out");
    if (vxl_channels_spoilt_by(job->settings.operations, job->settings.level.operation_count) &
        job->settings.shape.channels)
        return VXL_FAIL(context, VXL_ERROR_DATA,
                        "these \"operations\" would spoil what \"with\" asks for: only \"crop\" keeps the "
                        "distance, and only it and \"largest\" keep the coverage");
    if (is_cube && vxl_strcasecmp(vxl_text_at(job, "fit"), "height") == 0)
        return VXL_FAIL(context, VXL_ERROR_DATA,
                        "\"cube\" is always fitted to the longest side; leave out \"fit\"");
    return VXL_OK;
}

static vxl_status read_selection(vxl_context *context, vxl_batch_job *job) {
    vxl_selection_rules *rules = &job->rules;
    rules->up = job->settings.grid.up;
    rules->keeps_outliers = vxl_has_key(job, "outputOutliers");
    rules->finds_outliers = rules->keeps_outliers || vxl_has_key(job, "discardOutliers");
    const char *list = NULL;
    VXL_TRY(read_path(context, job, "keepList", &list));
    if (list)
        VXL_TRY(vxl_keep_list_read(context, list, &rules->keep_list));
    VXL_TRY(vxl_rules_take_options(context, &job->settings.load, rules));
    job->selects = vxl_has_key(job, "minBounds") || vxl_has_key(job, "maxBounds") || rules->finds_outliers ||
                   vxl_chooses_by_glob(rules) || list ||
                   (job->makes_tiles && vxl_has_key(job, "levelCulling"));
    return VXL_OK;
}

static void read_tile_options(vxl_batch_job *job) {
    const double pack_bytes = vxl_bytes_of(json_object_get(job->document, "batchedFileSize"));
    job->tiles =
        (vxl_tile_options){vxl_lowest_bit((uint64_t)vxl_number_at(job, "tileSize", USUAL_TILE_SIZE)),
                           .levels = (uint32_t)vxl_number_at(job, "levels", 0),
                           .colours_levels = vxl_has_key(job, "colorizeLevels"),
                           .has_master = !vxl_has_key(job, "skipAsset"),
                           .subtree_size = (uint32_t)vxl_number_at(job, "subtreeSize", USUAL_SUBTREE_SIZE),
                           .pack_bytes = pack_bytes > 0 ? (uint64_t)pack_bytes : USUAL_PACK_BYTES};
}

/* Finds `key_with_unit`, and checks the lengths as far as that can be done without a model. */
static vxl_status check_lengths(vxl_context *context, vxl_batch_job *job) {
    bool has_bare_length = false;
    for (const vxl_option *option = vxl_options; option->name; option++) {
        if (!vxl_is_length(option) || (!job->makes_tiles && strcmp(option->section, "tiles") == 0))
            continue;
        const json_t *value = json_object_get(job->document, option->name);
        vxl_length length;
        for (size_t i = 0; vxl_json_length(vxl_json_item(value, i), &length); i++) {
            job->key_with_unit =
                length.is_in_metres && !job->key_with_unit ? option->name : job->key_with_unit;
            has_bare_length |= !length.is_in_metres && length.value != 0;
        }
    }
    /* Lengths that are wrong in one unit are wrong in all, unless only some of them have a unit. */
    const double given = job->settings.load.metres_per_unit;
    if (given == 0 && job->key_with_unit && has_bare_length)
        return VXL_OK;
    return vxl_read_lengths(context, job, given > 0 ? given : 1);
}

/* Every signature has the colour mode, even the default. So none equals one from before there were modes,
 * when a colour was the plain mean, without emission. */
static vxl_status find_signature(vxl_context *context, vxl_batch_job *job) {
    const vxl_id_names *names = &job->rules.keep_list.names;
    const uint64_t surface = (uint64_t)job->settings.shape.colour << 32 | job->settings.shape.channels;
    uint64_t hash = vxl_hash(vxl_hash_text(VXL_EMPTY_HASH, vxl_version()), &surface, sizeof surface);
    hash = vxl_hash(hash, names->text.at, names->text.count);
    hash = vxl_hash(hash, names->all.at, names->all.count * sizeof *names->all.at);
    return vxl_sign_formats(context, job, hash);
}

static vxl_status read_values(vxl_context *context, vxl_batch_job *job) {
    VXL_TRY(vxl_check_keys(context, job->document));
    VXL_TRY(read_paths(context, job));
    VXL_TRY(vxl_read_formats(context, job));
    job->compression_level =
        vxl_max_int(1, (int)vxl_number_at(job, "compressionLevel", VXL_USUAL_COMPRESSION));
    VXL_TRY(read_settings(context, job));
    VXL_TRY(check_shape(context, job));
    VXL_TRY(vxl_check_job_channels(context, job));
    VXL_TRY(check_grid(context, job));
    VXL_TRY(read_selection(context, job));
    if (job->makes_tiles)
        read_tile_options(job);
    VXL_TRY(vxl_read_location(context, json_object_get(job->document, "location"), &job->tiles.location));
    VXL_TRY(check_lengths(context, job));
    job->forces_update = vxl_has_key(job, "forceUpdate");
    return find_signature(context, job);
}

vxl_status vxl_batch_job_read(vxl_context *context, const char *path, const char *text, vxl_batch_job *job) {
    *job = (vxl_batch_job){path, .has_file = !text};
    if (!text)
        VXL_TRY(vxl_read_json(context, path, MOST_JOB_MIB, &job->document));
    vxl_status status = text ? vxl_parse_json_object(context, text, strlen(text), &job->document) : VXL_OK;
    if (status == VXL_OK)
        status = read_values(context, job);
    return status == VXL_OK ? VXL_OK : VXL_FAIL(context, status, "%s: %s", path, context->message);
}
