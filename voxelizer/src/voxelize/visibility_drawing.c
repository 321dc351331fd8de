/* Draws a scene into its visibility on all threads. The faces go in batches. Each batch is first shared out
 * by faces, to find the views in which each may cover a pixel, and then by views. */
#include "voxelize/visibility_drawing.h"

#include "base/task_queue.h"
#include "voxelize/depth_map.h"
#include "voxelize/triangle_cursor.h"

enum { FACES_IN_TASK = 1024, MOST_TASKS = 128 };
/* Starting threads takes longer than drawing fewer faces and pixels than this. */
enum { LEAST_WORK_FOR_THREADS = 8192, PIXELS_LIKE_ONE_FACE = 2 };

/* Some spans, and those of their faces that may cover a pixel. */
typedef struct face_task {
    vxl_span spans[FACES_IN_TASK];
    size_t span_count, faces_in_spans;
    vxl_drawn_face faces[FACES_IN_TASK];
    uint16_t views[FACES_IN_TASK]; /* a bit for each */
    size_t count;
} face_task;

typedef struct face_batch {
    vxl_context *context;
    vxl_visibility *visibility;
    size_t threads;
    face_task *tasks;
    size_t task_count, most_tasks;
} face_batch;

static void list_span(const vxl_visibility *visibility, const vxl_span *span, face_task *task) {
    const vxl_scene *scene = visibility->placed.scene;
    vxl_triangle_cursor cursor = vxl_cursor_over_spans(&visibility->placed, span, 1);
    vxl_cursor_enter_instance(&cursor, span->instance);
    vxl_drawn_face face = {.instance = span->instance,
                           .has_alpha = vxl_may_be_cut(scene, &cursor.mesh->appearance),
                           .is_mirrored = vxl_determinant(&scene->instances.at[span->instance].to_world) < 0};
    for (face.face = span->first_face; face.face < span->first_face + span->face_count; face.face++) {
        for (int k = 0; k < 3; k++) {
            const size_t vertex = cursor.faces[face.face].corners[k];
            const vxl_wide_point corner =
                vxl_placed_vertex(cursor.columns, cursor.vertices + vertex * cursor.mesh->stride);
            face.corners[0][k] = (float)corner.xy[0];
            face.corners[1][k] = (float)corner.xy[1];
            face.corners[2][k] = (float)corner.z[0];
        }
        for (int axis = 0; axis < 3; axis++)
            face.corners[axis][3] = face.corners[axis][0];
        task->views[task->count] = vxl_views_of_face(&visibility->views, &face);
        if (task->views[task->count] != 0)
            task->faces[task->count++] = face;
    }
}

static vxl_status list_faces(void *argument, size_t number, const vxl_pool_thread *thread) {
    (void)thread;
    const face_batch *batch = argument;
    face_task *task = &batch->tasks[number];
    for (size_t i = 0; i < task->span_count; i++)
        list_span(batch->visibility, &task->spans[i], task);
    return VXL_OK;
}

static vxl_status draw_view(void *argument, size_t view, const vxl_pool_thread *thread) {
    const face_batch *batch = argument;
    for (const face_task *task = batch->tasks; task < batch->tasks + batch->task_count; task++) {
        for (size_t i = 0; i < task->count; i++) {
            if (task->views[i] >> view & 1)
                vxl_draw_face(batch->visibility, (uint32_t)view, &task->faces[i]);
        }
        VXL_TRY(vxl_check_cancelled(thread));
    }
    return VXL_OK;
}

static vxl_status draw_batch(face_batch *batch) {
    VXL_TRY(vxl_run_tasks(batch->context, list_faces, batch, batch->task_count, batch->threads));
    VXL_TRY(vxl_run_tasks(batch->context, draw_view, batch, VXL_VIEWS, batch->threads));
    batch->task_count = 0;
    return VXL_OK;
}

