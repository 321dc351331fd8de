/* A mesh for each material of each shape, with the faces in the file's order. */
#include "import/3mf/builder.h"
#include "import/polygons/polygons.h"

#define MAX_INSTANCES 4000000U

/* The faces of one shape that share a material, chained through `next`. */
typedef struct face_run {
    uint32_t material, first, last, count;
} face_run;

typedef struct mesh_maker {
    vxl_3mf_builder *builder;
    uint32_t *run_numbers; /* by material, and last for none; each counts only if that run agrees */
    VXL_LIST(face_run) runs;
    VXL_LIST(uint32_t) next;
    VXL_LIST(vxl_face) values; /* the corners' colours or UVs */
} mesh_maker;

/* All of an object's meshes share one centre, so that the corners that they share stay the same. */
static vxl_status recentre(vxl_3mf_builder *builder, vxl_3mf_object *object) {
    if (object->positions)
        return VXL_OK;
    object->positions = malloc(object->points.count * sizeof(float));
    if (!object->positions)
        return VXL_OUT_OF_MEMORY(builder->context);
    vxl_recentre(object->points.at, object->points.count / 3, object->faces.at, object->faces.count,
                 object->positions, object->centre);
    builder->import->scene->origin.vertices += object->points.count / 3;
    free(object->points.at);
    object->points.at = NULL;
    return VXL_OK;
}

static vxl_status find_runs(mesh_maker *maker, const vxl_3mf_shape *shape) {
    vxl_context *context = maker->builder->context;
    maker->runs.count = 0;
    if (!shape->looks)
        return VXL_APPEND(context, maker->runs,
                          (&(face_run){shape->look.material, .count = (uint32_t)shape->face_count}), 1);
    VXL_TRY(VXL_RESERVE(context, maker->next, shape->face_count));
    for (uint32_t face = 0; face < shape->face_count; face++) {
        const uint32_t material = shape->looks[face].material;
        uint32_t *number =
            &maker->run_numbers[vxl_min_size(material, maker->builder->import->materials.count)];
        if (*number >= maker->runs.count || maker->runs.at[*number].material != material) {
            *number = (uint32_t)maker->runs.count;
            VXL_TRY(VXL_APPEND(context, maker->runs, (&(face_run){material, face, face}), 1));
        }
        face_run *own = &maker->runs.at[*number];
        maker->next.at[own->last] = face;
        maker->next.at[face] = own->last = face;
        own->count++;
    }
    return VXL_OK;
}

static vxl_status add_mesh(mesh_maker *maker, const vxl_3mf_shape *shape, const face_run *run) {
    const vxl_3mf_builder *builder = maker->builder;
    const vxl_3mf *document = builder->document;
    const vxl_3mf_object *object = &document->objects.at[shape->range.object];
    const vxl_slot slot = run->material == VXL_ABSENT ? 0 : builder->material_slots.at[run->material];
    vxl_face *faces = NULL;
    VXL_TRY(vxl_import_faces(builder->import, run->count, &faces));
    VXL_TRY(VXL_RESERVE(builder->context, maker->values, slot ? run->count : 0));
    for (uint32_t i = 0, face = run->first; i < run->count; i++) {
        faces[i] =
            shape->pieces.at ? shape->pieces.at[face].face : object->faces.at[shape->range.first_face + face];
        if (slot)
            memcpy(&maker->values.at[i], shape->looks ? shape->looks[face].values : shape->look.values,
                   sizeof(vxl_face));
        face = shape->looks ? maker->next.at[face] : face + 1;
    }
    vxl_file_mesh mesh = {run->count, run->material,
                          .fourth_channel =
                              slot == VXL_SLOT_COLOUR ? VXL_ALPHA_IS_OPACITY : VXL_ALPHA_IS_UNUSED};
    memcpy(mesh.centre, object->centre, sizeof mesh.centre);
    mesh.slots[VXL_SLOT_POSITION] =
        vxl_floats(object->positions, (uint32_t)(object->points.count / 3), sizeof(float[3]), faces);
    if (slot == VXL_SLOT_COLOUR)
        mesh.slots[slot] = vxl_floats(document->colours.at, (uint32_t)document->colours.count,
                                      sizeof(vxl_3mf_colour), maker->values.at);
    else if (slot == VXL_SLOT_UV)
        mesh.slots[slot] =
            vxl_floats(document->uvs.at, (uint32_t)document->uvs.count, sizeof(vxl_3mf_uv), maker->values.at);
    vxl_offer_uvs_to_all_maps(&mesh);
    return vxl_import_mesh(builder->import, &mesh);
}

static vxl_status add_shapes(mesh_maker *maker) {
    vxl_3mf_builder *builder = maker->builder;
    VXL_TRY(VXL_ALLOCATE(builder->context, maker->run_numbers, builder->import->materials.count + 1));
    for (size_t done = 0; done < builder->shapes.count; done++) {
        vxl_3mf_shape *shape = &builder->shapes.at[done];
        VXL_TRY(vxl_progress(builder->context, VXL_STAGE_LOAD,
                             0.8 + 0.2 * (double)done / (double)builder->shapes.count));
        VXL_TRY(recentre(builder, &builder->document->objects.at[shape->range.object]));
        VXL_TRY(find_runs(maker, shape));
        shape->first_mesh = (uint32_t)builder->import->scene->meshes.count;
        shape->mesh_count = (uint32_t)maker->runs.count;
        for (size_t i = 0; i < maker->runs.count; i++)
            VXL_TRY(add_mesh(maker, shape, &maker->runs.at[i]));
    }
    return VXL_OK;
}

static vxl_status attach_meshes(const vxl_3mf_builder *builder) {
    uint64_t instances = 0;
    uint64_t triangles = 0;
    for (const vxl_3mf_placement *at = builder->placements.at; at < VXL_END(builder->placements); at++) {
        instances += builder->shapes.at[at->shape].mesh_count;
        triangles += builder->shapes.at[at->shape].face_count;
    }
    if (instances > MAX_INSTANCES)
        return VXL_FAIL(
            builder->context, VXL_ERROR_LIMIT,
            "it places more than 4,000,000 meshes, which is the limit; each material of an object is one");
    VXL_TRY(vxl_scene_reserve_instances(builder->context, builder->import->scene, instances, triangles));
    for (const vxl_3mf_placement *at = builder->placements.at; at < VXL_END(builder->placements); at++) {
        const vxl_3mf_shape *shape = &builder->shapes.at[at->shape];
        for (uint32_t mesh = 0; mesh < shape->mesh_count; mesh++)
            VXL_TRY(vxl_import_attach(builder->import, at->node, shape->first_mesh + mesh, NULL));
    }
    return VXL_OK;
}

vxl_status vxl_3mf_add_meshes(vxl_3mf_builder *builder) {
    mesh_maker maker = {builder};
    const vxl_status status = add_shapes(&maker);
    VXL_FREE_ALL(maker.run_numbers, maker.runs.at, maker.next.at, maker.values.at);
    return status == VXL_OK ? attach_meshes(builder) : status;
}
