/* Model files: loading one as a scene, what it names, and baking a scene for a faster load. */
#ifndef VOXELIZER_MODEL_H
#define VOXELIZER_MODEL_H

#include <voxelizer/scene.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum vxl_load_flags {
    VXL_LOAD_OPAQUE = 1, /* ignore all alpha: no cut-outs and no transparency */
    /* Assimp, Draco and LASzip run in a forked child with limited time and memory, so that a file on which
     * they crash or hang, or of which Assimp only logs the damage, is an error. No other thread may be in a
     * call of its own to Assimp meanwhile. By default they run in the calling process if no child can be
     * started. With this flag that is an error. */
    VXL_LOAD_ISOLATED = 2,
    /* Keep the file's own axes, whichever it says is up. Set it when the grid's `up` is the user's choice. */
    VXL_LOAD_OWN_AXES = 4,
    /* Never fork, unless VXL_LOAD_ISOLATED is set too. Only for files that are known to be sound: a damaged
     * one may load in part, or crash the process. IFC4 is refused, since another program reads it. */
    VXL_LOAD_IN_PROCESS = 8,
    /* Read the metallic and roughness maps too. Without it, a scene whose model has such maps refuses those
     * channels. Calls that take a model's path, such as vxl_run() and vxl_bake(), read what they need. */
    VXL_LOAD_PBR_MAPS = 16,
    /* Leave a point cloud in its file, so that it need not fit in memory. Voxelizing the scene then reads the
     * file again, and fails if that has changed. vxl_run() and batches always do so. */
    VXL_LOAD_STREAM_POINTS = 32
} vxl_load_flags;

/* What the id channel tells apart. Ids count from 1 over what `skip` and `only` leave, in the order of the
 * scene's objects, materials or models, and each has a name. */
typedef enum vxl_ids {
    VXL_IDS_NONE = 0,
    VXL_IDS_OBJECT = 1,   /* each object that has triangles of its own */
    VXL_IDS_MATERIAL = 2, /* materials of one name, colour and texture name share an id */
    VXL_IDS_FILE = 3      /* the model, and each of `add` */
} vxl_ids;

typedef struct vxl_load_options {
    uint32_t struct_size;
    uint32_t flags;          /* vxl_load_flags values */
    const char *texture_dir; /* one more folder to look for textures in and below */
    const char *animation;   /* a name or a number; NULL for the saved pose, "" for the only one */
    double time;             /* in `animation`, in seconds */
    /* More folders in and below which the model may name files. It ends in NULL, and may be NULL. */
    const char *const *allow_dirs;
    /* The size of a unit of the file's own coordinates, which the scene then has. 0 for what the file says.
     */
    double metres_per_unit;
    /* These three lists end in NULL, and may be NULL.
     *
     * The paths of more models to put into the scene. The options above apply to each, and `animation` to
     * those that have it. All are scaled to the first unit that any states. Each becomes the child of an
     * object that has its file's name. */
    const char *const *add;
    /* Globs over objects' whole names, each of which covers an object's children too. `skip` leaves those
     * objects out, and `only` all others. A glob that matches nothing gets a warning. */
    const char *const *skip;
    const char *const *only;
    uint32_t ids; /* a vxl_ids. Results of the scene then have the id channel. */
    uint32_t reserved;
} vxl_load_options;

/* Reads OBJ, PLY, OFF, STL, glTF, FBX, 3MF, baked scenes, point clouds and a .zip that holds one model, and
 * through Assimp whatever else that reads. A missing texture is a warning, and so is one outside the folders
 * that a model may use. `options` may be NULL. A file that changes while it is being read is VXL_ERROR_FILE.
 * The scene depends on no file afterwards, unless VXL_LOAD_STREAM_POINTS is set. */
VXL_API vxl_status vxl_scene_load(vxl_context *context, const char *path, const vxl_load_options *options,
                                  vxl_scene **scene);

/* Loads a scene from the bytes of a file, which are not kept. `name`, such as "chair.glb", gives the format
 * by its extension, and stands in messages. The model has no folder, so files that it names are found only in
 * `texture_dir`, by absolute paths within `allow_dirs`, or in a .zip that holds them with it. */
VXL_API vxl_status vxl_scene_load_memory(vxl_context *context, const void *data, uint64_t bytes,
                                         const char *name, const vxl_load_options *options,
                                         vxl_scene **scene);

/* The path of a file that the scene was read from, or NULL past the last. File 0 is the model; the others are
 * its material libraries, buffers, textures and parts, and the added models with theirs, but for those within
 * a .zip. The path lasts as long as the scene. */
VXL_API const char *vxl_scene_file(const vxl_scene *scene, uint64_t file);

/* Bakes any scene, in its present pose. The ids of meshes are left out, with a warning. `path` ends in .vxb
 * or .vxb.gz, and appears whole or not at all. */
VXL_API vxl_status vxl_scene_save(vxl_context *context, const vxl_scene *scene, const char *path);
/* Gives the bytes of a .vxb, for vxl_scene_load_memory(). Release `*data` with vxl_free(). Without its
 * textures, a scene still gives the same distances and coverage. */
VXL_API vxl_status vxl_scene_save_memory(vxl_context *context, const vxl_scene *scene, bool keeps_textures,
                                         void **data, uint64_t *bytes);
/* Whether the name ends in .vxb or .vxb.gz. */
VXL_API bool vxl_is_baked_file(const char *path);

/* A node of the hierarchy. Names, here and below, are the file's bytes: maybe empty, and maybe not UTF-8. */
typedef struct vxl_object_info {
    uint32_t struct_size;
    uint32_t reserved;
    const char *name;
    int64_t parent;     /* an earlier object, or -1 */
    uint64_t triangles; /* its own, without its children's */
} vxl_object_info;

typedef struct vxl_material_info {
    uint32_t struct_size;
    uint32_t texture; /* 0 if it has none */
    const char *name;
    float colour[4]; /* linear r, g, b and alpha, as the file states them */
} vxl_material_info;

typedef struct vxl_animation_info {
    uint32_t struct_size;
    uint32_t reserved;
    const char *name; /* its number, if the file gives none */
    double seconds;
} vxl_animation_info;

/* Objects, materials and animations count from 0. The names last until the scene is changed or destroyed. */
VXL_API vxl_status vxl_scene_get_object(vxl_context *context, const vxl_scene *scene, uint64_t object,
                                        vxl_object_info *info);
VXL_API vxl_status vxl_scene_get_material(vxl_context *context, const vxl_scene *scene, uint32_t material,
                                          vxl_material_info *info);
VXL_API vxl_status vxl_scene_get_animation(vxl_context *context, const vxl_scene *scene, uint32_t animation,
                                           vxl_animation_info *info);

#ifdef __cplusplus
}
#endif
#endif