static vxl_status add_span(face_batch *batch, vxl_span span) {
    while (span.face_count > 0) {
        if (batch->task_count == 0 || batch->tasks[batch->task_count - 1].faces_in_spans == FACES_IN_TASK) {
            if (batch->task_count == batch->most_tasks)
                VXL_TRY(draw_batch(batch));
            face_task *next = &batch->tasks[batch->task_count++];
            next->span_count = next->faces_in_spans = next->count = 0;
        }
        face_task *task = &batch->tasks[batch->task_count - 1];
        const uint32_t taken = (uint32_t)vxl_min_size(span.face_count, FACES_IN_TASK - task->faces_in_spans);
        task->spans[task->span_count++] = (vxl_span){span.instance, span.first_face, taken};
        task->faces_in_spans += taken;
        span.first_face += taken;
        span.face_count -= taken;
    }
    return VXL_OK;
}

/* Tests the mesh's box only, so that the faces of an instance far from a small grid are never read. */
static bool may_be_in_view(const vxl_visibility *visibility, const vxl_instance *instance) {
    const vxl_bounds *own = &visibility->placed.scene->meshes.at[instance->mesh].bounds;
    const vxl_affine to_cell = vxl_compose(&visibility->placed.world_to_cell, &instance->to_world);
    for (uint32_t view = 0; view < VXL_VIEWS; view++) {
        vxl_affine to_view;
        for (int i = 0; i < 12; i++)
            to_view.rows[i / 4][i % 4] = visibility->views.to_view[i / 4][i % 4][view];
        to_view = vxl_compose(&to_view, &to_cell);
        bool meets = true;
        for (int row = 0; row < 2; row++) {
            double middle = to_view.rows[row][3] - 0.5 * visibility->side;
            double reach = 0.5 * visibility->side + 1;
            for (int axis = 0; axis < 3; axis++) {
                middle += to_view.rows[row][axis] * 0.5 * (own->low[axis] + own->high[axis]);
                reach += fabs(to_view.rows[row][axis]) * 0.5 * (own->high[axis] - own->low[axis]);
            }
            meets &= fabs(middle) <= reach;
        }
        if (meets)
            return true;
    }
    return false;
}

static vxl_status draw_instances(face_batch *batch) {
    const vxl_scene *scene = batch->visibility->placed.scene;
    for (uint32_t i = 0; i < scene->instances.count; i++) {
        const vxl_mesh *mesh = &scene->meshes.at[scene->instances.at[i].mesh];
        const bool may_hide = mesh->appearance.cutoff > 0 || mesh->appearance.colour[3] >= VXL_HIDING_ALPHA;
        if (may_hide && may_be_in_view(batch->visibility, &scene->instances.at[i]))
            VXL_TRY(add_span(batch, (vxl_span){i, 0, mesh->face_count}));
    }
    return draw_batch(batch);
}

vxl_status vxl_visibility_draw(vxl_context *context, vxl_visibility *visibility) {
    assert(visibility->side > 0);
    vxl_visibility_free(visibility);
    VXL_TRY(VXL_ALLOCATE(context, visibility->pixels, vxl_count_pixels(visibility)));
    VXL_TRY(VXL_ALLOCATE(context, visibility->filled, vxl_count_coarse_words(visibility)));
    const uint64_t faces = visibility->placed.scene->totals.usable_triangles;
    const uint64_t work = faces + visibility->side * visibility->side / PIXELS_LIKE_ONE_FACE;
    const size_t most_tasks = vxl_min_size(context->budget.bins / sizeof(face_task), MOST_TASKS);
    face_batch batch = {context, visibility, work < LEAST_WORK_FOR_THREADS ? 1 : context->threads,
                        .most_tasks = (size_t)vxl_clamp((double)faces / FACES_IN_TASK + 1, 1,
                                                        (double)vxl_max_size(most_tasks, 1))};
    batch.tasks = malloc(batch.most_tasks * sizeof *batch.tasks);
    const vxl_status status = batch.tasks ? draw_instances(&batch) : VXL_OUT_OF_MEMORY(context);
    free(batch.tasks);
    return status;
}
