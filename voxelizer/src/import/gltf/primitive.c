/* From a primitive's accessors to one of the scene's meshes. */
#include "import/gltf/primitive.h"
#include "scene/vertex_set.h"

#include <stdio.h>

static vxl_status find_values(vxl_gltf *gltf, const vxl_gltf_primitive *primitive, const vxl_json *member,
                              vxl_gltf_accessor *accessor) {
    VXL_TRY(vxl_gltf_accessor_at(gltf, member, accessor));
    /* Draco never holds morph targets. */
    if (primitive->draco && member == vxl_json_member(primitive->attributes, member->key))
        VXL_TRY(vxl_gltf_draco_attribute(gltf, primitive, member->key, accessor));
    return VXL_OK;
}

static vxl_status find_indices(vxl_gltf *gltf, vxl_gltf_primitive *primitive) {
    const vxl_json *index = vxl_json_member(primitive->json, "indices");
    vxl_gltf_accessor *indices = &primitive->indices;
    const vxl_draco_mesh *draco = primitive->draco;
    *indices = (vxl_gltf_accessor){.count = primitive->positions.count};
    if (draco)
        *indices = (vxl_gltf_accessor){(const char *)draco->indices, .count = draco->corner_count, .width = 1,
                                       .stride = sizeof(uint32_t), .type = VXL_GLTF_UINT32};
    if (draco || !index)
        return VXL_OK;
    VXL_TRY(vxl_gltf_accessor_at(gltf, index, indices));
    if (indices->width != 1 || indices->type == VXL_GLTF_FLOAT)
        return VXL_GLTF_FAIL(gltf, "the indices of meshes[%zu] are not whole numbers",
                             vxl_gltf_mesh_number(gltf, primitive));
    return VXL_OK;
}

vxl_status vxl_gltf_find_geometry(vxl_gltf *gltf, vxl_gltf_primitive *primitive) {
    VXL_TRY(find_values(gltf, primitive, vxl_json_member(primitive->attributes, "POSITION"),
                        &primitive->positions));
    if (primitive->positions.width != 3)
        return VXL_GLTF_FAIL(gltf, "a POSITION of meshes[%zu] has the wrong type",
                             vxl_gltf_mesh_number(gltf, primitive));
    VXL_TRY(find_indices(gltf, primitive));
    VXL_TRY(vxl_gltf_check_zeros(gltf, &primitive->positions));
    return vxl_gltf_check_zeros(gltf, &primitive->indices);
}

vxl_status vxl_gltf_attribute(vxl_gltf *gltf, const vxl_gltf_primitive *primitive, const vxl_json *member,
                              size_t least_width, size_t most_width, vxl_gltf_accessor *accessor) {
    VXL_TRY(find_values(gltf, primitive, member, accessor));
    if (accessor->count != primitive->positions.count || accessor->width < least_width ||
        accessor->width > most_width)
        return VXL_GLTF_FAIL(gltf,
                             "a %s of meshes[%zu] has the wrong type, or another count than its POSITION",
                             member->key, vxl_gltf_mesh_number(gltf, primitive));
    return VXL_OK;
}

const vxl_json *vxl_gltf_attribute_set(const vxl_gltf_primitive *primitive, const char *prefix,
                                       uint32_t set) {
    char name[32];
    char *number = vxl_stpcpy(name, prefix);
    if (set == 0) /* nearly always, and printing would take longer than the search */
        memcpy(number, "0", sizeof "0");
    else
        snprintf(number, sizeof name - strlen(prefix), "%u", set);
    return vxl_json_member(primitive->attributes, name);
}

vxl_status vxl_gltf_make_room(vxl_gltf_builder *builder, vxl_float_list *list, size_t width,
                              vxl_attribute *described) {
    const size_t count = builder->vertices.count;
    list->count = 0;
    VXL_TRY(VXL_RESERVE(builder->gltf->context, *list, count * width));
    list->count = count * width;
    *described = vxl_floats(list->at, (uint32_t)count, width * sizeof(float), builder->faces);
    return VXL_OK;
}

/* Turns a strip or a fan, whose corners are at the list's start, into faces. Going backwards, no face
 * overwrites a corner that is still needed. */
static void unfold(uint32_t mode, vxl_face *faces, size_t count) {
    const uint32_t *corners = (const uint32_t *)faces;
    for (size_t i = count; i-- > 1;) {
        const size_t odd = i % 2;
        faces[i] = mode == VXL_GLTF_FAN
                       ? (vxl_face){{corners[0], corners[i + 1], corners[i + 2]}}
                       : (vxl_face){{corners[i + odd], corners[i + 1 - odd], corners[i + 2]}};
    }
}

