/* Makes a scene's mesh from a reader's attributes: interleaved, deindexed and in linear light. */
#include "base/task_queue.h"
#include "import/import.h"
#include "scene/vertex_set.h"

#include <srgb.h>

enum { MAX_VERTEX_FLOATS = 1 << 20, VERTICES_IN_TASK = 1 << 16 };

vxl_mesh vxl_import_layout(const vxl_import *import, uint32_t material, unsigned offered_slots) {
    vxl_file_mesh desc = {.material = material};
    for (int slot = 0; slot < VXL_SLOT_COUNT; slot++)
        desc.slots[slot].values = offered_slots >> slot & 1 ? &desc : NULL;
    vxl_mesh layout = {0};
    vxl_apply_material(import, &import->materials.at[material], &desc, &layout);
    return layout;
}

typedef struct vertex_parts {
    vxl_attribute at[VXL_SLOT_COUNT + 1];
    uint32_t count;
    size_t floats;
    bool share_indices;
} vertex_parts;

/* Lists the attributes to deindex, with morph targets last to keep vertices apart that move apart. */
static vertex_parts parts_of(const vxl_file_mesh *desc, const vxl_mesh *mesh) {
    vertex_parts parts = {.share_indices = true};
    for (int slot = 0; slot <= VXL_SLOT_COUNT; slot++) {
        const bool is_deltas = slot == VXL_SLOT_COUNT;
        if (is_deltas ? mesh->morph_count == 0 : !vxl_has_own_floats(mesh, (vxl_slot)slot))
            continue;
        const size_t width =
            is_deltas ? vxl_morph_width(mesh) * mesh->morph_count : vxl_slot_width(mesh, slot);
        vxl_attribute *part = &parts.at[parts.count++];
        *part = is_deltas ? desc->deltas : desc->slots[slot];
        part->value_bytes = (uint32_t)(width * sizeof(float));
        parts.floats += width;
        parts.share_indices &= part->indices == parts.at[0].indices;
    }
    return parts;
}

/* Where one file's meshes share its vertices, each mostly uses a short run of them. If this one does, the
 * parts and its indices are made to count from that run's start. */
static void narrow_to_used_run(vertex_parts *parts, uint32_t *indices, size_t corners) {
    uint32_t first = UINT32_MAX;
    uint32_t last = 0;
    for (size_t i = 0; i < corners; i++) {
        first = indices[i] < first ? indices[i] : first;
        last = indices[i] > last ? indices[i] : last;
    }
    bool is_short_run = last - first < corners;
    for (uint32_t i = 0; i < parts->count; i++)
        is_short_run &= last < parts->at[i].value_count;
    if (!is_short_run)
        return;
    for (size_t i = 0; i < corners; i++)
        indices[i] -= first;
    for (vxl_attribute *part = parts->at; part < parts->at + parts->count; part++) {
        part->values = (const char *)part->values + (size_t)first * part->stride;
        part->value_count = last - first + 1;
    }
}

static void interleave(const vertex_parts *parts, float *vertices) {
    for (const vxl_attribute *part = parts->at; part < parts->at + parts->count; part++) {
        const size_t width = part->value_bytes / sizeof(float);
        for (size_t vertex = 0; vertex < parts->at[0].value_count; vertex++) {
            const float *value = (const float *)((const char *)part->values + vertex * part->stride);
            for (size_t i = 0; i < width; i++)
                vertices[vertex * parts->floats + i] = value[i];
        }
        vertices += width;
    }
}

/* Moves the morph deltas from the end of each vertex to one array for each target, after the vertices. */
static vxl_status separate_deltas(vxl_import *import, vxl_mesh *mesh) {
    vxl_scene *scene = import->scene;
    const size_t count = mesh->vertex_count;
    const size_t width = vxl_morph_width(mesh);
    const size_t row = mesh->stride + width * mesh->morph_count;
    float *deltas = NULL;
    VXL_TRY(VXL_ALLOCATE(import->context, deltas, width * (count * mesh->morph_count + 1)));
    float *vertices = vxl_vertex_of(scene, mesh, 0);
    for (size_t vertex = 0; vertex < count; vertex++) {
        for (size_t morph = 0; morph < mesh->morph_count; morph++)
            memcpy(deltas + width * (morph * count + vertex),
                   vertices + vertex * row + mesh->stride + width * morph, width * sizeof(float));
        memmove(vertices + vertex * mesh->stride, vertices + vertex * row, mesh->stride * sizeof(float));
    }
    memcpy(scene->floats.at + scene->floats.count, deltas, count * mesh->morph_count * width * sizeof(float));
    free(deltas);
    assert(scene->morphs.count >= mesh->morph_count);
    mesh->first_morph = (uint32_t)scene->morphs.count - mesh->morph_count;
    for (size_t morph = 0; morph < mesh->morph_count; morph++) {
        scene->morphs.at[mesh->first_morph + morph].first_float = scene->floats.count;
        scene->floats.count += width * count;
    }
    return VXL_OK;
}

typedef struct uv_transformer {
    float *uvs;
    size_t count, stride;
    const vxl_map *map;
} uv_transformer;

static void transform_some_uvs(void *argument, size_t task) {
    const uv_transformer *work = argument;
    const size_t end = vxl_min_size((task + 1) * VERTICES_IN_TASK, work->count);
    for (size_t vertex = task * VERTICES_IN_TASK; vertex < end; vertex++) {
        float *uv = work->uvs + vertex * work->stride;
        const double before[3] = {isfinite(uv[0]) ? uv[0] : 0, isfinite(uv[1]) ? uv[1] : 0, 1};
        for (int axis = 0; axis < 2; axis++)
            uv[axis] = (float)vxl_clamp(vxl_dot(work->map->transform[axis], before), -1e9, 1e9);
    }
}

