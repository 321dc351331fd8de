/* <voxelizer/volume.h>, against plain arrays with a value for every cell. */
#include "support/trees.h"

#include <stdio.h>
#include <unistd.h>

enum { CHANNELS = 2, GREY = 0x7FC8C8C8 };

static const char *const formats[] = {"a.svo", "a.svoz", "a.vox", "a.npz",  "a.binvox", "a.schem",
                                      "a.npy", "a.vdb",  "a.vti", "a.nrrd", "a.ply",    "a.glb"};

/* Indexed [x][y][z]. A cell is filled if its colour is not 0. */
typedef struct model {
    uint32_t size[3];
    size_t cells;
    uint32_t *values[CHANNELS];
    bool has_ids;
} model;

static model blank_model(uint32_t x, uint32_t y, uint32_t z, bool has_ids) {
    const size_t cells = (size_t)x * y * z;
    return (model){{x, y, z}, cells, {allocate(cells, 4), allocate(cells, 4)}, has_ids};
}

static void free_model(const model *wanted) {
    free(wanted->values[0]);
    free(wanted->values[1]);
}

static size_t place_of(const model *wanted, const uint32_t cell[3]) {
    return ((size_t)cell[0] * wanted->size[1] + cell[1]) * wanted->size[2] + cell[2];
}

static void find_cell(const uint32_t size[3], size_t place, uint32_t cell[3]) {
    cell[0] = (uint32_t)(place / size[2] / size[1]);
    cell[1] = (uint32_t)(place / size[2] % size[1]);
    cell[2] = (uint32_t)(place % size[2]);
}

static model model_of_octree(const vxl_octree *octree, bool has_ids) {
    const vxl_octree_info info = info_of(octree);
    const model made = blank_model(info.size[0], info.size[1], info.size[2], has_ids);
    for (size_t i = 0; i < made.cells; i++) {
        uint32_t cell[3];
        find_cell(made.size, i, cell);
        made.values[0][i] = vxl_octree_cell(octree, cell[0], cell[1], cell[2]);
        made.values[1][i] = has_ids ? vxl_octree_id(octree, cell[0], cell[1], cell[2]) : 0;
    }
    return made;
}

static vxl_voxels_info described(const vxl_voxels *voxels) {
    vxl_voxels_info info = {sizeof info};
    assert_ok(vxl_voxels_get_info(context, voxels, &info));
    return info;
}

static void check_dense(const vxl_voxels *voxels, const model *wanted, uint32_t channel) {
    uint8_t *filled = allocate(wanted->cells + 1, 1);
    uint32_t *values = allocate(wanted->cells + 1, 4);
    assert_ok(vxl_voxels_read_dense(context, voxels, channel, NULL, NULL, values));
    assert_true(memcmp(values, wanted->values[channel], wanted->cells * 4) == 0);
    for (int round = 0; round < 8; round++) {
        uint32_t box[6];
        for (int axis = 0; axis < 3; axis++) {
            box[axis] = random_below(wanted->size[axis]);
            box[3 + axis] = random_below(wanted->size[axis] - box[axis] + 1);
        }
        const size_t count = (size_t)box[3] * box[4] * box[5];
        memset(filled, 9, count + 1);
        memset(values, 9, (count + 1) * 4);
        assert_ok(vxl_voxels_read_dense(context, voxels, channel, box, filled, values));
        bool agree = filled[count] == 9 && values[count] == 0x09090909;
        for (size_t i = 0; i < count; i++) {
            uint32_t cell[3];
            find_cell(box + 3, i, cell);
            const size_t place =
                place_of(wanted, (uint32_t[]){box[0] + cell[0], box[1] + cell[1], box[2] + cell[2]});
            agree &=
                filled[i] == (wanted->values[0][place] != 0) && values[i] == wanted->values[channel][place];
        }
        assert_true(agree);
    }
    free(filled);
    free(values);
}

