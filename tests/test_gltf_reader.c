/* What the glTF reader offers beyond a base colour, and the merging of vertices that it writes in place. */
#include "support/imports.h"

/* A triangle with each of two materials. */
static const char document[] =
    "{'asset': {'version': '2.0'}, 'nodes': [{'mesh': 0}], 'meshes': [{'primitives': ["
    " {'attributes': {'POSITION': 0, 'NORMAL': 0, 'TEXCOORD_0': 1}, 'material': 0},"
    " {'attributes': {'POSITION': 0, 'TEXCOORD_0': 1}, 'material': 1}]}],"
    "'accessors': [{'bufferView': 0, 'componentType': 5121, 'count': 3, 'type': 'VEC3'},"
    " {'bufferView': 0, 'componentType': 5121, 'count': 3, 'type': 'VEC2'}],"
    "'bufferViews': [{'buffer': 0, 'byteLength': 9}],"
    "'buffers': [{'byteLength': 9, 'uri': 'data:;base64,AQAAAAEAAAAB'}],"
    "'images': [{'uri': 'data:;base64,AAAA'}, {'bufferView': 0}], 'textures': [{'source': 0}, {'source': 1}],"
    "'materials': [{'pbrMetallicRoughness': {'metallicFactor': 0.25, 'roughnessFactor': 0.5,"
    "  'metallicRoughnessTexture': {'index': 0, 'texCoord': 1}},"
    "  'emissiveFactor': [1, 0.5, 0], 'emissiveTexture': {'index': 1},"
    "  'extensions': {'KHR_materials_emissive_strength': {'emissiveStrength': 4}}},"
    " {'extensions': {'KHR_materials_pbrSpecularGlossiness': {'diffuseFactor': [0, 0, 0, 1],"
    "  'glossinessFactor': 0.75}}}]}";

static vxl_import read_document(bool for_voxels_only) {
    char text[sizeof document];
    for (size_t i = 0; i < sizeof text; i++)
        text[i] = (char)(document[i] == '\'' ? '"' : document[i]);
    return import_from_memory("a.gltf", text, strlen(text), for_voxels_only);
}

TEST(materials_have_their_metallic_roughness_and_emission) {
    vxl_import import = read_document(false);
    const vxl_file_material *metal = &import.materials.at[0];
    const vxl_file_material *glossy = &import.materials.at[1];
    assert_true(metal->metallic == 0.25F && metal->roughness == 0.5F);
    assert_memory_equal(metal->emission, ((float[]){4, 2, 0}), sizeof metal->emission);
    assert_true(metal->metallic_map.image == 0 && metal->metallic_map.channel == 'b');
    assert_true(metal->roughness_map.uv_set == 1 && metal->roughness_map.channel == 'g');
    assert_int_equal(metal->emission_map.image, 1);
    assert_true(glossy->metallic == 1 && glossy->roughness == 0.25F);
    assert_int_equal(import.scene->textures.count, 0);
    end_import(&import);
}

TEST(a_job_gets_no_normals_by_default) {
    for (int is_job = 0; is_job < 2; is_job++) {
        vxl_import import = read_document(is_job);
        const vxl_mesh *mesh = &import.scene->meshes.at[0];
        const float *second = vxl_vertex_of(import.scene, mesh, 1);
        assert_int_equal(mesh->stride, is_job ? 3 : 8);
        assert_memory_equal(second, ((float[]){0, 1, 0, 0, 1, 0, 0, 0}), mesh->stride * sizeof(float));
        end_import(&import);
    }
}

/* Each vertex has one of `value_count` values. */
static void check_merging(uint32_t count, uint32_t value_count) {
    const uint32_t corner_count = 2 * count;
    uint32_t(*vertices)[2] = allocate(count, sizeof *vertices);
    uint32_t *corners = allocate(corner_count, sizeof *corners);
    uint32_t *wanted = allocate(corner_count, sizeof *wanted);
    bool *is_seen = allocate(value_count, sizeof *is_seen);
    for (uint32_t i = 0; i < count; i++) {
        vertices[i][1] = random_below(value_count);
        vertices[i][0] = vertices[i][1] % 3;
    }
    uint32_t distinct = 0;
    for (uint32_t i = 0; i < corner_count; i++) {
        corners[i] = random_below(count);
        wanted[i] = vertices[corners[i]][1];
        distinct += !is_seen[wanted[i]];
        is_seen[wanted[i]] = true;
    }
    const vxl_attribute parts[] = {{sizeof *parts, count, 4, 8, &vertices[0][0], corners},
                                   {sizeof *parts, count, 4, 8, &vertices[0][1], corners}};
    uint32_t kept = 0;
    assert_ok(vxl_deindex(context, parts, 2, corner_count, vertices, corners, &kept));
    assert_int_equal(kept, distinct);
    for (uint32_t i = 0; i < corner_count; i++)
        assert_true(corners[i] < kept && vertices[corners[i]][1] == wanted[i]);
    corners[0] = count;
    assert_fails(vxl_deindex(context, parts, 2, corner_count, vertices, corners, &kept), VXL_ERROR_ARGUMENT,
                 "past");
    free(vertices);
    free(corners);
    free(wanted);
    free(is_seen);
}

TEST(repeated_and_unused_vertices_are_removed_in_place) {
    seed_random(7);
    check_merging(1, 1);
    check_merging(300, 5);
    check_merging(1 << 16, 1 << 15);
    check_merging(100000, 10000000);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(materials_have_their_metallic_roughness_and_emission),
                                       cmocka_unit_test(a_job_gets_no_normals_by_default),
                                       cmocka_unit_test(repeated_and_unused_vertices_are_removed_in_place)};
    return RUN_TESTS(tests);
}
