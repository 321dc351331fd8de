#include "scene/turned.h"

vxl_affine vxl_whole_turn(vxl_turn turn) {
    vxl_affine affine = {0};
    for (int column = 0; column < 3; column++) {
        double axis[3] = {0};
        axis[column] = 1;
        vxl_turn_vector(turn, axis);
        for (int row = 0; row < 3; row++)
            affine.rows[row][column] = axis[row];
    }
    return affine;
}

vxl_status vxl_scene_turn(vxl_context *context, vxl_scene *scene, vxl_turn turn) {
    if (!vxl_moves_model(turn))
        return VXL_OK;
    const vxl_affine whole = vxl_whole_turn(turn);
    const vxl_affine upright = vxl_whole_turn((vxl_turn){turn.up});
    const vxl_affine back = vxl_inverse(&upright);
    const vxl_affine transform = vxl_compose(&back, &whole);
    scene->is_turned = true;
    return vxl_scene_transform(context, scene, &transform);
}

vxl_status vxl_turned_scene_begin(vxl_context *context, const vxl_scene *scene, vxl_turn turn,
                                  vxl_turned_scene *turned) {
    *turned = (vxl_turned_scene){*scene};
    if (scene->is_turned || !vxl_moves_model(turn))
        return VXL_OK;
    VXL_TRY(VXL_APPEND(context, turned->instances, scene->instances.at, scene->instances.count));
    VXL_TRY(VXL_APPEND(context, turned->nodes, scene->nodes.at, scene->nodes.count));
    VXL_TRY(VXL_APPEND(context, turned->clouds, scene->clouds.at, scene->clouds.count));
    turned->scene.clouds.at = turned->clouds.at;
    turned->scene.instances.at = turned->instances.at;
    turned->scene.nodes.at = turned->nodes.at;
    turned->scene.joints.count = 0; /* the copy is never posed, and the original's must not change */
    return vxl_scene_turn(context, &turned->scene, turn);
}

void vxl_turned_scene_end(vxl_turned_scene *turned) {
    VXL_FREE_ALL(turned->instances.at, turned->nodes.at, turned->clouds.at);
}
