/* From the properties that place an FBX node to a translation, a rotation and a scale. */
#pragma once

#include "scene/records.h"

typedef enum vxl_fbx_vector {
    VXL_FBX_TRANSLATION,
    VXL_FBX_ROTATION,
    VXL_FBX_SCALING,
    VXL_FBX_ROTATION_OFFSET,
    VXL_FBX_ROTATION_PIVOT,
    VXL_FBX_SCALING_OFFSET,
    VXL_FBX_SCALING_PIVOT,
    VXL_FBX_PRE_ROTATION,
    VXL_FBX_POST_ROTATION,
    VXL_FBX_VECTOR_COUNT
} vxl_fbx_vector;

/* The properties' names. */
extern const char *const vxl_fbx_vector_names[VXL_FBX_VECTOR_COUNT];

/* Rotations are Euler angles in degrees. */
typedef struct vxl_fbx_transform {
    double of[VXL_FBX_VECTOR_COUNT][3];
    int order; /* of VXL_FBX_ROTATION's turns, from 0: xyz, xzy, yzx, yxz, zxy, zyx */
} vxl_fbx_transform;

enum { VXL_FBX_XYZ = 0, VXL_FBX_ORDER_COUNT = 6 };

typedef struct vxl_fbx_quaternion {
    double of[4]; /* x, y, z, w */
} vxl_fbx_quaternion;

vxl_fbx_quaternion vxl_fbx_from_euler(const double degrees[3], int order);
void vxl_fbx_to_euler(vxl_fbx_quaternion turn, int order, double degrees[3]);
/* Turns by `inner`, then by `outer`. */
vxl_fbx_quaternion vxl_fbx_multiply(vxl_fbx_quaternion outer, vxl_fbx_quaternion inner);

/* Returns the translation, rotation and scale. The translation includes the pivots and offsets. */
vxl_trs vxl_fbx_trs(const vxl_fbx_transform *transform);
