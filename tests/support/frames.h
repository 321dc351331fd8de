/* A model that a test moves from frame to frame through <voxelizer/gl.h>, and the check of its result against
 * the CPU back end. A GL context must be current. */
#pragma once

#include "support.h"

#include <headless_gl.h>
#include <voxelizer/gl.h>

enum { MOST_MESHES = 3 };

typedef enum surface_look { ONE_COLOUR, VERTEX_COLOURS, TEXTURED, CUT_OUT, BLENDED } surface_look;

typedef double affine[12];

/* Each three vertices are a triangle. A test may change the positions and the transforms. */
typedef struct moving_mesh {
    uint32_t vertex_count, instance_count;
    float (*positions)[3], (*colours)[3], (*uvs)[2];
    affine *transforms;
    float (*normals)[3]; /* optional */
    float metallic, emission[3];
} moving_mesh;

/* The model on the host, and the handles of its copy on the GPU. Zeroed, it has no mesh and one colour. */
typedef struct moving_model {
    surface_look look;
    moving_mesh meshes[MOST_MESHES];
    size_t mesh_count;
    vxl_grid grid;
    uint32_t shape_flags, voxels_flags, colour_mode, channels;
    vxl_gl *gl;
    vxl_gl_scene *resident;
    vxl_gl_voxels *voxels;
    bool is_one_call; /* the voxels come from vxl_gl_voxelize() */
} moving_model;

/* The Header of <voxelizer/gl.h>. */
typedef struct result_header {
    uint32_t voxels, octree_words, octree_levels, submission;
} result_header;

/* These add a mesh whose instances all start with the identity. The ball is bumpy, lies round the origin and
 * has 4 * rings * (rings - 1) triangles. */
moving_mesh *add_moving_mesh(moving_model *model, const triangle *triangles, size_t count,
                             uint32_t instances);
moving_mesh *add_moving_ball(moving_model *model, double radius, int rings, uint32_t instances);
/* Sets a transform that scales, turns about y by `angle`, and then moves by x, y and z. */
void place(affine transform, double scale, double angle, double x, double y, double z);
/* Returns a cube of unit cells, centred on the origin. */
vxl_grid centred_grid(uint32_t side);

/* Creates an ordinary scene of the model as it is now. */
vxl_scene *scene_of_model(const moving_model *model);
/* Creates the three handles. If `gl` is set already, it is used. */
void make_resident(moving_model *model);
/* Destroys the handles and frees the meshes. */
void free_model(moving_model *model);

/* These send all of the model's transforms, or all of its positions, to the GPU. */
void send_transforms(const moving_model *model);
void send_positions(const moving_model *model);
vxl_status submit_model(const moving_model *model);
bool poll_model(const moving_model *model);

vxl_gl_voxels_info info_of_result(const moving_model *model);
result_header header_of_result(const moving_model *model);

/* These voxelize the model as it is now on the CPU, or another scene with its options. */
vxl_voxels *expected_of(const moving_model *model);
vxl_voxels *expected_of_scene(const moving_model *model, const vxl_scene *scene);
/* Checks the header, the list, the channels and the octree, as a shader would see them. Cells must be the
 * same, and colours close. */
void assert_buffers_hold(const moving_model *model, const vxl_voxels *expected);
/* Waits, and checks the buffers and the counts against the model as it is now. Returns the number of voxels.
 */
uint64_t wait_and_check(const moving_model *model);
uint64_t submit_and_check(const moving_model *model);

/* A loader whose driver allows only SMALL_BUFFER_BYTES in one binding. */
enum { SMALL_BUFFER_BYTES = 1 << 20 };
vxl_gl_proc load_with_small_buffers(const char *name);
