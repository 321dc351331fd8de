#include "bodies.h"

void add_triangle(body *to, triangle added) {
    if (to->count % 256 == 0) {
        triangle *grown = allocate(to->count + 256, sizeof *grown);
        for (size_t i = 0; i < to->count; i++)
            grown[i] = to->at[i];
        free(to->at);
        to->at = grown;
    }
    to->at[to->count++] = added;
}

void add_quad(body *to, const float corners[4][3]) {
    for (int half = 0; half < 2; half++) {
        triangle made;
        for (int k = 0; k < 3; k++)
            memcpy(made.corners[k], corners[k == 0 ? 0 : k + half], sizeof made.corners[k]);
        add_triangle(to, made);
    }
}

void add_box(body *to, const float low[3], const float high[3]) {
    triangle faces[12];
    box_triangles(low, high, faces);
    for (size_t i = 0; i < COUNT_OF(faces); i++)
        add_triangle(to, faces[i]);
}

void add_cube(body *to, float low, float high) {
    add_box(to, (float[]){low, low, low}, (float[]){high, high, high});
}

void add_blob(body *to, const double centre[3], double radius, int rings, double step) {
    const int around = 2 * rings;
    float(*points)[3] = allocate((size_t)(rings + 1) * (size_t)around, sizeof *points);
    for (int i = 0; i < (rings + 1) * around; i++) {
        const int ring = i / around;
        const double down = M_PI * ring / rings;
        const double turn = M_PI * (i % around) / rings;
        const double direction[3] = {sin(down) * cos(turn), sin(down) * sin(turn), cos(down)};
        const double reach = radius * random_between(1 - 1.5 / rings, 1);
        for (int axis = 0; axis < 3; axis++)
            points[i][axis] = (float)(step * round((centre[axis] + reach * direction[axis]) / step));
        if (ring % rings == 0 && i % around > 0)
            memcpy(points[i], points[i - 1], sizeof points[i]);
    }
    for (int i = 0; i < rings * around; i++) {
        const int next = i - i % around + (i + 1) % around;
        const int ends[2][3] = {{i, i + around, next + around}, {i, next + around, next}};
        for (int half = i >= (rings - 1) * around; half < 2 - (i < around); half++) {
            triangle made;
            for (int k = 0; k < 3; k++)
                memcpy(made.corners[k], points[ends[half][k]], sizeof made.corners[k]);
            add_triangle(to, made);
        }
    }
    free(points);
}

void turn_triangles(body *own, size_t first, size_t end) {
    for (size_t i = first; i < end; i++) {
        const triangle before = own->at[i];
        memcpy(own->at[i].corners[0], before.corners[2], sizeof before.corners[0]);
        memcpy(own->at[i].corners[2], before.corners[0], sizeof before.corners[0]);
    }
}

void drop_triangles(body *own, size_t first, size_t count) {
    own->count -= count;
    memmove(own->at + first, own->at + first + count, (own->count - first) * sizeof *own->at);
}

void shuffle_triangles(body *own) {
    for (size_t i = own->count; i > 1; i--) {
        const size_t other = random_below((uint32_t)i);
        const triangle last = own->at[i - 1];
        own->at[i - 1] = own->at[other];
        own->at[other] = last;
    }
}

void add_backs(body *own, bool alternate) {
    body both = {0};
    for (size_t i = 0; i < 2 * own->count; i++) {
        add_triangle(&both, own->at[alternate ? i / 2 : i % own->count]);
        turn_triangles(&both, i, i + (alternate ? i % 2 : i / own->count));
    }
    free(own->at);
    *own = both;
}

void add_flaw(body *own, flaw kind) {
    const size_t first = own->count - 12;
    const size_t side = first + 2 * random_below(6);
    for (size_t i = first; kind == DOUBLE_SIDED && i < first + 12; i++)
        add_triangle(own, own->at[i]);
    turn_triangles(own, first + 12, own->count);
    turn_triangles(own, side, side + (kind == SIDE_TURNED ? 2 : 0));
    drop_triangles(own, side, kind == SIDE_MISSING ? 2 : 0);
    if (kind != SIDE_SPLIT)
        return;
    triangle half = own->at[side];
    for (int axis = 0; axis < 3; axis++)
        half.corners[0][axis] = own->at[side].corners[1][axis] =
            (half.corners[0][axis] + half.corners[1][axis]) / 2;
    add_triangle(own, half);
}

