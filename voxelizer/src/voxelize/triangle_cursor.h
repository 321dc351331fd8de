/* A cursor over the triangles of a list of spans, which gives them in cell space. */
#pragma once

#include "voxelize/placement.h"

/* Consecutive faces of one instance. */
typedef struct vxl_span {
    uint32_t instance, first_face, face_count;
} vxl_span;

typedef VXL_LIST(vxl_span) vxl_spans;

/* If `next` follows `span` after at most `gap` faces, lengthens `span` over it and returns true. */
static inline bool vxl_span_absorb(vxl_span *span, vxl_span next, uint32_t gap) {
    const bool follows =
        span->instance == next.instance && next.first_face - (span->first_face + span->face_count) <= gap;
    if (follows)
        span->face_count = next.first_face + next.face_count - span->first_face;
    return follows;
}

typedef struct vxl_cell_triangle {
    double corners[3][3];
    const struct vxl_triangle_cursor
        *cursor; /* must still be on this instance when the normal is asked for */
    const vxl_mesh *mesh;
    uint32_t instance, face;
} vxl_cell_triangle;

/* Every processor that we run on has vectors of two doubles. */
typedef double vxl_pair __attribute__((vector_size(2 * sizeof(double))));

typedef struct vxl_wide_point {
    vxl_pair xy, z; /* z and a zero */
} vxl_wide_point;

typedef struct vxl_triangle_cursor {
    vxl_wide_point columns[4]; /* of the instance's transform to cell space */
    double normal_to_cell[3][3];
    bool may_flatten; /* that transform may leave a triangle without area */
    const vxl_placement *placement;
    const vxl_span *next_span, *end;
    uint32_t instance, face, end_face;
    const vxl_mesh *mesh;
    const vxl_face *faces;
    const float *vertices;
} vxl_triangle_cursor;

/* Gives a cursor that has reached its end more spans. It stays set up for its instance. */
static inline void vxl_cursor_continue(vxl_triangle_cursor *cursor, const vxl_span *spans, size_t count) {
    cursor->next_span = spans;
    cursor->end = count ? spans + count : spans;
}

static inline vxl_triangle_cursor vxl_cursor_over_spans(const vxl_placement *placement, const vxl_span *spans,
                                                        size_t count) {
    vxl_triangle_cursor cursor = {.placement = placement};
    vxl_cursor_continue(&cursor, spans, count);
    return cursor;
}

void vxl_cursor_enter_instance(vxl_triangle_cursor *cursor, uint32_t instance);

/* Prefetches for the spans to come. Short spans jump about in the mesh, and each jump would wait for memory
 * twice: for the face, then its vertices. */
__attribute__((always_inline)) /* or GCC drops the call, as one without effect */
static inline void
vxl_cursor_fetch_ahead(const vxl_triangle_cursor *cursor) {
    enum { SPANS_AHEAD = 3 };
    if (cursor->end - cursor->next_span <= 2 * SPANS_AHEAD)
        return;
    const vxl_span *near = cursor->next_span + SPANS_AHEAD;
    const vxl_span *far = near + SPANS_AHEAD;
    if (far->instance == cursor->instance)
        __builtin_prefetch(&cursor->faces[far->first_face]);
    for (int k = 0; k < 3 && near->instance == cursor->instance; k++)
        __builtin_prefetch(cursor->vertices +
                           (size_t)cursor->faces[near->first_face].corners[k] * cursor->mesh->stride);
}

/* Moves on to the next span if need be, and returns whether there is a face left. */
static inline bool vxl_cursor_has_face(vxl_triangle_cursor *cursor) {
    while (cursor->face == cursor->end_face) {
        if (cursor->next_span == cursor->end)
            return false;
        const vxl_span *span = cursor->next_span++;
        if (!cursor->faces || span->instance != cursor->instance)
            vxl_cursor_enter_instance(cursor, span->instance);
        vxl_cursor_fetch_ahead(cursor);
        cursor->face = span->first_face;
        cursor->end_face = span->first_face + span->face_count;
    }
    return true;
}

static inline vxl_wide_point vxl_placed_vertex(const vxl_wide_point columns[4], const float *vertex) {
    const double x = vertex[0];
    const double y = vertex[1];
    const double z = vertex[2];
    return (vxl_wide_point){columns[0].xy * x + columns[1].xy * y + columns[2].xy * z + columns[3].xy,
                            columns[0].z * x + columns[1].z * y + columns[2].z * z + columns[3].z};
}

/* Reads and passes the face that vxl_cursor_has_face() found. False if it is not finite or has no area. */
bool vxl_take_triangle(vxl_triangle_cursor *cursor, vxl_cell_triangle *triangle);

/* Reads the next triangle that is finite and has an area. False at the end. */
static inline bool vxl_next_triangle(vxl_triangle_cursor *cursor, vxl_cell_triangle *triangle) {
    while (vxl_cursor_has_face(cursor)) {
        if (vxl_take_triangle(cursor, triangle))
            return true;
    }
    return false;
}

/* Computes the outward normal in cell space, whose length is the triangle's area. */
void vxl_triangle_normal(const vxl_cell_triangle *triangle, double normal[3]);

/* Reads the float at this offset in each corner's vertex. */
static inline void vxl_read_corners(const vxl_scene *scene, const vxl_cell_triangle *triangle,
                                    uint32_t offset, double values[3]) {
    const vxl_face *face = &scene->faces.at[triangle->mesh->first_face + triangle->face];
    for (int k = 0; k < 3; k++)
        values[k] = vxl_vertex_of(scene, triangle->mesh, face->corners[k])[offset];
}

/* Reads each corner's linear red, green, blue or alpha (0 to 3): the material's times the vertex's. */
static inline void vxl_read_corner_colours(const vxl_scene *scene, const vxl_cell_triangle *triangle,
                                           uint32_t component, double values[3]) {
    const vxl_mesh *mesh = triangle->mesh;
    const bool varies = component == 3 ? mesh->appearance.has_vertex_alpha : mesh->offsets[VXL_SLOT_COLOUR];
    if (varies)
        vxl_read_corners(scene, triangle, mesh->offsets[VXL_SLOT_COLOUR] + component, values);
    for (int k = 0; k < 3; k++)
        values[k] = mesh->appearance.colour[component] * (varies ? values[k] : 1);
}

/* Whether the triangle's alpha leaves none of it, whatever its textures hold. */
static inline bool vxl_is_cut_away(const vxl_scene *scene, const vxl_cell_triangle *triangle) {
    double alphas[3];
    vxl_read_corner_colours(scene, triangle, 3, alphas);
    return vxl_max_abs(alphas) == 0 || vxl_max_abs(alphas) < triangle->mesh->appearance.cutoff;
}
