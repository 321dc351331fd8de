/* Transparency and cut-outs, on meshes from memory. */
#include "support/sheets.h"

enum { SIDE = 128, CELLS = 24 };
enum { MOST_MISSED = 6 }; /* texels, which is about what one sample stands for */

static void add_pane(vxl_scene *scene, float depth, vxl_mesh_desc mesh) {
    add_sheet(scene, (float[]){0, 0, depth}, (float[]){1, 0, 0}, (float[]){0, 1, 0}, mesh);
}

static uint32_t texture_of(vxl_scene *scene, uint32_t side, const void *pixels, vxl_alpha_mode alpha) {
    const vxl_texture_desc image = {sizeof image, .width = side, .height = side, .pixels = pixels,
                                    .alpha_mode = alpha};
    uint32_t texture = 0;
    assert_ok(vxl_scene_add_texture(context, scene, &image, &texture));
    return texture;
}

/* Its mean colour, so that no pane hides another. */
static uint32_t only_voxel(vxl_scene *scene) {
    const vxl_grid grid = unit_grid(1, 1, 1);
    const voxel_array voxels =
        list_voxels(volume_with(context, scene, &grid, (vxl_shape_options){.colour = VXL_COLOUR_MEAN}));
    const uint32_t colour = voxels.at[0].colour;
    free(voxels.at);
    vxl_scene_destroy(scene);
    return colour;
}

TEST(colour_is_weighted_by_alpha_and_alpha_by_area) {
    vxl_scene *scene = empty_scene();
    add_pane(scene, 0.25F, (vxl_mesh_desc){.colour = (float[]){1, 0, 0}});
    add_pane(scene, 0.5F, (vxl_mesh_desc){.colour = (float[]){0, 0, 1}, .transparency = 0.75F});
    add_pane(scene, 0.75F, (vxl_mesh_desc){.colour = (float[]){0, 1, 0}, .transparency = 1});
    const uint32_t colour = only_voxel(scene);
    assert_colour(colour | 0x7F000000U, 231, 0, 124, 1); /* 0.8 and 0.2 in linear light */
    assert_int_equal(colour >> 24, 79);                  /* 0.625 */
}

TEST(a_cut_out_counts_for_the_area_that_is_left) {
    static uint8_t pixels[SIDE * SIDE][4];
    for (int i = 0; i < SIDE * SIDE; i += 4)
        memcpy(pixels[i], (uint8_t[]){0, 0, 255, 200}, 4);
    for (int as_mask = 0; as_mask < 2; as_mask++) {
        vxl_scene *scene = empty_scene();
        const uint32_t texture = texture_of(scene, SIDE, pixels, VXL_ALPHA_CUT_OUT);
        add_pane(scene, 0.25F, (vxl_mesh_desc){.colour = (float[]){1, 0, 0}});
        add_pane(scene, 0.5F,
                 as_mask ? (vxl_mesh_desc){.colour = (float[]){0, 0, 1}, .mask = texture}
                         : (vxl_mesh_desc){.texture = texture});
        const uint32_t colour = only_voxel(scene);
        assert_colour(colour, 231, 0, 124, 1);
    }
}

TEST(vertex_alphas_blend_or_meet_a_cutoff) {
    for (int cuts = 0; cuts < 2; cuts++) {
        vxl_scene *scene = empty_scene();
        add_pane(scene, 0.5F,
                 (vxl_mesh_desc){.alphas = {(uint8_t[]){102, 102, 102, 102}, VXL_TYPE_UINT8},
                                 .alpha_cutoff = cuts ? 0.4F : 0});
        assert_int_equal(only_voxel(scene) >> 24, cuts ? 127 : 51);
    }
}

/* A few green discs on black that is cut away. */
static void draw_discs(uint8_t pixels[SIDE][SIDE][4]) {
    memset(pixels, 0, sizeof(uint8_t[SIDE][SIDE][4]));
    for (int disc = 0; disc < 6; disc++) {
        const double centre[2] = {random_between(0, SIDE), random_between(0, SIDE)};
        const double radius = random_between(1, 20);
        for (int y = 0; y < SIDE; y++) {
            for (int x = 0; x < SIDE; x++) {
                if (hypot(x - centre[0], y - centre[1]) < radius)
                    memcpy(pixels[y][x], (uint8_t[]){0, 255, 0, 255}, 4);
            }
        }
    }
}

