/* The meshes of the shown nodes. Each of their primitives becomes a mesh of the scene, once for each skin
 * that it is shown with. */
#include "import/gltf/primitive.h"

/* The primitives of a mesh with one skin or none. */
typedef struct primitive_range {
    uint32_t first, count;
} primitive_range;

typedef struct mesh_reader {
    vxl_gltf *gltf;
    VXL_LIST(vxl_gltf_primitive) primitives;
    VXL_LIST(primitive_range) ranges;
    uint32_t *range_of_node, *range_of_mesh; /* counted from 1, or 0; the second is for no skin */
    vxl_table range_of_skinned;
    vxl_table opaque_colours; /* the accessors of vertex colours that were found to have no alpha below 1 */
    vxl_gltf_builder builder;
} mesh_reader;

/* A primitive without a material still has linear vertex colours, and glTF's default metallic. */
static vxl_status default_material(const vxl_gltf *gltf, uint32_t *number) {
    vxl_import *import = gltf->import;
    *number = (uint32_t)vxl_gltf_length(gltf, VXL_GLTF_MATERIALS);
    if (import->materials.count == *number)
        VXL_TRY(vxl_import_material(import, vxl_word_of(""), number));
    import->materials.at[*number].rules = VXL_GLTF_OPAQUE;
    import->materials.at[*number].metallic = 1;
    return VXL_OK;
}

/* Points and lines are left out. */
static vxl_status list_primitive(mesh_reader *reader, vxl_gltf_primitive primitive) {
    vxl_gltf *gltf = reader->gltf;
    size_t mode = VXL_GLTF_TRIANGLES;
    VXL_TRY(vxl_gltf_count(gltf, primitive.json, "mode", &mode));
    if (mode > VXL_GLTF_FAN)
        return VXL_GLTF_FAIL(gltf, "meshes[%zu] has a mode that glTF lacks",
                             vxl_gltf_mesh_number(gltf, &primitive));
    if (mode < VXL_GLTF_TRIANGLES)
        return VXL_OK;
    VXL_TRY(vxl_gltf_check_extensions(gltf, primitive.json));
    primitive.mode = (uint32_t)mode;
    primitive.attributes = vxl_json_member(primitive.json, "attributes");
    if (!vxl_json_member(primitive.attributes, "POSITION"))
        return VXL_OK;
    return VXL_APPEND(gltf->context, reader->primitives, &primitive, 1);
}

static vxl_status list_mesh(mesh_reader *reader, const vxl_json *mesh, const vxl_json *skin,
                            uint32_t *range) {
    const vxl_json *stated = vxl_json_member(mesh, "primitives");
    primitive_range listed = {(uint32_t)reader->primitives.count};
    for (size_t i = 0; i < vxl_json_length(stated); i++)
        VXL_TRY(
            list_primitive(reader, (vxl_gltf_primitive){&stated->children[i], .mesh = mesh, .skin = skin}));
    listed.count = (uint32_t)reader->primitives.count - listed.first;
    VXL_TRY(VXL_APPEND(reader->gltf->context, reader->ranges, &listed, 1));
    *range = (uint32_t)reader->ranges.count;
    return VXL_OK;
}

static vxl_status list_node(mesh_reader *reader, const vxl_json *node, uint32_t *range) {
    const vxl_gltf *gltf = reader->gltf;
    const vxl_json *key[2] = {NULL};
    VXL_TRY(vxl_gltf_item(gltf, VXL_GLTF_MESHES, vxl_json_member(node, "mesh"), &key[0]));
    if (!vxl_json_member(node, "skin")) {
        uint32_t *listed = &reader->range_of_mesh[vxl_gltf_number_of(gltf, VXL_GLTF_MESHES, key[0])];
        if (*listed == 0)
            VXL_TRY(list_mesh(reader, key[0], NULL, listed));
        *range = *listed;
        return VXL_OK;
    }
    VXL_TRY(vxl_gltf_item(gltf, VXL_GLTF_SKINS, vxl_json_member(node, "skin"), &key[1]));
    *range = vxl_table_get(&reader->range_of_skinned, key, sizeof key);
    if (*range != VXL_ABSENT)
        return VXL_OK;
    VXL_TRY(list_mesh(reader, key[0], key[1], range));
    return vxl_table_set(gltf->context, &reader->range_of_skinned, key, sizeof key, *range);
}

static vxl_status list_shown_meshes(mesh_reader *reader) {
    const vxl_gltf *gltf = reader->gltf;
    const size_t node_count = vxl_gltf_length(gltf, VXL_GLTF_NODES);
    const size_t mesh_count = vxl_gltf_length(gltf, VXL_GLTF_MESHES);
    VXL_TRY(VXL_ALLOCATE(gltf->context, reader->range_of_node, node_count + 1));
    VXL_TRY(VXL_ALLOCATE(gltf->context, reader->range_of_mesh, mesh_count + 1));
    for (size_t i = 0; i < node_count; i++) {
        const vxl_json *node = vxl_json_element(gltf->arrays[VXL_GLTF_NODES], i);
        if (gltf->shown[i] && vxl_json_member(node, "mesh"))
            VXL_TRY(list_node(reader, node, &reader->range_of_node[i]));
    }
    if (reader->ranges.count == 0 && mesh_count > 0)
        return VXL_FAIL(gltf->context, VXL_ERROR_EMPTY,
                        "its default scene shows none of its meshes; they are hidden or not in that scene");
    return VXL_OK;
}

/* Finds out whether any vertex alpha is below 1. A cut-out's texture depends on that, and is made before the
 * meshes. */
