/* The arrays of meshes are written anew, since a mesh's faces and vertices lie together. */
#include "import/textures/udim.h"

typedef struct divider {
    vxl_import *import;
    const vxl_udim_division *division;
    vxl_scene old;         /* owns only the arrays that are written anew */
    uint32_t *first_parts; /* for each old mesh, and one past the last */
    vxl_udim_faces sorted;
    VXL_LIST(uint32_t) new_numbers; /* for each sorted vertex: VXL_ABSENT, or its number in the part */
    VXL_LIST(uint32_t) used;        /* for each vertex of the part, its sorted vertex */
} divider;

/* Appends a mesh like `shape`, with room for the caller to write its faces, vertices and morph deltas. */
static vxl_status add_like(divider *work, const vxl_mesh *shape, vxl_mesh **added) {
    vxl_context *context = work->import->context;
    vxl_scene *scene = work->import->scene;
    VXL_TRY(vxl_scene_reserve_mesh(context, scene, shape->listed_face_count,
                                   shape->vertex_count *
                                       (shape->stride + vxl_morph_width(shape) * shape->morph_count)));
    VXL_TRY(VXL_RESERVE(context, scene->morphs, shape->morph_count));
    *added = vxl_scene_commit_mesh(scene, *shape);
    (*added)->first_morph = shape->morph_count > 0 ? (uint32_t)scene->morphs.count : 0;
    for (uint32_t i = 0; i < shape->morph_count; i++) {
        scene->morphs.at[scene->morphs.count++] =
            (vxl_morph){scene->floats.count, work->old.morphs.at[shape->first_morph + i].name};
        scene->floats.count += vxl_morph_width(shape) * shape->vertex_count;
    }
    return VXL_OK;
}

static float *deltas_of(const vxl_scene *scene, const vxl_mesh *mesh, uint32_t morph) {
    return scene->floats.at + scene->morphs.at[mesh->first_morph + morph].first_float;
}

static vxl_status copy_mesh(divider *work, const vxl_mesh *mesh) {
    vxl_scene *scene = work->import->scene;
    vxl_mesh *copy = NULL;
    VXL_TRY(add_like(work, mesh, &copy));
    memcpy(scene->faces.at + copy->first_face, work->old.faces.at + mesh->first_face,
           mesh->listed_face_count * sizeof(vxl_face));
    memcpy(vxl_vertex_of(scene, copy, 0), vxl_vertex_of(&work->old, mesh, 0),
           (size_t)mesh->vertex_count * mesh->stride * sizeof(float));
    for (uint32_t i = 0; i < mesh->morph_count; i++)
        memcpy(deltas_of(scene, copy, i), deltas_of(&work->old, mesh, i),
               mesh->vertex_count * vxl_morph_width(mesh) * sizeof(float));
    return VXL_OK;
}

static void renumber_corners(divider *work, vxl_udim_face *faces, size_t count) {
    work->used.count = 0;
    for (size_t i = 0; i < 3 * count; i++) {
        uint32_t *corner = &faces[i / 3].face.corners[i % 3];
        if (work->new_numbers.at[*corner] == VXL_ABSENT) {
            work->new_numbers.at[*corner] = (uint32_t)work->used.count;
            work->used.at[work->used.count++] = *corner;
        }
        *corner = work->new_numbers.at[*corner];
    }
    for (size_t i = 0; i < work->used.count; i++)
        work->new_numbers.at[work->used.at[i]] = VXL_ABSENT;
}

static void write_vertices(const divider *work, const vxl_mesh *part, uint32_t udim) {
    const vxl_scene *scene = work->import->scene;
    const uint32_t column = udim == VXL_NO_UDIM ? 0 : udim % VXL_UDIM_COLUMNS;
    const uint32_t row = udim == VXL_NO_UDIM ? 0 : udim / VXL_UDIM_COLUMNS;
    const size_t width = vxl_morph_width(part);
    for (size_t i = 0; i < part->vertex_count; i++) {
        const float *from = work->sorted.vertices.at + work->used.at[i] * work->sorted.vertex_floats;
        float *vertex = memcpy(vxl_vertex_of(scene, part, i), from, part->stride * sizeof(float));
        vertex[part->offsets[work->division->slot]] -= (float)column;
        vertex[part->offsets[work->division->slot] + 1] += (float)row;
        for (uint32_t morph = 0; morph < part->morph_count; morph++)
            memcpy(deltas_of(scene, part, morph) + width * i, from + part->stride + width * morph,
                   width * sizeof(float));
    }
}