static bool are_below(const uint32_t *indices, size_t count, uint32_t limit) {
    uint32_t is_any_past = 0;
    for (size_t i = 0; i < count; i++)
        is_any_past |= indices[i] >= limit;
    return !is_any_past;
}

static vxl_status read_faces(vxl_gltf_builder *builder) {
    const vxl_gltf_primitive *primitive = builder->primitive;
    const size_t triangles = vxl_gltf_triangle_count(primitive);
    const size_t count = primitive->mode == VXL_GLTF_TRIANGLES ? 3 * triangles : triangles + 2;
    VXL_TRY(vxl_import_faces(builder->gltf->import, triangles, &builder->faces));
    builder->desc.triangle_count = (uint32_t)triangles;
    uint32_t *corners = (uint32_t *)builder->faces;
    if (primitive->indices.width > 0)
        VXL_TRY(vxl_gltf_read_indices(builder->gltf, &primitive->indices, count, corners));
    for (size_t i = 0; primitive->indices.width == 0 && i < count; i++)
        corners[i] = (uint32_t)i;
    if (!are_below(corners, count, (uint32_t)primitive->positions.count))
        return VXL_GLTF_FAIL(builder->gltf, "a face's index is out of range in meshes[%zu]",
                             vxl_gltf_mesh_number(builder->gltf, primitive));
    if (primitive->mode != VXL_GLTF_TRIANGLES)
        unfold(primitive->mode, builder->faces, triangles);
    return VXL_OK;
}

static vxl_status clear_places(vxl_gltf_builder *builder, size_t count) {
    for (size_t i = 0; i < builder->used.count; i++)
        builder->places.at[builder->used.at[i]] = 0;
    builder->used.count = 0;
    if (count <= builder->places.count)
        return VXL_OK;
    VXL_TRY(VXL_RESERVE(builder->gltf->context, builder->places, count - builder->places.count));
    memset(builder->places.at + builder->places.count, 0, (count - builder->places.count) * sizeof(uint32_t));
    builder->places.count = count;
    return VXL_OK;
}

/* Many primitives may share one large list of vertices. Each then reads only those that it uses. */
static vxl_status choose_vertices(vxl_gltf_builder *builder) {
    const size_t count = builder->primitive->positions.count;
    const size_t corner_count = 3 * (size_t)builder->desc.triangle_count;
    builder->vertices = (vxl_gltf_subset){.count = count};
    if (count <= corner_count)
        return VXL_OK;
    VXL_TRY(clear_places(builder, count));
    VXL_TRY(VXL_RESERVE(builder->gltf->context, builder->used, corner_count));
    uint32_t *corners = (uint32_t *)builder->faces;
    for (size_t i = 0; i < corner_count; i++) {
        uint32_t *place = &builder->places.at[corners[i]];
        if (*place == 0) {
            builder->used.at[builder->used.count++] = corners[i];
            *place = (uint32_t)builder->used.count;
        }
        corners[i] = *place - 1;
    }
    builder->vertices = (vxl_gltf_subset){builder->used.at, builder->used.count, builder->places.at};
    return VXL_OK;
}

vxl_status vxl_gltf_directions(const vxl_gltf_builder *builder, const vxl_json *member, size_t width,
                               vxl_gltf_accessor *accessor) {
    accessor->width = 0;
    if (!member)
        return VXL_OK;
    vxl_status status = vxl_gltf_attribute(builder->gltf, builder->primitive, member, width, width, accessor);
    if (status == VXL_OK && accessor->sparse)
        status = vxl_gltf_find_replacements(builder->gltf, accessor, &(vxl_gltf_replacements){0});
    if (status != VXL_ERROR_DATA && status != VXL_ERROR_FILE)
        return status;
    accessor->width = 0;
    return VXL_OK;
}

const vxl_json *vxl_gltf_uvs_for(const vxl_gltf_primitive *primitive, const vxl_map *map) {
    const vxl_json *uvs = vxl_gltf_attribute_set(primitive, "TEXCOORD_", map->uv_set);
    return uvs || map->uv_set == 0 ? uvs : vxl_json_member(primitive->attributes, "TEXCOORD_0");
}

