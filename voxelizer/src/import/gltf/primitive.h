/* A primitive with triangles, on its way to being one of the scene's meshes. */
#pragma once

#include "import/gltf/accessor.h"
#include "import/gltf/draco_decoder.h"

enum { VXL_GLTF_TRIANGLES = 4, VXL_GLTF_STRIP, VXL_GLTF_FAN };

typedef struct vxl_gltf_primitive {
    const vxl_json *json, *attributes;
    const vxl_json *mesh;
    const vxl_json *skin; /* or NULL */
    uint32_t material;
    uint32_t mode;
    vxl_gltf_accessor positions;
    vxl_gltf_accessor indices; /* of width 0 if there are none; the count is then the vertices' */
    vxl_draco_mesh *draco;     /* NULL unless it is compressed */
} vxl_gltf_primitive;

/* Scratch space that one primitive after another uses. */
typedef struct vxl_gltf_builder {
    vxl_gltf *gltf;
    const vxl_gltf_primitive *primitive;
    vxl_file_mesh desc;
    vxl_face *faces;
    vxl_gltf_subset vertices;
    VXL_LIST(uint32_t) used, places; /* hold that subset; `places` is all zeros between primitives */
    vxl_float_list values, influences, deltas, joints, weights;
    VXL_LIST(uint32_t) joint_numbers;
} vxl_gltf_builder;

static inline size_t vxl_gltf_mesh_number(const vxl_gltf *gltf, const vxl_gltf_primitive *primitive) {
    return vxl_gltf_number_of(gltf, VXL_GLTF_MESHES, primitive->mesh);
}

static inline size_t vxl_gltf_triangle_count(const vxl_gltf_primitive *primitive) {
    const size_t corners = primitive->indices.count;
    return corners < 3 ? 0 : primitive->mode == VXL_GLTF_TRIANGLES ? corners / 3 : corners - 2;
}

/* primitive.c */
/* Sets the primitive's `positions` and `indices`. */
vxl_status vxl_gltf_find_geometry(vxl_gltf *gltf, vxl_gltf_primitive *primitive);
/* Finds the accessor of an attribute of the primitive or of a morph target, and checks that it has a value
 * for each vertex. */
vxl_status vxl_gltf_attribute(vxl_gltf *gltf, const vxl_gltf_primitive *primitive, const vxl_json *member,
                              size_t least_width, size_t most_width, vxl_gltf_accessor *accessor);
/* The member called `prefix` and then the number, or NULL. */
const vxl_json *vxl_gltf_attribute_set(const vxl_gltf_primitive *primitive, const char *prefix, uint32_t set);
/* The attribute with the map's UVs, or NULL. A set that the primitive lacks gives way to the first. */
const vxl_json *vxl_gltf_uvs_for(const vxl_gltf_primitive *primitive, const vxl_map *map);
/* Finds the accessor of normals or tangents. Its width is 0 if `member` is NULL or faulty, since a mesh can
 * do without them. */
vxl_status vxl_gltf_directions(const vxl_gltf_builder *builder, const vxl_json *member, size_t width,
                               vxl_gltf_accessor *accessor);
/* Makes the list hold `width` floats for each of the builder's vertices, and describes them. */
vxl_status vxl_gltf_make_room(vxl_gltf_builder *builder, vxl_float_list *list, size_t width,
                              vxl_attribute *described);

/* Appends the primitive to the scene as a mesh. */
vxl_status vxl_gltf_add_primitive(vxl_gltf_builder *builder, const vxl_gltf_primitive *primitive);

/* deformers.c. These add the skin and the morph targets to the builder's mesh. */
vxl_status vxl_gltf_read_skin(vxl_gltf_builder *builder);
vxl_status vxl_gltf_read_morph_targets(vxl_gltf_builder *builder);

/* draco.c */
/* Whether any mesh is for Draco to decode. */
bool vxl_gltf_needs_draco(const vxl_gltf *gltf);
/* Decodes the compressed primitives in parallel. Free them whatever this returns. */
vxl_status vxl_gltf_decode_draco(vxl_gltf *gltf, vxl_gltf_primitive *primitives, size_t count);
void vxl_gltf_free_draco(vxl_gltf_primitive *primitives, size_t count);
/* Describes an attribute of a decoded primitive. `accessor` stays as it is if that is not compressed. */
vxl_status vxl_gltf_draco_attribute(const vxl_gltf *gltf, const vxl_gltf_primitive *primitive,
                                    const char *name, vxl_gltf_accessor *accessor);
