/* The whole scene as one welded mesh in cell space, and the steps that make it bound a solid. */
#pragma once

#include "voxelize/solid/shell/bvh.h"
#include "voxelize/triangles.h"

#include <string.h>

/* For a function that only prefetches, whose calls GCC would drop as having no effect. */
#define VXL_PREFETCHER __attribute__((always_inline)) static inline

/* A face of a closed part counts this many times, and one of a part with caps counts once. */
enum { VXL_CLOSED_WEIGHT = 256 };

typedef VXL_LIST(uint32_t) vxl_numbers;

typedef struct vxl_point {
    double at[3];
} vxl_point;

typedef struct vxl_shell_face {
    uint32_t corners[3];
    uint32_t instance,
        face; /* in the scene. A face that closes a crack or a hole has the instance VXL_ABSENT. */
    uint32_t part;
    int16_t weight;
    bool is_flipped; /* against the file's winding */
    bool has_back;   /* the same triangle or quad is there again, wound the other way */
} vxl_shell_face;

/* A side of a face that has no neighbour in its part. It runs as the face is wound. */
typedef struct vxl_boundary_edge {
    uint32_t from, to, part;
    uint32_t apex;   /* the face's third point */
    uint32_t range;  /* the closed run that its face must stay in, or VXL_ABSENT */
    bool is_counted; /* among the mesh's open edges, unless another edge runs along it */
    bool is_doubled; /* another face lies upon its own there */
} vxl_boundary_edge;

/* Two faces that lie upon each other, and look opposite ways as the file winds them. */
typedef struct vxl_face_overlap {
    uint32_t faces[2];
} vxl_face_overlap;

/* A loop of a part's rim, which a cap closes. */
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
    vxl_numbers loop_ends; /* in the rim, once that is in the order of its loops */
    VXL_LIST(vxl_face_overlap) overlaps;
    uint32_t *patches; /* by face, if there are contacts: one of the faces that it joins at plain edges */
    VXL_LIST(vxl_hole) holes; /* those that have an area, in order of their parts */
    size_t part_count;
    uint64_t open_edges;
    double tolerance; /* in cells: points that are closer differ only by rounding */
} vxl_shell_mesh;

/* What is measured of a part, once it has its caps. */
typedef struct vxl_shell_part {
    vxl_bounds bounds;
    double volume;   /* negative if its faces look inward */
    double area;     /* of the scene's faces alone */
    double majority; /* how much more of that area is wound as in the file than against it */
    uint32_t face_count;
    bool has_single_sided_face;
    bool is_nearly_closed;
    int16_t weight; /* for its faces: negative if they count the other way, and 0 if it is dropped */
} vxl_shell_part;

/* The steps, in their order. */
vxl_status vxl_weld(vxl_context *context, const vxl_placement *placement, vxl_shell_mesh *mesh);
/* Joins faces that share edges into parts, winds each part one way, and lists the rim. */
vxl_status vxl_find_parts(vxl_context *context, const vxl_scene *scene, vxl_shell_mesh *mesh);
/* Joins parts whose rims run side by side, appends faces across the gaps, and counts the open edges. */
vxl_status vxl_close_cracks(vxl_context *context, vxl_shell_mesh *mesh);
/* Puts the rim in the order of its parts and their loops. Edges that cancel each other go. */
vxl_status vxl_find_loops(vxl_context *context, vxl_shell_mesh *mesh);
/* Joins loops across wider gaps, and finds the loops again. */
vxl_status vxl_close_gaps(vxl_context *context, vxl_shell_mesh *mesh);
/* Of each part that cancels itself, keeps only the faces that look out. If there is one, the faces that close
 * cracks go too, and the four steps before must be taken again. */
vxl_status vxl_orient_by_rays(vxl_context *context, vxl_shell_mesh *mesh, bool *has_changed);
/* Appends faces that close every loop of the rim, and lists the holes. */
vxl_status vxl_add_caps(vxl_context *context, vxl_shell_mesh *mesh);
/* Fills in `parts`, which start zeroed. Bodies get a weight that makes them count as solid, and sheets none.
 */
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

static inline double vxl_edge_length(const vxl_shell_mesh *mesh, uint32_t edge) {
    return sqrt(vxl_squared_distance(vxl_point_at(mesh, mesh->boundary.at[edge].from),
                                     vxl_point_at(mesh, mesh->boundary.at[edge].to)));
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

/* Returns the area. */
static inline double vxl_face_normal(const vxl_shell_mesh *mesh, size_t face, double normal[3]) {
    vxl_area_normal(vxl_corner_of(mesh, face, 0), vxl_corner_of(mesh, face, 1), vxl_corner_of(mesh, face, 2),
                    normal);
    return sqrt(vxl_dot(normal, normal));
}

/* Appends a face that is not the scene's, unless two of its corners are one. There must be room for it. */
static inline void vxl_add_closing_face(vxl_shell_mesh *mesh, uint32_t a, uint32_t b, uint32_t c,
                                        uint32_t part) {
    if (a != b && b != c && c != a)
        mesh->faces.at[mesh->faces.count++] =
            (vxl_shell_face){{a, b, c}, VXL_ABSENT, .part = part, .weight = VXL_CLOSED_WEIGHT};
}

/* Whether it is the scene's, and its material and vertices leave it any alpha. */
static inline bool vxl_is_visible(const vxl_scene *scene, const vxl_shell_face *face) {
    return face->instance != VXL_ABSENT &&
           !vxl_is_cut_away(scene, &(vxl_cell_triangle){
                                       .mesh = &scene->meshes.at[scene->instances.at[face->instance].mesh],
                                       .face = face->face});
}

/* `place` is the new part's number << 1 | whether the face or edge is turned, as signed sets give it. */
static inline void vxl_move_face(vxl_shell_face *face, uint32_t place) {
    face->part = place >> 1;
    if (place & 1) {
        const uint32_t second = face->corners[1];
        face->corners[1] = face->corners[2];
        face->corners[2] = second;
        face->is_flipped = !face->is_flipped;
    }
}

static inline void vxl_move_boundary_edge(vxl_boundary_edge *edge, uint32_t place) {
    edge->part = place >> 1;
    if (place & 1) {
        const uint32_t from = edge->from;
        edge->from = edge->to;
        edge->to = from;
    }
}
