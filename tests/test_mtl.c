/* The metallic, roughness and emission of an MTL, as its reader gives them. */
#include "import/obj/obj.h"
#include "support/support.h"

#include <stdio.h>
#include <unistd.h>

typedef struct library {
    vxl_import import;
    vxl_table names;
} library;

static const vxl_file_material *read_library(library *read, const char *text) {
    const char *path = scratch_path("a.mtl");
    write_bytes(path, text, strlen(text));
    *read = (library){{context, path, .scene = empty_scene()}};
    assert_ok(vxl_read_mtl(&read->import, path, &read->names));
    unlink(path);
    return read->import.materials.at;
}

static void free_library(library *read) {
    vxl_import_end(&read->import);
    vxl_scene_destroy(read->import.scene);
    vxl_table_free(&read->names);
}

static void assert_values(const vxl_file_material *material, const float wanted[5]) {
    assert_float_equal(material->metallic, wanted[0], 1e-3);
    assert_float_equal(material->roughness, wanted[1], 1e-3);
    for (int channel = 0; channel < 3; channel++)
        assert_float_equal(material->emission[channel], wanted[2 + channel], 1e-3);
}

TEST(values_become_those_of_gltf) {
    library read;
    const vxl_file_material *materials =
        read_library(&read, "newmtl none\nPm nan\nNs -1\nKe glow\n"
                            "newmtl pbr\nPr 0.25\nNs 30\nPm 0.75\nKe 1 0.5 0\n"
                            "newmtl phong\nNs 30\nKe 2 1 0\n"
                            "newmtl bytes\nPm 7\nKe 255\n");
    assert_values(&materials[0], (float[]){0, 1, 0, 0, 0});
    assert_values(&materials[1], (float[]){0.75F, 0.25F, 1, 0.214F, 0});
    assert_values(&materials[2], (float[]){0, 0.5F, 2, 0.428F, 0});
    assert_values(&materials[3], (float[]){1, 1, 1, 1, 1});
    free_library(&read);
}

TEST(a_bright_lamp_is_not_taken_for_a_dark_colour_in_bytes) {
    library read;
    const vxl_file_material *materials = read_library(&read, "newmtl bytes\nKe 51 0 0\nKd 200 200 200\n"
                                                             "newmtl lamp\nKe 10 5 0\n"
                                                             "newmtl short\nKe 1 1\n");
    assert_values(&materials[0], (float[]){0, 1, 0.033F, 0, 0});
    assert_values(&materials[1], (float[]){0, 1, 10, 2.14F, 0});
    assert_values(&materials[2], (float[]){0, 1, 0, 0, 0});
    free_library(&read);
}

TEST(blenders_values_are_those_that_it_had) {
    library read;
    assert_values(read_library(&read, "# Blender 4.2.0 MTL File: 'None'\nnewmtl a\nNs 360\nKe 20 0.5 0\n"),
                  (float[]){0, 0.4F, 20, 0.5F, 0});
    free_library(&read);
}

TEST(blenders_header_is_known_with_any_spaces) {
    static const struct {
        const char *comment;
        float emission;
    } headers[] = {{"# Blender3D MTL File", 0.5F},
                   {"#blender v2.5", 0.5F},
                   {"#\u00A0Blender\u00A04.2.0\u00A0MTL", 0.5F},
                   {"# Blender\xA0MTL File", 0.5F},
                   {"# Blender can open this", 0.214041F},
                   {"# Blender 3D model", 0.214041F}};
    for (size_t i = 0; i < sizeof headers / sizeof *headers; i++) {
        char text[100];
        snprintf(text, sizeof text, "%s\nnewmtl a\nKe 0.5 0 0\n", headers[i].comment);
        library read;
        assert_values(read_library(&read, text), (float[]){0, 1, headers[i].emission, 0, 0});
        free_library(&read);
    }
}

TEST(a_value_multiplies_its_map_unless_it_is_absent_or_zero) {
    library read;
    const vxl_file_material *materials =
        read_library(&read, "newmtl a\nmap_Pm -imfchan b m.png\nmap_Pr r.png\nmap_Ke e.png\nKe 0 0 0\nNs 30\n"
                            "newmtl b\nmap_Pm m.png\nmap_Pr r.png\nmap_Ke e.png\nPm 0.5\nPr 0.25\nKe 1 0 0");
    assert_values(&materials[0], (float[]){1, 1, 1, 1, 1});
    assert_values(&materials[1], (float[]){0.5F, 0.25F, 1, 0, 0});
    assert_int_equal(materials->metallic_map.channel, 'b');
    assert_int_equal(materials->roughness_map.channel, 'l');
    const vxl_image *images = read.import.images.at;
    assert_string_equal(vxl_name_of(read.import.scene, images[materials->metallic_map.image].name), "m.png");
    assert_string_equal(vxl_name_of(read.import.scene, images[materials->roughness_map.image].name), "r.png");
    assert_string_equal(vxl_name_of(read.import.scene, images[materials->emission_map.image].name), "e.png");
    free_library(&read);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_become_those_of_gltf),
        cmocka_unit_test(a_bright_lamp_is_not_taken_for_a_dark_colour_in_bytes),
        cmocka_unit_test(blenders_values_are_those_that_it_had),
        cmocka_unit_test(blenders_header_is_known_with_any_spaces),
        cmocka_unit_test(a_value_multiplies_its_map_unless_it_is_absent_or_zero)};
    return RUN_TESTS(tests);
}