static void check_sparse(const vxl_voxels *voxels, const model *wanted, uint32_t channel) {
    uint32_t count = 0;
    for (size_t i = 0; i < wanted->cells; i++)
        count += wanted->values[0][i] != 0;
    assert_int_equal(vxl_voxels_count(voxels), count);
    uint32_t(*cells)[3] = allocate(count + 1, sizeof *cells);
    uint32_t *values = allocate(count + 1, 4);
    assert_ok(vxl_voxels_read_sparse(context, voxels, channel, 0, count, cells[0], values));
    bool agree = true;
    for (uint64_t i = 0, next = 0; i < count; i++) {
        const size_t place = place_of(wanted, cells[i]);
        const uint64_t number = morton_code(cells[i][0], cells[i][1], cells[i][2]);
        agree &= number >= next && wanted->values[0][place] && values[i] == wanted->values[channel][place];
        next = number + 1;
    }
    for (int round = 0; round < 2000 && count > 0; round++) {
        enum { MOST = 20 };
        vxl_voxel part[MOST];
        uint32_t part_values[MOST];
        const uint32_t first = random_below(count);
        const uint32_t asked = 1 + random_below(MOST);
        const uint64_t got = vxl_voxels_read(voxels, first, asked, part);
        assert_int_equal(got, asked < count - first ? asked : count - first);
        assert_ok(vxl_voxels_read_sparse(context, voxels, channel, first, got, NULL, part_values));
        for (uint32_t i = 0; i < got; i++) {
            const uint32_t cell[3] = {part[i].x, part[i].y, part[i].z};
            agree &= memcmp(cell, cells[first + i], sizeof cell) == 0 &&
                     part_values[i] == values[first + i] &&
                     part[i].colour == wanted->values[0][place_of(wanted, cell)] &&
                     vxl_voxels_cell(voxels, channel, cell[0], cell[1], cell[2]) == values[first + i];
        }
        uint32_t cell[3];
        const size_t place = random_below((uint32_t)wanted->cells);
        find_cell(wanted->size, place, cell);
        agree &=
            vxl_voxels_cell(voxels, channel, cell[0], cell[1], cell[2]) == wanted->values[channel][place];
    }
    assert_true(agree);
    free(cells);
    free(values);
}

static void check_rays(const vxl_voxels *voxels, const uint32_t size[3]) {
    vxl_octree *octree = NULL;
    assert_ok(vxl_octree_build(context, voxels, &octree));
    for (int round = 0; round < 500; round++) {
        double origin[3];
        double direction[3];
        for (int axis = 0; axis < 3; axis++) {
            origin[axis] = random_between(-0.5 * size[axis], 1.5 * size[axis]);
            direction[axis] = random_below(8) ? random_between(0, size[axis]) - origin[axis] : 0;
        }
        vxl_hit wanted = {0};
        vxl_hit hit = {0};
        const bool hits = vxl_octree_raycast(octree, origin, direction, &wanted);
        assert_int_equal(vxl_voxels_raycast(voxels, origin, direction, INFINITY, &hit), hits);
        assert_memory_equal(&hit, &wanted, sizeof hit);
        assert_int_equal(vxl_voxels_raycast(voxels, origin, direction, wanted.distance, &hit), hits);
        assert_false(vxl_voxels_raycast(voxels, origin, direction, nextafter(wanted.distance, -1), &hit));
        assert_false(vxl_voxels_raycast(voxels, origin, direction, NAN, &hit));
    }
    vxl_octree_destroy(octree);
}

static void check_volume(const vxl_voxels *voxels, const model *wanted) {
    const vxl_voxels_info info = described(voxels);
    assert_memory_equal(info.size, wanted->size, sizeof info.size);
    assert_int_equal(info.channels, wanted->has_ids ? 3 : 1);
    assert_int_equal(info.voxels, vxl_voxels_count(voxels));
    for (uint32_t channel = 0; channel <= wanted->has_ids; channel++) {
        check_dense(voxels, wanted, channel);
        check_sparse(voxels, wanted, channel);
    }
    check_rays(voxels, wanted->size);
}