static vxl_status find_vertex_alpha(mesh_reader *reader, const vxl_gltf_primitive *primitive, bool *found) {
    const vxl_json *member = vxl_json_member(primitive->attributes, "COLOR_0");
    const int64_t key = vxl_json_natural(member);
    if (!member || vxl_table_get(&reader->opaque_colours, &key, sizeof key) != VXL_ABSENT)
        return VXL_OK;
    vxl_gltf_accessor accessor;
    vxl_float_list *colours = &reader->builder.values;
    VXL_TRY(vxl_gltf_attribute(reader->gltf, primitive, member, 3, 4, &accessor));
    if (accessor.width == 3)
        return VXL_OK;
    accessor.normalized = true;
    VXL_TRY(vxl_gltf_read_floats(reader->gltf, &accessor, colours));
    for (size_t i = 3; i < colours->count; i += 4)
        *found |= colours->at[i] < 1;
    return *found ? VXL_OK
                  : vxl_table_set(reader->gltf->context, &reader->opaque_colours, &key, sizeof key, 0);
}

static vxl_status use_material(mesh_reader *reader, vxl_gltf_primitive *primitive) {
    const vxl_json *index = vxl_json_member(primitive->json, "material");
    VXL_TRY(index ? vxl_gltf_use_material(reader->gltf, index, &primitive->material)
                  : default_material(reader->gltf, &primitive->material));
    vxl_file_material *material = &reader->gltf->import->materials.at[primitive->material];
    VXL_EACH_MAP_SLOT (slot)
        material->is_mapped = material->is_mapped || vxl_gltf_uvs_for(primitive, vxl_map_in(material, slot));
    if (material->rules == VXL_GLTF_MASK && !material->has_vertex_alpha)
        VXL_TRY(find_vertex_alpha(reader, primitive, &material->has_vertex_alpha));
    return VXL_OK;
}

static vxl_status prepare(mesh_reader *reader, vxl_gltf_primitive *primitive) {
    vxl_gltf *gltf = reader->gltf;
    VXL_TRY(vxl_gltf_find_geometry(gltf, primitive));
    if (primitive->mode == VXL_GLTF_TRIANGLES && primitive->indices.count % 3 != 0)
        VXL_WARN(gltf->import, "meshes[%zu] ends within a triangle, which is left out",
                 vxl_gltf_mesh_number(gltf, primitive));
    return vxl_gltf_triangle_count(primitive) > 0 ? use_material(reader, primitive) : VXL_OK;
}

/* Adds a range of primitives as meshes, and makes `range` count the scene's meshes instead. */
static vxl_status add_range(mesh_reader *reader, primitive_range *range) {
    enum { TRIANGLES_BETWEEN_REPORTS = 1 << 16 };
    const vxl_import *import = reader->gltf->import;
    const size_t first_mesh = import->scene->meshes.count;
    for (size_t i = range->first; i < range->first + range->count; i++) {
        const size_t earlier = import->scene->faces.count;
        if (vxl_gltf_triangle_count(&reader->primitives.at[i]) > 0)
            VXL_TRY(vxl_gltf_add_primitive(&reader->builder, &reader->primitives.at[i]));
        VXL_TRY(vxl_poll(import->context));
        if (earlier / TRIANGLES_BETWEEN_REPORTS != import->scene->faces.count / TRIANGLES_BETWEEN_REPORTS)
            VXL_TRY(vxl_progress(import->context, VXL_STAGE_LOAD,
                                 0.8 + 0.1 * (double)i / (double)reader->primitives.count));
    }
    *range = (primitive_range){(uint32_t)first_mesh, (uint32_t)(import->scene->meshes.count - first_mesh)};
    return VXL_OK;
}

static vxl_status read_meshes(mesh_reader *reader) {
    vxl_gltf *gltf = reader->gltf;
    VXL_TRY(list_shown_meshes(reader));
    VXL_TRY(vxl_gltf_decode_draco(gltf, reader->primitives.at, reader->primitives.count));
    uint64_t triangles = 0;
    for (size_t i = 0; i < reader->primitives.count; i++) {
        VXL_TRY(prepare(reader, &reader->primitives.at[i]));
        triangles += vxl_gltf_triangle_count(&reader->primitives.at[i]);
    }
    /* Reserving room for all meshes at once also refuses too many before any is read. */
    VXL_TRY(vxl_scene_reserve_mesh(gltf->context, gltf->import->scene, triangles, 0));
    VXL_TRY(VXL_RESERVE(gltf->context, gltf->import->scene->meshes, reader->primitives.count));
    VXL_TRY(vxl_gltf_textures(gltf));
    for (size_t i = 0; i < reader->ranges.count; i++)
        VXL_TRY(add_range(reader, &reader->ranges.at[i]));
    for (size_t node = 0; node < vxl_gltf_length(gltf, VXL_GLTF_NODES); node++) {
        const uint32_t range = reader->range_of_node[node];
        if (range > 0)
            VXL_TRY(vxl_gltf_attach(gltf, node, reader->ranges.at[range - 1].first,
                                    reader->ranges.at[range - 1].count));
    }
    return VXL_OK;
}

vxl_status vxl_gltf_meshes(vxl_gltf *gltf) {
    mesh_reader reader = {gltf, .builder.gltf = gltf};
    const vxl_status status = read_meshes(&reader);
    VXL_FREE_ALL(reader.builder.values.at, reader.builder.influences.at, reader.builder.used.at,
                 reader.builder.places.at, reader.builder.deltas.at, reader.builder.joints.at,
                 reader.builder.weights.at, reader.builder.joint_numbers.at);
    vxl_gltf_free_draco(reader.primitives.at, reader.primitives.count);
    vxl_table_free(&reader.opaque_colours);
    vxl_table_free(&reader.range_of_skinned);
    VXL_FREE_ALL(reader.range_of_mesh, reader.range_of_node, reader.ranges.at, reader.primitives.at);
    return status;
}
