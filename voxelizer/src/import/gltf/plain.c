/* Meshes straight from their accessors. They give the voxels that Assimp's would, to the bit. */
#include "import/gltf/extract.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct plain_reader {
    vxl_gltf *gltf;
    vxl_float_list values[VXL_SLOT_COUNT];
} plain_reader;

static const json_t *attribute_of(const vxl_gltf_piece *piece, const char *name) {
    return json_object_get(json_object_get(piece->primitive, "attributes"), name);
}

static const json_t *uv_set_of(const vxl_gltf_piece *piece, uint32_t set) {
    char name[24];
    snprintf(name, sizeof name, "TEXCOORD_%u", set);
    return attribute_of(piece, name);
}

/* Assimp refuses a gap, and what is refused must not depend on the route. */
static bool has_gap_in_uv_sets(const vxl_gltf_piece *piece) {
    uint32_t count = 0;
    const char *name = NULL;
    const json_t *index = NULL;
    json_object_foreach(json_object_get(piece->primitive, "attributes"), name, index) {
        if (strncmp(name, "TEXCOORD_", strlen("TEXCOORD_")) == 0 && !uv_set_of(piece, count++))
            return true;
    }
    return false;
}

bool vxl_gltf_is_plain(const vxl_gltf_extract *extract) {
    bool is_plain = extract->gltf->import->for_voxels_only && json_array_size(extract->skins) == 0;
    for (size_t i = 0; i < extract->pieces.count && is_plain; i++)
        is_plain = extract->pieces.at[i].is_plain && !has_gap_in_uv_sets(&extract->pieces.at[i]);
    return is_plain;
}

/* `index` may be NULL, for none. */
static vxl_status read_values(plain_reader *reader, const json_t *index, vxl_slot slot) {
    vxl_gltf_accessor accessor;
    reader->values[slot].count = 0;
    if (!index)
        return VXL_OK;
    VXL_TRY(vxl_gltf_accessor_at(reader->gltf, index, &accessor));
    accessor.normalized |= slot == VXL_SLOT_COLOUR;
    return vxl_gltf_read_floats(reader->gltf, &accessor, &reader->values[slot]);
}

static bool has_vertex_alpha(const plain_reader *reader, const vxl_gltf_piece *piece) {
    const vxl_float_list *colours = &reader->values[VXL_SLOT_COLOUR];
    bool found = false;
    for (size_t i = 3; piece->colours_have_alpha && i < colours->count; i += 4)
        found |= colours->at[i] < 1;
    return found;
}

static vxl_status mark_material(plain_reader *reader, const vxl_gltf_piece *piece) {
    vxl_source_material *material = &reader->gltf->import->materials.at[piece->material];
    VXL_TRY(read_values(reader, piece->colours_have_alpha ? attribute_of(piece, "COLOR_0") : NULL,
                        VXL_SLOT_COLOUR));
    material->is_mapped |= uv_set_of(piece, 0) != NULL;
    material->has_vertex_alpha |= has_vertex_alpha(reader, piece);
    return VXL_OK;
}

static vxl_status add_fourth_channel(vxl_context *context, vxl_float_list *colours) {
    const size_t count = colours->count / 3;
    VXL_TRY(VXL_RESERVE(context, *colours, count));
    for (size_t i = count; i-- > 0;) {
        memmove(colours->at + 4 * i, colours->at + 3 * i, sizeof(float[3]));
        colours->at[4 * i + 3] = 1;
    }
    colours->count += count;
    return VXL_OK;
}

static vxl_status read_vertices(plain_reader *reader, const vxl_gltf_piece *piece) {
    vxl_import *import = reader->gltf->import;
    vxl_float_list *values = reader->values;
    const json_t *uvs = uv_set_of(piece, import->materials.at[piece->material].paint.uv_set);
    VXL_TRY(read_values(reader, attribute_of(piece, "POSITION"), VXL_SLOT_POSITION));
    VXL_TRY(read_values(reader, uvs ? uvs : uv_set_of(piece, 0), VXL_SLOT_UV));
    VXL_TRY(read_values(reader, attribute_of(piece, "COLOR_0"), VXL_SLOT_COLOUR));
    for (size_t i = 0; i < values[VXL_SLOT_POSITION].count; i++)
        values[VXL_SLOT_POSITION].at[i] += 0.0F; /* makes -0 the same vertex */
    for (size_t i = 1; i < values[VXL_SLOT_UV].count; i += 2)
        values[VXL_SLOT_UV].at[i] = 1 - values[VXL_SLOT_UV].at[i]; /* a reader's v points up */
    return piece->colours_have_alpha ? VXL_OK : add_fourth_channel(import->context, &values[VXL_SLOT_COLOUR]);
}

static vxl_status read_faces(const plain_reader *reader, const vxl_gltf_piece *piece, size_t vertices,
                             vxl_face *faces) {
    const json_t *index = json_object_get(piece->primitive, "indices");
    vxl_gltf_accessor accessor = {0};
    if (index)
        VXL_TRY(vxl_gltf_accessor_at(reader->gltf, index, &accessor));
    const uint32_t highest = vxl_gltf_read_indices(&accessor, 3 * piece->triangles, (uint32_t *)faces);
    return highest < vertices
               ? VXL_OK
               : VXL_GLTF_FAIL(reader->gltf, "a face's index is out of range in meshes[%zu]", piece->mesh);
}

static vxl_status add_mesh(plain_reader *reader, const vxl_gltf_piece *piece) {
    vxl_import *import = reader->gltf->import;
    vxl_face *faces = NULL;
    VXL_TRY(read_vertices(reader, piece));
    VXL_TRY(vxl_import_faces(import, piece->triangles, &faces));
    const size_t count = reader->values[VXL_SLOT_POSITION].count / 3;
    VXL_TRY(read_faces(reader, piece, count, faces));
    vxl_source_mesh source = {(uint32_t)piece->triangles, piece->material,
                              .fourth_channel = has_vertex_alpha(reader, piece) ? VXL_ALPHA_IS_OPACITY
                                                                                : VXL_ALPHA_IS_UNUSED};
    for (int slot = 0; slot < VXL_SLOT_COUNT; slot++) {
        const vxl_float_list *values = &reader->values[slot];
        if (count > 0 && values->count > 0)
            source.slots[slot] =
                vxl_floats(values->at, (uint32_t)count, values->count / count * sizeof(float), faces);
    }
    import->scene->origin.vertices += count;
    return vxl_import_mesh(import, &source);
}

static vxl_status add_meshes(plain_reader *reader, const vxl_gltf_piece *pieces, size_t count) {
    vxl_import *import = reader->gltf->import;
    for (size_t i = 0; i < count; i++)
        VXL_TRY(mark_material(reader, &pieces[i]));
    VXL_TRY(vxl_import_textures(import));
    for (size_t i = 0; i < count; i++) {
        VXL_TRY(vxl_progress(import->context, VXL_STAGE_LOAD, 0.8 + 0.1 * (double)i / (double)count));
        VXL_TRY(add_mesh(reader, &pieces[i]));
    }
    return VXL_OK;
}

vxl_status vxl_gltf_plain_meshes(vxl_gltf_extract *extract) {
    plain_reader reader = {extract->gltf};
    const vxl_status status = add_meshes(&reader, extract->pieces.at, extract->pieces.count);
    for (int slot = 0; slot < VXL_SLOT_COUNT; slot++)
        free(reader.values[slot].at);
    return status;
}