/* Fills the model in too. The cells are interleaved with their values, and some are repeated. */
static vxl_voxels *random_volume(const model *wanted, uint32_t count) {
    struct record {
        uint16_t cell[3], id;
        uint32_t colour;
    } *records = allocate(count + 1, sizeof *records);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t cell[3];
        const size_t place = random_below((uint32_t)wanted->cells);
        find_cell(wanted->size, place, cell);
        records[i] = (struct record){{(uint16_t)cell[0], (uint16_t)cell[1], (uint16_t)cell[2]},
                                     (uint16_t)random_below(4),
                                     random_below(100) * 0x010203};
        wanted->values[0][place] = records[i].colour | 0x7F000000;
        wanted->values[1][place] = records[i].id;
    }
    const vxl_array channels[] = {{&records->colour, .stride = sizeof *records},
                                  {&records->id, VXL_TYPE_UINT16, sizeof *records}};
    const vxl_voxels_desc desc = {sizeof desc,
                                  {wanted->size[0], wanted->size[1], wanted->size[2]},
                                  {1, -2, 3},
                                  0.25,
                                  0.01,
                                  count,
                                  {records, VXL_TYPE_UINT16, sizeof *records},
                                  .channels = channels,
                                  .channel_count = 2,
                                  .name_count = 1,
                                  .names = &(vxl_named_id){2, .name = "two"}};
    vxl_voxels *voxels = NULL;
    assert_ok(vxl_voxels_create(context, &desc, &voxels));
    free(records);
    return voxels;
}

TEST(cells_in_any_order_and_dense_arrays_read_back) {
    static const uint32_t cases[][4] = {{1, 1, 1, 1},       {2, 2, 2, 5},         {3, 4, 2, 40},
                                        {9, 30, 5, 100},    {64, 64, 64, 900000}, {130, 70, 66, 30000},
                                        {65536, 2, 3, 700}, {2, 1, 5000, 9000}};
    seed_random(1);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        model wanted = blank_model(cases[i][0], cases[i][1], cases[i][2], true);
        vxl_voxels *voxels = random_volume(&wanted, cases[i][3]);
        check_volume(voxels, &wanted);
        vxl_voxels_destroy(voxels);

        const vxl_voxels_desc dense = {sizeof dense,
                                       {cases[i][0], cases[i][1], cases[i][2]},
                                       .filled = {wanted.values[0], VXL_TYPE_UINT32},
                                       .channels = (vxl_array[]){{NULL}, {wanted.values[1]}},
                                       .channel_count = 2};
        assert_ok(vxl_voxels_create(context, &dense, &voxels));
        for (size_t cell = 0; cell < wanted.cells; cell++)
            wanted.values[0][cell] = wanted.values[0][cell] ? GREY : 0;
        check_volume(voxels, &wanted);
        assert_true(described(voxels).voxel_size == 0);
        vxl_voxels_destroy(voxels);
        free_model(&wanted);
    }
}

TEST(files_with_coarse_leaves_load_as_their_octrees_do) {
    seed_random(2);
    for (uint32_t round = 0; round < 14; round++) {
        const uint32_t levels = 1 + round / 2;
        write_random_tree(scratch_path("a.svo"), levels, 5, 0.6, true);
        const vxl_level_options level = {sizeof level, round % 2 && levels > 1 ? levels - 1 : 0};
        vxl_octree *octree = NULL;
        vxl_voxels *voxels = NULL;
        assert_ok(vxl_octree_load(context, scratch_path("a.svo"), &level, &octree));
        assert_ok(vxl_voxels_load(context, scratch_path("a.svo"), &level, &voxels));
        const model wanted = model_of_octree(octree, false);
        check_volume(voxels, &wanted);
        free_model(&wanted);
        vxl_voxels_destroy(voxels);
        vxl_octree_destroy(octree);
    }
    unlink(scratch_path("a.svo"));
}

