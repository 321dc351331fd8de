/* Mirroring and rotating a scene for a grid. The turn goes into the instances' transforms, so that the
 * scene's bounds and areas are those of the turned triangles. The grid's `up` is still to be applied. */
#pragma once

#include "scene/scene.h"

#include <turn.h>

/* From the model's space to the grid's, with `up`. */
vxl_affine vxl_whole_turn(vxl_turn turn);

/* Turns a scene that was loaded for one job. */
vxl_status vxl_scene_turn(vxl_context *context, vxl_scene *scene, vxl_turn turn);

/* A turned copy of a scene, which shares every array but the instances, the nodes and the clouds. */
typedef struct vxl_turned_scene {
    vxl_scene scene;
    VXL_LIST(vxl_instance) instances;
    VXL_LIST(vxl_node) nodes;
    vxl_clouds clouds;
} vxl_turned_scene;

/* A scene that is already turned stays as it is. Follow it with vxl_turned_scene_end() whatever it returns.
 */
vxl_status vxl_turned_scene_begin(vxl_context *context, const vxl_scene *scene, vxl_turn turn,
                                  vxl_turned_scene *turned);
void vxl_turned_scene_end(vxl_turned_scene *turned);
