/* The deindexer, against a search through all earlier vertices. */
#include "support/support.h"

enum { CORNERS = 5000 };

typedef struct vertex {
    uint8_t bytes[12 + 3 + 1];
} vertex;

static void check_random_corners(uint32_t position_count, uint32_t distinct_values, bool in_place) {
    float(*positions)[4] = allocate(position_count, sizeof *positions);
    uint8_t colours[7][3] = {{0}};
    static uint8_t flags[CORNERS];
    static uint32_t position_indices[CORNERS];
    static uint32_t colour_indices[CORNERS];
    static vertex wanted[CORNERS];
    for (uint32_t i = 0; i < 4 * position_count; i++)
        positions[i / 4][i % 4] = (float)random_below(i % 4 == 3 ? 1000 : distinct_values);
    for (int i = 0; i < 7; i++)
        colours[i][2] = (uint8_t)(i % 3);
    for (int i = 0; i < CORNERS; i++) {
        position_indices[i] = random_below(position_count);
        colour_indices[i] = random_below(7);
        flags[i] = random_below(50) == 0;
        memcpy(wanted[i].bytes, positions[position_indices[i]], 12);
        memcpy(wanted[i].bytes + 12, colours[colour_indices[i]], 3);
        wanted[i].bytes[15] = in_place ? 0 : flags[i];
    }
    static const uint32_t zeros[CORNERS];
    const vxl_attribute attributes[] = {
        {sizeof(vxl_attribute), position_count, 12, 16, positions, position_indices},
        {sizeof(vxl_attribute), 7, 3, 0, colours, colour_indices},
        {sizeof(vxl_attribute), CORNERS, 1, 0, in_place ? (const void *)zeros : flags,
         in_place ? zeros : NULL}};
    static uint32_t apart[CORNERS];
    uint32_t *indices = in_place ? position_indices : apart;
    vertex *vertices = allocate(CORNERS - 1, sizeof *vertices);
    uint32_t count = 0;
    assert_ok(vxl_deindex(context, attributes, 3, CORNERS, vertices, indices, &count));

    uint32_t seen = 0;
    for (int i = 0; i < CORNERS; i++) {
        uint32_t first = 0;
        while (first < seen && memcmp(&vertices[first], &wanted[i], sizeof(vertex)) != 0)
            first++;
        seen += first == seen;
        assert_int_equal(indices[i], first);
        assert_memory_equal(&vertices[first], &wanted[i], sizeof(vertex));
    }
    assert_int_equal(count, seen);
    free(positions);
    free(vertices);
}

TEST(equal_corners_share_a_vertex_in_order_of_first_use) {
    seed_random(4);
    for (int in_place = 0; in_place < 2; in_place++) {
        check_random_corners(5, 2, in_place);
        check_random_corners(300, 4, in_place);
        check_random_corners(40000, 6, in_place);
        check_random_corners(40000, 1000, in_place);
    }
}

TEST(values_one_bit_apart_stay_apart) {
    const float values[] = {1, nextafterf(1, 2), 0.0F, -0.0F, 1};
    const vxl_attribute attribute = {sizeof attribute, 5, sizeof(float), .values = values};
    float vertices[5];
    uint32_t indices[5];
    uint32_t count = 0;
    assert_ok(vxl_deindex(context, &attribute, 1, 5, vertices, indices, &count));
    assert_memory_equal(indices, ((uint32_t[]){0, 1, 2, 3, 0}), sizeof indices);
    assert_ok(vxl_deindex(context, &attribute, 1, 0, vertices, indices, &count));
    assert_int_equal(count, 0);
}

TEST(wrong_arguments_are_refused) {
    float values[2] = {0};
    float vertices[3];
    uint32_t indices[3] = {0, 1, 2};
    uint32_t count = 0;
    vxl_attribute attribute = {sizeof attribute, 2, sizeof(float), 0, values, indices};
    assert_fails(vxl_deindex(context, &attribute, 1, 3, vertices, indices, &count), VXL_ERROR_ARGUMENT,
                 "value 2");
    assert_fails(vxl_deindex(context, &attribute, 0, 3, vertices, indices, &count), VXL_ERROR_ARGUMENT,
                 "1 to 16");
    attribute.stride = 1;
    assert_fails(vxl_deindex(context, &attribute, 1, 2, vertices, indices, &count), VXL_ERROR_ARGUMENT,
                 "stride");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(equal_corners_share_a_vertex_in_order_of_first_use),
                                       cmocka_unit_test(values_one_bit_apart_stay_apart),
                                       cmocka_unit_test(wrong_arguments_are_refused)};
    return RUN_TESTS(tests);
}