TEST(counts_take_64_bits_and_an_endless_dag_is_refused) {
    write_tree(scratch_path("a.svo"), 16, (uint32_t[8]){[0] = RED, [7] = GREY}, 1);
    vxl_voxels *voxels = NULL;
    assert_ok(vxl_voxels_load(context, scratch_path("a.svo"), NULL, &voxels));
    vxl_voxel last[2];
    assert_int_equal(vxl_voxels_read(voxels, (2ULL << 45) - 1, 2, last), 1);
    assert_memory_equal(last, (&(vxl_voxel){65535, 65535, 65535, 0, GREY}), sizeof *last);
    uint32_t values[8];
    assert_ok(
        vxl_voxels_read_dense(context, voxels, 0, (uint32_t[]){32767, 32767, 32767, 2, 2, 2}, NULL, values));
    assert_memory_equal(values, ((uint32_t[8]){[0] = RED, [7] = GREY}), sizeof values);
    /* With no array to fill, these must not go through all the cells. */
    assert_ok(vxl_voxels_read_dense(context, voxels, 0, NULL, NULL, NULL));
    assert_ok(vxl_voxels_read_sparse(context, voxels, 0, 0, vxl_voxels_count(voxels), NULL, NULL));
    vxl_voxels_destroy(voxels);

    vxl_octree *endless = endless_tree((uint32_t[8]){RED});
    assert_ok(vxl_octree_save(context, endless, scratch_path("a.svo"),
                              &(vxl_save_options){sizeof(vxl_save_options), VXL_SAVE_DAG}));
    assert_fails(vxl_voxels_load(context, scratch_path("a.svo"), NULL, &voxels), VXL_ERROR_LIMIT,
                 "coarser level");
    assert_null(voxels);
    vxl_octree_destroy(endless);
    unlink(scratch_path("a.svo"));
}

/* Saves to memory, to a file and through an octree, which must give the same bytes. Loads them if it can. */
static vxl_voxels *round_trip(vxl_context *saver, const vxl_voxels *voxels, const char *name) {
    char absent[64]; /* so any use of the disk would fail */
    snprintf(absent, sizeof absent, "no such folder/%s", name);
    void *data = NULL;
    uint64_t bytes = 0;
    assert_int_equal(vxl_voxels_save_memory(saver, voxels, absent, NULL, &data, &bytes), VXL_OK);
    vxl_octree *octree = NULL;
    assert_ok(vxl_octree_build(context, voxels, &octree));
    for (int route = 0; route < 2; route++) {
        assert_ok(route ? vxl_octree_save(context, octree, scratch_path(name), NULL)
                        : vxl_voxels_save(context, voxels, scratch_path(name), NULL));
        size_t file_bytes = 0;
        void *file = read_bytes(scratch_path(name), &file_bytes);
        assert_int_equal(bytes, file_bytes);
        assert_true(memcmp(data, file, file_bytes) == 0);
        free(file);
    }
    unlink(scratch_path(name));
    vxl_voxels *loaded = NULL;
    if (vxl_is_voxel_file(name)) {
        for (uint64_t cut = 0; cut < bytes; cut += 1 + bytes / 50)
            assert_fails(vxl_voxels_load_memory(context, data, cut, name, NULL, &loaded), VXL_ERROR_DATA,
                         name);
        assert_ok(vxl_voxels_load_memory(context, data, bytes, name, NULL, &loaded));
    }
    vxl_free(data);
    vxl_octree_destroy(octree);
    return loaded;
}

static void check_formats(uint32_t count) {
    model wanted = blank_model(70, 70, 70, true);
    vxl_voxels *voxels = random_volume(&wanted, count);
    vxl_context *small = context_on("cpu", 2, VXL_MIN_MEMORY); /* which would spill to a scratch file */
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        vxl_voxels *loaded = round_trip(small, voxels, formats[i]);
        if (!loaded)
            continue;
        const bool is_npz = strstr(formats[i], "npz");
        wanted.has_ids = strstr(formats[i], "svoz") || is_npz;
        for (size_t cell = 0; strstr(formats[i], "binvox") && cell < wanted.cells; cell++)
            wanted.values[0][cell] = wanted.values[0][cell] ? GREY : 0;
        check_volume(loaded, &wanted);
        const vxl_voxels_info info = described(loaded);
        assert_true(i == 0 || strstr(formats[i], "npy") ? info.voxel_size == 0
                                                        : info.voxel_size == 0.25 && info.origin[1] == -2);
        assert_int_equal(info.name_count, is_npz ? 1 : wanted.has_ids && count > 0 ? 3 : 0);
        for (uint32_t id = 0; !is_npz && id < info.name_count && id < 3; id++) {
            assert_int_equal(info.names[id].id, id + 1);
            assert_string_equal(info.names[id].name, ((const char *[]){"1", "two", "3"})[id]);
        }
        vxl_voxels_destroy(loaded);
    }
    vxl_context_destroy(small);
    vxl_voxels_destroy(voxels);
    free_model(&wanted);
}

