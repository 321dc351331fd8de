/* From a geometry to the scene's meshes, with a node's geometric transform applied to its vertices. */
#include "base/task_queue.h"
#include "import/fbx/fbx.h"
#include "import/polygons/polygons.h"
#include "scene/vertex_set.h"

enum { FACES_IN_TASK = 1 << 17 };

/* Appends a mesh's faces and vertices to the scene's arrays, on several threads if they are many. */
typedef struct mesh_copier {
    const vxl_file_mesh *desc;
    const vxl_face *from;
    vxl_face *faces;
    bool is_mirrored;
    size_t task_count;
    float *vertices;
    size_t vertex_count;                   /* 0 if they stay where they are */
    size_t stride, widths[VXL_SLOT_COUNT]; /* in floats */
} mesh_copier;

static void copy_faces(const mesh_copier *work, size_t first, size_t end) {
    const vxl_face *from = work->from;
    if (!work->is_mirrored)
        memcpy(work->faces + first, from + first, (end - first) * sizeof *from);
    for (size_t i = first; work->is_mirrored && i < end; i++)
        work->faces[i] = (vxl_face){{from[i].corners[0], from[i].corners[2], from[i].corners[1]}};
}

static void interleave(const mesh_copier *work, size_t first, size_t end) {
    const size_t stride = work->stride;
    for (size_t slot = 0, offset = 0; slot < VXL_SLOT_COUNT; offset += work->widths[slot++]) {
        const vxl_attribute attribute = work->desc->slots[slot];
        const size_t width = work->widths[slot];
        for (size_t vertex = first; width > 0 && vertex < end; vertex++) {
            const float *from = (const float *)((const char *)attribute.values + vertex * attribute.stride);
            float *to = work->vertices + vertex * stride + offset;
            memcpy(to, from, sizeof(float[2]));
            for (size_t i = 2; i < width; i++)
                to[i] = from[i];
        }
    }
}

static void copy_slice(void *argument, size_t task) {
    const mesh_copier *work = argument;
    const size_t faces = work->desc->triangle_count;
    copy_faces(work, faces * task / work->task_count, faces * (task + 1) / work->task_count);
    interleave(work, work->vertex_count * task / work->task_count,
               work->vertex_count * (task + 1) / work->task_count);
}

/* Vertices that lie where the scene will keep them are deindexed in place, which is much quicker. That takes
 * knowing that every slot is kept, which a colour may not be. */
static vxl_status reserve_vertices(vxl_import *import, mesh_copier *work) {
    const vxl_file_mesh *desc = work->desc;
    const vxl_mesh shape = {.influence_count = desc->influence_count};
    const size_t count = desc->slots[VXL_SLOT_POSITION].value_count;
    if (import->for_voxels_only || desc->morph_count > 0 || desc->slots[VXL_SLOT_COLOUR].values ||
        count > 3 * (size_t)desc->triangle_count)
        return VXL_OK;
    for (int slot = 0; slot < VXL_SLOT_COUNT; slot++) {
        work->widths[slot] = desc->slots[slot].values ? vxl_slot_width(&shape, slot) : 0;
        work->stride += work->widths[slot];
    }
    VXL_TRY(vxl_scene_reserve_mesh(import->context, import->scene, desc->triangle_count,
                                   (count + VXL_DEINDEX_BATCH) * work->stride));
    work->vertices = import->scene->floats.at + import->scene->floats.count;
    work->vertex_count = count;
    return VXL_OK;
}

/* Fills the room from vxl_import_faces(), and may move the mesh's vertices into the scene too. */
static vxl_status copy_to_scene(vxl_import *import, const vxl_face *faces, bool is_mirrored,
                                vxl_file_mesh *desc) {
    mesh_copier work = {desc, faces, import->scene->faces.at + import->scene->faces.count, is_mirrored,
                        desc->triangle_count / FACES_IN_TASK + 1};
    VXL_TRY(reserve_vertices(import, &work));
    vxl_parallel(import->context, (vxl_progress_range){0}, work.task_count, copy_slice, &work);
    for (size_t slot = 0, offset = 0; slot < VXL_SLOT_COUNT; offset += work.widths[slot++]) {
        if (work.widths[slot] > 0)
            desc->slots[slot] = vxl_floats(work.vertices + offset, (uint32_t)work.vertex_count,
                                           work.stride * sizeof(float), work.faces);
    }
    return VXL_OK;
}

/* The arrays that are made for one geometry on one node. */
typedef struct mesh_maker {
    vxl_fbx *fbx;
    const vxl_fbx_geometry *geometry;
    vxl_affine offset;
    bool is_offset, is_mirrored;
    vxl_file_mesh desc; /* what the groups have in common */
    float *positions, *normals, *tangents, *influences, *deltas;
} mesh_maker;

