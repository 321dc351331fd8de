#include "formats/reading.h"

#include "octree/build.h"
#include "volume/compare.h"
#include "volume/voxels.h"

#include <stdlib.h>

static vxl_status choose_level(vxl_context *context, const char *path, const vxl_level_options *options,
                               const vxl_volume *whole, uint32_t *level) {
    const uint32_t levels = vxl_levels_for(whole->size);
    const uint32_t wanted = options->level ? options->level : levels;
    if (vxl_check_level(context, whole->size, wanted) != VXL_OK)
        return VXL_FAIL(context, VXL_ERROR_ARGUMENT, "%s: %s", path, context->message);
    const uint64_t most = vxl_min_size(options->max_bytes, VXL_MAX_OCTREE_BYTES);
    for (*level = wanted; most > 0 && *level > 1 && vxl_known_bytes(whole, *level) > most;)
        --*level;
    if (*level < wanted)
        vxl_log(context, VXL_LOG_NOTE,
                "%s: level %u needs %.0f MiB, too much memory, so this is level %u of %u", path, *level + 1,
                (double)vxl_known_bytes(whole, *level + 1) / (1 << 20), *level, levels);
    return VXL_OK;
}

static vxl_status read_whole(vxl_context *context, const char *path, const vxl_level_options *options,
                             vxl_voxel_file *file) {
    VXL_TRY(vxl_name_invalid_file(context, path, file->format->read(context, &file->input, &file->octree)));
    const vxl_volume whole = vxl_describe_octree(file->octree);
    uint32_t level = 0;
    VXL_TRY(choose_level(context, path, options, &whole, &level));
    if (level < file->octree->counts.cube.levels) {
        vxl_octree *fine = file->octree;
        const vxl_status status = vxl_octree_coarsen(context, fine, level, &file->octree);
        vxl_octree_destroy(fine);
        VXL_TRY(status);
    }
    file->decoder = vxl_decode_octree(context, file->octree);
    file->volume = &file->decoder.volume;
    return VXL_OK;
}

vxl_status vxl_voxel_file_open(vxl_context *context, vxl_input source, const vxl_level_options *options,
                               vxl_stage stage, vxl_voxel_file *file) {
    *file = (vxl_voxel_file){.input = source};
    const char *path = source.path;
    vxl_level_options wanted = {0};
    if (options)
        VXL_TRY(vxl_struct_read(context, "vxl_level_options", options, &wanted, sizeof wanted));
    VXL_TRY(vxl_format_to_read(context, path, &file->format));
    if (!(file->file_path = vxl_new_text("%.*s", (int)(vxl_tile_suffix(path) - path), path)))
        return VXL_OUT_OF_MEMORY(context);
    if (!source.data)
        VXL_TRY(vxl_input_open(context, file->file_path, &file->input));
    if (file->format->read)
        return read_whole(context, path, &wanted, file);
    VXL_TRY(file->format->open(context, &file->input, path, stage, &file->streamed));
    uint32_t level = 0;
    VXL_TRY(choose_level(context, path, &wanted, file->streamed, &level));
    file->volume = file->streamed;
    if (level < vxl_levels_for(file->streamed->size)) {
        vxl_coarsen(context, file->streamed, level, &file->coarse);
        file->volume = &file->coarse.volume;
    }
    return VXL_OK;
}

void vxl_voxel_file_close(vxl_voxel_file *file) {
    vxl_coarsener_free(&file->coarse);
    vxl_octree_decoder_free(&file->decoder);
    if (file->streamed)
        file->format->close(file->streamed);
    vxl_octree_destroy(file->octree);
    vxl_input_close(&file->input);
    free(file->file_path);
}

static vxl_status take_octree(vxl_context *context, const char *path, vxl_voxel_file *file,
                              vxl_octree **octree) {
    if (file->octree) {
        *octree = file->octree;
        file->octree = NULL;
        return VXL_OK;
    }
    if (vxl_known_bytes(file->volume, VXL_MAX_LEVELS) > VXL_MAX_OCTREE_BYTES)
        return VXL_FAIL(context, VXL_ERROR_LIMIT,
                        "%s: in memory its octree would exceed the limit of 4 GiB; load a coarser level",
                        path);
    return vxl_octree_from_volume(context, file->volume, octree);
}

