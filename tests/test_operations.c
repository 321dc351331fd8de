/* The operations and combinations of <voxelizer/volume.h>, against plain loops over dense arrays. */
#include "support/support.h"

enum { RED = 0x7F0000FF };

/* A colour of 0 is an empty cell. */
typedef struct dense {
    int32_t origin[3], size[3];
    uint32_t *colours, *ids;
} dense;

// NOLINTNEXTLINE(bugprone-macro-parentheses): it declares the name
#define EACH_CELL(volume, p) for (int32_t p[3] = {0}; p[0] < (volume)->size[0]; step_on((volume)->size, p))

static void step_on(const int32_t size[3], int32_t cell[3]) {
    for (int axis = 2; ++cell[axis] == size[axis] && axis > 0; axis--)
        cell[axis] = 0;
}

static size_t cell_count(const dense *volume) {
    return (size_t)volume->size[0] * (size_t)volume->size[1] * (size_t)volume->size[2];
}

/* Beyond the grid it is the index of one spare cell, which stays empty. */
static size_t index_of(const dense *volume, int32_t x, int32_t y, int32_t z) {
    const int32_t *size = volume->size;
    return x < 0 || y < 0 || z < 0 || x >= size[0] || y >= size[1] || z >= size[2]
               ? cell_count(volume)
               : (size_t)((x * size[1] + y) * size[2] + z);
}

static size_t neighbour(const dense *volume, const int32_t p[3], int side) {
    const int32_t step = side % 2 * 2 - 1;
    return index_of(volume, p[0] + (side / 2 == 0) * step, p[1] + (side / 2 == 1) * step,
                    p[2] + (side / 2 == 2) * step);
}

/* The index in `other` of the same place in the world. */
static size_t index_in(const dense *other, const dense *volume, const int32_t p[3]) {
    return index_of(other, p[0] + volume->origin[0] - other->origin[0],
                    p[1] + volume->origin[1] - other->origin[1], p[2] + volume->origin[2] - other->origin[2]);
}

static dense with_arrays(dense volume) {
    volume.colours = allocate(cell_count(&volume) + 1, sizeof(uint32_t));
    volume.ids = allocate(cell_count(&volume) + 1, sizeof(uint32_t));
    return volume;
}

static void free_dense(dense volume) {
    free(volume.colours);
    free(volume.ids);
}

/* Boxes that are added and cut out, and some noise. */
static dense random_dense(uint32_t round) {
    static const int32_t sizes[][3] = {{5, 3, 7},    {150, 21, 30}, {17, 140, 9}, {33, 30, 131},
                                       {67, 69, 66}, {1, 1, 1},     {64, 64, 64}};
    const int32_t *size = sizes[round % COUNT_OF(sizes)];
    dense made = with_arrays((dense){.size = {size[0], size[1], size[2]}});
    const uint32_t kinds = round % 3 == 0 ? 1 : 4;
    for (int axis = 0; axis < 3; axis++)
        made.origin[axis] = (int32_t)random_below(24) - 12;
    for (uint32_t box = 0; box < 300; box++) {
        int32_t low[3];
        dense part = {0};
        for (int axis = 0; axis < 3; axis++) {
            const uint32_t most = box < 8 ? (uint32_t)size[axis] : box < 40 ? 5 : 1;
            part.size[axis] = box == 0 && round % 2
                                  ? size[axis]
                                  : 1 + (int32_t)random_below((uint32_t)fmin(most, size[axis]));
            low[axis] = (int32_t)random_below((uint32_t)(size[axis] - part.size[axis] + 1));
        }
        const uint32_t kind = random_below(kinds);
        EACH_CELL(&part, p) {
            const size_t i = index_of(&made, low[0] + p[0], low[1] + p[1], low[2] + p[2]);
            made.colours[i] = box % 3 == 1 ? 0 : RED - kind / 2;
            made.ids[i] = kind;
        }
    }
    return made;
}

/* Cropping to the whole grid merges its cells into large leaves. */
static vxl_voxels *voxels_from(const dense *volume, bool is_merged) {
    const vxl_array channels[] = {{volume->colours}, {volume->ids}};
    vxl_voxels_desc desc = {sizeof desc, .voxel_size = 0.5, .filled = {volume->colours, VXL_TYPE_UINT32},
                            .channels = channels, .channel_count = 2};
    for (int axis = 0; axis < 3; axis++) {
        desc.size[axis] = (uint32_t)volume->size[axis];
        desc.origin[axis] = volume->origin[axis] * 0.5;
    }
    vxl_voxels *cells = NULL;
    vxl_voxels *made = NULL;
    assert_ok(vxl_voxels_create(context, &desc, &cells));
    assert_ok(vxl_voxels_apply(context, cells,
                               &(vxl_operation){VXL_OPERATION_CROP, .box = {0, 0, 0, 999, 999, 999}},
                               is_merged, &made));
    vxl_voxels_destroy(cells);
    return made;
}