/* Finds an accessor for each slot. Those that the primitive lacks keep a width of 0. */
static vxl_status find_attributes(const vxl_gltf_builder *builder, vxl_gltf_accessor *accessors) {
    const vxl_import *import = builder->gltf->import;
    const vxl_gltf_primitive *primitive = builder->primitive;
    accessors[VXL_SLOT_POSITION] = primitive->positions;
    if (vxl_wants_normals(import))
        VXL_TRY(vxl_gltf_directions(builder, vxl_json_member(primitive->attributes, "NORMAL"), 3,
                                    &accessors[VXL_SLOT_NORMAL]));
    if (accessors[VXL_SLOT_NORMAL].width > 0 && !import->for_voxels_only)
        VXL_TRY(vxl_gltf_directions(builder, vxl_json_member(primitive->attributes, "TANGENT"), 4,
                                    &accessors[VXL_SLOT_TANGENT]));
    const vxl_file_material *material = &import->materials.at[builder->desc.material];
    VXL_EACH_MAP_SLOT (slot) {
        const vxl_json *uvs = vxl_needs_own_uvs(material, slot)
                                  ? vxl_gltf_uvs_for(primitive, vxl_map_in(material, slot))
                                  : NULL;
        if (uvs)
            VXL_TRY(vxl_gltf_attribute(builder->gltf, primitive, uvs, 2, 2, &accessors[slot]));
        accessors[slot].flips_v = true; /* a reader's v points up */
    }
    const vxl_json *colours = vxl_json_member(primitive->attributes, "COLOR_0");
    if (colours)
        VXL_TRY(vxl_gltf_attribute(builder->gltf, primitive, colours, 3, 4, &accessors[VXL_SLOT_COLOUR]));
    accessors[VXL_SLOT_COLOUR].normalized = true;
    return VXL_OK;
}

/* Without a skin or morph targets the vertices are written where the scene keeps them, which saves a copy. */
static vxl_status place_vertices(vxl_gltf_builder *builder, size_t stride, float **vertices) {
    const vxl_import *import = builder->gltf->import;
    if (builder->desc.influence_count > 0 || builder->desc.morph_count > 0) {
        VXL_TRY(vxl_gltf_make_room(builder, &builder->values, stride, &(vxl_attribute){0}));
        *vertices = builder->values.at;
        return VXL_OK;
    }
    VXL_TRY(vxl_scene_reserve_mesh(import->context, import->scene, builder->desc.triangle_count,
                                   (builder->vertices.count + VXL_DEINDEX_BATCH) * stride));
    *vertices = import->scene->floats.at + import->scene->floats.count;
    return VXL_OK;
}

/* Sets missing alphas to 1, and returns whether any alpha is below 1. */
static bool complete_colours(float *colours, size_t count, size_t stride, bool has_alpha) {
    bool is_translucent = false;
    for (size_t i = 0; i < count; i++) {
        if (!has_alpha)
            colours[i * stride + 3] = 1;
        is_translucent |= colours[i * stride + 3] < 1;
    }
    return is_translucent;
}

static vxl_status read_vertices(vxl_gltf_builder *builder, const vxl_gltf_accessor *accessors) {
    const vxl_import *import = builder->gltf->import;
    const size_t count = builder->vertices.count;
    unsigned slots = 0;
    for (int slot = 0; slot < VXL_SLOT_COUNT; slot++)
        slots |= accessors[slot].width > 0 ? 1U << slot : 0;
    const vxl_mesh layout = vxl_import_layout(import, builder->desc.material, slots);
    float *vertices = NULL;
    VXL_TRY(place_vertices(builder, layout.stride, &vertices));
    for (int slot = 0; slot < VXL_SLOT_COUNT; slot++) {
        if (slots >> slot & 1)
            builder->desc.slots[slot] = vxl_floats(vertices + layout.offsets[slot], (uint32_t)count,
                                                   layout.stride * sizeof(float), builder->faces);
    }
    VXL_TRY(vxl_gltf_read_vertices(builder->gltf, accessors, &builder->vertices, &layout, vertices));
    if (layout.offsets[VXL_SLOT_COLOUR] &&
        complete_colours(vertices + layout.offsets[VXL_SLOT_COLOUR], count, layout.stride,
                         accessors[VXL_SLOT_COLOUR].width == 4))
        builder->desc.fourth_channel = VXL_ALPHA_IS_OPACITY;
    return VXL_OK;
}

vxl_status vxl_gltf_add_primitive(vxl_gltf_builder *builder, const vxl_gltf_primitive *primitive) {
    vxl_import *import = builder->gltf->import;
    vxl_gltf_accessor accessors[VXL_SLOT_COUNT] = {{0}};
    builder->primitive = primitive;
    builder->desc = (vxl_file_mesh){.material = primitive->material};
    VXL_TRY(read_faces(builder));
    VXL_TRY(choose_vertices(builder));
    VXL_TRY(vxl_gltf_read_skin(builder));
    VXL_TRY(vxl_gltf_read_morph_targets(builder));
    VXL_TRY(find_attributes(builder, accessors));
    VXL_TRY(read_vertices(builder, accessors));
    import->scene->origin.vertices += primitive->positions.count;
    return vxl_import_mesh(import, &builder->desc);
}