TEST(every_format_has_the_same_bytes_in_memory_and_loads_again) {
    seed_random(3);
    check_formats(30000);
}

TEST(an_empty_volume_saves_in_every_format) {
    check_formats(0);
}

static vxl_voxels *voxelized(const vxl_scene *scene, const vxl_grid *grid, uint32_t solid) {
    vxl_voxels *voxels = NULL;
    assert_ok(vxl_voxelize(context, scene, grid,
                           &(vxl_shape_options){sizeof(vxl_shape_options), .solid = solid}, &voxels));
    return voxels;
}

static void add_box(vxl_scene *scene, const float low[3], const float high[3], uint32_t id) {
    triangle box[12];
    box_triangles(low, high, box);
    const vxl_mesh_desc mesh = {sizeof mesh, 36, 12, .positions = {box}, .id = id};
    assert_ok(vxl_scene_add_mesh(context, scene, &mesh));
}

TEST(an_empty_result_is_a_volume_but_no_job) {
    const vxl_grid grid = unit_grid(100, 9, 9);
    const vxl_grid_options fit = {sizeof fit, .voxel_size = 1, .bounds = (double[]){0, 0, 0, 100, 9, 9}};
    vxl_scene *scene = empty_scene();
    for (uint32_t round = 0; round < 12; round++) {
        if (round == 4 || round == 8)
            add_box(scene, (float[]){-9, 0, 0}, (float[]){-5, 4, 4}, round - 4);
        vxl_voxels *voxels = voxelized(scene, &grid, round % 4);
        const model wanted = blank_model(100, 9, 9, round >= 8);
        check_volume(voxels, &wanted);
        vxl_octree *octree = NULL;
        vxl_octree *coarse = NULL;
        assert_ok(vxl_octree_build(context, voxels, &octree));
        assert_ok(vxl_octree_coarsen(context, octree, 2, &coarse));
        assert_int_equal(info_of(coarse).node_count, 8);
        const vxl_comparison found = compared(octree, coarse);
        assert_true(found.both + found.only_a + found.only_b == 0 && found.mean_colour_difference == 0);
        assert_ok(vxl_octree_save(context, octree, scratch_path("a.svo"),
                                  &(vxl_save_options){sizeof(vxl_save_options), VXL_SAVE_DAG}));
        assert_ok(vxl_voxels_save(context, voxels, scratch_path("a.svoz"), NULL));
        vxl_voxels_destroy(voxels);
        assert_ok(vxl_voxels_load(context, scratch_path("a.svoz"),
                                  &(vxl_level_options){sizeof(vxl_level_options), 2}, &voxels));
        assert_int_equal(vxl_voxels_count(voxels), 0);
        vxl_comparison files = {sizeof files};
        assert_ok(vxl_compare_files(context, scratch_path("a.svo"), scratch_path("a.svoz"), &files));
        assert_fails(
            vxl_convert_file(context, scratch_path("a.svoz"), NULL, scratch_path("b.svo"), NULL, NULL),
            VXL_ERROR_EMPTY, "no voxel");
        const vxl_job job = {sizeof job, .scene = scene, .grid = &fit, .output = scratch_path("b.svo")};
        assert_fails(vxl_run(context, &job, NULL), VXL_ERROR_EMPTY, round < 4 ? "no triangle" : "bounds");
        vxl_octree_destroy(coarse);
        vxl_octree_destroy(octree);
        vxl_voxels_destroy(voxels);
        free_model(&wanted);
    }
    vxl_scene_destroy(scene);
    unlink(scratch_path("a.svo"));
    unlink(scratch_path("a.svoz"));
}

