/* 3MF: the core specification, the materials and production extensions, and what slicers add. */
#include "base/library.h"
#include "import/3mf/builder.h"
#include "import/readers.h"

static void free_builder(vxl_3mf_builder *builder) {
    for (vxl_3mf_shape *shape = builder->shapes.at; shape < VXL_END(builder->shapes); shape++)
        VXL_FREE_ALL(shape->pieces.at, shape->looks);
    for (vxl_3mf_picture *picture = builder->pictures.at; picture < VXL_END(builder->pictures); picture++) {
        vxl_unmap(&picture->file);
        free(picture->texels);
    }
    for (vxl_mapping *pixels = builder->baked.at; pixels < VXL_END(builder->baked); pixels++)
        vxl_unmap(pixels);
    VXL_FREE_ALL(builder->shapes.at, builder->placements.at, builder->material_slots.at, builder->pictures.at,
                 builder->baked.at, builder->charts.at);
    vxl_table *const tables[] = {&builder->shape_numbers,    &builder->filament_materials,
                                 &builder->colour_materials, &builder->blend_materials,
                                 &builder->baked_materials,  &builder->picture_numbers};
    for (size_t i = 0; i < VXL_COUNT_OF(tables); i++)
        vxl_table_free(tables[i]);
}

static vxl_status read_package(vxl_3mf_builder *builder) {
    vxl_3mf *document = builder->document;
    VXL_TRY(vxl_3mf_open(builder->import, document));
    VXL_TRY(vxl_3mf_read_part(document, document->root));
    VXL_TRY(vxl_3mf_read_settings(document));
    VXL_TRY(vxl_3mf_read_filaments(document));
    VXL_TRY(vxl_3mf_resolve(document));
    VXL_TRY(vxl_3mf_add_nodes(builder));
    for (vxl_3mf_shape *shape = builder->shapes.at; shape < VXL_END(builder->shapes); shape++)
        VXL_TRY(vxl_3mf_find_looks(builder, shape));
    VXL_TRY(vxl_3mf_bake_charts(builder));
    VXL_TRY(vxl_import_textures(builder->import));
    return vxl_3mf_add_meshes(builder);
}

static vxl_status check_libraries(vxl_context *context) {
#ifndef VXL_ZIP_FILE
    return VXL_FAIL_WITHOUT(context, "3MF", "libzip");
#elif !defined(VXL_EXPAT_FILE)
    return VXL_FAIL_WITHOUT(context, "3MF", "Expat");
#else
    (void)context;
    return VXL_OK;
#endif
}

static vxl_status read_3mf(vxl_import *import) {
    VXL_TRY(check_libraries(import->context));
    vxl_3mf document;
    vxl_3mf_builder builder = {&document, import, import->context, .last_id = {VXL_ABSENT}};
    const vxl_status status = read_package(&builder);
    free_builder(&builder);
    vxl_3mf_close(&document);
    return status;
}

const vxl_reader vxl_3mf_reader = {VXL_NAMES(".3mf"), NULL, read_3mf};
