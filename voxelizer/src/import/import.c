/* An import's files, materials, images, nodes and instances. */
#include "import/import.h"

#include <srgb.h>
#include <stdarg.h>
#include <stdio.h>

void vxl_import_forget_images(vxl_import *import) {
    for (size_t i = 0; i < import->images.count; i++)
        VXL_FREE_ALL(import->images.at[i].named_by, import->images.at[i].path);
    import->images.count = 0;
    vxl_table_free(&import->image_files);
}

void vxl_import_end(vxl_import *import) {
    vxl_import_forget_images(import);
    VXL_FREE_ALL(import->images.at, import->materials.at, import->versions.at);
    vxl_table_free(&import->files);
    vxl_table_free(&import->told);
    vxl_allowed_free(&import->allowed);
    vxl_finder_free(&import->finder);
    vxl_archives_close(import->archives);
}

VXL_PRINTF(3, 0)
static void tell(const vxl_import *import, vxl_log_kind kind, const char *format, va_list arguments) {
    char message[VXL_MESSAGE_BYTES];
    vsnprintf(message, sizeof message, format, arguments);
    vxl_log(import->context, kind, "%s: %s", import->path, message);
}

void vxl_tell(const vxl_import *import, vxl_log_kind kind, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    tell(import, kind, format, arguments);
    va_end(arguments);
}

vxl_status vxl_tell_once(vxl_import *import, vxl_log_kind kind, const char *format, ...) {
    if (vxl_table_get(&import->told, &format, sizeof format) != VXL_ABSENT)
        return VXL_OK;
    va_list arguments;
    va_start(arguments, format);
    tell(import, kind, format, arguments);
    va_end(arguments);
    return vxl_table_set(import->context, &import->told, &format, sizeof format, 0);
}

vxl_status vxl_import_start_other_work(vxl_import *import) {
    vxl_status (*start)(vxl_context *) = import->other_work;
    import->other_work = NULL;
    return start ? start(import->context) : VXL_OK;
}

vxl_status vxl_import_list_file(vxl_import *import, const char *path) {
    if (vxl_table_get(&import->files, path, strlen(path)) != VXL_ABSENT)
        return VXL_OK;
    const vxl_file_info version = vxl_info_of_path(path);
    VXL_TRY(VXL_APPEND(import->context, import->versions, &version, 1));
    VXL_TRY(vxl_keep_text(import->context, &import->scene->files, path, &path));
    return vxl_table_set(import->context, &import->files, path, strlen(path), 0);
}

vxl_status vxl_import_check_files(const vxl_import *import, vxl_status status) {
    const vxl_texts *files = &import->scene->files;
    for (size_t i = 1; i < files->count && status != VXL_CANCELLED && status != VXL_ERROR_MEMORY; i++)
        VXL_TRY(vxl_check_version(import->context, files->at[i], &import->versions.at[i]));
    return status;
}

vxl_file_material vxl_blank_material(void) {
    vxl_file_material blank = {.colour = {1, 1, 1, 1}, .roughness = 1};
    blank.colour_map = blank.mask = blank.metallic_map = blank.roughness_map = blank.emission_map =
        VXL_NO_MAP;
    return blank;
}

vxl_status vxl_import_material(vxl_import *import, vxl_word name, uint32_t *material) {
    vxl_file_material made = vxl_blank_material();
    VXL_TRY(vxl_scene_add_name(import->context, import->scene, name, &made.name));
    *material = (uint32_t)import->materials.count;
    return VXL_PUSH(import->context, import->materials, made);
}

vxl_status vxl_import_morph(vxl_import *import, vxl_word name) {
    vxl_morph morph = {0};
    VXL_TRY(vxl_scene_add_name(import->context, import->scene, name, &morph.name));
    return VXL_PUSH(import->context, import->scene->morphs, morph);
}

bool vxl_have_same_uvs(const vxl_map *a, const vxl_map *b) {
    bool are_same = a->uv_set == b->uv_set;
    for (int i = 0; i < 6; i++)
        are_same &= a->transform[i / 3][i % 3] == b->transform[i / 3][i % 3];
    return are_same;
}

void vxl_set_plain_colour(vxl_file_material *material, const double rgb[3]) {
    const double full = vxl_max_abs(rgb) > VXL_BRIGHTEST_SHARE ? 255 : 1;
    for (int channel = 0; channel < 3; channel++)
        material->colour[channel] = (float)vxl_srgb_to_linear(vxl_clamp(rgb[channel] / full, 0, 1));
    material->has_colour = true;
}

void vxl_set_plain_opacity(vxl_file_material *material, double opacity) {
    /* Exporters write 0 for models that are plainly meant to be seen. */
    material->colour[3] = opacity > 0 ? (float)vxl_min(opacity, 1) : 1;
}

vxl_status vxl_import_embedded_image(vxl_import *import, vxl_word name, vxl_image described,
                                     uint32_t *image) {
    VXL_TRY(vxl_scene_add_name(import->context, import->scene, name, &described.name));
    *image = described.same_as = (uint32_t)import->images.count;
    return VXL_PUSH(import->context, import->images, described);
}

