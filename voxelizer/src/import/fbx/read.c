/* The FBX reader: versions 6.1 and 7, binary and text. */
#include "import/fbx/fbx.h"
#include "import/readers.h"

#include <stdlib.h>

enum { OLDEST_VERSION = 6100, FIRST_UNKNOWN_VERSION = 8000 };

static bool has_signature(const vxl_import *import) {
    return vxl_fbx_is_binary(import->head) || vxl_fbx_is_text(import->head);
}

static vxl_status check_version(const vxl_fbx_document *document) {
    const uint32_t version = document->version;
    if ((version >= OLDEST_VERSION && version < FIRST_UNKNOWN_VERSION) ||
        (version == 0 && !document->is_binary))
        return VXL_OK;
    return VXL_FAIL(document->context, VXL_ERROR_DATA,
                    "it is FBX %u.%u, and only 6.1 and 7 are read; export it again as FBX 2011 to 2020%s",
                    version / 1000, version / 100 % 10,
                    version < OLDEST_VERSION ? ", or convert it with Autodesk's FBX Converter" : "");
}

static vxl_status parse(vxl_fbx_document *document) {
    VXL_TRY(vxl_fbx_is_binary(document->file->data) ? vxl_fbx_read_binary_header(document)
                                                    : vxl_fbx_read_text_header(document));
    VXL_TRY(check_version(document));
    VXL_TRY(vxl_fbx_open_record(document, (vxl_fbx_record){0}, 0));
    VXL_TRY(document->is_binary ? vxl_fbx_parse_binary(document) : vxl_fbx_parse_text(document));
    vxl_fbx_close_record(document, 0);
    return vxl_progress(document->context, VXL_STAGE_LOAD, 0.1);
}

static vxl_status read_scene(vxl_fbx *fbx) {
    VXL_TRY(parse(&fbx->document));
    VXL_TRY(vxl_fbx_read_objects(&fbx->objects));
    vxl_fbx_read_header(fbx);
    VXL_TRY(vxl_fbx_read_nodes(fbx));
    vxl_fbx_apply_axes(fbx);
    VXL_TRY(vxl_fbx_find_textures(fbx));
    VXL_TRY(vxl_fbx_find_needed_arrays(fbx));
    VXL_TRY(vxl_fbx_read_geometries(fbx));
    VXL_TRY(vxl_fbx_read_materials(fbx));
    VXL_TRY(vxl_import_textures(fbx->import));
    VXL_TRY(vxl_fbx_read_meshes(fbx));
    return fbx->import->is_still ? VXL_OK : vxl_fbx_read_animations(fbx);
}

static void release(vxl_fbx *fbx) {
    for (size_t i = 0; i < fbx->geometries.count; i++)
        vxl_fbx_geometry_free(&fbx->geometries.at[i]);
    for (size_t i = 0; i < fbx->images.count; i++)
        free(fbx->images.at[i]);
    VXL_FREE_ALL(fbx->objects.all.at, fbx->objects.identifiers.entries, fbx->objects.properties.entries,
                 fbx->objects.links);
    VXL_FREE_ALL(fbx->document.records.at, fbx->nodes.at, fbx->uses.at, fbx->geometries.at, fbx->layers.at,
                 fbx->group_materials.at, fbx->materials.entries, fbx->uv_sets.entries, fbx->videos.entries,
                 fbx->images.at, fbx->shapes.at, fbx->saved_percents.at, fbx->channels.entries);
}

static vxl_status read_file(vxl_import *import, vxl_mapping *file) {
    vxl_fbx fbx = {import, import->context, {import->context, file}, {&fbx.document}};
    const vxl_status status = read_scene(&fbx);
    release(&fbx);
    return status;
}

const vxl_reader vxl_fbx_reader = {VXL_NAMES(".fbx"), has_signature, .read_copy = read_file};