/* Destroys the volume. */
static dense dense_from(vxl_voxels *voxels) {
    vxl_voxels_info info = {sizeof info};
    assert_ok(vxl_voxels_get_info(context, voxels, &info));
    dense made = {0};
    for (int axis = 0; axis < 3; axis++) {
        made.size[axis] = (int32_t)info.size[axis];
        made.origin[axis] = (int32_t)(info.origin[axis] * 2);
    }
    made = with_arrays(made);
    assert_ok(vxl_voxels_read_dense(context, voxels, VXL_CHANNEL_COLOUR, NULL, NULL, made.colours));
    assert_ok(vxl_voxels_read_dense(context, voxels, VXL_CHANNEL_ID, NULL, NULL, made.ids));
    vxl_voxels_destroy(voxels);
    return made;
}

/* Gives `label` to the unlabelled cells that connect to the one at `start` and are as filled as it is. */
static size_t flood(const dense *volume, size_t start, uint32_t label, uint32_t *labels, size_t *queue) {
    size_t count = 1;
    labels[queue[0] = start] = label;
    for (size_t next = 0; next < count; next++) {
        const int32_t i = (int32_t)queue[next];
        const int32_t p[3] = {i / volume->size[2] / volume->size[1], i / volume->size[2] % volume->size[1],
                              i % volume->size[2]};
        for (int side = 0; side < 6; side++) {
            const size_t other = neighbour(volume, p, side);
            if (other < cell_count(volume) && !labels[other] &&
                !volume->colours[other] == !volume->colours[start])
                labels[queue[count++] = other] = label;
        }
    }
    return count;
}

/* Whether each cell should be a voxel afterwards. The volume's outermost cells must stay empty. */
static uint8_t *expected_cells(const dense *volume, vxl_operation operation) {
    const size_t count = cell_count(volume);
    uint8_t *cells = allocate(count + 1, 1);
    uint32_t *labels = allocate(count + 1, sizeof *labels);
    size_t *queue = allocate(count, sizeof *queue);
    uint32_t largest = UINT32_MAX;
    flood(volume, 0, 1, labels, queue);
    for (size_t i = 0, most = 0; i < count; i++) {
        const size_t size =
            volume->colours[i] && !labels[i] ? flood(volume, i, (uint32_t)i + 2, labels, queue) : 0;
        largest = size > most ? labels[i] : largest;
        most = size > most ? size : most;
    }
    for (size_t i = 0; i < count; i++)
        cells[i] = operation.kind == VXL_OPERATION_FILL      ? labels[i] != 1
                   : operation.kind == VXL_OPERATION_LARGEST ? labels[i] == largest
                                                             : volume->colours[i] != 0;
    const bool is_hollow = operation.kind == VXL_OPERATION_HOLLOW;
    const bool grows = operation.kind == VXL_OPERATION_DILATE;
    for (uint32_t step = 0; step < operation.cells + is_hollow; step++) {
        for (size_t i = 0; !is_hollow && i < count; i++)
            labels[i] = cells[i] == grows;
        EACH_CELL(volume, p) {
            bool touches = false;
            for (int side = 0; side < 6; side++)
                touches |= labels[neighbour(volume, p, side)] == 1;
            uint8_t *own = &cells[index_of(volume, p[0], p[1], p[2])];
            *own = is_hollow ? *own && touches : touches ? grows : *own;
        }
    }
    free(labels);
    free(queue);
    return cells;
}

static dense padded(const dense *volume, int32_t cells) {
    dense made = *volume;
    for (int axis = 0; axis < 3; axis++) {
        made.origin[axis] -= cells;
        made.size[axis] += 2 * cells;
    }
    made = with_arrays(made);
    EACH_CELL(&made, p)
    made.colours[index_of(&made, p[0], p[1], p[2])] = volume->colours[index_in(volume, &made, p)];
    return made;
}

