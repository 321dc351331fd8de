/* Runs the boundary's steps in order: the faces, their contacts, their sides, and then the pieces. */
#include "voxelize/fields/boundary/boundary.h"

#include "base/task_queue.h"
#include "voxelize/fields/boundary/contacts.h"
#include "voxelize/fields/boundary/patches.h"

enum { FACES_PER_TASK = 1024, PIECES_PER_TASK = 8192, MOST_PIECES = 400000000, MOST_PIECES_IN_LEAF = 256 };

typedef struct boundary_builder {
    vxl_face_set faces;
    uint8_t *sides;
    uint32_t *scene_faces;
    vxl_piece_rules rules;
    uint32_t *piece_counts;   /* of the boundary, by item of the faces' hierarchy */
    vxl_piece_lists *results; /* by task, in turn */
    size_t result_count;
} boundary_builder;

/* Leaves out the faces without area, and those of sheets that are only caps or cannot be seen. */
static vxl_status list_faces(vxl_context *context, const vxl_placement *placement, boundary_builder *own) {
    vxl_face_set *faces = &own->faces;
    VXL_TRY(VXL_ALLOCATE_LARGE(context, faces->normals, faces->count + 1));
    VXL_TRY(VXL_ALLOCATE_LARGE(context, own->scene_faces, faces->mesh->points.count + 1));
    VXL_TRY(VXL_RESERVE(context, faces->bvh.items, faces->count));
    for (uint32_t number = 0; number < faces->count; number++) {
        VXL_TRY(vxl_poll_at(context, number));
        const vxl_shell_face *face = &faces->mesh->faces.at[number];
        for (int k = 0; k < 3 && face->instance != VXL_ABSENT; k++)
            own->scene_faces[face->corners[k]] = number;
        double normal[3];
        const double area = vxl_face_normal(faces->mesh, number, normal);
        const bool is_seen =
            face->instance != VXL_ABSENT && (!placement->has_alpha || vxl_is_visible(placement->scene, face));
        if (!isnormal(area) || (face->weight == 0 && !is_seen))
            continue;
        for (int axis = 0; axis < 3; axis++)
            faces->normals[number].at[axis] = normal[axis] / area;
        vxl_cell_triangle triangle;
        vxl_copy_corners(faces->mesh, number, &triangle);
        const vxl_box box = vxl_triangle_bounds(&triangle);
        faces->bvh.items.at[faces->bvh.items.count++] =
            (vxl_bvh_item){vxl_widened_box(box.low, box.high, faces->tolerance), number};
    }
    return vxl_bvh_build(context, &faces->bvh);
}

