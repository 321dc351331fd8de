/* Normals, metallic, roughness and emission in the volumes of <voxelizer/volume.h>. */
#include "support/support.h"

enum {
    CHANNELS = VXL_CHANNEL_EMISSION + 1,
    UP = 0x007F00,
    DOWN = 0x008100,
    RIGHT = 0x00007F,
    LEFT = 0x000081
};

/* Makes a row of cells along x that has one further channel. */
static vxl_status make_row(uint32_t channel, vxl_array values, uint32_t count, vxl_voxels **voxels) {
    static const uint8_t filled[] = {1, 1, 1, 1};
    vxl_array channels[CHANNELS] = {{0}};
    channels[channel] = values;
    const vxl_voxels_desc desc = {
        sizeof desc, {count, 1, 1}, .filled = {filled}, .channels = channels, .channel_count = CHANNELS};
    return vxl_voxels_create(context, &desc, voxels);
}

static uint32_t stored_normal(const void *normal, uint32_t type) {
    vxl_voxels *voxels = NULL;
    assert_ok(make_row(VXL_CHANNEL_NORMAL, (vxl_array){normal, type}, 1, &voxels));
    const uint32_t value = vxl_voxels_cell(voxels, VXL_CHANNEL_NORMAL, 0, 0, 0);
    vxl_voxels_destroy(voxels);
    return value;
}

TEST(normals_are_scaled_to_unit_length) {
    assert_int_equal(stored_normal((float[]){0, -3, 4}, VXL_TYPE_FLOAT), 0x66B400);
    assert_int_equal(stored_normal((double[]){-1e300, 0, 0}, VXL_TYPE_DOUBLE), LEFT);
    assert_int_equal(stored_normal((float[]){0, 1e-30F, 0}, VXL_TYPE_FLOAT), UP);
    assert_int_equal(stored_normal((float[]){0, 0, 0}, VXL_TYPE_FLOAT), 0);
    assert_int_equal(stored_normal(&(uint32_t){0x00FF00}, VXL_TYPE_DEFAULT), DOWN);
    assert_int_equal(stored_normal(&(uint32_t){0x4A4A49}, VXL_TYPE_UINT32), 0x4A4A49);
    assert_int_equal(stored_normal(&(uint32_t){0}, VXL_TYPE_UINT32), 0);
}

TEST(a_value_that_its_channel_cannot_hold_is_named) {
    const struct {
        uint32_t channel;
        vxl_array values;
        const char *words;
    } faults[] = {
        {VXL_CHANNEL_NORMAL, {(uint32_t[]){UP, 0x008000}}, "element 1 of the normals is not three bytes"},
        {VXL_CHANNEL_NORMAL, {(uint32_t[]){0x01000000 | UP, UP}}, "element 0 of the normals"},
        {VXL_CHANNEL_NORMAL,
         {(float[]){0, 1, 0, 0, NAN, 0}, VXL_TYPE_FLOAT},
         "element 1 of the normals is not finite"},
        {VXL_CHANNEL_NORMAL, {(float[6]){0}, VXL_TYPE_FLOAT, sizeof(float)}, "stride"},
        {VXL_CHANNEL_NORMAL, {(uint8_t[6]){0}, VXL_TYPE_UINT8, 3}, "normals must be packed"},
        {VXL_CHANNEL_METALLIC,
         {(uint16_t[]){255, 256}, VXL_TYPE_UINT16},
         "element 1 of the metallic values is above 255"},
        {VXL_CHANNEL_ROUGHNESS, {(uint32_t[]){999, 0}}, "element 0 of the roughness values is above 255"},
        {VXL_CHANNEL_ROUGHNESS, {(float[]){0.5F, 1}, VXL_TYPE_FLOAT}, "VXL_TYPE_UINT8"},
        {VXL_CHANNEL_EMISSION, {(uint32_t[]){0xFFFFFF, 0x7F000000}}, "element 1 of the emission colours"},
        {VXL_CHANNEL_EMISSION,
         {(uint8_t[6]){0}, VXL_TYPE_UINT8, 3},
         "emission colours must be VXL_TYPE_UINT32"}};
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        vxl_voxels *voxels = NULL;
        assert_fails(make_row(faults[i].channel, faults[i].values, 2, &voxels), VXL_ERROR_ARGUMENT,
                     faults[i].words);
        assert_null(voxels);
    }
}

