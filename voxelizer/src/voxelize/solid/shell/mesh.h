/* The whole scene as one welded mesh in cell space, and the repair steps that make it bound a solid. A part
 * is a connected set of faces with one orientation. */
#pragma once

#include "voxelize/solid/shell/bvh.h"
#include "voxelize/triangles.h"

/* For a function that needs its arguments as constants, or only prefetches, which GCC would drop. */
#define VXL_ALWAYS_INLINE __attribute__((always_inline)) static inline

/* A closed part's faces add this to the winding number, and a capped part's add 1. So a cap that passes
 * through its own part cannot cancel a closed body. */
enum { VXL_CLOSED_WEIGHT = 256 };

typedef VXL_LIST(uint32_t) vxl_numbers;

typedef struct vxl_point {
    double at[3];
} vxl_point;

typedef struct vxl_shell_face {
    uint32_t corners[3];
    uint32_t instance, face; /* in the scene. The instance is VXL_ABSENT if it closes a crack or a hole. */
    uint32_t part;
    int16_t weight;
    bool is_flipped; /* against the file's winding */
    bool has_back;   /* the same triangle or quad is there again, wound the other way */
} vxl_shell_face;

/* A half-edge that has no neighbour in its part. It runs the way that its face is wound. */
typedef struct vxl_boundary_edge {
    uint32_t from, to, part;
    uint32_t apex;   /* the face's third point */
    uint32_t range;  /* the closed range that its face must stay in (see parts.h), or VXL_ABSENT */
    bool is_counted; /* it counts as an open edge, unless another edge runs along it */
    bool is_doubled; /* another face overlaps its face there */
} vxl_boundary_edge;

/* Two faces that lie on each other, and face opposite ways as the file winds them. */
typedef struct vxl_face_overlap {
    uint32_t faces[2];
} vxl_face_overlap;

/* A loop of a part's boundary, which a cap closes. */
typedef struct vxl_hole {
    uint32_t part;
    uint32_t point;   /* any of the loop's */
    double normal[3]; /* the cap's area normal */
    double area;
    double warp; /* how far the loop extends along that normal */
} vxl_hole;

typedef struct vxl_shell_mesh {
    VXL_LIST(vxl_point) points;
    VXL_LIST(vxl_shell_face) faces;
    VXL_LIST(vxl_boundary_edge) boundary;
    vxl_numbers loop_ends; /* indices into the boundary, once that is sorted into loops */
    VXL_LIST(vxl_face_overlap) overlaps;
    /* By face, if there are overlaps: its patch, named by the first face joined to it at simple edges. */
    uint32_t *patches;
    VXL_LIST(vxl_hole) holes; /* those that have an area, in order of their parts */
    size_t part_count;
    uint64_t open_edges;
    double tolerance; /* in cells: points that are closer differ only by rounding */
} vxl_shell_mesh;

/* What is measured of a part, once it has its caps. */
typedef struct vxl_shell_part {
    vxl_bounds bounds;
    double volume;   /* negative if its faces point inward */
    double area;     /* of the scene's faces alone */
    double majority; /* how much more of that area is wound as in the file than against it */
    uint32_t face_count;
    bool has_single_sided_face;
    bool is_nearly_closed, is_visible;
    int16_t weight; /* for its faces: negative if they count the other way, and 0 if it is dropped */
} vxl_shell_part;

/* The steps, in their order. */
vxl_status vxl_weld(vxl_context *context, const vxl_placement *placement, vxl_shell_mesh *mesh);
/* Joins faces that share edges into parts, orients each part consistently, and lists the boundary. */
vxl_status vxl_find_parts(vxl_context *context, const vxl_scene *scene, vxl_shell_mesh *mesh);
/* Joins parts whose boundaries run side by side, closes the cracks, and counts the open edges. */
vxl_status vxl_close_cracks(vxl_context *context, vxl_shell_mesh *mesh);
/* Sorts the boundary by part and into loops. Pairs of edges that cancel each other are dropped. */
vxl_status vxl_find_loops(vxl_context *context, vxl_shell_mesh *mesh);
/* Joins loops across wider gaps, and finds the loops again. */
vxl_status vxl_close_gaps(vxl_context *context, vxl_shell_mesh *mesh);
/* In each part that cancels itself, keeps only the faces that point outward. If there is such a part, the
 * faces that close cracks are dropped too, and the four steps before must be repeated. */
vxl_status vxl_orient_by_rays(vxl_context *context, vxl_shell_mesh *mesh, bool *has_changed);
/* Appends a cap for every loop of the boundary, and lists the holes. */
vxl_status vxl_add_caps(vxl_context *context, vxl_shell_mesh *mesh);
/* Fills in `parts`, which start zeroed. Bodies get a weight that makes them solid, and sheets get 0. */
vxl_status vxl_find_bodies(vxl_context *context, const vxl_shell_mesh *mesh, vxl_shell_part *parts);
/* Gives each body that is wound against the bodies around it a weight that cancels theirs. */
vxl_status vxl_find_cavities(vxl_context *context, const vxl_shell_mesh *mesh, bool fills_closed_ones,
                             vxl_shell_part *parts);

static inline const double *vxl_point_at(const vxl_shell_mesh *mesh, uint32_t point) {
    return mesh->points.at[point].at;
}

