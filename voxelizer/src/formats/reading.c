#include "formats/reading.h"

#include "octree/operations.h"
#include "volume/compare.h"
#include "volume/editing/apply.h"
#include "volume/voxels.h"

#include <stdlib.h>

#define POINT_TO(name) vxl_##name##_volume,
static vxl_operation_fn *const operations[] = {VXL_OPERATIONS(POINT_TO)};
enum { OPERATION_COUNT = sizeof operations / sizeof operations[0] };

/* Makes the volume the file's present one, unless it is NULL. Returns `status`. */
static vxl_status adopt(vxl_voxel_file *file, vxl_status status, vxl_volume *const *volume) {
    if (*volume)
        file->volume = file->to_close.at[file->to_close.count++] = *volume;
    return status;
}

static void close_volumes(vxl_voxel_file *file) {
    while (file->to_close.count > 0) {
        vxl_volume *volume = file->to_close.at[--file->to_close.count];
        volume->close(volume);
    }
    vxl_octree_decoder_free(&file->decoder);
    vxl_octree_destroy(file->octree);
}

static void use_octree(vxl_context *context, vxl_voxel_file *file, vxl_octree *octree) {
    close_volumes(file);
    file->octree = octree;
    file->decoder = vxl_decode_octree(context, octree);
    file->volume = &file->decoder.volume;
}

static vxl_status apply_operations(vxl_context *context, const char *path, const vxl_level_options *options,
                                   const char *output, vxl_voxel_file *file) {
    file->is_empty = file->volume->voxels == 0;
    const vxl_editing editing = {context, path, output, .may_be_empty = !output || file->is_empty};
    vxl_volume *edited = NULL;
    VXL_TRY(adopt(
        file,
        vxl_apply_operations(&editing, options->operations, options->operation_count, file->volume, &edited),
        &edited));
    for (size_t i = 0; i < OPERATION_COUNT; i++) {
        vxl_volume *result = NULL;
        VXL_TRY(adopt(file, operations[i](context, path, options, file->volume, &result), &result));
    }
    if (!file->volume->key_of || file->to_close.count == 0)
        return VXL_OK;
    vxl_octree *dag = NULL; /* which can say how large it would be without its sharing */
    VXL_TRY(vxl_octree_from_volume(context, file->volume, &dag));
    use_octree(context, file, dag);
    return VXL_OK;
}

vxl_status vxl_voxel_file_open(vxl_context *context, vxl_input source, const vxl_level_options *options,
                               const char *output, vxl_voxel_file *file) {
    const vxl_stage stage = output ? VXL_STAGE_BUILD : VXL_STAGE_LOAD;
    *file = (vxl_voxel_file){.input = source};
    const char *path = source.path;
    vxl_level_options wanted = {0};
    if (options)
        VXL_TRY(vxl_struct_read(context, "vxl_level_options", options, &wanted, sizeof wanted));
    VXL_TRY(vxl_check_operations(context, wanted.operations, wanted.operation_count));
    VXL_TRY(vxl_format_to_read(context, path, &file->format));
    if (!(file->file_path = vxl_new_text("%.*s", (int)(vxl_tile_suffix(path) - path), path)))
        return VXL_OUT_OF_MEMORY(context);
    if (!source.data)
        VXL_TRY(vxl_input_open(context, file->file_path, &file->input));
    VXL_TRY(VXL_RESERVE(context, file->to_close, 2 + OPERATION_COUNT));
    if (file->format->read) {
        vxl_octree *octree = NULL;
        VXL_TRY(vxl_name_invalid_file(context, path, file->format->read(context, &file->input, &octree)));
        use_octree(context, file, octree);
    } else {
        vxl_volume *streamed = NULL;
        VXL_TRY(adopt(file, file->format->open(context, &file->input, path, stage, &streamed), &streamed));
    }
    return apply_operations(context, path, &wanted, output, file);
}

void vxl_voxel_file_close(vxl_voxel_file *file) {
    close_volumes(file);
    free(file->to_close.at);
    vxl_input_close(&file->input);
    free(file->file_path);
}

static vxl_status take_octree(vxl_context *context, const char *path, vxl_voxel_file *file,
                              vxl_octree **octree) {
    if (file->volume == &file->decoder.volume) {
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
    vxl_status status = vxl_voxel_file_open(context, (vxl_input){path}, options, NULL, &file);
    if (status == VXL_OK)
        status = take_octree(context, path, &file, octree);
    vxl_voxel_file_close(&file);
    return status;
}

static vxl_status load_voxels(vxl_context *context, vxl_input source, const vxl_level_options *options,
                              vxl_voxels **voxels) {
    vxl_voxel_file file;
    bool is_too_large = false;
    vxl_status status = vxl_voxel_file_open(context, source, options, NULL, &file);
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
    if (!file->octree)
        VXL_TRY(vxl_volume_seek(&cursor, vxl_cells_in(VXL_MAX_LEVELS)));
    return vxl_report_info(context, file->volume, NULL, info);
}

vxl_status vxl_describe_file(vxl_context *context, const char *path, vxl_octree_info *info) {
    VXL_REQUIRE(context, path && info);
    vxl_voxel_file file;
    vxl_status status = vxl_voxel_file_open(context, (vxl_input){path}, NULL, NULL, &file);
    if (status == VXL_OK)
        status = describe(context, &file, info);
    vxl_voxel_file_close(&file);
    return status;
}

static vxl_status compare(vxl_context *context, const char *paths[2], vxl_voxel_file files[2],
                          vxl_comparison *comparison) {
    for (int i = 0; i < 2; i++)
        VXL_TRY(vxl_voxel_file_open(context, (vxl_input){paths[i]}, NULL, NULL, &files[i]));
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