static vxl_status add_part(divider *work, vxl_mesh shape, vxl_udim_face *faces, size_t count) {
    vxl_scene *scene = work->import->scene;
    renumber_corners(work, faces, count);
    shape.listed_face_count = (uint32_t)count;
    shape.vertex_count = (uint32_t)work->used.count;
    VXL_TRY(work->division->set_udim_texture(work->division->user, faces->udim, &shape));
    vxl_mesh *part = NULL;
    VXL_TRY(add_like(work, &shape, &part));
    for (size_t i = 0; i < count; i++)
        scene->faces.at[part->first_face + i] = faces[i].face;
    write_vertices(work, part, faces->udim);
    vxl_mesh_measure(work->import->context, scene, part);
    return VXL_OK;
}

static vxl_status divide_mesh(divider *work, const vxl_mesh *mesh) {
    vxl_context *context = work->import->context;
    VXL_TRY(vxl_sort_faces_by_udim(context, &work->old, mesh, work->division->slot, &work->sorted));
    const size_t vertices = work->sorted.vertices.count / work->sorted.vertex_floats;
    work->used.count = 0;
    VXL_TRY(VXL_RESERVE(context, work->used, vertices + 1));
    VXL_TRY(VXL_RESERVE(context, work->new_numbers, vertices + 1));
    memset(work->new_numbers.at, 0xFF, vertices * sizeof(uint32_t));
    vxl_udim_face *faces = work->sorted.faces.at;
    for (size_t first = 0, end = 0; first < work->sorted.faces.count; first = end) {
        while (end < work->sorted.faces.count && faces[end].udim == faces[first].udim)
            end++;
        VXL_TRY(add_part(work, *mesh, faces + first, end - first));
    }
    return VXL_OK;
}

/* Posed copies are left out here, since attaching makes them again. */
static vxl_status add_meshes(divider *work) {
    for (size_t i = 0; i < work->old.meshes.count; i++) {
        const vxl_mesh *mesh = &work->old.meshes.at[i];
        if (!mesh->is_posed)
            VXL_TRY(work->division->has_udims(work->division->user, mesh) ? divide_mesh(work, mesh)
                                                                          : copy_mesh(work, mesh));
        work->first_parts[i + 1] = (uint32_t)work->import->scene->meshes.count;
    }
    return VXL_OK;
}

static vxl_status attach_parts(divider *work, const vxl_instance *instance) {
    vxl_scene *scene = work->import->scene;
    const uint32_t mesh = instance->rest_mesh != VXL_ABSENT ? instance->rest_mesh : instance->mesh;
    for (uint32_t part = work->first_parts[mesh]; part < work->first_parts[mesh + 1]; part++) {
        double *weights = NULL;
        VXL_TRY(vxl_import_attach(work->import, instance->node, part, &weights));
        if (weights)
            memcpy(weights, scene->numbers.at + instance->first_weight,
                   scene->meshes.at[part].morph_count * sizeof *weights);
    }
    return VXL_OK;
}

#define REWRITTEN_ARRAYS(X) X(floats) X(faces) X(meshes) X(instances) X(morphs)
#define EMPTY_ARRAY(name) memset(&scene->name, 0, sizeof scene->name);
#define FREE_OLD_ARRAY(name) free(work.old.name.at);

vxl_status vxl_divide_meshes_by_udim(vxl_import *import, const vxl_udim_division *division) {
    vxl_scene *scene = import->scene;
    divider work = {import, division, *scene};
    VXL_TRY(VXL_ALLOCATE(import->context, work.first_parts, scene->meshes.count + 1));
    REWRITTEN_ARRAYS(EMPTY_ARRAY)
    scene->totals.listed_triangles = 0;
    for (size_t i = 0; i < scene->nodes.count; i++)
        scene->nodes.at[i].triangles = 0;
    vxl_status status = add_meshes(&work);
    for (size_t i = 0; i < work.old.instances.count && status == VXL_OK; i++)
        status = attach_parts(&work, &work.old.instances.at[i]);
    REWRITTEN_ARRAYS(FREE_OLD_ARRAY)
    VXL_FREE_ALL(work.first_parts, work.sorted.faces.at, work.sorted.vertices.at, work.new_numbers.at,
                 work.used.at);
    return status;
}