static void check_operation(const dense *before, const vxl_voxels *voxels, vxl_operation operation) {
    vxl_voxels *result = NULL;
    assert_ok(vxl_voxels_apply(context, voxels, &operation, 1, &result));
    const dense after = dense_from(result);
    const dense around =
        padded(before, operation.kind == VXL_OPERATION_DILATE ? (int32_t)operation.cells + 1 : 1);
    uint8_t *expected = expected_cells(&around, operation);
    EACH_CELL(&around, p) {
        const size_t old = index_in(before, &around, p);
        const size_t own = index_in(&after, &around, p);
        const bool is_cut = operation.kind == VXL_OPERATION_CROP && own == cell_count(&after);
        if (!after.colours[own] != (is_cut || !expected[index_of(&around, p[0], p[1], p[2])]) ||
            (after.colours[own] && before->colours[old] &&
             (after.colours[own] != before->colours[old] || after.ids[own] != before->ids[old])) ||
            (after.colours[own] && after.colours[own] != RED - after.ids[own] / 2))
            fail_msg("operation %u is wrong at %d, %d, %d", operation.kind, p[0], p[1], p[2]);
    }
    for (int axis = 0; operation.kind != VXL_OPERATION_DILATE && axis < 3; axis++) {
        const uint32_t end =
            operation.kind == VXL_OPERATION_CROP ? operation.box[3 + axis] : (uint32_t)before->size[axis];
        assert_int_equal(after.origin[axis] - before->origin[axis], operation.box[axis]);
        assert_int_equal(after.size[axis], end - operation.box[axis]);
    }
    free(expected);
    free_dense(around);
    free_dense(after);
}

TEST(each_operation_gives_what_plain_loops_give) {
    seed_random(24);
    for (uint32_t round = 0; round < 14; round++) {
        const dense volume = random_dense(round);
        vxl_voxels *voxels = voxels_from(&volume, round % 4 != 2);
        for (uint32_t kind = VXL_OPERATION_CROP; kind <= VXL_OPERATION_LARGEST; kind++) {
            vxl_operation operation = {kind};
            if (kind == VXL_OPERATION_DILATE || kind == VXL_OPERATION_ERODE)
                operation.cells = round == 7 ? 35 : 1 + random_below(4);
            for (int axis = 0; kind == VXL_OPERATION_CROP && axis < 3; axis++) {
                operation.box[axis] = random_below((uint32_t)volume.size[axis] / 3 + 1);
                operation.box[3 + axis] =
                    (uint32_t)volume.size[axis] - random_below((uint32_t)volume.size[axis] / 3 + 1);
            }
            check_operation(&volume, voxels, operation);
        }
        vxl_voxels_destroy(voxels);
        free_dense(volume);
    }
}

static void check_combination(const dense *a, const dense *b, vxl_combination how, const dense *result) {
    for (int axis = 0; axis < 3; axis++) {
        const dense *other = how == VXL_UNION ? b : a;
        assert_int_equal(result->origin[axis], (int32_t)fmin(a->origin[axis], other->origin[axis]));
        assert_int_equal(
            result->origin[axis] + result->size[axis],
            (int32_t)fmax(a->origin[axis] + a->size[axis], other->origin[axis] + other->size[axis]));
    }
    EACH_CELL(result, p) {
        const size_t in_a = index_in(a, result, p);
        const size_t in_b = index_in(b, result, p);
        const size_t own = index_of(result, p[0], p[1], p[2]);
        const uint32_t either = a->colours[in_a] ? a->colours[in_a] : b->colours[in_b];
        const uint32_t colour = how == VXL_UNION                             ? either
                                : !b->colours[in_b] == (how == VXL_SUBTRACT) ? a->colours[in_a]
                                                                             : 0;
        if (result->colours[own] != colour ||
            (colour && result->ids[own] != (a->colours[in_a] ? a->ids[in_a] : b->ids[in_b])))
            fail_msg("combination %d is wrong at %d, %d, %d", (int)how, p[0], p[1], p[2]);
    }
}

TEST(each_combination_gives_what_plain_loops_give) {
    seed_random(25);
    for (uint32_t round = 0; round < 14; round++) {
        const dense both[2] = {random_dense(round), random_dense(round + 3 * random_below(7))};
        vxl_voxels *voxels[2] = {voxels_from(&both[0], true), voxels_from(&both[1], round % 2)};
        for (int how = VXL_UNION; how <= VXL_SUBTRACT; how++) {
            vxl_voxels *made = NULL;
            assert_ok(vxl_voxels_combine(context, (vxl_combination)how, voxels[0], voxels[1], &made));
            const dense result = dense_from(made);
            check_combination(&both[0], &both[1], (vxl_combination)how, &result);
            free_dense(result);
        }
        for (int i = 0; i < 2; i++) {
            vxl_voxels_destroy(voxels[i]);
            free_dense(both[i]);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_operation_gives_what_plain_loops_give),
                                       cmocka_unit_test(each_combination_gives_what_plain_loops_give)};
    return RUN_TESTS(tests);
}