TEST(a_voxel_has_the_least_id_of_the_meshes_that_fill_it_alone) {
    static const uint32_t ids[] = {0, 9, 4000000000, 0, 2, 9, 0};
    const vxl_grid grid = unit_grid(140, 70, 70);
    seed_random(4);
    for (uint32_t solid = VXL_SOLID_NONE; solid <= VXL_SOLID_CENTRES; solid++) {
        vxl_scene *scene = empty_scene();
        const model wanted = blank_model(140, 70, 70, true);
        uint8_t *filled = allocate(wanted.cells, 1);
        for (size_t i = 0; i < COUNT_OF(ids); i++) {
            float box[2][3] = {{-1.3F, -1.3F, -1.3F}, {130.3F, 66.3F, 66.3F}}; /* it holds whole chunks */
            for (int axis = 0; axis < 3 && i != 1; axis++) {
                box[0][axis] = (float)random_below(grid.size[axis] - 20) + 0.3F;
                box[1][axis] = box[0][axis] + (float)(3 + random_below(30));
            }
            add_box(scene, box[0], box[1], ids[i]);
            vxl_scene *alone = box_scene(box[0], box[1]);
            vxl_voxels *voxels = voxelized(alone, &grid, solid);
            assert_ok(vxl_voxels_read_dense(context, voxels, VXL_CHANNEL_COLOUR, NULL, filled, NULL));
            for (size_t cell = 0; cell < wanted.cells; cell++) {
                wanted.values[0][cell] |= filled[cell] ? GREY : 0;
                if (filled[cell] && ids[i] - 1 < wanted.values[1][cell] - 1)
                    wanted.values[1][cell] = ids[i];
            }
            vxl_voxels_destroy(voxels);
            vxl_scene_destroy(alone);
        }
        for (size_t i = 0; i < COUNT_OF(ids); i++) {
            vxl_mesh_desc mesh = {sizeof mesh};
            assert_ok(vxl_scene_get_mesh(context, scene, i, &mesh));
            assert_int_equal(mesh.id, ids[i]);
        }
        vxl_voxels *voxels = voxelized(scene, &grid, solid);
        check_volume(voxels, &wanted);
        vxl_voxels_destroy(voxels);

        const vxl_grid_options fit = {sizeof fit, .voxel_size = 1,
                                      .bounds = (double[]){0, 0, 0, 140, 70, 70}};
        const vxl_job job = {sizeof job, .scene = scene, .grid = &fit, .output = scratch_path("a.svoz"),
                             .shape = &(vxl_shape_options){sizeof(vxl_shape_options), .solid = solid}};
        assert_ok(vxl_run(context, &job, NULL));
        assert_ok(vxl_voxels_load(context, scratch_path("a.svoz"), NULL, &voxels));
        check_volume(voxels, &wanted);
        vxl_voxels_destroy(voxels);
        unlink(scratch_path("a.svoz"));
        free(filled);
        free_model(&wanted);
        vxl_scene_destroy(scene);
    }
}

static void count_lost_ids(void *count, vxl_log_kind kind, const char *text) {
    *(int *)count += kind == VXL_LOG_WARNING && strstr(text, "no object ids");
}

TEST(ids_are_never_dropped_or_rounded_silently) {
    int warnings = 0;
    vxl_context *own = NULL;
    const vxl_context_options options = {sizeof options, 1, "cpu", count_lost_ids, .user = &warnings};
    assert_ok(vxl_context_create(&options, &own));
    vxl_scene *scene = demo_scene();
    add_box(scene, (float[]){0, 0, 0}, (float[]){1, 1, 1}, (1 << 24) + 1);
    vxl_mesh_desc mesh = {sizeof mesh};
    assert_ok(vxl_scene_get_mesh(context, scene, 0, &mesh));
    assert_int_equal(mesh.id, 0);
    const vxl_grid grid = fitted_grid(scene, 16);
    vxl_voxels *voxels = voxelized(scene, &grid, VXL_SOLID_NONE);
    const vxl_job job = {sizeof job, .scene = scene,
                         .grid = &(vxl_grid_options){sizeof(vxl_grid_options), 16},
                         .output = scratch_path("a.svo")};
    assert_ok(vxl_run(own, &job, NULL));
    assert_ok(vxl_voxels_save(own, voxels, scratch_path("a.svo"), NULL));
    assert_ok(vxl_scene_save(own, scene, scratch_path("a.vxb")));
    assert_int_equal(warnings, 3);
    assert_fails(vxl_voxels_save(context, voxels, scratch_path("a.glb"), NULL), VXL_ERROR_LIMIT,
                 "16,777,216");
    unlink(scratch_path("a.svo"));
    unlink(scratch_path("a.vxb"));
    vxl_voxels_destroy(voxels);
    vxl_scene_destroy(scene);
    vxl_context_destroy(own);
}

