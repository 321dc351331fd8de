/* Scenes: coloured triangles or points from the caller's memory, or from a file through <voxelizer/model.h>.
 */
#ifndef VOXELIZER_SCENE_H
#define VOXELIZER_SCENE_H

#include <voxelizer/context.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct vxl_scene vxl_scene;

typedef enum vxl_type {
    VXL_TYPE_DEFAULT = 0, /* the first type that the field lists */
    VXL_TYPE_FLOAT = 1,
    VXL_TYPE_DOUBLE = 2,
    VXL_TYPE_UINT8 = 3,
    VXL_TYPE_UINT16 = 4,
    VXL_TYPE_UINT32 = 5
} vxl_type;

/* Elements in the caller's memory, at any alignment. */
typedef struct vxl_array {
    const void *data;
    uint32_t type;   /* a vxl_type */
    uint32_t stride; /* bytes from one element to the next; 0 if packed */
} vxl_array;

typedef enum vxl_wrap { VXL_WRAP_REPEAT = 0, VXL_WRAP_CLAMP = 1, VXL_WRAP_MIRROR = 2 } vxl_wrap;

/* What a texture's alpha means. */
typedef enum vxl_alpha_mode {
    VXL_ALPHA_OPAQUE = 0,
    VXL_ALPHA_CUT_OUT = 1, /* there is no surface where it is below one half */
    VXL_ALPHA_BLEND = 2    /* it multiplies the surface's alpha */
} vxl_alpha_mode;

/* What a texture's pixels are. */
typedef enum vxl_texture_content {
    VXL_TEXTURE_COLOURS = 0, /* sRGB */
    /* Linear, as in glTF: blue is metallic and green is roughness. A grey image can serve for either. */
    VXL_TEXTURE_METALLIC_ROUGHNESS = 1,
    /* The form in which a scene keeps those, and gives them back: red is metallic and green is roughness,
     * both encoded as sRGB. */
    VXL_TEXTURE_ENCODED_METALLIC_ROUGHNESS = 2
} vxl_texture_content;

typedef struct vxl_texture_desc {
    uint32_t struct_size;
    uint32_t channels;      /* bytes in a pixel: 4 (RGBA, the default), 3 (RGB), 2 (grey, alpha) or 1 */
    uint32_t width, height; /* at most 32,768 */
    const void *pixels;     /* top row first */
    uint64_t row_stride;    /* bytes; 0 if packed */
    uint32_t alpha_mode;    /* a vxl_alpha_mode */
    uint32_t reserved;
    const char *name; /* optional */
    uint32_t content; /* a vxl_texture_content. All but colours must be VXL_ALPHA_OPAQUE. */
    uint32_t reserved_2;
} vxl_texture_desc;

/* A texture that multiplies a mesh's metallic, roughness or emission. */
typedef struct vxl_mesh_map {
    uint32_t texture;        /* from vxl_scene_add_texture(), or 0 */
    uint32_t wrap_u, wrap_v; /* vxl_wrap values */
    uint32_t reserved;
    vxl_array uvs; /* in the form of the mesh's `uvs`, which serve if these have no data */
} vxl_mesh_map;

/* Colour, vertex colours and texture multiply, as in glTF. With none of them the mesh is light grey, or black
 * if it has emission. The surface's alpha is the product of 1 - `transparency`, `alphas` and a blended
 * texture's alpha, and where it is 0 no cell is filled. */
typedef struct vxl_mesh_desc {
    uint32_t struct_size;
    uint32_t vertex_count;
    uint32_t triangle_count;
    uint32_t texture;    /* from vxl_scene_add_texture(), or 0; needs `uvs` */
    vxl_array positions; /* x, y, z: FLOAT or DOUBLE. Doubles are kept as floats around the mesh's centre. */
    vxl_array indices;   /* three for each triangle, anticlockwise from outside: UINT32 or UINT16. Without
                            them, each three vertices are a triangle. */
    vxl_array uvs;       /* optional u, v, with (0, 0) at the image's top left: FLOAT or DOUBLE */
    vxl_array colours;   /* optional r, g, b: FLOAT or DOUBLE (linear), or UINT8 (sRGB) */
    const float *colour; /* optional linear r, g, b */
    const double *transforms; /* 12 for each instance: the top three rows of its matrix, row by row */
    uint64_t instance_count;  /* 0 places the mesh once, as it is */
    uint32_t wrap_u, wrap_v;  /* vxl_wrap values */
    float transparency;
    float alpha_cutoff; /* if not 0, surface of less alpha is cut away and the rest is opaque */
    vxl_array alphas;   /* optional, one for each vertex: FLOAT, DOUBLE or UINT8 */
    vxl_array mask_uvs; /* u, v for `mask`, in the form of `uvs` */
    uint32_t mask;      /* one more texture, of which only the alpha counts, or 0; needs `mask_uvs` */
    uint32_t mask_wrap_u, mask_wrap_v;
    /* Optional, from 1. If any mesh has one, results have the id channel, and a voxel gets the least id of
     * the meshes that fill it. A solid is filled once more for each id. */
    uint32_t id;
    /* Optional x, y, z: FLOAT or DOUBLE. Without them, or where they are zero, a face has its own normal. */
    vxl_array normals;
    const float *metallic;  /* optional, from 0 to 1. By default it is 0, or 1 if it has a map. */
    const float *roughness; /* optional, from 0 to 1. By default it is 1. */
    /* Optional linear r, g, b, which may exceed 1. By default it is black, or white if it has a map. */
    const float *emission;
    vxl_mesh_map metallic_map, roughness_map; /* their textures must not be VXL_TEXTURE_COLOURS */
    vxl_mesh_map emission_map; /* its texture must be VXL_TEXTURE_COLOURS and VXL_ALPHA_OPAQUE */
} vxl_mesh_desc;

