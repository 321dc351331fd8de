#include "batch/job.h"

#include "formats/svoz/svoz.h"

#include <stdlib.h>

#define ALL_MODELS "*.{obj,ply,off,stl,gltf,glb,vrm,fbx,dae,3ds,3mf,amf,ifc,x3d,lwo,blend,vxb,vxb.gz}"

enum { MOST_JOB_MIB = 4 };

static vxl_status keep_path(vxl_context *context, vxl_batch_job *job, const char *text, const char **path) {
    size_t length = strlen(text);
    while (length > 1 && text[length - 1] == '/')
        length--;
    vxl_file_name name;
    VXL_TRY(vxl_name_file(context, &name, "%.*s%.*s",
                          *text == '/' ? 0 : (int)vxl_path_folder_length(job->path), job->path, (int)length,
                          text));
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
    vxl_status status =
        json_is_string(value) ? vxl_add_patterns(context, json_string_value(value), patterns) : VXL_OK;
    for (size_t i = 0; i < json_array_size(value) && status == VXL_OK; i++)
        status = vxl_add_patterns(context, json_string_value(json_array_get(value, i)), patterns);
    return status == VXL_OK ? VXL_OK : VXL_FAIL(context, status, "\"%s\": %s", key, context->message);
}

static vxl_status place_statistics(vxl_context *context, vxl_batch_job *job) {
    const char *given = vxl_text_at(job, "statistics");
    vxl_file_name name;
    VXL_TRY(vxl_name_file(context, &name, "%s/%s", job->destination, *given ? given : "statistics.json"));
    if (*given == '/' || strstr(name.text + strlen(job->destination), "/../"))
        return VXL_FAIL(context, VXL_ERROR_DATA,
                        "\"statistics\" is a name within the destination, so it cannot start with / or hold "
                        "..; --json prints the same");
    if (!vxl_path_ends_in(name.text, ".json") || vxl_is_same_file(name.text, job->path) ||
        strcmp(name.text + vxl_path_folder_length(name.text), "tileset.json") == 0)
        return VXL_FAIL(context, VXL_ERROR_DATA,
                        "\"statistics\" must name a .json file that is neither the job nor a tileset");
    return vxl_keep_text(context, &job->texts, name.text, &job->statistics);
}

static vxl_status read_places(vxl_context *context, vxl_batch_job *job) {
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
                                       : vxl_add_patterns(context, ALL_MODELS, &job->patterns);
}

static vxl_status read_format(vxl_context *context, vxl_batch_job *job) {
    const char *given = vxl_text_at(job, "format");
    job->makes_tiles = strcasecmp(given, "tiles") == 0;
    const char *of_tiles = vxl_has_key(job, "content") ? vxl_text_at(job, "content") : "svoz";
    char extension[16];
    snprintf(extension, sizeof extension, ".%s", job->makes_tiles ? of_tiles : given + (*given == '.'));
    if (vxl_format_to_write(context, extension, &job->format) != VXL_OK ||
        strcasecmp(extension, job->format->extension) != 0) {
        vxl_set_message(context, "\"format\" is \"%.80s\", but must be \"tiles\" or one of", given);
        vxl_list_extensions(context, false);
        return VXL_ERROR_DATA;
    }
    static const struct {
        const char *key, *format;
    } needs[] = {{"dag", ".svo"}, {"palette", ".vox"}, {"blocks", ".schem"}, {"dither", ".schem"}};
    for (size_t i = 0; i < sizeof needs / sizeof needs[0]; i++) {
        if (vxl_has_key(job, needs[i].key) && strcmp(job->format->extension, needs[i].format) != 0)
            return VXL_FAIL(context, VXL_ERROR_DATA, "\"%s\" is for the format %s only", needs[i].key,
                            needs[i].format);
    }
    vxl_warn_of_idle_keys(context, job->path, job->document, job->format->extension, job->makes_tiles);
    job->save = (vxl_save_options){sizeof job->save, (vxl_has_key(job, "dag") ? VXL_SAVE_DAG : 0U) |
                                                         (vxl_has_key(job, "dither") ? VXL_SAVE_DITHER : 0U)};
    job->compression_level =
        vxl_max_int(1, (int)vxl_number_at(job, "compressionLevel", VXL_USUAL_COMPRESSION));
    VXL_TRY(read_path(context, job, "palette", &job->save.palette));
    return read_path(context, job, "blocks", &job->save.blocks);
}