static bool is_identity(const vxl_affine *affine) {
    bool is_same = true;
    for (int i = 0; i < 12; i++)
        is_same &= affine->rows[i / 4][i % 4] == (i / 4 == i % 4);
    return is_same;
}

static vxl_status make_floats(const mesh_maker *maker, size_t each_vertex, float **floats) {
    return VXL_ALLOCATE_LARGE(maker->fbx->context, *floats, maker->geometry->vertex_count * each_vertex);
}

static vxl_status make_positions(mesh_maker *maker) {
    const vxl_fbx_geometry *geometry = maker->geometry;
    VXL_TRY(make_floats(maker, 3, &maker->positions));
    double *centre = maker->desc.centre;
    if (!maker->is_offset) {
        memcpy(centre, geometry->centre, sizeof geometry->centre);
        vxl_subtract_centre(geometry->points.doubles, geometry->point_count, centre, maker->positions);
        return VXL_OK;
    }
    double *moved = NULL;
    VXL_TRY(VXL_ALLOCATE(maker->fbx->context, moved, 3 * (size_t)geometry->point_count));
    for (size_t i = 0; i < geometry->point_count; i++)
        vxl_transform(&maker->offset, geometry->points.doubles + 3 * i, moved + 3 * i);
    vxl_fbx_find_centre(geometry, moved, centre);
    vxl_subtract_centre(moved, geometry->point_count, centre, maker->positions);
    free(moved);
    return VXL_OK;
}

/* A layer's values in the first row, or NULL if it has none. */
static const float *values_of(const mesh_maker *maker, const vxl_fbx_layer *layer) {
    return layer && layer->offset != VXL_ABSENT ? maker->geometry->rows.at + layer->offset : NULL;
}

static const float *values_of_kind(const mesh_maker *maker, vxl_fbx_layer_kind kind) {
    return values_of(maker, vxl_fbx_layer_of(maker->geometry, kind));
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
    const float *normals = values_of_kind(maker, VXL_FBX_NORMALS);
    if (!normals || !maker->is_offset)
        return VXL_OK;
    vxl_affine cofactors = vxl_cofactors(&maker->offset);
    for (int i = 0; maker->is_mirrored && i < 9; i++)
        cofactors.rows[i / 3][i % 3] *= -1;
    VXL_TRY(make_floats(maker, 3, &maker->normals));
    for (size_t i = 0; i < maker->geometry->vertex_count; i++)
        turn_direction(&cofactors, normals + i * maker->geometry->row_width, maker->normals + 3 * i);
    return VXL_OK;
}

/* Makes the tangents, with the bitangent's sign as the fourth number. */
static vxl_status make_tangents(mesh_maker *maker) {
    const float *axes[3] = {values_of_kind(maker, VXL_FBX_TANGENTS), values_of_kind(maker, VXL_FBX_BINORMALS),
                            values_of_kind(maker, VXL_FBX_NORMALS)};
    if (!axes[0] || !axes[1] || !axes[2])
        return VXL_OK;
    VXL_TRY(make_floats(maker, 4, &maker->tangents));
    for (size_t vertex = 0; vertex < maker->geometry->vertex_count; vertex++) {
        const size_t row = vertex * maker->geometry->row_width;
        vxl_affine frame = {0};
        for (size_t i = 0; i < 9; i++)
            frame.rows[i / 3][i % 3] = axes[i / 3][row + i % 3];
        turn_direction(&maker->offset, axes[0] + row, maker->tangents + 4 * vertex);
        maker->tangents[4 * vertex + 3] = (vxl_determinant(&frame) < 0) != maker->is_mirrored ? -1 : 1;
    }
    return VXL_OK;
}

static vxl_status make_deformers(mesh_maker *maker, const vxl_fbx_use *use) {
    const vxl_fbx_geometry *geometry = maker->geometry;
    const uint64_t most_deltas = 1 << 29;   /* 6 GiB */
    enum { FOR_SKIN = 128, FOR_SHAPE = 5 }; /* numbers that may be read for each vertex */
    maker->fbx->numbers_for_vertices +=
        geometry->vertex_count * (FOR_SKIN + FOR_SHAPE * (uint64_t)geometry->shape_count);
    VXL_TRY(vxl_fbx_read_skin(maker->fbx, use, &maker->desc, &maker->influences));
    maker->desc.morph_count = geometry->shape_count;
    if (geometry->shape_count == 0)
        return VXL_OK;
    if ((uint64_t)geometry->vertex_count * geometry->shape_count > most_deltas)
        return VXL_FAIL(maker->fbx->context, VXL_ERROR_LIMIT,
                        "a mesh's vertices times its blend shapes exceed 536,870,912; export fewer shapes");
    VXL_TRY(make_floats(maker, 3 * (size_t)geometry->shape_count, &maker->deltas));
    return vxl_fbx_read_deltas(maker->fbx, geometry, &maker->offset, maker->deltas);
}