vxl_status vxl_import_image_file(vxl_import *import, const char *named_by, vxl_word name, uint32_t *image) {
    *image = vxl_table_get(&import->image_files, name.start, name.length);
    if (*image != VXL_ABSENT && strcmp(import->images.at[*image].named_by, named_by) == 0)
        return VXL_OK;
    VXL_TRY(vxl_import_embedded_image(import, name, (vxl_image){0}, image));
    import->images.at[*image].named_by = vxl_strdup(named_by);
    if (!import->images.at[*image].named_by)
        return VXL_OUT_OF_MEMORY(import->context);
    return vxl_table_set(import->context, &import->image_files, name.start, name.length, *image);
}

vxl_status vxl_import_node(vxl_import *import, vxl_word name, uint32_t parent, uint32_t *node) {
    vxl_scene *scene = import->scene;
    vxl_node made = {.parent = parent, .to_parent = VXL_IDENTITY, .parts = VXL_IDENTITY_TRS};
    if (scene->nodes.count == VXL_MAX_TRIANGLES)
        return VXL_FAIL(import->context, VXL_ERROR_LIMIT, "it has more than 1,000,000,000 nodes");
    VXL_TRY(vxl_scene_add_name(import->context, scene, name, &made.name));
    *node = (uint32_t)scene->nodes.count;
    return VXL_PUSH(import->context, scene->nodes, made);
}

vxl_status vxl_check_node_depth(const vxl_import *import, int depth) {
    if (depth > VXL_MAX_NODE_DEPTH)
        return VXL_FAIL(import->context, VXL_ERROR_LIMIT, "its nodes nest more than 1,024 deep");
    return VXL_OK;
}

/* Appends a copy of the mesh with only its colours and UVs. Posing writes its positions, normals and faces.
 */
static vxl_status add_posed_copy(vxl_context *context, vxl_scene *scene, uint32_t rest_mesh) {
    const vxl_mesh rest = scene->meshes.at[rest_mesh];
    vxl_mesh shape = {.vertex_count = rest.vertex_count,
                      .listed_face_count = rest.listed_face_count,
                      .material = rest.material,
                      .is_posed = true,
                      .appearance = rest.appearance,
                      .lacks = rest.lacks};
    unsigned slots = rest.offsets[VXL_SLOT_NORMAL] ? 1U << VXL_SLOT_NORMAL : 0;
    for (vxl_slot slot = VXL_SLOT_UV; slot <= VXL_SLOT_COLOUR; slot++)
        slots |= vxl_has_own_floats(&rest, slot) ? 1U << slot : 0;
    vxl_mesh_lay_out(&shape, slots);
    VXL_EACH_MAP_SLOT (slot)
        shape.offsets[slot] = shape.offsets[vxl_first_slot_like(&rest, slot)];
    VXL_TRY(vxl_scene_reserve_mesh(context, scene, rest.listed_face_count,
                                   (uint64_t)rest.vertex_count * shape.stride));
    const vxl_mesh *posed = vxl_scene_commit_mesh(scene, shape);
    for (vxl_slot slot = VXL_SLOT_UV; slot <= VXL_SLOT_COLOUR; slot++) {
        for (size_t vertex = 0; slots >> slot & 1 && vertex < rest.vertex_count; vertex++)
            memcpy(vxl_vertex_of(scene, posed, vertex) + posed->offsets[slot],
                   vxl_vertex_of(scene, &rest, vertex) + rest.offsets[slot],
                   vxl_slot_width(&rest, (int)slot) * sizeof(float));
    }
    return VXL_OK;
}

vxl_status vxl_import_attach(vxl_import *import, uint32_t node, uint32_t mesh, double **weights) {
    vxl_context *context = import->context;
    vxl_scene *scene = import->scene;
    const vxl_mesh attached = scene->meshes.at[mesh];
    vxl_instance instance = {.mesh = mesh, .node = node, .rest_mesh = VXL_ABSENT};
    VXL_TRY(vxl_scene_reserve_instances(context, scene, 1, attached.listed_face_count));
    if (attached.joint_count > 0 || attached.morph_count > 0) {
        assert(weights);
        VXL_TRY(vxl_scene_reserve_numbers(context, scene, attached.morph_count));
        VXL_TRY(add_posed_copy(context, scene, mesh));
        instance.rest_mesh = mesh;
        instance.mesh = (uint32_t)scene->meshes.count - 1;
        instance.first_weight = (uint32_t)scene->numbers.count;
        *weights = scene->numbers.at + scene->numbers.count;
        scene->numbers.count += attached.morph_count;
    }
    scene->instances.at[scene->instances.count++] = instance;
    scene->nodes.at[node].triangles += attached.listed_face_count;
    scene->totals.listed_triangles += attached.listed_face_count;
    return VXL_OK;
}
