/* From a geometry to the scene's meshes, with a node's geometric transform applied to its vertices. */
#include "import/fbx/fbx.h"

#include <stdlib.h>

/* The arrays that are made for one geometry on one node. */
typedef struct mesh_maker {
    vxl_fbx *fbx;
    const vxl_fbx_geometry *geometry;
    vxl_affine offset;
    bool is_offset, is_mirrored;
    vxl_source_mesh source; /* what the groups have in common */
    double *points;
    float *positions, *normals, *tangents, *influences, *moves;
    vxl_face *reversed; /* if it is mirrored: room for a group's indices, for each slot */
} mesh_maker;

static bool is_identity(const vxl_affine *affine) {
    bool is_same = true;
    for (int i = 0; i < 12; i++)
        is_same &= affine->rows[i / 4][i % 4] == (i / 4 == i % 4);
    return is_same;
}

static vxl_status make_floats(const mesh_maker *maker, size_t count, size_t each, float **floats) {
    *floats = vxl_large_zeros(count, each * sizeof(float));
    return *floats ? VXL_OK : VXL_OUT_OF_MEMORY(maker->fbx->context);
}

static vxl_status make_positions(mesh_maker *maker) {
    const vxl_fbx_geometry *geometry = maker->geometry;
    const double *points = geometry->points.doubles;
    VXL_TRY(make_floats(maker, geometry->vertex_count, 3, &maker->positions));
    if (maker->is_offset && !(maker->points = calloc(geometry->vertex_count, sizeof(double[3]))))
        return VXL_OUT_OF_MEMORY(maker->fbx->context);
    for (size_t i = 0; maker->is_offset && i < geometry->vertex_count; i++)
        vxl_transform(&maker->offset, points + 3 * i, maker->points + 3 * i);
    vxl_recentre(maker->is_offset ? maker->points : points, geometry->vertex_count, geometry->faces,
                 geometry->triangle_count, maker->positions, maker->source.centre);
    return VXL_OK;
}

/* NULL if there is none with values. */
static const vxl_fbx_layer *usable_layer(const mesh_maker *maker, vxl_fbx_layer_kind kind) {
    const vxl_fbx_layer *layer = vxl_fbx_layer_of(maker->geometry, kind);
    return layer && layer->indices ? layer : NULL;
}

static void turn_direction(const vxl_affine *turn, const float from[3], float to[3]) {
    double turned[3];
    for (int axis = 0; axis < 3; axis++)
        turned[axis] = vxl_dot(turn->rows[axis], (double[]){from[0], from[1], from[2]});
    const double length = sqrt(vxl_dot(turned, turned));
    for (int axis = 0; axis < 3; axis++)
        to[axis] = length > 0 ? (float)(turned[axis] / length) + 0.0F : 0;
}

/* Normals turn by the inverse transpose, which but for a factor is the matrix of cofactors. */
static vxl_status make_normals(mesh_maker *maker) {
    const vxl_fbx_layer *layer = usable_layer(maker, VXL_FBX_NORMALS);
    if (!layer || !maker->is_offset)
        return VXL_OK;
    vxl_affine cofactors = vxl_fbx_cofactors(&maker->offset);
    for (int i = 0; maker->is_mirrored && i < 9; i++)
        cofactors.rows[i / 3][i % 3] *= -1;
    VXL_TRY(make_floats(maker, layer->values.count / 3 + 1, 3, &maker->normals));
    for (size_t i = 0; i < layer->values.count / 3; i++)
        turn_direction(&cofactors, layer->values.floats + 3 * i, maker->normals + 3 * i);
    return VXL_OK;
}

static const float *value_at(const vxl_fbx_layer *layer, size_t corner) {
    return layer->values.floats + (size_t)layer->width * layer->indices[corner / 3].corners[corner % 3];
}

