/* A volume from your own cells, to a file's bytes and back, then read as a dense array and hit by a ray. */
#include <stdio.h>
#include <voxelizer/volume.h>

enum { WIDTH = 4, HEIGHT = 2 };

static vxl_status create(vxl_context *context, vxl_voxels **voxels) {
    static const uint32_t cells[][3] = {{2, 1, 0}, {1, 0, 0}, {3, 0, 0}, {2, 0, 0}};
    static const uint32_t colours[] = {0x0000FF, 0x808080, 0x808080, 0x808080};
    static const uint8_t ids[] = {7, 3, 3, 3};
    static const vxl_named_id names[] = {{.id = 3, .name = "floor"}, {.id = 7, .name = "post"}};
    const vxl_array channels[] = {
        [VXL_CHANNEL_COLOUR] = {.data = colours}, [VXL_CHANNEL_ID] = {.data = ids, .type = VXL_TYPE_UINT8}};
    const vxl_voxels_desc desc = {.struct_size = sizeof desc,
                                  .size = {WIDTH, HEIGHT, 1},
                                  .cell_count = 4,
                                  .cells = {.data = cells},
                                  .channels = channels,
                                  .channel_count = 2,
                                  .names = names,
                                  .name_count = 2};
    return vxl_voxels_create(context, &desc, voxels);
}

static bool show(vxl_context *context, const vxl_voxels *voxels) {
    vxl_voxels_info info = {.struct_size = sizeof info};
    uint32_t ids[WIDTH][HEIGHT];
    if (vxl_voxels_get_info(context, voxels, &info) != VXL_OK ||
        vxl_voxels_read_dense(context, voxels, VXL_CHANNEL_ID, NULL, NULL, &ids[0][0]) != VXL_OK)
        return false;
    printf("%llu voxels, of which id %u is the %s\n", (unsigned long long)info.voxels, info.names[1].id,
           info.names[1].name);
    for (int y = HEIGHT - 1; y >= 0; y--) {
        for (int x = 0; x < WIDTH; x++)
            putchar(ids[x][y] ? '0' + (int)ids[x][y] : '.');
        putchar('\n');
    }
    vxl_hit hit;
    if (vxl_voxels_raycast(voxels, (double[]){2.5, 10, 0.5}, (double[]){0, -1, 0}, 20, &hit)) {
        const uint32_t id = vxl_voxels_cell(voxels, VXL_CHANNEL_ID, hit.cell[0], hit.cell[1], hit.cell[2]);
        printf("hit the %s at %.1f\n", id == 7 ? "post" : "floor", hit.distance);
    }
    return true;
}

int main(void) {
    vxl_context *context = NULL;
    vxl_voxels *made = NULL;
    vxl_voxels *loaded = NULL;
    void *data = NULL;
    uint64_t bytes = 0;
    const bool done = vxl_context_create(NULL, &context) == VXL_OK && create(context, &made) == VXL_OK &&
                      vxl_voxels_save_memory(context, made, ".svoz", NULL, &data, &bytes) == VXL_OK &&
                      vxl_voxels_load_memory(context, data, bytes, ".svoz", NULL, &loaded) == VXL_OK &&
                      show(context, loaded);
    if (!done)
        fprintf(stderr, "%s\n", vxl_message(context));
    vxl_free(data);
    vxl_voxels_destroy(loaded);
    vxl_voxels_destroy(made);
    vxl_context_destroy(context);
    return done ? 0 : 1;
}
