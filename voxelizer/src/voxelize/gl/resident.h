/* A scene on the device. Its texels are always there. It is resident if its geometry is too, and shaders then
 * set its triangles up. */
#pragma once

#include "voxelize/gl/buffers.h"
#include "voxelize/triangle_cursor.h"

/* Zeroed, it is empty. Its storage is used again by later uploads that fit. */
typedef struct vxl_device_scene {
    GLuint texel_store;
    size_t texel_rows; /* that the store has room for */
    bool has_texels;
    bool is_resident;
    vxl_buffer vertices, faces, transforms, meshes; /* see faces.glsl */
    vxl_buffer spans;                               /* the faces to voxelize */
    vxl_buffer visibility;                          /* only for a placement that has one */
    uint32_t span_count;
    uint64_t span_faces; /* in all of those */
} vxl_device_scene;

/* texels.c. A scene of one colour needs none. */
vxl_status vxl_upload_texels(vxl_device *device, const vxl_scene *scene, bool are_needed,
                             vxl_device_scene *onto);

/* visibility.c */
vxl_status vxl_upload_visibility(vxl_device *device, const struct vxl_visibility *visibility,
                                 vxl_device_scene *onto);

/* The size of the largest buffer that the scene's geometry would take. */
uint64_t vxl_largest_geometry_buffer(const vxl_scene *scene);
/* Makes the scene resident. Its textures must have no patches. */
vxl_status vxl_upload_geometry(vxl_device *device, const vxl_scene *scene, vxl_device_scene *onto);
vxl_status vxl_upload_spans(vxl_device *device, const vxl_scene *scene, const vxl_spans *spans,
                            vxl_device_scene *onto);
void vxl_device_scene_free(vxl_device *device, vxl_device_scene *scene);
