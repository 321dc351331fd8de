/* A PLY's `material` element, which may come before or after the faces or vertices that refer to it. */
#include "import/ply/ply.h"

#include <stdio.h>

enum { MAX_MATERIALS = 1000000 };

static bool has_colour(const vxl_ply_element *element) {
    return element->types[VXL_PLY_RED] && element->types[VXL_PLY_RED + 1] && element->types[VXL_PLY_RED + 2];
}

vxl_status vxl_ply_find_materials(const vxl_ply *ply, const vxl_ply_element *vertices,
                                  const vxl_ply_element *faces, vxl_ply_materials *materials) {
    const vxl_ply_element *element = vxl_ply_element_named(ply, "material");
    materials->first = (uint32_t)ply->import->materials.count;
    if (!element || !(has_colour(element) || element->types[VXL_PLY_OPACITY]))
        return VXL_OK;
    if (element->rows > MAX_MATERIALS)
        return VXL_FAIL(ply->import->context, VXL_ERROR_LIMIT, "it has more than 1,000,000 materials");
    materials->element = element;
    if (faces && faces->types[VXL_PLY_MATERIAL])
        materials->user = faces;
    else if (vertices->types[VXL_PLY_MATERIAL])
        materials->user = vertices;
    return VXL_OK;
}

/* Scales a value from its type's range to 0 to 1. Writers also keep bytes in a wider integer. */
static double share_of(const vxl_ply_element *element, const double *row, int meaning, double greatest) {
    if (element->types[meaning] >= VXL_FLOAT)
        return row[meaning];
    return row[meaning] / (greatest > 2 * UINT8_MAX ? UINT16_MAX : UINT8_MAX);
}

/* Adds a material, which is named by its index, since the format gives it no name. */
vxl_status vxl_ply_keep_material(const vxl_ply *ply, const vxl_ply_materials *materials, const double *row) {
    vxl_import *import = ply->import;
    const vxl_ply_element *element = materials->element;
    char name[32];
    snprintf(name, sizeof name, "material %zu", import->materials.count - materials->first);
    uint32_t number = 0;
    VXL_TRY(vxl_import_material(import, vxl_word_of(name), &number));
    vxl_file_material *material = &import->materials.at[number];
    if (has_colour(element)) {
        double rgb[3];
        for (int channel = 0; channel < 3; channel++)
            rgb[channel] = share_of(element, row, VXL_PLY_RED + channel, vxl_max_abs(row + VXL_PLY_RED));
        vxl_set_plain_colour(material, rgb);
    }
    if (element->types[VXL_PLY_OPACITY])
        vxl_set_plain_opacity(material, share_of(element, row, VXL_PLY_OPACITY, row[VXL_PLY_OPACITY]));
    return VXL_OK;
}

/* A negative index means no material. */
vxl_status vxl_ply_keep_material_index(const vxl_ply *ply, vxl_ply_materials *materials, const double *row,
                                       size_t count) {
    const double index = row[VXL_PLY_MATERIAL];
    const bool is_in_range = index >= 0 && index < (double)materials->element->rows;
    const uint32_t material = is_in_range ? materials->first + (uint32_t)index : VXL_ABSENT;
    materials->has_stray_index |= !is_in_range && !(index < 0);
    while (materials->indices.count < count)
        VXL_TRY(VXL_PUSH(ply->import->context, materials->indices, material));
    return VXL_OK;
}

/* Where vertices have the indices, the first corner decides: all triangles of a polygon still share it. */
static vxl_status split_run(const vxl_ply *ply, const vxl_ply_materials *materials, vxl_run_of_faces run,
                            vxl_soup *soup) {
    vxl_context *context = ply->import->context;
    const bool has_texture = run.material != VXL_ABSENT && (run.arrays >> VXL_UVS & 1);
    run.material = has_texture ? run.material : materials->first;
    if (has_texture || !materials->user)
        return vxl_soup_add_run(context, soup, run);
    const bool is_by_vertex = vxl_word_is(materials->user->name, "vertex");
    const vxl_face *faces = soup->lists.at->faces[VXL_POSITIONS].at;
    const uint32_t end = run.first_face + run.face_count;
    for (run.face_count = 1; run.first_face < end; run.first_face++) {
        run.material =
            materials->indices.at[is_by_vertex ? faces[run.first_face].corners[0] : run.first_face];
        VXL_TRY(vxl_soup_add_run(context, soup, run));
    }
    return VXL_OK;
}

vxl_status vxl_ply_apply_materials(const vxl_ply *ply, const vxl_ply_materials *materials, vxl_soup *soup) {
    const vxl_import *import = ply->import;
    if (!materials->element)
        return VXL_OK;
    const size_t defined = materials->element->rows;
    if (!materials->user && defined > 1) {
        VXL_WARN(import, "it has no material_index, so none of its %zu materials is used", defined);
        return VXL_OK;
    }
    if (materials->has_stray_index)
        VXL_WARN(import, "a material_index is above %zu, which is the last, so its faces have no material",
                 defined - 1);
    vxl_run_of_faces *runs = soup->runs.at;
    const size_t count = soup->runs.count;
    memset(&soup->runs, 0, sizeof soup->runs);
    vxl_status status = VXL_OK;
    for (size_t i = 0; i < count && status == VXL_OK; i++)
        status = split_run(ply, materials, runs[i], soup);
    free(runs);
    return status;
}