/* A set that the mesh lacks gives way to the first. */
static const float *uvs_for(const mesh_maker *maker, const vxl_map *map) {
    for (uint32_t i = 0; map && i < maker->geometry->layer_count; i++) {
        const vxl_fbx_layer *layer = &maker->geometry->layers[i];
        if (layer->uv_set == map->uv_set && layer->offset != VXL_ABSENT)
            return values_of(maker, layer);
    }
    return values_of_kind(maker, VXL_FBX_UVS);
}

static vxl_status add_group(const mesh_maker *maker, const vxl_fbx_group *group, uint32_t material) {
    vxl_import *import = maker->fbx->import;
    const uint32_t vertices = maker->geometry->vertex_count;
    const vxl_file_material *described = material == VXL_ABSENT ? NULL : &import->materials.at[material];
    vxl_file_mesh desc = maker->desc;
    desc.triangle_count = group->count;
    desc.material = material;
    vxl_face *faces = NULL;
    VXL_TRY(vxl_import_faces(import, group->count, &faces));
    const size_t row = maker->geometry->row_width;
    struct {
        const float *values;
        size_t stride;
    } slots[VXL_SLOT_COUNT] = {
        [VXL_SLOT_POSITION] = {maker->positions, 3},
        [VXL_SLOT_NORMAL] = {maker->normals ? maker->normals : values_of_kind(maker, VXL_FBX_NORMALS),
                             maker->normals ? 3 : row},
        [VXL_SLOT_TANGENT] = {maker->tangents, 4},
        [VXL_SLOT_COLOUR] = {values_of_kind(maker, VXL_FBX_COLOURS), row},
        [VXL_SLOT_INFLUENCES] = {maker->influences, 2 * (size_t)desc.influence_count}};
    VXL_EACH_MAP_SLOT (slot) {
        if (vxl_needs_own_uvs(described, slot))
            slots[slot].values = uvs_for(maker, described ? vxl_map_in(described, slot) : NULL);
        slots[slot].stride = row;
    }
    for (int slot = 0; slot < VXL_SLOT_COUNT; slot++)
        desc.slots[slot] =
            vxl_floats(slots[slot].values, vertices, slots[slot].stride * sizeof(float), faces);
    desc.deltas = vxl_floats(maker->deltas, vertices, desc.morph_count * sizeof(float[3]), faces);
    VXL_TRY(copy_to_scene(import, maker->geometry->faces + group->first, maker->is_mirrored, &desc));
    for (uint32_t i = 0; i < desc.morph_count; i++)
        VXL_TRY(vxl_import_morph(import, maker->fbx->shapes.at[maker->geometry->first_shape + i].name));
    return vxl_import_mesh(import, &desc);
}

/* Completes an array for each vertex, of which those for the points are written. `values` may be NULL. */
static void copy_to_parts(const vxl_fbx_geometry *geometry, float *values, size_t width) {
    for (size_t i = 0; values && i < geometry->origins.count; i++)
        memcpy(values + (geometry->point_count + i) * width, values + geometry->origins.at[i] * width,
               width * sizeof *values);
}

static vxl_status make_meshes(mesh_maker *maker, const vxl_fbx_use *use) {
    const vxl_fbx_geometry *geometry = maker->geometry;
    const vxl_fbx *fbx = maker->fbx;
    VXL_TRY(make_positions(maker));
    VXL_TRY(make_normals(maker));
    VXL_TRY(make_tangents(maker));
    VXL_TRY(make_deformers(maker, use));
    copy_to_parts(geometry, maker->positions, 3);
    copy_to_parts(geometry, maker->influences, 2 * (size_t)maker->desc.influence_count);
    copy_to_parts(geometry, maker->deltas, 3 * (size_t)geometry->shape_count);
    for (size_t i = 0; i < geometry->groups.count; i++)
        VXL_TRY(add_group(maker, &geometry->groups.at[i], fbx->group_materials.at[use->first_material + i]));
    fbx->import->scene->origin.vertices += geometry->corners.count;
    return VXL_OK;
}

vxl_status vxl_fbx_add_meshes(vxl_fbx *fbx, const vxl_fbx_use *use, const vxl_affine *offset) {
    const vxl_fbx_geometry *geometry = &fbx->geometries.at[use->geometry];
    mesh_maker maker = {fbx,
                        geometry,
                        *offset,
                        !is_identity(offset),
                        vxl_determinant(offset) < 0,
                        {.fourth_channel = VXL_ALPHA_MARKS_COLOURED, .is_all_white = geometry->is_all_white}};
    const vxl_status status = make_meshes(&maker, use);
    VXL_FREE_ALL(maker.positions, maker.normals, maker.tangents, maker.influences, maker.deltas);
    return status;
}
