/* A soup: polygons whose corners index arrays of values, as OBJ, PLY and OFF list them. */
#pragma once

#include "import/import.h"

enum { VXL_POSITIONS, VXL_NORMALS, VXL_UVS, VXL_COLOURS, VXL_SOUP_ARRAYS };

/* A polygon of more than three corners. It is kept as a triangle fan until all its points are known. */
typedef struct vxl_fan {
    uint32_t first_face, corner_count;
} vxl_fan;

/* The faces that one thread read. */
typedef struct vxl_face_list {
    VXL_LIST(vxl_face) faces[VXL_SOUP_ARRAYS]; /* only for the arrays that have indices of their own */
    VXL_LIST(vxl_fan) fans;
    bool is_in_block; /* its faces are still in the soup's block */
    uint64_t corners;
    vxl_status status;
} vxl_face_list;

/* Consecutive faces of one face list that belong together. */
typedef struct vxl_run_of_faces {
    uint32_t node, material; /* the second may be VXL_ABSENT */
    uint32_t arrays;         /* a bit for each array that its corners index */
    uint32_t list, first_face, face_count;
} vxl_run_of_faces;

typedef struct vxl_soup {
    double *points;                 /* x, y, z, until they are recentred into the first array */
    float *values[VXL_SOUP_ARRAYS]; /* 3, 3, 2 and 4 floats a value; zeros where the file gives no normal or
                                       colour */
    uint32_t counts[VXL_SOUP_ARRAYS];
    unsigned indexed; /* a bit for each array with indices of its own; the others use the positions' */
    VXL_LIST(vxl_face_list) lists;
    vxl_face *block;
    VXL_LIST(vxl_run_of_faces) runs;
} vxl_soup;

static inline size_t vxl_array_width(int array) {
    return array == VXL_UVS ? 2 : array == VXL_COLOURS ? 4 : 3;
}

/* Allocates zeroed room for this many values and one more. Memory that is never written costs nothing. */
vxl_status vxl_soup_make_array(vxl_context *context, vxl_soup *soup, int array, uint64_t count);
vxl_status vxl_soup_make_lists(vxl_context *context, vxl_soup *soup, size_t count);
/* Gives each face list, from one large block, the room that its `faces[0].capacity` asks for. */
vxl_status vxl_soup_share_block(vxl_context *context, vxl_soup *soup);
/* Adds the run, or lengthens the last one. */
vxl_status vxl_soup_add_run(vxl_context *context, vxl_soup *soup, vxl_run_of_faces run);
/* Brings colours that are on a scale to 255 or 65,535 down to 1. */
void vxl_soup_scale_colours(vxl_soup *soup, bool are_whole_numbers);
/* Loads the textures, and attaches a mesh for each node and material. Leaves `origin.vertices` unset. */
vxl_status vxl_soup_import(vxl_import *import, vxl_soup *soup);
void vxl_soup_free(vxl_soup *soup);

/* Reserves room for more faces. Any thread may fill a face list of its own. */
vxl_status vxl_face_list_reserve(vxl_face_list *list, unsigned indexed, size_t faces);

/* A polygon while its corners are added. Start it zeroed. */
typedef struct vxl_open_polygon {
    uint32_t first[VXL_SOUP_ARRAYS], last[VXL_SOUP_ARRAYS];
    uint32_t corner_count;
} vxl_open_polygon;

/* These two add a polygon's corners and then end it. They fail without a message: see
 * vxl_face_list_failure(). */
static inline vxl_status vxl_face_list_add_corner(vxl_face_list *list, unsigned indexed,
                                                  vxl_open_polygon *polygon,
                                                  const uint32_t corner[VXL_SOUP_ARRAYS]) {
    if (polygon->corner_count >= 2 && list->faces[0].count == list->faces[0].capacity)
        VXL_TRY(vxl_face_list_reserve(list, indexed, 1));
    for (int array = 0; indexed >> array; array++) {
        if (polygon->corner_count == 0)
            polygon->first[array] = corner[array];
        else if (polygon->corner_count >= 2 && (indexed >> array & 1))
            list->faces[array].at[list->faces[array].count++] =
                (vxl_face){{polygon->first[array], polygon->last[array], corner[array]}};
        polygon->last[array] = corner[array];
    }
    polygon->corner_count++;
    return VXL_OK;
}

static inline vxl_status vxl_face_list_close_polygon(vxl_face_list *list, const vxl_open_polygon *polygon) {
    list->corners += polygon->corner_count;
    if (polygon->corner_count <= 3)
        return VXL_OK;
    VXL_TRY(VXL_RESERVE(NULL, list->fans, 1));
    list->fans.at[list->fans.count++] =
        (vxl_fan){(uint32_t)list->faces[0].count + 2 - polygon->corner_count, polygon->corner_count};
    return VXL_OK;
}

/* Sets the message for a status from a face list, and returns the status. */
vxl_status vxl_face_list_failure(vxl_context *context, vxl_status status);

/* Sets one of the soup's colours, with an alpha of 1. */
static inline void vxl_soup_set_colour(const vxl_soup *soup, size_t index, const double rgb[3]) {
    for (size_t channel = 0; channel < 4; channel++)
        soup->values[VXL_COLOURS][4 * index + channel] = channel < 3 ? (float)rgb[channel] : 1;
}