/* With the bitangent's sign, as the fourth number. */
static vxl_status make_tangents(mesh_maker *maker) {
    const vxl_fbx_layer *normals = usable_layer(maker, VXL_FBX_NORMALS);
    const vxl_fbx_layer *tangents = usable_layer(maker, VXL_FBX_TANGENTS);
    const vxl_fbx_layer *binormals = usable_layer(maker, VXL_FBX_BINORMALS);
    if (!normals || !tangents || !binormals)
        return VXL_OK;
    VXL_TRY(make_floats(maker, tangents->values.count / 3 + 1, 4, &maker->tangents));
    for (size_t corner = 0; corner < 3 * (size_t)maker->geometry->triangle_count; corner++) {
        const float *t = value_at(tangents, corner);
        const float *b = value_at(binormals, corner);
        const float *n = value_at(normals, corner);
        const vxl_affine frame = {{{t[0], t[1], t[2]}, {b[0], b[1], b[2]}, {n[0], n[1], n[2]}}};
        float *tangent = maker->tangents + 4 * (size_t)tangents->indices[corner / 3].corners[corner % 3];
        turn_direction(&maker->offset, t, tangent);
        tangent[3] = (vxl_determinant(&frame) < 0) != maker->is_mirrored ? -1 : 1;
    }
    return VXL_OK;
}

static vxl_status make_deformers(mesh_maker *maker, const vxl_fbx_use *use) {
    const vxl_fbx_geometry *geometry = maker->geometry;
    const uint64_t most_moves = 1 << 29; /* 6 GiB */
    VXL_TRY(vxl_fbx_read_skin(maker->fbx, use, &maker->source, &maker->influences));
    maker->source.morph_count = geometry->shape_count;
    if (geometry->shape_count == 0)
        return VXL_OK;
    if ((uint64_t)geometry->vertex_count * geometry->shape_count > most_moves)
        return VXL_FAIL(maker->fbx->context, VXL_ERROR_LIMIT,
                        "a mesh's vertices times its blend shapes exceed 536,870,912; export fewer shapes");
    VXL_TRY(make_floats(maker, geometry->vertex_count, 3 * (size_t)geometry->shape_count, &maker->moves));
    return vxl_fbx_read_moves(maker->fbx, geometry, &maker->offset, maker->moves);
}

static void copy_faces(const mesh_maker *maker, const vxl_face *from, uint32_t count, vxl_face *to) {
    if (!maker->is_mirrored)
        memcpy(to, from, count * sizeof *to);
    for (uint32_t i = 0; maker->is_mirrored && i < count; i++)
        to[i] = (vxl_face){{from[i].corners[0], from[i].corners[2], from[i].corners[1]}};
}

/* Offers a layer's values, or `replaced` ones of `width` floats in their place. */
static void offer_layer(const mesh_maker *maker, const vxl_fbx_group *group, const vxl_fbx_layer *layer,
                        const float *replaced, vxl_slot slot, vxl_source_mesh *source) {
    if (!layer)
        return;
    const void *indices = layer->indices + group->first;
    if (layer->indices == maker->geometry->faces) {
        indices = source->slots[VXL_SLOT_POSITION].indices;
    } else if (maker->is_mirrored) {
        vxl_face *reversed = maker->reversed + (size_t)slot * group->count;
        copy_faces(maker, indices, group->count, reversed);
        indices = reversed;
    }
    source->slots[slot] =
        vxl_floats(replaced ? replaced : layer->values.floats, layer->values.count / layer->width + 1,
                   (layer->width + (slot == VXL_SLOT_TANGENT)) * sizeof(float), indices);
}

/* A set that the mesh lacks gives way to the first. */
static const vxl_fbx_layer *uvs_for(const mesh_maker *maker, const vxl_map *map) {
    for (uint32_t i = 0; map && i < maker->geometry->layer_count; i++) {
        const vxl_fbx_layer *layer = &maker->geometry->layers[i];
        if (layer->uv_set == map->uv_set && layer->indices)
            return layer;
    }
    return usable_layer(maker, VXL_FBX_UVS);
}