static void transform_uvs(const vxl_import *import, const vxl_mesh *mesh, vxl_slot slot, const vxl_map *map) {
    if (!vxl_has_own_floats(mesh, slot) || mesh->vertex_count == 0)
        return;
    uv_transformer work = {vxl_vertex_of(import->scene, mesh, 0) + mesh->offsets[slot], mesh->vertex_count,
                           mesh->stride, map};
    vxl_parallel(import->context, (vxl_progress_range){0}, work.count / VERTICES_IN_TASK + 1,
                 transform_some_uvs, &work);
}

static float to_linear(vxl_known_colours *known, float srgb) {
    const int nearest = (int)(srgb * 255 + 0.5F);
    if (known->srgb[nearest] != srgb) {
        known->srgb[nearest] = srgb;
        known->linear[nearest] = (float)vxl_srgb_to_linear(srgb);
    }
    return known->linear[nearest];
}

static void convert_colours(vxl_import *import, const vxl_mesh *mesh, const vxl_file_mesh *desc,
                            const vxl_file_material *material) {
    const vxl_scene *scene = import->scene;
    for (size_t vertex = 0; vertex < mesh->vertex_count; vertex++) {
        float *rgba = vxl_vertex_of(scene, mesh, vertex) + mesh->offsets[VXL_SLOT_COLOUR];
        const bool uncoloured = desc->fourth_channel == VXL_ALPHA_MARKS_COLOURED && rgba[3] == 0;
        for (int channel = 0; channel < 3; channel++) {
            const float value = (float)vxl_clamp(rgba[channel], 0, 1);
            if (uncoloured)
                rgba[channel] = material->has_colour ? material->colour[channel] : VXL_LIGHT_GREY;
            else
                rgba[channel] =
                    material->rules == VXL_PLAIN_RULES ? to_linear(&import->known_colours, value) : value;
        }
        rgba[3] = desc->fourth_channel == VXL_ALPHA_IS_OPACITY ? (float)vxl_clamp(rgba[3], 0, 1) : 1;
    }
}

vxl_status vxl_import_faces(vxl_import *import, uint64_t triangles, vxl_face **faces) {
    VXL_TRY(vxl_scene_reserve_mesh(import->context, import->scene, triangles, 0));
    *faces = import->scene->faces.at + import->scene->faces.count;
    return VXL_OK;
}

static vxl_status write_vertices(vxl_import *import, const vxl_file_mesh *desc, vxl_mesh *mesh) {
    vxl_scene *scene = import->scene;
    vertex_parts parts = parts_of(desc, mesh);
    const uint32_t corners = 3 * desc->triangle_count;
    uint32_t *indices = corners > 0 ? (uint32_t *)(scene->faces.at + scene->faces.count) : NULL;
    if (indices && parts.share_indices && parts.at[0].indices == indices && parts.at[0].value_count > corners)
        narrow_to_used_run(&parts, indices, corners);
    const bool is_compact = parts.share_indices && parts.at[0].value_count <= corners;
    if (parts.floats > MAX_VERTEX_FLOATS)
        return VXL_FAIL(import->context, VXL_ERROR_LIMIT, "a mesh has too many joints or morph targets");
    const uint64_t room =
        vxl_min_size(corners, is_compact ? (size_t)parts.at[0].value_count + VXL_DEINDEX_BATCH : corners);
    VXL_TRY(vxl_scene_reserve_mesh(import->context, scene, desc->triangle_count, room * parts.floats));
    float *vertices = scene->floats.at + scene->floats.count;
    if (corners == 0)
        return VXL_OK;
    if (is_compact && import->for_voxels_only) {
        interleave(&parts, vertices);
        mesh->vertex_count = parts.at[0].value_count;
        return VXL_OK;
    }
    return vxl_deindex(import->context, parts.at, parts.count, corners, vertices,
                       (uint32_t *)(scene->faces.at + scene->faces.count), &mesh->vertex_count);
}

vxl_status vxl_import_mesh(vxl_import *import, const vxl_file_mesh *desc) {
    vxl_scene *scene = import->scene;
    const vxl_file_material no_material = vxl_blank_material();
    const vxl_file_material *material =
        desc->material == VXL_ABSENT ? &no_material : &import->materials.at[desc->material];
    vxl_mesh shape = {.listed_face_count = desc->triangle_count,
                      .first_joint = desc->first_joint,
                      .joint_count = desc->joint_count,
                      .influence_count = desc->influence_count,
                      .morph_count = desc->morph_count,
                      .material = desc->material,
                      .morphs_have_normals = desc->morphs_have_normals,
                      .centre = {desc->centre[0], desc->centre[1], desc->centre[2]}};
    vxl_apply_material(import, material, desc, &shape);
    VXL_TRY(write_vertices(import, desc, &shape));
    if (material->colour_map.image != VXL_ABSENT && !desc->slots[VXL_SLOT_UV].values &&
        shape.vertex_count > 0)
        VXL_TRY(VXL_WARN_ONCE(import, "faces without UVs get no texture, such as some of material '%s'",
                              vxl_name_of(scene, material->name)));

    vxl_mesh *mesh = vxl_scene_commit_mesh(scene, shape);
    if (mesh->morph_count > 0)
        VXL_TRY(separate_deltas(import, mesh));
    VXL_EACH_MAP_SLOT (slot)
        transform_uvs(import, mesh, slot, vxl_map_in(material, slot));
    if (mesh->offsets[VXL_SLOT_COLOUR])
        convert_colours(import, mesh, desc, material);
    vxl_mesh_measure(import->context, scene, mesh);
    return VXL_OK;
}
