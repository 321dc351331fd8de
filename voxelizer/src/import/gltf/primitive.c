/* From a primitive's accessors to one of the scene's meshes. */
#include "import/gltf/primitive.h"

#include <stdlib.h>

/* From the corners at the list's start. Going backwards, no face overwrites a corner that is still needed. */
static void unfold(uint32_t mode, vxl_face *faces, size_t count) {
    const uint32_t *corners = (const uint32_t *)faces;
    for (size_t i = count; i-- > 1;) {
        const size_t odd = i % 2;
        faces[i] = mode == VXL_GLTF_FAN
                       ? (vxl_face){{corners[0], corners[i + 1], corners[i + 2]}}
                       : (vxl_face){{corners[i + odd], corners[i + 1 - odd], corners[i + 2]}};
    }
}

static vxl_status read_faces(vxl_gltf_builder *builder) {
    const vxl_gltf_primitive *primitive = builder->primitive;
    const size_t triangles = vxl_gltf_triangle_count(primitive);
    const size_t count = primitive->mode == VXL_GLTF_TRIANGLES ? 3 * triangles : triangles + 2;
    VXL_TRY(vxl_import_faces(builder->gltf->import, triangles, &builder->faces));
    builder->source.triangle_count = (uint32_t)triangles;
    uint32_t *corners = (uint32_t *)builder->faces;
    uint32_t highest = 0;
    if (primitive->indices.width > 0)
        VXL_TRY(vxl_gltf_read_indices(builder->gltf, &primitive->indices, count, corners, &highest));
    for (size_t i = 0; primitive->indices.width == 0 && i < count; i++)
        corners[i] = (uint32_t)i;
    if (highest >= primitive->positions.count)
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
    VXL_TRY(VXL_RESERVE(builder->gltf->import->context, builder->places, count - builder->places.count));
    memset(builder->places.at + builder->places.count, 0, (count - builder->places.count) * sizeof(uint32_t));
    builder->places.count = count;
    return VXL_OK;
}

/* Many primitives may share one large list of vertices. Each then reads only those that it uses. */
static vxl_status choose_vertices(vxl_gltf_builder *builder) {
    const size_t count = builder->primitive->positions.count;
    const size_t corner_count = 3 * (size_t)builder->source.triangle_count;
    builder->vertices = (vxl_gltf_subset){.count = count};
    if (count <= corner_count)
        return VXL_OK;
    VXL_TRY(clear_places(builder, count));
    VXL_TRY(VXL_RESERVE(builder->gltf->import->context, builder->used, corner_count));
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

static vxl_status read_slot(vxl_gltf_builder *builder, vxl_slot slot, size_t width,
                            const vxl_gltf_accessor *accessor) {
    VXL_TRY(vxl_gltf_make_room(builder, &builder->values[slot], width, &builder->source.slots[slot]));
    return vxl_gltf_read_subset(builder->gltf, accessor, &builder->vertices, builder->values[slot].at, width);
}

/* Voxels need no directions, so faulty ones are left out and not refused. */
static vxl_status read_directions(vxl_gltf_builder *builder, vxl_slot slot, const char *name, size_t width) {
    const vxl_json *member = vxl_json_member(builder->primitive->attributes, name);
    if (!member || builder->gltf->import->for_voxels_only)
        return VXL_OK;
    vxl_gltf_accessor accessor;
    vxl_status status =
        vxl_gltf_attribute(builder->gltf, builder->primitive, member, width, width, &accessor);
    if (status == VXL_OK)
        status = read_slot(builder, slot, width, &accessor);
    if (status != VXL_ERROR_DATA && status != VXL_ERROR_FILE)
        return status;
    builder->source.slots[slot] = (vxl_attribute){0};
    return VXL_OK;
}

/* A set that the primitive lacks gives way to the first. */
static vxl_status read_uvs(vxl_gltf_builder *builder) {
    const vxl_import *import = builder->gltf->import;
    const vxl_map *paint = &import->materials.at[builder->source.material].paint;
    const vxl_json *member = vxl_gltf_attribute_set(builder->primitive, "TEXCOORD_", paint->uv_set);
    member = member ? member : vxl_json_member(builder->primitive->attributes, "TEXCOORD_0");
    if (!member)
        return VXL_OK;
    vxl_gltf_accessor accessor;
    VXL_TRY(vxl_gltf_attribute(builder->gltf, builder->primitive, member, 2, 2, &accessor));
    if (import->for_voxels_only && paint->image == VXL_ABSENT)
        return VXL_OK;
    VXL_TRY(read_slot(builder, VXL_SLOT_UV, 2, &accessor));
    const vxl_float_list *uvs = &builder->values[VXL_SLOT_UV];
    for (size_t i = 1; i < uvs->count; i += 2)
        uvs->at[i] = 1 - uvs->at[i]; /* a reader's v points up */
    return VXL_OK;
}

static vxl_status read_colours(vxl_gltf_builder *builder) {
    const vxl_json *member = vxl_json_member(builder->primitive->attributes, "COLOR_0");
    if (!member)
        return VXL_OK;
    vxl_gltf_accessor accessor;
    VXL_TRY(vxl_gltf_attribute(builder->gltf, builder->primitive, member, 3, 4, &accessor));
    accessor.normalized = true;
    VXL_TRY(read_slot(builder, VXL_SLOT_COLOUR, 4, &accessor));
    const vxl_float_list *colours = &builder->values[VXL_SLOT_COLOUR];
    for (size_t i = 3; i < colours->count; i += 4) {
        if (accessor.width == 3)
            colours->at[i] = 1;
        else if (colours->at[i] < 1)
            builder->source.fourth_channel = VXL_ALPHA_IS_OPACITY;
    }
    return VXL_OK;
}

vxl_status vxl_gltf_add_primitive(vxl_gltf_builder *builder, const vxl_gltf_primitive *primitive) {
    vxl_import *import = builder->gltf->import;
    builder->primitive = primitive;
    builder->source = (vxl_source_mesh){.material = primitive->material};
    VXL_TRY(read_faces(builder));
    VXL_TRY(choose_vertices(builder));
    VXL_TRY(read_slot(builder, VXL_SLOT_POSITION, 3, &primitive->positions));
    VXL_TRY(read_directions(builder, VXL_SLOT_NORMAL, "NORMAL", 3));
    if (builder->source.slots[VXL_SLOT_NORMAL].values)
        VXL_TRY(read_directions(builder, VXL_SLOT_TANGENT, "TANGENT", 4));
    VXL_TRY(read_uvs(builder));
    VXL_TRY(read_colours(builder));
    VXL_TRY(vxl_gltf_read_skin(builder));
    VXL_TRY(vxl_gltf_read_morph_targets(builder));
    import->scene->origin.vertices += primitive->positions.count;
    return vxl_import_mesh(import, &builder->source);
}

void vxl_gltf_free_builder(vxl_gltf_builder *builder) {
    for (int slot = 0; slot < VXL_SLOT_COUNT; slot++)
        free(builder->values[slot].at);
    free(builder->used.at);
    free(builder->places.at);
    free(builder->moves.at);
    free(builder->joints.at);
    free(builder->weights.at);
    free(builder->joint_numbers.at);
}
