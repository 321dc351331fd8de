/* The faces of a shell and of its sheets, with the contacts between them. */
#pragma once

#include "voxelize/fields/convex.h"
#include "voxelize/solid/shell/shell.h"

/* What is known of a part that has a weight. */
typedef struct vxl_body {
    vxl_float_box box; /* outside it, the part adds nothing to the winding number */
    double volume;     /* times its weight, so it is negative for a cavity */
} vxl_body;

typedef struct vxl_face_set {
    const vxl_shell_mesh *mesh;
    size_t count;       /* of the mesh's faces, from the first */
    vxl_point *normals; /* by face: of unit length, or zeros for a face that is left out */
    vxl_bvh bvh;        /* of the others */
    vxl_body *bodies;   /* by part */
    vxl_bvh body_bvh;
    bool sheets_enclose; /* there are voids to fill */
    double tolerance;    /* in cells: faces that are closer touch */
    /* Each entry is a face << 32 | another that crosses or touches it, and bounds space. They are sorted. A
     * face that had too many neighbours to try them all is listed with itself. */
    VXL_LIST(uint64_t) contacts;
} vxl_face_set;

/* Whether the inside can end at the face. No other need cut anything. */
static inline bool vxl_bounds_space(const vxl_face_set *faces, uint32_t face) {
    return faces->sheets_enclose || faces->mesh->faces.at[face].weight != 0;
}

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