static uint32_t mean_of(uint32_t channel, uint32_t first, uint32_t second) {
    vxl_voxels *fine = NULL;
    vxl_voxels *coarse = NULL;
    assert_ok(make_row(channel, (vxl_array){(uint32_t[]){first, second, 0}}, 3, &fine));
    assert_ok(vxl_voxels_coarsen(context, fine, 1, &coarse));
    const uint32_t value = vxl_voxels_cell(coarse, channel, 0, 0, 0);
    vxl_voxels_destroy(fine);
    vxl_voxels_destroy(coarse);
    return value;
}

TEST(opposite_normals_leave_one_of_them_and_emission_is_averaged_as_light) {
    assert_int_equal(mean_of(VXL_CHANNEL_NORMAL, UP, RIGHT), 0x005A5A);
    assert_int_equal(mean_of(VXL_CHANNEL_NORMAL, DOWN, UP), UP);
    assert_int_equal(mean_of(VXL_CHANNEL_NORMAL, RIGHT, LEFT), RIGHT);
    assert_int_equal(mean_of(VXL_CHANNEL_NORMAL, 0x9A004C, 0x6600B4), 0x6600B4);
    assert_int_equal(mean_of(VXL_CHANNEL_NORMAL, 0, DOWN), DOWN);
    assert_int_equal(mean_of(VXL_CHANNEL_NORMAL, 0, 0), 0);
    assert_int_equal(mean_of(VXL_CHANNEL_METALLIC, 0, 255), 128);
    assert_int_equal(mean_of(VXL_CHANNEL_EMISSION, 0xFF0000, 0xFF00FF), 0xFF00BC);
}

/* Values that are the same over some chunks and vary in others. */
static uint32_t value_at(uint32_t channel, size_t place, size_t cells) {
    static const uint32_t normals[] = {UP, DOWN, 0x005A5A, 0x015A5A, 0x025A59, 0};
    static const uint32_t masks[CHANNELS] = {0xFFFFFF, 3, 0, 0xFF, 0x80, 0xFFFFFF};
    const uint32_t noise = place * CHANNELS > cells * channel ? (uint32_t)(place * 2654435761U >> 13) : 130;
    return channel == VXL_CHANNEL_NORMAL
               ? normals[noise % COUNT_OF(normals)]
               : (noise & masks[channel]) | (channel == VXL_CHANNEL_COLOUR ? 0x7F000000 : 0);
}

static void check_values(const vxl_voxels *voxels, const uint32_t size[3], const uint8_t *filled,
                         const vxl_array *channels) {
    const size_t cells = (size_t)size[0] * size[1] * size[2];
    const uint64_t count = vxl_voxels_count(voxels);
    uint32_t *values = allocate(cells, sizeof *values);
    uint32_t(*places)[3] = allocate(count, sizeof *places);
    for (uint32_t channel = 0; channel < CHANNELS; channel++) {
        const uint32_t *wanted = channels[channel].data;
        bool agree = true;
        assert_ok(vxl_voxels_read_dense(context, voxels, channel, NULL, NULL, values));
        for (size_t i = 0; i < cells; i++)
            agree &= values[i] == (filled[i] ? wanted[i] : 0);
        assert_ok(vxl_voxels_read_sparse(context, voxels, channel, 0, count, places[0], values));
        for (size_t i = 0; i < count; i++)
            agree &=
                values[i] == wanted[((size_t)places[i][0] * size[1] + places[i][1]) * size[2] + places[i][2]];
        assert_true(agree);
    }
    free(values);
    free(places);
}

TEST(all_channels_read_back_from_memory_and_from_a_svoz_of_several_segments) {
    const uint32_t size[3] = {330, 30, 70};
    const size_t cells = (size_t)size[0] * size[1] * size[2];
    uint8_t *filled = allocate(cells, 1);
    uint32_t *values = allocate(cells * CHANNELS, sizeof *values);
    vxl_array channels[CHANNELS];
    for (size_t i = 0; i < cells; i++)
        filled[i] = random_below(4) > 0;
    for (uint32_t channel = 0; channel < CHANNELS; channel++) {
        channels[channel] = (vxl_array){values + channel * cells};
        for (size_t i = 0; i < cells; i++)
            values[channel * cells + i] = value_at(channel, i, cells);
    }
    const vxl_voxels_desc desc = {sizeof desc,
                                  {size[0], size[1], size[2]},
                                  .filled = {filled},
                                  .channels = channels,
                                  .channel_count = CHANNELS};
    vxl_voxels *made = NULL;
    vxl_voxels *loaded = NULL;
    void *data = NULL;
    uint64_t bytes = 0;
    assert_ok(vxl_voxels_create(context, &desc, &made));
    check_values(made, size, filled, channels);
    assert_ok(vxl_voxels_save_memory(context, made, ".svoz", NULL, &data, &bytes));
    assert_ok(vxl_voxels_load_memory(context, data, bytes, ".svoz", NULL, &loaded));
    check_values(loaded, size, filled, channels);
    vxl_free(data);
    vxl_voxels_destroy(made);
    vxl_voxels_destroy(loaded);
    free(filled);
    free(values);
}

