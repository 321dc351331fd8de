/* What an FBX gives the readers' callers, but no voxel shows: metallic, roughness and emission. */
#include "support/imports.h"

#include <stdio.h>

#define P(name, values) "P: \"" name "\", \"\", \"\", \"\"," values "\n"
#define MAX(name, values) P("3dsMax|Parameters|" name, values)

/* A triangle with one material, which has a texture on the property `textured`. */
static vxl_import read_material(const char *creator, const char *properties, const char *textured) {
    static char text[4096];
    snprintf(text, sizeof text,
             "FBXHeaderExtension: { FBXVersion: 7400 Creator: \"%s\" }\n"
             "Objects: {\n"
             "Model: 1, \"Model::a\", \"Mesh\" {}\n"
             "Geometry: 2, \"Geometry::a\", \"Mesh\" {\n"
             "Vertices: *9 { a: 0,0,0,1,0,0,0,1,0 } PolygonVertexIndex: *3 { a: 0,1,-3 } }\n"
             "Material: 3, \"Material::a\", \"\" { Properties70: {\n%s} }\n"
             "Texture: 4, \"Texture::a\", \"\" { RelativeFilename: \"map.png\" }\n"
             "}\n"
             "Connections: { C: \"OO\",1,0 C: \"OO\",2,1 C: \"OO\",3,1 C: \"OP\",4,3,\"%s\" }\n",
             creator, properties, textured);
    return import_from_memory("a.fbx", text, strlen(text), false);
}

TEST(each_shader_gives_the_values_of_gltf) {
    static const struct {
        const char *creator, *properties;
        float metallic, roughness, emission[3];
    } cases[] = {{"", "", 0, 1},
                 {"",
                  P("ShininessExponent", "30") P("EmissiveColor", "1,0.5,0") P("EmissiveFactor", "2"),
                  0,
                  0.5F,
                  {2, 0.428F}},
                 {"Blender",
                  P("Shininess", "36") P("ReflectionFactor", "0.75") P("EmissiveColor", "1,0.5,0"),
                  0.75F,
                  0.4F,
                  {1, 0.5F}},
                 {"Maya",
                  P("Maya|baseColor", "1,1,1") P("Maya|metalness", "0.75") P("Maya|specularRoughness", "0.25")
                      P("Maya|emissionColor", "1,1,0") P("Maya|emission", "3"),
                  0.75F,
                  0.25F,
                  {3, 3}},
                 {"Maya",
                  P("Maya|baseMetalness", "0.75") P("Maya|specularRoughness", "0.25")
                      P("Maya|emissionColor", "1,1,0") P("Maya|emissionLuminance", "500"),
                  0.75F,
                  0.25F,
                  {0.5F, 0.5F}},
                 {"Maya",
                  P("Maya|base_color", "1,1,1") P("Maya|metallic", "0.75") P("Maya|roughness", "0.25")
                      P("Maya|emissive", "0,0,1") P("Maya|emissive_intensity", "2"),
                  0.75F,
                  0.25F,
                  {0, 0, 2}},
                 {"",
                  MAX("base_color", "1,1,1,1") MAX("metalness", "0.75") MAX("roughness", "0.25")
                      MAX("roughness_inv", "1") MAX("emit_color", "1,0,0,1") MAX("emission", "0.5"),
                  0.75F,
                  0.75F,
                  {0.5F}},
                 {"",
                  MAX("base_metalness", "0.75") MAX("specular_roughness", "0.25")
                      MAX("emission_color", "1,0,0,1") MAX("emission_weight", "0.5")
                          MAX("emission_luminance", "6000"),
                  0.75F,
                  0.25F,
                  {3}},
                 {"",
                  P("3dsMax|main|alphaMode", "1") P("3dsMax|main|metalness", "0.75")
                      P("3dsMax|main|roughness", "0.25") P("3dsMax|main|emissionColor", "0,1,0,1"),
                  0.75F,
                  0.25F,
                  {0, 1}},
                 {"", P("3dsMax|main|glossiness", "0.25") P("3dsMax|main|useGlossiness", "1"), 0, 0.75F},
                 {"",
                  P("3dsMax|main|metalness", "0.75") P("3dsMax|main|roughness", "0.25")
                      P("3dsMax|main|useGlossiness", "2"),
                  0.75F, 0.25F}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        vxl_import import = read_material(cases[i].creator, cases[i].properties, "Bump");
        const vxl_file_material *material = import.materials.at;
        assert_float_equal(material->metallic, cases[i].metallic, 1e-3);
        assert_float_equal(material->roughness, cases[i].roughness, 1e-3);
        for (int channel = 0; channel < 3; channel++)
            assert_float_equal(material->emission[channel], cases[i].emission[channel], 1e-3);
        end_import(&import);
    }
}

#define WHITE_WITHOUT_GLOW MAX("base_color", "1,1,1,1") MAX("emit_color", "0,0,0,1")
#define PHYSICAL WHITE_WITHOUT_GLOW MAX("metalness", "0.5") MAX("roughness", "0.5")

TEST(a_texture_replaces_its_value_and_is_not_decoded) {
    vxl_import import = read_material("", PHYSICAL, "3dsMax|Parameters|metalness_map");
    assert_true(import.materials.at->metallic == 1 && import.materials.at->roughness == 0.5F);
    assert_string_equal(
        vxl_name_of(import.scene, import.images.at[import.materials.at->metallic_map.image].name), "map.png");
    assert_int_equal(import.scene->textures.count, 0);
    end_import(&import);

    import = read_material("", PHYSICAL MAX("emission", "2"), "3dsMax|Parameters|emit_color_map");
    assert_true(import.materials.at->emission_map.image == 0 && import.materials.at->emission[1] == 2);
    end_import(&import);
}

TEST(a_texture_may_be_a_glossiness_or_switched_off) {
    vxl_import import =
        read_material("", PHYSICAL MAX("roughness_inv", "1"), "3dsMax|Parameters|roughness_map");
    const vxl_map *map = &import.materials.at->roughness_map;
    assert_true(map->image == 0 && map->base == 1 && map->gain == -1);
    end_import(&import);

    import = read_material("", PHYSICAL MAX("metalness_map_on", "0"), "3dsMax|Parameters|metalness_map");
    assert_true(import.materials.at->metallic_map.image == VXL_ABSENT &&
                import.materials.at->metallic == 0.5F);
    end_import(&import);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_shader_gives_the_values_of_gltf),
                                       cmocka_unit_test(a_texture_replaces_its_value_and_is_not_decoded),
                                       cmocka_unit_test(a_texture_may_be_a_glossiness_or_switched_off)};
    return RUN_TESTS(tests);
}
