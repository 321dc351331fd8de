/* Metallic, roughness and emission from COLLADA and 3MF. Those of MTL, glTF and FBX have their own tests. */
#include "support/imports.h"

static const char collada[] =
    "<COLLADA version='1.4.1'><library_effects><effect id='e'><profile_COMMON><technique sid='t'><phong>"
    "<emission><color>1 0.5 0 1</color></emission><shininess><float>30</float></shininess>"
    "</phong></technique></profile_COMMON></effect></library_effects>"
    "<library_materials><material id='m'><instance_effect url='#e'/></material></library_materials>"
    "<library_geometries><geometry id='g'><mesh><source id='p'>"
    "<float_array id='f' count='9'>0 0 0 1 0 0 0 1 0</float_array><technique_common>"
    "<accessor source='#f' count='3' stride='3'><param name='X'/><param name='Y'/><param "
    "name='Z'/></accessor>"
    "</technique_common></source><vertices id='v'><input semantic='POSITION' source='#p'/></vertices>"
    "<triangles count='1' material='m'><input semantic='VERTEX' source='#v' offset='0'/><p>0 1 "
    "2</p></triangles>"
    "</mesh></geometry></library_geometries><library_visual_scenes><visual_scene id='s'><node>"
    "<instance_geometry url='#g'/></node></visual_scene></library_visual_scenes>"
    "<scene><instance_visual_scene url='#s'/></scene></COLLADA>";

TEST(collada_has_its_emission_and_the_roughness_of_its_highlight) {
    vxl_import import = import_from_memory("a.dae", collada, strlen(collada), false);
    const vxl_file_material *material = import.materials.at;
    assert_true(material->metallic == 0);
    assert_float_equal(material->roughness, 0.5, 1e-3);
    for (int channel = 0; channel < 3; channel++)
        assert_float_equal(material->emission[channel], ((float[]){1, 0.214F, 0})[channel], 1e-3);
    end_import(&import);
}

TEST(a_3mf_has_its_display_properties) {
    size_t bytes = 0;
    void *data = read_bytes(SAMPLES_DIR "/3mf/metal.3mf", &bytes);
    vxl_import import = import_from_memory("a.3mf", data, bytes, false);
    assert_int_equal(import.materials.count, 1);
    assert_true(import.materials.at->metallic == 0.75F && import.materials.at->roughness == 0.25F);
    end_import(&import);
    free(data);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(collada_has_its_emission_and_the_roughness_of_its_highlight),
        cmocka_unit_test(a_3mf_has_its_display_properties)};
    return RUN_TESTS(tests);
}
