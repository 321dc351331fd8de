#include "fuzz.h"

typedef struct visit {
    const vxl_octree *octree;
    vxl_octree_info info;
    uint32_t leaves_left;
    bool names_every_id;
} visit;

static bool check_leaf(void *user, const vxl_leaf *leaf) {
    visit *walk = user;
    const uint32_t *cell = leaf->cell;
    for (int axis = 0; axis < 3; axis++)
        REQUIRE(cell[axis] + leaf->side <= walk->info.size[axis]);
    REQUIRE(vxl_octree_cell(walk->octree, cell[0], cell[1], cell[2]) == leaf->colour);
    const uint32_t id = vxl_octree_id(walk->octree, cell[0], cell[1], cell[2]);
    REQUIRE(id == 0 || !walk->names_every_id || vxl_octree_id_name(walk->octree, id));
    return --walk->leaves_left > 0;
}

static void check_round_trip(const vxl_octree *octree, const char *original, const char *copy) {
    vxl_comparison found = {sizeof found};
    if (!succeeded(vxl_octree_save(context, octree, copy, NULL)))
        return;
    const vxl_status status = vxl_compare_files(context, original, copy, &found);
    REQUIRE(status == VXL_CANCELLED ||
            (status == VXL_OK && found.only_a + found.only_b + found.changed == 0));
}

static void use(const vxl_octree *octree, const char *path, uint32_t choice) {
    static const char *const exports[] = {"copy.vox", "copy.binvox", "copy.npz",  "copy.vdb",
                                          "copy.ply", "copy.glb",    "copy.nrrd", "copy.vti"};
    visit walk = {octree, {sizeof walk.info}, 100, strstr(path, ".svoz")};
    REQUIRE(vxl_octree_get_info(context, octree, &walk.info) == VXL_OK);
    vxl_octree_iterate(octree, check_leaf, &walk);
    vxl_octree_raycast(octree, (double[]){-1, 0.5, 0.3}, (double[]){1, 0.7, 0.4}, &(vxl_hit){0});
    if (choice % 4 == 0)
        check_round_trip(octree, path, choice % 8 ? "copy.svoz" : "copy.svo");
    if (choice % 4 == 1) {
        const vxl_level_options level = {sizeof level,
                                         1 + choice / 4 % (walk.info.levels < 4 ? walk.info.levels : 4)};
        succeeded(vxl_convert_file(context, path, &level, exports[choice / 4 % 8], NULL, NULL));
    }
}

static void load(const char *path, uint32_t choice) {
    vxl_octree *octree = NULL;
    const vxl_level_options bounded = {sizeof bounded, .max_bytes = 64 << 20};
    const vxl_status status = vxl_octree_load(context, path, &bounded, &octree);
    if (succeeded(status))
        use(octree, path, choice);
    else
        REQUIRE(!octree && (status == VXL_CANCELLED || strstr(vxl_message(context), "/input.")));
    vxl_octree_destroy(octree);
}

/* An octree drops the shading channels, so a file goes through a volume too. */
static void check_channels(const char *path) {
    vxl_octree_info info = {sizeof info};
    vxl_comparison found = {sizeof found};
    if (!succeeded(vxl_describe_file(context, path, &info)) || info.channels >> VXL_CHANNEL_NORMAL == 0 ||
        !succeeded(vxl_convert_file(context, path, NULL, "copy.svoz", NULL, NULL)))
        return;
    const vxl_status status = vxl_compare_files(context, path, "copy.svoz", &found);
    REQUIRE(status == VXL_CANCELLED || (status == VXL_OK && found.channels_b == info.channels &&
                                        found.only_a + found.only_b + found.changed == 0));
}

void try_voxel_file(const char *path, uint32_t choice) {
    load(path, choice);
    if (strstr(path, ".svoz") || strstr(path, ".n"))
        check_channels(path);
    if (strstr(path, ".svoz"))
        load(choice % 3 ? "svoz/input.svoz#0" : "svoz/input.svoz#1", choice);
}

void try_blocks(const char *path, uint32_t choice) {
    const vxl_save_options save = {sizeof save, choice % 2 ? VXL_SAVE_DITHER : 0, .blocks = path};
    succeeded(vxl_convert_file(context, "svo/house.svo", NULL, "copy.schem", &save, NULL));
}
