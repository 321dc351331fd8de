/* Moving a mesh's vertices with its joints. */
#pragma once

#include "base/vector.h"
#include "scene/scene.h"

/* A joint's transform as a dual quaternion, or a weighted sum of those, which starts as zeros. */
typedef struct vxl_dual_joint {
    double real[4], dual[4];
    double stretch[3][3];
    double weight;
} vxl_dual_joint;

/* `joints` and `dual_joints` have an element for each of the mesh's joints, and are overwritten. */
typedef struct vxl_skeleton {
    vxl_affine *joints;          /* from the mesh to the world */
    vxl_dual_joint *dual_joints; /* scratch space */
    const vxl_affine *unheld;    /* for the vertices that no joint holds */
} vxl_skeleton;

/* Takes `positions`, which has x, y and z for each vertex of a mesh with joints, to the world. It does the
 * same for `normals` unless that is NULL. They change in length, and stay on the side that the faces' corners
 * run anticlockwise on, even in a mirror. */
void vxl_skin(const vxl_scene *scene, const vxl_mesh *mesh, vxl_skeleton skeleton, double *positions,
              double *normals);