vxl_status vxl_octree_load(vxl_context *context, const char *path, const vxl_level_options *options,
                           vxl_octree **octree) {
    VXL_REQUIRE_TO_CREATE(context, octree, path);
    vxl_voxel_file file;
    vxl_status status = vxl_voxel_file_open(context, (vxl_input){path}, options, VXL_STAGE_LOAD, &file);
    if (status == VXL_OK)
        status = take_octree(context, path, &file, octree);
    vxl_voxel_file_close(&file);
    return status;
}

static vxl_status load_voxels(vxl_context *context, vxl_input source, const vxl_level_options *options,
                              vxl_voxels **voxels) {
    vxl_voxel_file file;
    bool is_too_large = false;
    vxl_status status = vxl_voxel_file_open(context, source, options, VXL_STAGE_LOAD, &file);
    if (status == VXL_OK && file.volume->key_of)
        status = file.volume->must_exceed(file.volume, VXL_MAX_OCTREE_BYTES, &is_too_large);
    if (is_too_large)
        status = VXL_FAIL(context, VXL_ERROR_LIMIT,
                          "%s: written out, its shared subtrees would exceed the limit of 4 GiB; load a "
                          "coarser level, or load it as an octree",
                          source.path);
    if (status == VXL_OK)
        status = vxl_voxels_from_volume(context, file.volume, voxels);
    vxl_voxel_file_close(&file);
    return status;
}

vxl_status vxl_voxels_load(vxl_context *context, const char *path, const vxl_level_options *options,
                           vxl_voxels **voxels) {
    VXL_REQUIRE_TO_CREATE(context, voxels, path);
    return load_voxels(context, (vxl_input){path}, options, voxels);
}

vxl_status vxl_voxels_load_memory(vxl_context *context, const void *data, uint64_t bytes, const char *name,
                                  const vxl_level_options *options, vxl_voxels **voxels) {
    VXL_REQUIRE_TO_CREATE(context, voxels, name && (data || bytes == 0));
    return load_voxels(context, vxl_input_from_memory(name, data, bytes), options, voxels);
}

/* A file that is streamed is read to its end, so that any fault in it is found. */
static vxl_status describe(vxl_context *context, const vxl_voxel_file *file, vxl_octree_info *info) {
    vxl_volume_cursor cursor;
    VXL_TRY(vxl_volume_begin(file->volume, &cursor));
    if (file->streamed)
        VXL_TRY(vxl_volume_seek(&cursor, vxl_cells_in(VXL_MAX_LEVELS)));
    return vxl_report_info(context, file->volume, NULL, info);
}

vxl_status vxl_describe_file(vxl_context *context, const char *path, vxl_octree_info *info) {
    VXL_REQUIRE(context, path && info);
    vxl_voxel_file file;
    vxl_status status = vxl_voxel_file_open(context, (vxl_input){path}, NULL, VXL_STAGE_LOAD, &file);
    if (status == VXL_OK)
        status = describe(context, &file, info);
    vxl_voxel_file_close(&file);
    return status;
}

static vxl_status compare(vxl_context *context, const char *paths[2], vxl_voxel_file files[2],
                          vxl_comparison *comparison) {
    for (int i = 0; i < 2; i++)
        VXL_TRY(vxl_voxel_file_open(context, (vxl_input){paths[i]}, NULL, VXL_STAGE_LOAD, &files[i]));
    return vxl_compare_volumes(context, files[0].volume, files[1].volume, comparison);
}

vxl_status vxl_compare_files(vxl_context *context, const char *a, const char *b, vxl_comparison *comparison) {
    VXL_REQUIRE(context, a && b && comparison);
    vxl_voxel_file files[2] = {{0}};
    const vxl_status status = compare(context, (const char *[]){a, b}, files, comparison);
    vxl_voxel_file_close(&files[0]);
    vxl_voxel_file_close(&files[1]);
    return status;
}