typedef struct tilted_quad {
    float corner[3], across[3], down[3];
} tilted_quad;

/* For each cell, how many kept texels have their centre in it, and whether one is near. */
static void find_kept(uint8_t pixels[SIDE][SIDE][4], const tilted_quad *quad, int within[CELLS][CELLS][CELLS],
                      bool near[CELLS][CELLS][CELLS]) {
    for (int i = 0; i < SIDE * SIDE * 27; i++) {
        const int texel = i / 27;
        const int steps[3] = {i % 3 - 1, i / 3 % 3 - 1, i / 9 % 3 - 1};
        const int x = texel % SIDE;
        const int y = texel / SIDE;
        int cell[3];
        for (int axis = 0; axis < 3; axis++)
            cell[axis] = (int)(quad->corner[axis] +
                               ((x + 0.5) * quad->across[axis] + (y + 0.5) * quad->down[axis]) / SIDE +
                               0.9 * steps[axis]);
        near[cell[0]][cell[1]][cell[2]] |= pixels[y][x][3] != 0;
        within[cell[0]][cell[1]][cell[2]] += pixels[y][x][3] && i % 27 == 13;
    }
}

TEST(a_tilted_cut_out_fills_the_cells_that_have_surface_left_in_any_regions) {
    seed_random(12);
    vxl_context *limited = limited_context(2048, 0);
    for (int round = 0; round < 12; round++) {
        static uint8_t pixels[SIDE][SIDE][4];
        static int within[CELLS][CELLS][CELLS];
        static bool near[CELLS][CELLS][CELLS];
        memset(within, 0, sizeof within);
        memset(near, 0, sizeof near);
        tilted_quad quad;
        for (int axis = 0; axis < 3; axis++) {
            quad.across[axis] = axis == round % 3 ? 14 : (float)random_between(-6, 6);
            quad.down[axis] = axis == (round + 1) % 3 ? 14 : (float)random_between(-6, 6);
            quad.corner[axis] = (CELLS - quad.across[axis] - quad.down[axis]) / 2 + 0.1F;
        }
        draw_discs(pixels);
        find_kept(pixels, &quad, within, near);
        vxl_scene *scene = empty_scene();
        add_sheet(scene, quad.corner, quad.across, quad.down,
                  (vxl_mesh_desc){.texture = texture_of(scene, SIDE, pixels, VXL_ALPHA_CUT_OUT)});
        const vxl_grid grid = unit_grid(CELLS, CELLS, CELLS);
        vxl_octree *whole = octree_of(context, scene, &grid);
        vxl_octree *in_regions = octree_of(limited, scene, &grid);
        assert_same_nodes(whole, in_regions);
        for (uint32_t i = 0; i < CELLS * CELLS * CELLS; i++) {
            const uint32_t x = i % CELLS;
            const uint32_t y = i / CELLS % CELLS;
            const uint32_t z = i / CELLS / CELLS;
            const uint32_t colour = vxl_octree_cell(whole, x, y, z);
            assert_true(colour ? colour == 0x7F00FF00U && near[x][y][z] : within[x][y][z] < MOST_MISSED);
        }
        vxl_octree_destroy(whole);
        vxl_octree_destroy(in_regions);
        vxl_scene_destroy(scene);
    }
    vxl_context_destroy(limited);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(colour_is_weighted_by_alpha_and_alpha_by_area),
        cmocka_unit_test(a_cut_out_counts_for_the_area_that_is_left),
        cmocka_unit_test(vertex_alphas_blend_or_meet_a_cutoff),
        cmocka_unit_test(a_tilted_cut_out_fills_the_cells_that_have_surface_left_in_any_regions)};
    return RUN_TESTS(tests);
}
