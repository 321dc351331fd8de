/* Which channels vary over a scene, and so which of them a back end has to make. */
#pragma once

#include "scene/scene.h"
#include "volume/chunk.h"

/* What all of a scene's meshes have in common, whatever a job asks for. */
typedef struct vxl_appearances {
    vxl_channel_set varying;             /* the channels whose values may differ between voxels */
    uint32_t uniform[VXL_CHANNEL_COUNT]; /* the others' values */
    uint32_t emitting_colour;            /* the one colour with its emission added, or 0 if that varies */
    bool has_alpha, has_alpha_tests;     /* true if any mesh has them */
} vxl_appearances;

static inline bool vxl_has_texture_alpha(const vxl_scene *scene, const vxl_appearance *appearance) {
    return vxl_alpha_of(scene, &appearance->colour_map) != VXL_ALPHA_OPAQUE ||
           vxl_alpha_of(scene, &appearance->mask) != VXL_ALPHA_OPAQUE;
}

/* Whether alpha must be sampled in each cell: it comes from a texture, or may cut within a triangle. */
static inline bool vxl_needs_alpha_test(const vxl_scene *scene, const vxl_appearance *appearance) {
    return vxl_has_texture_alpha(scene, appearance) ||
           (appearance->has_vertex_alpha && appearance->cutoff > 0);
}

static inline bool vxl_may_be_cut(const vxl_scene *scene, const vxl_appearance *appearance) {
    return appearance->colour[3] == 0 || appearance->colour[3] < appearance->cutoff ||
           appearance->has_vertex_alpha || vxl_has_texture_alpha(scene, appearance);
}

static inline bool vxl_has_alpha(const vxl_scene *scene, const vxl_appearance *appearance) {
    return appearance->colour[3] < 1 || vxl_may_be_cut(scene, appearance);
}

/* How many of a mesh's faces may have an area. With other positions, any of them may. */
static inline uint32_t vxl_faces_to_try(const vxl_mesh *mesh, bool may_deform) {
    return may_deform ? mesh->listed_face_count : mesh->face_count;
}

vxl_appearances vxl_inspect_appearances(const vxl_scene *scene, bool may_deform);
