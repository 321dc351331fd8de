/* The scenes that the report generates. All are made of a lumpy torus, which is closed and lies within 1.6
 * units of the origin. */
#pragma once

#include <voxelizer/scene.h>

typedef enum scene_kind {
    SCENE_ONE_COLOUR,
    SCENE_VERTEX_COLOURS,
    SCENE_TEXTURED,
    SCENE_CUT_OUT,
    SCENE_TRANSLUCENT, /* by a texture and by vertices, and crossed by an opaque torus */
    SCENE_LAYERS,      /* textured in every channel, with back faces and a second torus that grazes it */
    SCENE_IDS,         /* three tori that cross one another */
    SCENE_FAR_CORNERS, /* with triangles through it whose corners are a million units away */
    SCENE_MOVING       /* one textured mesh, in MOVING_INSTANCES instances */
} scene_kind;

enum { MOVING_INSTANCES = 3 };

typedef struct scene_recipe {
    scene_kind kind;
    uint32_t segments; /* around the tube; a torus has four times their square in triangles */
    int frame;         /* moves the lumps and the instances */
} scene_recipe;

/* The caller destroys the scene, also after a failure. */
vxl_status generate_scene(vxl_context *context, scene_recipe recipe, vxl_scene **scene);
/* Copies a scene's geometry, and colours each vertex by its position. The same holds for `coloured`. */
vxl_status copy_with_vertex_colours(vxl_context *context, const vxl_scene *scene, vxl_scene **coloured);

/* Returns x, y and z of each of the torus's vertices, which the caller frees. */
float *torus_positions(scene_recipe recipe, uint32_t *vertex_count);
void moving_transforms(int frame, double transforms[MOVING_INSTANCES][12]);
