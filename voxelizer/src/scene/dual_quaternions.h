/* Skinning that keeps a twisted limb's volume: Kavan et al., "Geometric Skinning with Approximate Dual
 * Quaternion Blending", 2008. What is not rigid in a joint's transform is blended linearly, and applied
 * first. */
#pragma once

#include "base/vector.h"

/* A joint's transform, or a weighted sum of them, which starts as zeros. */
typedef struct vxl_dual_joint {
    double real[4], dual[4];
    double stretch[3][3];
    double weight;
} vxl_dual_joint;

vxl_dual_joint vxl_dual_joint_of(const vxl_affine *transform);
void vxl_add_dual_joint(vxl_dual_joint *sum, const vxl_dual_joint *joint, double weight);
void vxl_apply_dual_joint(const vxl_dual_joint *sum, const double point[3], double out[3]);
