#include "fuzz.h"

#include <ftw.h>
#include <glob.h>

static void run(const char *job, vxl_batch_options options) {
    options.struct_size = sizeof options;
    vxl_batch_report report = {sizeof report};
    succeeded(vxl_run_batch(context, job, &options, &report));
}

static int remove_entry(const char *path, __attribute__((unused)) const struct stat *facts,
                        __attribute__((unused)) int kind, __attribute__((unused)) struct FTW *place) {
    return remove(path);
}

static void remove_results(void) {
    nftw("out", remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

void try_job(const char *path, uint32_t choice) {
    confine_to("job/../out");
    run(path, (vxl_batch_options){.shard_count = choice % 4 == 0 ? 2 : 0});
    confine_to(NULL);
    remove_results();
}

void try_keep_list(__attribute__((unused)) const char *path, __attribute__((unused)) uint32_t choice) {
    run("listed.json", (vxl_batch_options){0});
    remove_results();
}

void try_tileset(const char *path, __attribute__((unused)) uint32_t choice) {
    vxl_tileset *tileset = NULL;
    if (!succeeded(vxl_tileset_load(context, path, &tileset)))
        return;
    vxl_tileset_info info = {sizeof info};
    REQUIRE(vxl_tileset_get_info(context, tileset, &info) == VXL_OK);
    for (uint32_t number = 0, count = 1; number < count; number++) {
        vxl_tile_info tile = {sizeof tile};
        REQUIRE(vxl_tileset_get_tile(context, tileset, number, &tile) == VXL_OK);
        REQUIRE(tile.first_child == count && !tile.path == (tile.content == VXL_TILE_EMPTY));
        count += tile.child_count;
        vxl_octree *octree = NULL;
        if (tile.content == VXL_TILE_VOXELS && number < 3)
            succeeded(vxl_octree_load(context, tile.path, NULL, &octree));
        vxl_octree_destroy(octree);
    }
    vxl_tileset_destroy(tileset);
    succeeded(vxl_describe_tileset(context, path, &info));
}

static size_t read_file(const char *path, uint8_t *data, size_t room) {
    FILE *file = fopen(path, "rb");
    REQUIRE(file);
    const size_t bytes = fread(data, 1, room, file);
    fclose(file);
    return bytes;
}

/* Finishing changes only the hierarchy, which this job may always replace, so putting the one record back is
 * enough. */
void try_record(const char *path, __attribute__((unused)) uint32_t choice) {
    static uint8_t input[1 << 16];
    static uint8_t original[1 << 16];
    static glob_t records;
    REQUIRE(records.gl_pathc > 0 || glob("kept/.voxelizer/.[0-9a-f]*", 0, NULL, &records) == 0);
    const size_t bytes = read_file(path, input, sizeof input);
    if (bytes == 0)
        return;
    const char *replaced = records.gl_pathv[*input % records.gl_pathc];
    const size_t original_bytes = read_file(replaced, original, sizeof original);
    write_file(replaced, input + 1, bytes - 1);
    run("kept.json", (vxl_batch_options){.flags = VXL_BATCH_FINISH});
    write_file(replaced, original, original_bytes);
}