static inline const double *vxl_corner_of(const vxl_shell_mesh *mesh, size_t face, int corner) {
    return vxl_point_at(mesh, mesh->faces.at[face].corners[corner]);
}

static inline vxl_point vxl_edge_vector(const vxl_shell_mesh *mesh, uint32_t from, uint32_t to) {
    vxl_point vector;
    vxl_subtract(vxl_point_at(mesh, to), vxl_point_at(mesh, from), vector.at);
    return vector;
}

static inline double vxl_squared_length(const vxl_shell_mesh *mesh, uint32_t from, uint32_t to) {
    return vxl_squared_distance(vxl_point_at(mesh, from), vxl_point_at(mesh, to));
}

static inline double vxl_edge_length(const vxl_shell_mesh *mesh, uint32_t edge) {
    return sqrt(vxl_squared_length(mesh, mesh->boundary.at[edge].from, mesh->boundary.at[edge].to));
}

/* The point's signed distance from the plane through `origin`, times the length of its normal. */
static inline double vxl_height_above(const double point[3], const double origin[3], const double normal[3]) {
    double offset[3];
    vxl_subtract(point, origin, offset);
    return vxl_dot(offset, normal);
}

static inline uint32_t vxl_loop_start(const vxl_shell_mesh *mesh, size_t loop) {
    return loop > 0 ? mesh->loop_ends.at[loop - 1] : 0;
}

static inline void vxl_copy_corners(const vxl_shell_mesh *mesh, size_t face, vxl_cell_triangle *triangle) {
    for (int k = 0; k < 3; k++)
        memcpy(triangle->corners[k], vxl_corner_of(mesh, face, k), sizeof triangle->corners[k]);
}

static inline vxl_float_box vxl_box_of_face(const vxl_shell_mesh *mesh, size_t face) {
    vxl_cell_triangle triangle;
    vxl_copy_corners(mesh, face, &triangle);
    const vxl_box box = vxl_triangle_bounds(&triangle);
    return vxl_widened_box(box.low, box.high, 0);
}

/* Writes the face's area normal, and returns its area. */
static inline double vxl_face_normal(const vxl_shell_mesh *mesh, size_t face, double normal[3]) {
    vxl_area_normal(vxl_corner_of(mesh, face, 0), vxl_corner_of(mesh, face, 1), vxl_corner_of(mesh, face, 2),
                    normal);
    return sqrt(vxl_dot(normal, normal));
}

/* Adds the area normal of the triangle between these points to `sum`, and returns its area. */
static inline double vxl_add_area_normal(const vxl_shell_mesh *mesh, const uint32_t points[3],
                                         double sum[3]) {
    double normal[3];
    vxl_area_normal(vxl_point_at(mesh, points[0]), vxl_point_at(mesh, points[1]),
                    vxl_point_at(mesh, points[2]), normal);
    for (int axis = 0; axis < 3; axis++)
        sum[axis] += normal[axis];
    return sqrt(vxl_dot(normal, normal));
}

/* Appends a face that closes a crack or a hole, unless it is degenerate. The list must have room for it. */
static inline void vxl_add_closing_face(vxl_shell_mesh *mesh, uint32_t a, uint32_t b, uint32_t c,
                                        uint32_t part) {
    if (a == b || b == c || c == a)
        return;
    assert(mesh->faces.count < mesh->faces.capacity);
    mesh->faces.at[mesh->faces.count++] =
        (vxl_shell_face){{a, b, c}, VXL_ABSENT, .part = part, .weight = VXL_CLOSED_WEIGHT};
}

/* Whether the face comes from the scene, and its material and vertex colours leave it any alpha. */
static inline bool vxl_is_visible(const vxl_scene *scene, const vxl_shell_face *face) {
    if (face->instance == VXL_ABSENT)
        return false;
    const vxl_mesh *mesh = &scene->meshes.at[scene->instances.at[face->instance].mesh];
    return !vxl_is_cut_away(scene, &(vxl_cell_triangle){.mesh = mesh, .face = face->face});
}

/* `place` is the face's new part << 1 | whether to flip it, as signed union-find gives it. */
static inline void vxl_move_face(vxl_shell_face *face, uint32_t place) {
    face->part = place >> 1;
    if (place & 1) {
        const uint32_t second = face->corners[1];
        face->corners[1] = face->corners[2];
        face->corners[2] = second;
        face->is_flipped = !face->is_flipped;
    }
}

/* Moves each boundary edge as vxl_move_face() does, to the place that is listed for its part. */
static inline void vxl_move_boundary(vxl_shell_mesh *mesh, const uint32_t *places) {
    for (vxl_boundary_edge *edge = mesh->boundary.at; edge < VXL_END(mesh->boundary); edge++) {
        const uint32_t ends[2] = {edge->from, edge->to};
        edge->from = ends[places[edge->part] & 1];
        edge->to = ends[~places[edge->part] & 1];
        edge->part = places[edge->part] >> 1;
    }
}

/* Orders 64-bit keys for qsort(). */
static inline int vxl_compare_keys(const void *a, const void *b) {
    return vxl_compare_numbers(*(const uint64_t *)a, *(const uint64_t *)b);
}

/* How many of the sorted keys are less than `key`. */
static inline size_t vxl_count_below(const uint64_t *sorted, size_t count, uint64_t key) {
    size_t low = 0;
    for (size_t high = count; low < high;) {
        const size_t middle = (low + high) / 2;
        if (sorted[middle] < key)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}