double reference_winding(const body *own, uint32_t x, uint32_t y, uint32_t z) {
    const double point[3] = {x + 0.5 + 1e-6, y + 0.5 + 1e-8, z + 0.5 + 1e-10};
    double angles = 0;
    for (size_t i = 0; i < own->count; i++) {
        double to[3][3];
        for (int k = 0; k < 3; k++) {
            for (int axis = 0; axis < 3; axis++)
                to[k][axis] = own->at[i].corners[k][axis] - point[axis];
            const double length = sqrt(to[k][0] * to[k][0] + to[k][1] * to[k][1] + to[k][2] * to[k][2]);
            for (int axis = 0; axis < 3; axis++)
                to[k][axis] /= length;
        }
        double volume = 0;
        double cosines = 1;
        for (int a = 0; a < 3; a++) {
            volume += to[0][a] *
                      (to[1][(a + 1) % 3] * to[2][(a + 2) % 3] - to[1][(a + 2) % 3] * to[2][(a + 1) % 3]);
            cosines += to[0][a] * to[1][a] + to[1][a] * to[2][a] + to[2][a] * to[0][a];
        }
        angles += atan2(volume, cosines);
    }
    return angles / (2 * M_PI);
}

vxl_octree *shaped_octree(vxl_context *used, const vxl_scene *scene, const vxl_grid *grid, uint32_t flags,
                          vxl_solid solid) {
    const vxl_shape_options shape = {sizeof shape, flags, solid};
    vxl_voxels *list = NULL;
    vxl_octree *octree = NULL;
    check_status(used, vxl_voxelize(used, scene, grid, &shape, &list), VXL_OK, "", __FILE__, __LINE__);
    check_status(used, vxl_octree_build(used, list, &octree), VXL_OK, "", __FILE__, __LINE__);
    vxl_voxels_destroy(list);
    return octree;
}

vxl_octree *shaped_body(const body *own, const vxl_grid *grid, uint32_t flags, vxl_solid solid) {
    vxl_scene *scene = scene_of(own->at, own->count);
    vxl_octree *octree = shaped_octree(context, scene, grid, flags, solid);
    vxl_scene_destroy(scene);
    return octree;
}

bool *reached_from_outside(const vxl_octree *octree) {
    const vxl_octree_info info = info_of(octree);
    const uint32_t *size = info.size;
    const uint32_t steps[3] = {1, size[0], size[0] * size[1]};
    bool *reached = allocate((size_t)steps[2] * size[2], sizeof *reached);
    uint32_t *queue = allocate((size_t)steps[2] * size[2], sizeof *queue);
    size_t count = 0;
    FOR_EACH_CELL(size) {
        const bool at_border =
            x == 0 || y == 0 || z == 0 || x + 1 == size[0] || y + 1 == size[1] || z + 1 == size[2];
        if (at_border && !vxl_octree_cell(octree, x, y, z)) {
            queue[count] = x + y * steps[1] + z * steps[2];
            reached[queue[count++]] = true;
        }
    }
    for (size_t done = 0; done < count; done++) {
        for (int side = 0; side < 6; side++) {
            uint32_t cell[3] = {queue[done] % size[0], queue[done] / steps[1] % size[1],
                                queue[done] / steps[2]};
            cell[side / 2] += side % 2 ? 1 : UINT32_MAX;
            const uint32_t index = cell[0] + cell[1] * steps[1] + cell[2] * steps[2];
            if (cell[side / 2] < size[side / 2] && !reached[index] &&
                !vxl_octree_cell(octree, cell[0], cell[1], cell[2])) {
                reached[index] = true;
                queue[count++] = index;
            }
        }
    }
    free(queue);
    return reached;
}

void add_blobs(body *own, double side, int rings, double step) {
    for (int i = 0; i < 3; i++) {
        const double centre[3] = {random_between(0.2, 0.8) * side, random_between(0.2, 0.8) * side,
                                  random_between(0.2, 0.8) * side};
        add_blob(own, centre, random_between(0.25, 0.5) * side, rings, step);
    }
}

unsigned long open_edges;

static void note_open_edges(void *user, vxl_log_kind kind, const char *text) {
    (void)user;
    const char *count = strstr(text, "not closed: it has ");
    if (kind == VXL_LOG_WARNING && count) {
        assert_int_equal(open_edges, 0);
        open_edges = strtoul(count + strlen("not closed: it has "), NULL, 10);
    }
}

uint64_t volume_of(body *own, uint32_t side) {
    const vxl_context_options options = {sizeof options, .device = "cpu", .log = note_open_edges};
    vxl_context *listening = NULL;
    assert_ok(vxl_context_create(&options, &listening));
    vxl_scene *scene = scene_of(own->at, own->count);
    const vxl_grid grid = unit_grid(side, side, side);
    vxl_voxels *voxels = NULL;
    open_edges = 0;
    const vxl_status status =
        vxl_voxelize(listening, scene, &grid,
                     &(vxl_shape_options){sizeof(vxl_shape_options), .solid = VXL_SOLID_CENTRES}, &voxels);
    assert_true(status == VXL_OK || strstr(vxl_message(listening), "no cell's centre is inside"));
    const uint64_t volume = vxl_voxels_count(voxels);
    vxl_voxels_destroy(voxels);
    vxl_scene_destroy(scene);
    vxl_context_destroy(listening);
    free(own->at);
    *own = (body){0};
    return volume;
}