static vxl_status read_grid(vxl_context *context, vxl_batch_job *job) {
    const char *fit = vxl_text_at(job, "fit");
    const bool is_sized = vxl_has_key(job, "voxelSize");
    const bool is_cube = vxl_has_key(job, "cube");
    if (!is_sized && (job->makes_tiles || !vxl_has_key(job, "height")))
        return VXL_FAIL(context, VXL_ERROR_DATA, "%s",
                        job->makes_tiles ? "tiles need \"voxelSize\", which is the finest level's"
                                         : "it needs the key \"height\" or \"voxelSize\"");
    if (is_sized && (vxl_has_key(job, "height") || *fit || is_cube))
        return VXL_FAIL(context, VXL_ERROR_DATA,
                        "\"voxelSize\" cannot be combined with \"height\", \"fit\" or \"cube\"");
    if (is_cube && strcmp(fit, "height") == 0)
        return VXL_FAIL(context, VXL_ERROR_DATA,
                        "\"cube\" is always fitted to the longest side; leave out \"fit\"");
    job->grid = (vxl_grid_options){sizeof job->grid, (uint32_t)vxl_number_at(job, "height", 0),
                                   is_cube                       ? VXL_FIT_CUBE
                                   : strcmp(fit, "longest") == 0 ? VXL_FIT_LONGEST
                                                                 : VXL_FIT_HEIGHT,
                                   strcasecmp(vxl_text_at(job, "up"), "z") == 0 ? VXL_UP_Z : VXL_UP_Y};
    return VXL_OK;
}

static vxl_status read_allowed_folders(vxl_context *context, vxl_batch_job *job) {
    const json_t *value = json_object_get(job->document, "allowDir");
    const size_t count = json_is_string(value) ? 1 : json_array_size(value);
    for (size_t i = 0; i < count; i++) {
        const char *folder = NULL;
        VXL_TRY(keep_path(context, job,
                          json_string_value(json_is_string(value) ? value : json_array_get(value, i)),
                          &folder));
        VXL_TRY(VXL_APPEND(context, job->allowed_folders, &folder, 1));
    }
    if (vxl_is_folder(job->source))
        VXL_TRY(VXL_APPEND(context, job->allowed_folders, &job->source, 1));
    VXL_TRY(VXL_APPEND(context, job->allowed_folders, &(const char *){NULL}, 1));
    job->load.allow_dirs = job->allowed_folders.at;
    return VXL_OK;
}

static vxl_status read_model_options(vxl_context *context, vxl_batch_job *job) {
    const char *solid = vxl_text_at(job, "solid");
    job->shape = (vxl_shape_options){.struct_size = sizeof job->shape,
                                     .flags = vxl_has_key(job, "thin") ? VXL_SHAPE_THIN : 0};
    if (vxl_has_key(job, "solid"))
        job->shape.solid = !*solid                          ? VXL_SOLID_FILLED
                           : strcmp(solid, "enclosed") == 0 ? VXL_SOLID_ENCLOSED
                                                            : VXL_SOLID_CENTRES;
    const char *units = vxl_text_at(job, "units");
    job->load = (vxl_load_options){sizeof job->load,
                                   (vxl_has_key(job, "opaque") ? VXL_LOAD_OPAQUE : 0U) |
                                       (vxl_has_key(job, "up") ? VXL_LOAD_OWN_AXES : 0U),
                                   .time = vxl_number_at(job, "time", 0),
                                   .metres_per_unit = vxl_metres_in_unit(units, strlen(units))};
    VXL_TRY(read_allowed_folders(context, job));
    if (json_is_number(json_object_get(job->document, "animation"))) {
        char number[16];
        snprintf(number, sizeof number, "%d", (int)vxl_number_at(job, "animation", 0));
        VXL_TRY(vxl_keep_text(context, &job->texts, number, &job->load.animation));
    } else if (vxl_has_key(job, "animation") || vxl_has_key(job, "time")) {
        job->load.animation = vxl_text_at(job, "animation");
    }
    return read_path(context, job, "textureDir", &job->load.texture_dir);
}