static vxl_status list_bodies(vxl_context *context, vxl_face_set *faces) {
    const vxl_shell_mesh *mesh = faces->mesh;
    VXL_TRY(VXL_ALLOCATE_LARGE(context, faces->bodies, mesh->part_count + 1));
    for (size_t part = 0; part < mesh->part_count; part++)
        faces->bodies[part].box =
            (vxl_float_box){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
    for (const vxl_bvh_item *item = faces->bvh.items.at; item < VXL_END(faces->bvh.items); item++) {
        const vxl_shell_face *face = &mesh->faces.at[item->number];
        if (face->weight == 0)
            continue;
        vxl_body *body = &faces->bodies[face->part];
        double normal[3];
        vxl_face_normal(mesh, item->number, normal);
        body->volume += face->weight * vxl_dot(vxl_corner_of(mesh, item->number, 0), normal) / 3;
        vxl_include_box(&body->box, &item->box);
    }
    for (uint32_t part = 0; part < mesh->part_count; part++) {
        if (isfinite(faces->bodies[part].box.low[0]))
            VXL_TRY(VXL_PUSH(context, faces->body_bvh.items, (vxl_bvh_item){faces->bodies[part].box, part}));
    }
    return vxl_bvh_build(context, &faces->body_bvh);
}

static void warn_of_crowding(vxl_context *context, const vxl_face_set *faces) {
    for (const uint64_t *contact = faces->contacts.at; contact < VXL_END(faces->contacts); contact++) {
        if (*contact >> 32 == (uint32_t)*contact) {
            vxl_log(
                context, VXL_LOG_WARNING,
                "over 10,000 long faces lie side by side, so not all were tested for crossing one another; "
                "if they do, buried parts of them may count as surface");
            return;
        }
    }
}

static vxl_status make_pieces(void *argument, size_t task, const vxl_pool_thread *thread) {
    const boundary_builder *own = argument;
    vxl_piece_lists *made = &own->results[task % own->result_count];
    const vxl_bvh *bvh = &own->faces.bvh;
    const size_t end = vxl_min_size((task + 1) * FACES_PER_TASK, bvh->items.count);
    made->boundary.count = made->seams.count = 0;
    for (size_t i = task * FACES_PER_TASK; i < end; i++) {
        const size_t before = made->boundary.count;
        VXL_TRY(vxl_add_pieces(&own->rules, bvh->items.at[i].number, made));
        own->piece_counts[i] = (uint32_t)(made->boundary.count - before);
        if (own->piece_counts[i] != 1)
            VXL_TRY(vxl_check_cancelled(thread));
    }
    return VXL_OK;
}

/* The pieces follow the order of the hierarchy's faces, so that neighbours in space are close in memory. */
static vxl_status gather_pieces(vxl_context *context, boundary_builder *own, vxl_pieces *boundary,
                                vxl_pieces *seams) {
    const size_t count = own->faces.bvh.items.count;
    const size_t tasks = count / FACES_PER_TASK + 1;
    const size_t result_count = vxl_min_size(2 * context->threads, tasks);
    VXL_TRY(VXL_ALLOCATE(context, own->results, result_count));
    own->result_count = result_count;
    VXL_TRY(VXL_ALLOCATE_LARGE(context, own->piece_counts, count + 1));
    VXL_TRY(VXL_RESERVE(context, *boundary, count + count / 8));
    vxl_task_queue queue;
    vxl_task_queue_start(context, (vxl_task_plan){make_pieces, own, tasks, context->threads, result_count},
                         &queue);
    vxl_status status = VXL_OK;
    while (queue.taken < tasks && status == VXL_OK) {
        const vxl_piece_lists *made = &own->results[queue.taken % result_count];
        status = vxl_task_queue_take(&queue);
        if (status == VXL_OK)
            status = VXL_APPEND(context, *boundary, made->boundary.at, made->boundary.count);
        if (status == VXL_OK)
            status = VXL_APPEND(context, *seams, made->seams.at, made->seams.count);
        if (status == VXL_OK && boundary->count + seams->count > MOST_PIECES)
            status = VXL_FAIL(context, VXL_ERROR_LIMIT,
                              "the model's faces cut one another into over 400 million pieces");
    }
    vxl_task_queue_stop(&queue);
    return status;
}

/* Makes the faces' nodes those of their pieces, which spares building them again. Returns false if that
 * leaves a leaf with too many. */
static bool reuse_nodes(const boundary_builder *own, vxl_bvh *bvh) {
    uint32_t item = 0;
    uint32_t pieces = 0;
    for (vxl_bvh_node *node = bvh->nodes.at; node < VXL_END(bvh->nodes); node++) {
        const uint32_t before = pieces;
        while (item < node->first_item)
            pieces += own->piece_counts[item++];
        if (pieces - before > MOST_PIECES_IN_LEAF)
            return false;
        node->first_item = pieces;
    }
    return true;
}

static vxl_status index_pieces(vxl_context *context, bool has_nodes, vxl_boundary *boundary) {
    vxl_bvh *bvh = &boundary->bvh;
    bvh->items.count = 0;
    VXL_TRY(VXL_RESERVE(context, bvh->items, boundary->pieces.count));
    for (uint32_t i = 0; i < boundary->pieces.count; i++) {
        vxl_cell_triangle triangle;
        memcpy(triangle.corners, boundary->pieces.at[i].corners, sizeof triangle.corners);
        const vxl_box box = vxl_triangle_bounds(&triangle);
        bvh->items.at[bvh->items.count++] = (vxl_bvh_item){vxl_widened_box(box.low, box.high, 0), i};
    }
    if (has_nodes)
        return VXL_OK;
    bvh->nodes.count = 0;
    return vxl_bvh_build(context, bvh);
}

static vxl_status frame_some(void *argument, size_t task, const vxl_pool_thread *thread) {
    (void)thread;
    const vxl_boundary *boundary = argument;
    const size_t end = vxl_min_size((task + 1) * PIECES_PER_TASK, boundary->pieces.count);
    for (size_t i = task * PIECES_PER_TASK; i < end; i++)
        vxl_frame_piece(&boundary->pieces.at[i], &boundary->frames[i]);
    return VXL_OK;
}

static vxl_status frame_pieces(vxl_context *context, vxl_boundary *boundary) {
    VXL_TRY(VXL_ALLOCATE_LARGE(context, boundary->frames, boundary->pieces.count + 1));
    return vxl_run_tasks(context, frame_some, boundary, boundary->pieces.count / PIECES_PER_TASK + 1,
                         context->threads);
}

static vxl_status find_pieces(vxl_context *context, const vxl_placement *placement,
                              const vxl_octree *enclosed, boundary_builder *own, vxl_boundary *boundary,
                              vxl_boundary *seams) {
    VXL_TRY(list_faces(context, placement, own));
    VXL_TRY(VXL_ALLOCATE_LARGE(context, own->sides, own->faces.count + 1));
    VXL_TRY(list_bodies(context, &own->faces));
    if (enclosed || own->faces.body_bvh.items.count > 0) {
        VXL_TRY(vxl_find_contacts(context, &own->faces));
        warn_of_crowding(context, &own->faces);
        VXL_TRY(vxl_find_sides_of_patches(context, &own->faces, own->sides));
    }
    own->rules = (vxl_piece_rules){&own->faces, own->sides, own->scene_faces, enclosed, placement->grid.size};
    VXL_TRY(gather_pieces(context, own, &boundary->pieces, &seams->pieces));
    boundary->bvh = own->faces.bvh;
    own->faces.bvh = (vxl_bvh){0};
    VXL_TRY(index_pieces(context, reuse_nodes(own, &boundary->bvh), boundary));
    return index_pieces(context, false, seams);
}

vxl_status vxl_boundary_build(vxl_context *context, const vxl_placement *placement, const vxl_shell *shell,
                              const vxl_octree *enclosed, vxl_boundary *boundary, vxl_boundary *seams) {
    *boundary = *seams = (vxl_boundary){0};
    boundary_builder own = {{&shell->mesh, shell->uncut_face_count, .sheets_enclose = enclosed,
                             .tolerance = vxl_min(4 * shell->mesh.tolerance, 1.0 / VXL_FIXED_ONE)}};
    const vxl_status status = find_pieces(context, placement, enclosed, &own, boundary, seams);
    for (size_t i = 0; i < own.result_count; i++)
        VXL_FREE_ALL(own.results[i].boundary.at, own.results[i].seams.at, own.results[i].segments.at);
    VXL_FREE_ALL(own.faces.normals, own.faces.bodies, own.faces.contacts.at, own.sides, own.scene_faces,
                 own.piece_counts, own.results);
    vxl_bvh_free(&own.faces.bvh);
    vxl_bvh_free(&own.faces.body_bvh);
    VXL_TRY(status);
    VXL_TRY(frame_pieces(context, boundary));
    return frame_pieces(context, seams);
}

void vxl_boundary_free(vxl_boundary *boundary) {
    VXL_FREE_ALL(boundary->pieces.at, boundary->frames);
    vxl_bvh_free(&boundary->bvh);
}