TEST(a_tile_loads_from_the_bytes_of_its_pack) {
#define PACK GOLDEN_DIR "/job-v1/tiles/castle.tiles/L0/0-0.svoz"
    size_t bytes = 0;
    void *data = read_bytes(PACK, &bytes);
    vxl_voxels *voxels = NULL;
    vxl_octree *octree = NULL;
    assert_ok(vxl_voxels_load_memory(context, data, bytes, "a.svoz#0", NULL, &voxels));
    free(data);
    assert_ok(vxl_octree_load(context, PACK "#0", NULL, &octree));
    const model wanted = model_of_octree(octree, info_of(octree).ids > 0);
    check_volume(voxels, &wanted);
    free_model(&wanted);
    vxl_octree_destroy(octree);
    vxl_voxels_destroy(voxels);
}

TEST(a_wrong_description_is_named) {
    static const uint32_t cell[] = {1, 2, 3};
    const vxl_array ids[] = {{NULL}, {cell}};
    const struct {
        vxl_voxels_desc desc;
        const char *words;
    } cases[] = {{{.size = {4, 0, 4}}, "a side of its size is 0"},
                 {{.size = {4, 4, 65537}}, "65,536"},
                 {{.size = {4, 4, 3}, .cell_count = 1, .cells = {cell}}, "cell 0 is at 1, 2, 3, outside"},
                 {{.size = {4, 4, 4}, .cell_count = 1}, "NULL"},
                 {{.size = {4, 4, 4}, .channel_count = 1}, "NULL"},
                 {{.size = {4, 4, 4}, .name_count = 1}, "NULL"},
                 {{.size = {4, 4, 4}, .cells = {cell}, .filled = {cell}}, "either"},
                 {{.size = {4, 4, 4}, .cells = {cell, VXL_TYPE_FLOAT}}, "VXL_TYPE_UINT32"},
                 {{.size = {4, 4, 4}, .cells = {cell, 99}}, "VXL_TYPE_UINT32"},
                 {{.size = {4, 4, 4}, .cells = {cell, .stride = 3}}, "stride"},
                 {{.size = {4, 4, 4}, .voxel_size = -1}, "placement"},
                 {{.size = {4, 4, 4}, .origin = {1}}, "placement"},
                 {{.size = {4, 4, 4}, .origin = {NAN}, .voxel_size = 1}, "placement"},
                 {{.size = {1, 1, 1},
                   .filled = {cell},
                   .channels = &(vxl_array){&(uint32_t){0xFF000000}},
                   .channel_count = 1},
                  "opaque is 127"},
                 {{.size = {1, 1, 1},
                   .filled = {cell},
                   .channels = &(vxl_array){(uint8_t[]){10, 20, 30}, VXL_TYPE_UINT8, 3},
                   .channel_count = 1},
                  "0xBBGGRR"},
                 {{.size = {4, 4, 4}, .voxel_size = 1, .metres_per_unit = -1}, "negative unit"},
                 {{.size = {4, 4, 4}, .channels = (vxl_array[40]){[39] = {cell}}, .channel_count = 40},
                  "newer library"},
                 {{.size = {4, 4, 4}, .names = &(vxl_named_id){1, 0, "a"}, .name_count = 1}, "id channel"},
                 {{.size = {4, 4, 4},
                   .channels = ids,
                   .channel_count = 2,
                   .names = &(vxl_named_id){1},
                   .name_count = 1},
                  "text"},
                 {{.size = {4, 4, 4},
                   .channels = ids,
                   .channel_count = 2,
                   .names = (vxl_named_id[]){{2, 0, "a"}, {2, 0, "b"}},
                   .name_count = 2},
                  "rise"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        vxl_voxels_desc desc = cases[i].desc;
        desc.struct_size = sizeof desc;
        vxl_voxels *voxels = (vxl_voxels *)&desc;
        assert_fails(vxl_voxels_create(context, &desc, &voxels), VXL_ERROR_ARGUMENT, cases[i].words);
        assert_null(voxels);
    }
}

TEST(a_wrong_read_or_name_is_refused) {
    const vxl_voxels_desc desc = {sizeof desc, {1, 1, 2}, .filled = {"\0\1"}};
    vxl_voxels *voxels = NULL;
    vxl_voxels *none = NULL;
    assert_ok(vxl_voxels_create(context, &desc, &voxels));
    uint32_t out[3];
    const vxl_status wrong = VXL_ERROR_ARGUMENT;
    assert_fails(vxl_voxels_read_sparse(context, voxels, VXL_CHANNEL_ID, 0, 1, NULL, out), wrong,
                 "no object ids");
    assert_fails(vxl_voxels_read_sparse(context, voxels, 0, 1, UINT64_MAX, NULL, out), wrong, "range");
    assert_fails(vxl_voxels_read_sparse(context, voxels, 0, 2, 0, NULL, out), wrong, "range");
    assert_fails(vxl_voxels_read_sparse(context, NULL, 0, 0, 0, NULL, out), wrong, "NULL");
    assert_fails(vxl_voxels_read_dense(context, voxels, 77, NULL, NULL, out), wrong, "channel 77");
    assert_fails(
        vxl_voxels_read_dense(context, voxels, 0, (uint32_t[]){0, 0, UINT32_MAX, 1, 1, 2}, NULL, out), wrong,
        "outside");
    assert_int_equal(vxl_voxels_cell(voxels, 0, 0, 0, 1), GREY);
    assert_int_equal(vxl_voxels_cell(voxels, 77, 0, 0, 1) | vxl_voxels_cell(voxels, 0, 0, 0, UINT32_MAX) |
                         vxl_voxels_cell(NULL, 0, 0, 0, 0),
                     0);
    void *data = out;
    uint64_t bytes = 0;
    assert_fails(vxl_voxels_save_memory(context, voxels, "svo", NULL, &data, &bytes), wrong, ".svoz");
    assert_null(data);
    assert_fails(vxl_voxels_save_memory(context, voxels, ".svo", NULL, &data, NULL), wrong, "NULL");
    assert_fails(vxl_voxels_load_memory(context, out, 4, ".vdb", NULL, &none), wrong, "can be read");
    assert_fails(vxl_voxels_load_memory(context, NULL, 4, ".svo", NULL, &none), wrong, "NULL");
    assert_fails(vxl_voxels_load(context, "absent.svoz", NULL, &none), VXL_ERROR_FILE, "absent.svoz");
    vxl_voxels_destroy(voxels);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cells_in_any_order_and_dense_arrays_read_back),
        cmocka_unit_test(files_with_coarse_leaves_load_as_their_octrees_do),
        cmocka_unit_test(counts_take_64_bits_and_an_endless_dag_is_refused),
        cmocka_unit_test(every_format_has_the_same_bytes_in_memory_and_loads_again),
        cmocka_unit_test(an_empty_volume_saves_in_every_format),
        cmocka_unit_test(an_empty_result_is_a_volume_but_no_job),
        cmocka_unit_test(a_voxel_has_the_least_id_of_the_meshes_that_fill_it_alone),
        cmocka_unit_test(ids_are_never_dropped_or_rounded_silently),
        cmocka_unit_test(a_tile_loads_from_the_bytes_of_its_pack),
        cmocka_unit_test(a_wrong_description_is_named),
        cmocka_unit_test(a_wrong_read_or_name_is_refused)};
    return RUN_TESTS(tests);
}