static vxl_status read_selection(vxl_context *context, vxl_batch_job *job) {
    vxl_selection_rules *rules = &job->rules;
    rules->up = job->grid.up;
    rules->keeps_outliers = vxl_has_key(job, "outputOutliers");
    rules->finds_outliers = rules->keeps_outliers || vxl_has_key(job, "discardOutliers");
    VXL_TRY(read_patterns(context, job, "skipPattern", &rules->skip_patterns));
    const char *list = NULL;
    VXL_TRY(read_path(context, job, "keepList", &list));
    if (list && !job->format->rules.keeps_ids)
        return VXL_FAIL(
            context, VXL_ERROR_DATA,
            "\"keepList\" gives each voxel an id, which %s cannot hold; use the format svoz, npz, "
            "ply, glb or tiles, or select parts with \"skipPattern\"",
            job->format->extension);
    if (list)
        VXL_TRY(vxl_keep_list_read(context, list, &rules->keep_list));
    job->selects = vxl_has_key(job, "minBounds") || vxl_has_key(job, "maxBounds") || rules->finds_outliers ||
                   rules->skip_patterns.count > 0 || list ||
                   (job->makes_tiles && vxl_has_key(job, "levelCulling"));
    rules->has_matched =
        calloc(rules->skip_patterns.count + rules->keep_list.names.all.count + 1, sizeof(atomic_bool));
    return rules->has_matched ? VXL_OK : VXL_OUT_OF_MEMORY(context);
}

/* Lengths with units are read again for each model. What is wrong with them in one unit is wrong in all,
 * unless there are bare ones too. */
static vxl_status check_lengths(vxl_context *context, vxl_batch_job *job) {
    const double given = job->load.metres_per_unit;
    job->lengths = vxl_find_lengths(job->document, job->makes_tiles);
    if (given == 0 && job->lengths.key_with_unit && job->lengths.has_bare)
        return VXL_OK;
    return vxl_read_lengths(context, job, given > 0 ? given : 1);
}

static vxl_status read_values(vxl_context *context, vxl_batch_job *job) {
    VXL_TRY(vxl_check_keys(context, job->document));
    VXL_TRY(read_places(context, job));
    VXL_TRY(read_format(context, job));
    VXL_TRY(read_grid(context, job));
    VXL_TRY(read_model_options(context, job));
    VXL_TRY(read_selection(context, job));
    if (job->makes_tiles)
        vxl_read_tile_options(job);
    VXL_TRY(check_lengths(context, job));
    job->forces_update = vxl_has_key(job, "forceUpdate");
    job->resources =
        (vxl_context_options){.threads = (uint32_t)vxl_number_at(job, "threads", 0),
                              .device = json_string_value(json_object_get(job->document, "device")),
                              .memory = (uint64_t)vxl_bytes_of(json_object_get(job->document, "memory"))};
    const vxl_id_names *names = &job->rules.keep_list.names;
    job->signature =
        vxl_hash(vxl_hash_text(VXL_EMPTY_HASH, vxl_version()), names->text.at, names->text.count);
    job->signature = vxl_hash(job->signature, names->all.at, names->all.count * sizeof *names->all.at);
    return vxl_hash_keys(context, job->document, &job->signature);
}

vxl_status vxl_batch_job_read(vxl_context *context, const char *path, vxl_batch_job *job) {
    *job = (vxl_batch_job){path};
    VXL_TRY(vxl_read_json(context, path, MOST_JOB_MIB, &job->document));
    const vxl_status status = read_values(context, job);
    return status == VXL_OK ? VXL_OK : VXL_FAIL(context, status, "%s: %s", path, context->message);
}

void vxl_batch_job_free(vxl_batch_job *job) {
    json_decref(job->document);
    vxl_texts_free(&job->texts);
    free(job->allowed_folders.at);
    vxl_texts_free(&job->patterns);
    vxl_texts_free(&job->excluded);
    vxl_texts_free(&job->rules.skip_patterns);
    vxl_keep_list_free(&job->rules.keep_list);
    free(job->rules.has_matched);
}

bool vxl_is_excluded(const vxl_batch_job *job, const char *name) {
    for (const char *end = name; job->excluded.count > 0 && *end;) {
        end = strchrnul(end + 1, '/');
        vxl_file_name part;
        if (vxl_name_file(NULL, &part, "%.*s", (int)(end - name), name) == VXL_OK &&
            vxl_path_matches(&job->excluded, part.text))
            return true;
    }
    return false;
}
