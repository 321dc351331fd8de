/* What the host and the compute passes exchange: each pass's values, and the counters that stay on the GPU.
 * Both C and GLSL include this file. It includes no other: Mesa bypasses its cache for a shader that seems
 * to. */
#ifndef VXL_PASSES_H
#define VXL_PASSES_H

#ifdef GL_core_profile
#define VXL_WORD uint
#else
#define VXL_WORD unsigned
#endif

#define VXL_GROUP_SIZE 64U
#define VXL_SERIAL_GROUP_SIZE 16U /* where each invocation takes a whole slice */
/* A prefix sum, and a sort in shared memory, work on slices of this many records. */
#define VXL_SLICE 256U
#define VXL_TREE64_LEVELS 8U
#define VXL_COUNTERS_BINDING 7
/* The texture units of the two buffer textures. Unit 0 has the scene's texels. */
#define VXL_TRIANGLES_TEXTURE 1
#define VXL_OVERLAPS_TEXTURE 2
#define VXL_VISIBILITY_TEXTURE 2 /* no pass reads both */

/* The uniforms that every pass gets:
 *
 * dispatch_number     Counts the dispatches that the pass is cut into.
 * pass_list           The list whose elements it takes, or VXL_NO_LIST for `element_count` elements.
 * batch_lists         The first of the current batch's lists.
 * region_levels       The region's side is 2 to this power.
 * dense_level         The lowest level of the 64-tree that is stored densely.
 * first_x to last_z   The region's first and last cells.
 * *_start             Where the sections of a batch's triangles start, or 0. See triangles.glsl.
 * weights_start       Where the second section of a batch's `cube_indices` starts, or 0. See
 * layered_items.glsl. colour_mode, varying_channels, sampled_channels    As in vxl_placement. has_visibility
 * Whether the placement has one. */
// clang-format off
#define VXL_EACH_SHARED_VALUE(X) X(0, dispatch_number) X(1, pass_list) X(2, element_count) X(3, batch_lists) \
    X(4, region_levels) X(5, dense_level) X(6, first_x) X(7, first_y) X(8, first_z) X(9, last_x) X(10, last_y) \
    X(11, last_z) X(12, shadings_start) X(13, alpha_tests_start) X(14, ids_start) X(15, planes_start) \
    X(16, channels_start) X(17, weights_start) X(18, colour_mode) X(19, varying_channels) \
    X(20, sampled_channels) X(21, has_visibility)
// clang-format on
#define VXL_SHARED_VALUES 22
#define VXL_OWN_VALUES 32

/* A list is an array whose length only the GPU knows. Its count goes on past its capacity, so that the host
 * learns how much room a second try needs. */
struct vxl_gl_list {
    VXL_WORD count, capacity;
    VXL_WORD dispatches; /* a pass over the list is cut into this many */
    VXL_WORD groups[3];  /* the arguments of each, for glDispatchComputeIndirect() */
};

/* The first lists are the cubes of each level of the 64-tree. These follow. */
#define VXL_VOXELS_LIST 8U
#define VXL_SHARED_CELLS_LIST 9U
#define VXL_BLOCKS_LIST 10U
#define VXL_LAYERED_CELLS_LIST 11U
#define VXL_WEIGHTS_LIST 12U /* of the fragments of items that have any such cell */
#define VXL_REGION_LISTS 13U
/* Then each batch has these. */
#define VXL_TRIANGLES_LIST 0U
#define VXL_CLIPPED_LIST 1U /* the faces that pass the guard band */
#define VXL_ITEMS_LIST 2U
#define VXL_WAITING_LIST 3U /* the cubes that each round of splitting leaves for the next */
#define VXL_BATCH_LISTS 10U
#define VXL_NO_LIST 0xFFFFFFFFU

struct vxl_gl_level {
    VXL_WORD first_cube;        /* in its buffer; a multiple of VXL_SLICE */
    VXL_WORD occupied, octants; /* how many of its cubes, and of their octants, are not empty */
    /* The first blocks of the two octree levels that it stands for. */
    VXL_WORD upper_start, lower_start;
};

#ifndef GL_core_profile
typedef struct vxl_gl_list vxl_gl_list;
typedef struct vxl_gl_level vxl_gl_level;
typedef struct vxl_gl_totals vxl_gl_totals;
#endif

/* The counters' buffer holds this, and then the lists. */
struct vxl_gl_totals {
    VXL_WORD overflow;  /* not 0 once any list's count has passed its capacity */
    VXL_WORD signature; /* VXL_SIGNATURE once the passes have run */
    VXL_WORD is_ranked; /* not 0 if no list had overflowed by the time that the voxels got their indices */
    /* Bit `axis` is set if the model goes on below the grid's border, and bit 3 + `axis` if above. */
    VXL_WORD cut_borders;
    vxl_gl_level levels[VXL_TREE64_LEVELS];
};

#define VXL_SIGNATURE 0x766F786CU

/* The sizes of a triangle's records, in units of 16 bytes. */
#define VXL_SHAPE_UNITS 3U
#define VXL_SHADING_UNITS 4U
#define VXL_ALPHA_TEST_UNITS 5U
#define VXL_CHANNEL_UNITS 5U
#define VXL_OVERLAP_UNITS 5U

/* The layout of a visibility, in the same units. */
#define VXL_FIRST_VIEW_UNIT 3U
#define VXL_VIEW_UNITS 6U
#define VXL_FIRST_PIXEL_UNIT (VXL_FIRST_VIEW_UNIT + VXL_VIEWS * VXL_VIEW_UNITS)

#endif
