/* The faces of a shell and of its sheets, and the steps that find which parts of them are not buried. */
#pragma once

#include "voxelize/fields/convex.h"
#include "voxelize/solid/shell/shell.h"

typedef struct vxl_face_set {
    const vxl_shell_mesh *mesh;
    size_t count;       /* of the mesh's faces, from the first */
    vxl_point *normals; /* by face: of unit length, or zeros for a face that is left out */
    vxl_bvh bvh;        /* of the others */
    double tolerance;   /* in cells: faces that are closer touch */
    /* Each entry is a face << 32 | another that it crosses or touches. They are sorted. A face that had too
     * many neighbours to try them all is listed with itself. */
    VXL_LIST(uint64_t) contacts;
} vxl_face_set;

/* contacts.c. Fills in `contacts`. */
vxl_status vxl_find_contacts(vxl_context *context, vxl_face_set *faces);

typedef struct vxl_segment {
    double ends[2][3];
} vxl_segment;

/* intersection.c. Neighbours in one part that only share corners or an edge are not in contact. */
bool vxl_are_in_contact(const vxl_face_set *faces, uint32_t a, uint32_t b);
/* Writes where `other` meets the face's plane, and returns how many segments that takes. */
int vxl_trace_on(const vxl_face_set *faces, uint32_t face, uint32_t other, vxl_segment segments[3]);
bool vxl_are_coplanar(const vxl_face_set *faces, uint32_t a, uint32_t b);

/* cutting.c. Cuts a face into convex polygons that none of its contacts crosses, and visits each. Start with
 * `segments` zeroed, and free it afterwards. It runs on any thread, so it sets no message. */
typedef VXL_LIST(vxl_segment) vxl_segments;
typedef vxl_status (*vxl_polygon_fn)(void *user, const vxl_convex *polygon);
vxl_status vxl_cut_face(const vxl_face_set *faces, uint32_t face, vxl_segments *segments,
                        vxl_polygon_fn visit, void *user);

/* sides.c. Which sides of a polygon of a face are inside the solid. The front is where its normal points. */
enum { VXL_INSIDE_BEHIND = 1, VXL_INSIDE_IN_FRONT = 2, VXL_BURIED = 3 };
enum {
    VXL_DOUBLED = 4, /* another face lies in the same place */
    VXL_REPEATED = 8 /* an earlier one does, and stands for this one */
};
uint8_t vxl_sides_of(const vxl_face_set *faces, uint32_t face, const vxl_convex *polygon);
bool vxl_is_point_inside(const vxl_face_set *faces, const double point[3]);
/* A point well within the polygon, at which no line of a regular model is likely to pass. */
vxl_point vxl_point_within(const vxl_convex *polygon);

/* patches.c. Writes the sides of each face, from one test for each connected patch of them. A face that must
 * be cut first gets VXL_IN_CONTACT. */
enum { VXL_IN_CONTACT = UINT8_MAX };
vxl_status vxl_find_sides_of_patches(vxl_context *context, const vxl_face_set *faces, uint8_t *sides);

static inline vxl_convex vxl_convex_of_face(const vxl_face_set *faces, uint32_t face) {
    vxl_convex polygon;
    polygon.count = 0;
    for (int k = 0; k < 3; k++)
        vxl_add_corner(&polygon, vxl_corner_of(faces->mesh, face, k));
    return polygon;
}

/* The index of the face's first contact, or of the first contact of a later face. */
static inline size_t vxl_first_contact(const vxl_face_set *faces, uint64_t face) {
    return vxl_count_below(faces->contacts.at, faces->contacts.count, face << 32);
}

/* The point's height above a plane with a unit normal, or 0 if it is within the tolerance. */
static inline double vxl_rounded_height(const vxl_face_set *faces, const double point[3],
                                        const double origin[3], const double normal[3]) {
    const double height = vxl_height_above(point, origin, normal);
    return fabs(height) > faces->tolerance ? height : 0;
}