static vxl_status add_morphs(const mesh_maker *maker) {
    const vxl_fbx *fbx = maker->fbx;
    for (uint32_t i = 0; i < maker->geometry->shape_count; i++) {
        const vxl_word name = fbx->shapes.at[maker->geometry->first_shape + i].name;
        vxl_morph morph = {0};
        VXL_TRY(vxl_scene_add_name(fbx->context, fbx->import->scene, name.start, name.length, &morph.name));
        VXL_TRY(VXL_APPEND(fbx->context, fbx->import->scene->morphs, &morph, 1));
    }
    return VXL_OK;
}

static vxl_status add_group(const mesh_maker *maker, const vxl_fbx_group *group, uint32_t material) {
    vxl_import *import = maker->fbx->import;
    const uint32_t vertices = maker->geometry->vertex_count;
    const vxl_source_material *described = material == VXL_ABSENT ? NULL : &import->materials.at[material];
    vxl_source_mesh source = maker->source;
    source.triangle_count = group->count;
    source.material = material;
    vxl_face *faces = NULL;
    VXL_TRY(vxl_import_faces(import, group->count, &faces));
    copy_faces(maker, maker->geometry->faces + group->first, group->count, faces);
    source.slots[VXL_SLOT_POSITION] = vxl_floats(maker->positions, vertices, sizeof(float[3]), faces);
    source.slots[VXL_SLOT_INFLUENCES] =
        vxl_floats(maker->influences, vertices, source.influence_count * sizeof(float[2]), faces);
    source.moves = vxl_floats(maker->moves, vertices, source.morph_count * sizeof(float[3]), faces);
    offer_layer(maker, group, usable_layer(maker, VXL_FBX_NORMALS), maker->normals, VXL_SLOT_NORMAL, &source);
    if (maker->tangents)
        offer_layer(maker, group, usable_layer(maker, VXL_FBX_TANGENTS), maker->tangents, VXL_SLOT_TANGENT,
                    &source);
    offer_layer(maker, group, uvs_for(maker, described ? &described->paint : NULL), NULL, VXL_SLOT_UV,
                &source);
    offer_layer(maker, group, uvs_for(maker, described ? &described->mask : NULL), NULL, VXL_SLOT_MASK_UV,
                &source);
    offer_layer(maker, group, usable_layer(maker, VXL_FBX_COLOURS), NULL, VXL_SLOT_COLOUR, &source);
    VXL_TRY(add_morphs(maker));
    return vxl_import_mesh(import, &source);
}

static vxl_status make_meshes(mesh_maker *maker, const vxl_fbx_use *use) {
    const vxl_fbx_geometry *geometry = maker->geometry;
    const vxl_fbx *fbx = maker->fbx;
    VXL_TRY(make_positions(maker));
    VXL_TRY(make_normals(maker));
    VXL_TRY(make_tangents(maker));
    VXL_TRY(make_deformers(maker, use));
    if (maker->is_mirrored &&
        !(maker->reversed = calloc(geometry->triangle_count, sizeof(vxl_face[VXL_SLOT_COUNT]))))
        return VXL_OUT_OF_MEMORY(fbx->context);
    for (size_t i = 0; i < geometry->groups.count; i++)
        VXL_TRY(add_group(maker, &geometry->groups.at[i], fbx->group_materials.at[use->first_material + i]));
    fbx->import->scene->origin.vertices += geometry->polygons.count;
    return VXL_OK;
}

vxl_status vxl_fbx_add_meshes(vxl_fbx *fbx, const vxl_fbx_use *use, const vxl_affine *offset) {
    const vxl_fbx_geometry *geometry = &fbx->geometries.at[use->geometry];
    mesh_maker maker = {fbx,
                        geometry,
                        *offset,
                        !is_identity(offset),
                        vxl_determinant(offset) < 0,
                        {.fourth_channel = VXL_ALPHA_MARKS_COLOURED, .is_unpainted = geometry->is_unpainted}};
    const vxl_status status = make_meshes(&maker, use);
    free(maker.points);
    free(maker.positions);
    free(maker.normals);
    free(maker.tangents);
    free(maker.influences);
    free(maker.moves);
    free(maker.reversed);
    return status;
}