/* A point cloud. Each point fills the cell that it lies in, and a voxel has the mean colour of its points.
 * Points that are not finite are ignored. A scene with both points and triangles cannot be voxelized. */
typedef struct vxl_points_desc {
    uint32_t struct_size;
    uint32_t id; /* optional, as a mesh's */
    uint64_t count;
    vxl_array positions; /* x, y, z: FLOAT or DOUBLE. They are kept as doubles. */
    vxl_array colours;   /* optional r, g, b: FLOAT or DOUBLE (linear), or UINT8 or UINT16 (sRGB) */
    vxl_array normals;   /* optional x, y, z: FLOAT or DOUBLE */
} vxl_points_desc;

typedef struct vxl_named_id {
    uint32_t id;
    uint32_t reserved;
    const char *name; /* need not be UTF-8 */
} vxl_named_id;

typedef enum vxl_scene_flags {
    /* The ids only tell parts apart, and their order means nothing. A solid then gets them as it does with
     * vxl_load_options.ids: a body within another keeps its id, and a body whose faces have several ids has
     * that of the nearest face. Every mesh must have an id, and adding one clears this flag. */
    VXL_SCENE_PART_IDS = 1
} vxl_scene_flags;

/* What a model's file would say of the whole scene. A field that is zero leaves the scene as it is. */
typedef struct vxl_scene_desc {
    uint32_t struct_size;
    uint32_t flags; /* vxl_scene_flags values */
    double metres_per_unit;
    const vxl_named_id *names; /* by rising id, from 1 */
    uint64_t name_count;
} vxl_scene_desc;

typedef struct vxl_scene_info {
    uint32_t struct_size;
    uint32_t textures;
    uint64_t meshes;
    uint64_t instances;
    uint64_t triangles; /* over all instances, those that are ignored included */
    double bounds_min[3],
        bounds_max[3]; /* of the points, and the triangles that are finite and have an area */
    uint64_t objects;  /* these three are described in <voxelizer/model.h> */
    uint32_t materials, animations;
    uint64_t source_vertices, vertices; /* before and after deindexing */
    double metres_per_unit;             /* 0 if the file does not say */
    uint64_t points;                    /* of point clouds, without those that are ignored */
    uint32_t
        was_turned; /* 1 if loading turned it, or one of its models, from the axes that the file states */
    uint32_t reserved;
} vxl_scene_info;

typedef struct vxl_instance_info {
    uint32_t struct_size;
    uint32_t reserved;
    uint64_t mesh;
    double transform[12]; /* from the positions of vxl_scene_get_mesh() to the model's space, row by row */
} vxl_instance_info;

/* Creates an empty scene. The calls that add to it copy their data, and leave it unchanged if they fail.
 */
VXL_API vxl_status vxl_scene_create(vxl_context *context, vxl_scene **scene);
VXL_API vxl_status vxl_scene_add_texture(vxl_context *context, vxl_scene *scene, const vxl_texture_desc *desc,
                                         uint32_t *texture);
VXL_API vxl_status vxl_scene_add_mesh(vxl_context *context, vxl_scene *scene, const vxl_mesh_desc *desc);
VXL_API vxl_status vxl_scene_add_points(vxl_context *context, vxl_scene *scene, const vxl_points_desc *desc);
VXL_API vxl_status vxl_scene_set_properties(vxl_context *context, vxl_scene *scene,
                                            const vxl_scene_desc *desc);

VXL_API vxl_status vxl_scene_get_info(vxl_context *context, const vxl_scene *scene, vxl_scene_info *info);
VXL_API void vxl_scene_destroy(vxl_scene *scene);

/* These give what would be voxelized, so that you can draw it. The pointers last until the scene is changed
 * or destroyed. Textures count from 1 and have 4 channels. Meshes and instances count from 0. A mesh has
 * FLOAT vertices, UINT32 indices, strides, a colour, metallic, roughness and emission; it lacks the triangles
 * that are ignored, and has no transforms. A mesh that a skin or a morph target deforms has no instance: its
 * posed copies have. */
VXL_API vxl_status vxl_scene_get_texture(vxl_context *context, const vxl_scene *scene, uint32_t texture,
                                         vxl_texture_desc *desc);
VXL_API vxl_status vxl_scene_get_mesh(vxl_context *context, const vxl_scene *scene, uint64_t mesh,
                                      vxl_mesh_desc *desc);
VXL_API vxl_status vxl_scene_get_instance(vxl_context *context, const vxl_scene *scene, uint64_t instance,
                                          vxl_instance_info *info);
/* Copies an even sample of at most `most` of the scene's points, and gets their count. Each has an x, y and z
 * in the model's space, and unless `colours` is NULL an sRGB red, green and blue. */
VXL_API vxl_status vxl_scene_read_points(vxl_context *context, const vxl_scene *scene, uint64_t most,
                                         double *positions, uint8_t *colours, uint64_t *count);

#ifdef __cplusplus
}
#endif
#endif