TEST(an_empty_volume_keeps_its_channels) {
    const vxl_array channels[CHANNELS] = {
        [VXL_CHANNEL_NORMAL] = {&(uint32_t){UP}}, [VXL_CHANNEL_EMISSION] = {&(uint32_t){0}}};
    const vxl_voxels_desc desc = {sizeof desc, {1, 1, 1}, .channels = channels, .channel_count = CHANNELS};
    vxl_voxels *made = NULL;
    vxl_voxels *loaded = NULL;
    assert_ok(vxl_voxels_create(context, &desc, &made));
    static const char *const names[] = {".npz", ".ply", ".vdb", ".svoz"};
    void *data = NULL;
    uint64_t bytes = 0;
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        vxl_free(data);
        assert_ok(vxl_voxels_save_memory(context, made, names[i], NULL, &data, &bytes));
    }
    assert_ok(vxl_voxels_load_memory(context, data, bytes, ".svoz", NULL, &loaded));
    vxl_voxels_info info = {sizeof info};
    assert_ok(vxl_voxels_get_info(context, loaded, &info));
    assert_int_equal(info.channels,
                     1 << VXL_CHANNEL_COLOUR | 1 << VXL_CHANNEL_NORMAL | 1 << VXL_CHANNEL_EMISSION);
    vxl_free(data);
    vxl_voxels_destroy(made);
    vxl_voxels_destroy(loaded);
}

TEST(coverage_and_distances_are_checked_and_kept_with_their_band) {
    vxl_array channels[VXL_CHANNEL_DISTANCE + 1] = {
        [VXL_CHANNEL_COVERAGE] = {(float[]){0.25F, 1}},
        [VXL_CHANNEL_DISTANCE] = {(double[]){0.5, -2}, VXL_TYPE_DOUBLE}};
    vxl_voxels_desc desc = {sizeof desc,
                            {2, 1, 1},
                            .filled = {(uint8_t[]){1, 1}},
                            .channels = channels,
                            .channel_count = COUNT_OF(channels),
                            .band = 3};
    vxl_voxels *voxels = NULL;
    assert_ok(vxl_voxels_create(context, &desc, &voxels));
    assert_int_equal(vxl_voxels_cell(voxels, VXL_CHANNEL_COVERAGE, 0, 0, 0), 0x3E800000);
    assert_int_equal(vxl_voxels_cell(voxels, VXL_CHANNEL_DISTANCE, 1, 0, 0), 0xC0000000);
    vxl_voxels_info info = {sizeof info};
    assert_ok(vxl_voxels_get_info(context, voxels, &info));
    assert_true(info.band == 3);
    vxl_voxels_destroy(voxels);

    const struct {
        vxl_array coverage, distance;
        double band;
        const char *words;
    } faults[] = {
        {{(float[]){0, 1.5F}}, {0}, 0, "element 1 of the coverage values is not from 0 to 1"},
        {{0}, {(float[]){NAN, 0}}, 0, "element 0 of the distances is not finite"},
        {{0}, {(double[]){0, 1e300}, VXL_TYPE_DOUBLE}, 0, "element 1 of the distances is not finite"},
        {{(uint8_t[]){0, 1}, VXL_TYPE_UINT8}, {0}, 0, "VXL_TYPE_FLOAT"},
        {{0}, {(float[]){0, 0}}, -1, "the band must be 0 or more"},
        {{0}, {0}, 3, "needs the distance channel"}};
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        channels[VXL_CHANNEL_COVERAGE] = faults[i].coverage;
        channels[VXL_CHANNEL_DISTANCE] = faults[i].distance;
        desc.band = faults[i].band;
        assert_int_equal(vxl_voxels_create(context, &desc, &voxels), VXL_ERROR_ARGUMENT);
        assert_non_null(strstr(vxl_message(context), faults[i].words));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(normals_are_scaled_to_unit_length),
        cmocka_unit_test(a_value_that_its_channel_cannot_hold_is_named),
        cmocka_unit_test(opposite_normals_leave_one_of_them_and_emission_is_averaged_as_light),
        cmocka_unit_test(all_channels_read_back_from_memory_and_from_a_svoz_of_several_segments),
        cmocka_unit_test(coverage_and_distances_are_checked_and_kept_with_their_band),
        cmocka_unit_test(an_empty_volume_keeps_its_channels)};
    return RUN_TESTS(tests);
}
