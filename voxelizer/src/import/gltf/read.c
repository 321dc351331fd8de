/* The steps of reading a glTF, and the meshes that come back from Assimp. */
#include "base/text.h"
#include "import/assimp/assimp.h"
#include "import/gltf/extract.h"
#include "import/isolate.h"
#include "import/readers.h"

#include <assimp/cimport.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct gltf_reader {
    vxl_gltf *gltf;
    vxl_gltf_extract extract;
    VXL_LIST(vxl_served_file) served;
    const struct aiScene *unpacked;
    vxl_assimp_uses meshes; /* for each piece */
    vxl_table bones;
} gltf_reader;

static vxl_status unpack(gltf_reader *reader) {
    const vxl_gltf *gltf = reader->gltf;
    const vxl_gltf_extract *extract = &reader->extract;
    VXL_TRY(VXL_RESERVE(gltf->import->context, reader->served, gltf->buffers.count + 2));
    vxl_served_file *file = reader->served.at;
    *file++ = (vxl_served_file){extract->text, strlen(extract->text), "0.gltf"};
    for (size_t i = 0; i < gltf->buffers.count; i++)
        *file++ = (vxl_served_file){gltf->buffers.at[i].data, gltf->buffers.at[i].count};
    *file++ = (vxl_served_file){extract->floats.at, extract->floats.count * sizeof(float)};
    const vxl_status status = vxl_assimp_open(gltf->import, reader->served.at,
                                              (size_t)(file - reader->served.at), &reader->unpacked);
    /* Every primitive that it is given has faces, until it drops them. */
    if (status == VXL_ERROR_DATA && strstr(gltf->import->context->message, "has no faces"))
        return VXL_GLTF_FAIL(gltf, "every face of a primitive has an index that is out of range");
    return status;
}

/* Assimp drops a face whose index is out of range, and goes on. */
static vxl_status find_meshes(gltf_reader *reader) {
    const vxl_gltf_extract *extract = &reader->extract;
    const struct aiNode *root = reader->unpacked->mRootNode;
    VXL_TRY(VXL_RESERVE(reader->gltf->import->context, reader->meshes, extract->pieces.count));
    for (size_t i = 0; i < extract->carriers.count; i++) {
        for (uint32_t k = 0; k < extract->carriers.at[i].piece_count; k++) {
            const vxl_gltf_piece *piece = &extract->pieces.at[reader->meshes.count];
            const struct aiNode *node = i < root->mNumChildren ? root->mChildren[i] : NULL;
            const struct aiMesh *mesh =
                node && k < node->mNumMeshes ? reader->unpacked->mMeshes[node->mMeshes[k]] : NULL;
            if (!mesh || mesh->mNumFaces != piece->triangles)
                return VXL_GLTF_FAIL(reader->gltf, "a face's index is out of range in meshes[%zu]",
                                     piece->mesh);
            reader->meshes.at[reader->meshes.count++] =
                (vxl_assimp_use){mesh, piece->material, piece->colours_have_alpha};
        }
    }
    return VXL_OK;
}

static vxl_status name_bones(gltf_reader *reader) {
    for (size_t i = 0;
         json_array_size(reader->extract.skins) > 0 && i < reader->extract.carrier_of_node.count; i++) {
        char name[24];
        VXL_TRY(vxl_table_set(reader->gltf->import->context, &reader->bones, name,
                              (size_t)snprintf(name, sizeof name, "%zu", i), reader->gltf->nodes[i]));
    }
    return VXL_OK;
}

/* A primitive without a material still has linear vertex colours. */
static vxl_status give_default_material(gltf_reader *reader) {
    vxl_import *import = reader->gltf->import;
    const uint32_t last = (uint32_t)import->materials.count;
    for (size_t i = 0; i < reader->extract.pieces.count; i++) {
        if (reader->extract.pieces.at[i].material != VXL_ABSENT)
            continue;
        if (import->materials.count == last)
            VXL_TRY(vxl_import_material(import, "", 0));
        import->materials.at[last].rules = VXL_GLTF_OPAQUE;
        reader->extract.pieces.at[i].material = last;
    }
    return VXL_OK;
}

static vxl_status take_meshes_from_assimp(gltf_reader *reader) {
    VXL_TRY(vxl_gltf_write_extract(&reader->extract));
    VXL_TRY(unpack(reader));
    VXL_TRY(find_meshes(reader));
    VXL_TRY(name_bones(reader));
    return vxl_assimp_meshes(reader->gltf->import, &reader->meshes, &reader->bones);
}

/* The scene's meshes have the pieces' numbers. */
static vxl_status attach_meshes(gltf_reader *reader) {
    for (size_t node = 0; node < reader->extract.carrier_of_node.count; node++) {
        const uint32_t carrier = reader->extract.carrier_of_node.at[node];
        if (carrier != VXL_ABSENT)
            VXL_TRY(vxl_gltf_attach(reader->gltf, node, reader->extract.carriers.at[carrier].first_piece,
                                    reader->extract.carriers.at[carrier].piece_count));
    }
    return VXL_OK;
}

static vxl_status read_gltf(gltf_reader *reader) {
    vxl_gltf *gltf = reader->gltf;
    gltf->import->scene->origin.metres_per_unit = 1;
    VXL_TRY(vxl_gltf_nodes(gltf));
    VXL_TRY(vxl_gltf_materials(gltf));
    if (!gltf->import->is_still)
        VXL_TRY(vxl_gltf_animations(gltf));
    VXL_TRY(vxl_gltf_make_extract(&reader->extract));
    if (reader->extract.carriers.count == 0 && json_array_size(json_object_get(gltf->root, "meshes")) > 0)
        return VXL_FAIL(gltf->import->context, VXL_ERROR_EMPTY, "its default scene shows none of its meshes");
    if (reader->extract.pieces.count == 0)
        return VXL_OK;
    VXL_TRY(give_default_material(reader));
    VXL_TRY(vxl_gltf_is_plain(&reader->extract) ? vxl_gltf_plain_meshes(&reader->extract)
                                                : take_meshes_from_assimp(reader));
    return attach_meshes(reader);
}

vxl_status vxl_read_gltf(vxl_gltf *gltf) {
    gltf_reader reader = {.gltf = gltf, .extract.gltf = gltf};
    const vxl_status status = read_gltf(&reader);
    aiReleaseImport(reader.unpacked);
    vxl_table_free(&reader.bones);
    free(reader.meshes.at);
    free(reader.served.at);
    vxl_gltf_free_extract(&reader.extract);
    return status;
}

static vxl_status open_and_read(vxl_import *import) {
    vxl_gltf gltf;
    vxl_status status = vxl_gltf_open(import, &gltf);
    if (status == VXL_OK)
        status = gltf.root ? vxl_read_gltf(&gltf) : vxl_read_with_assimp(import);
    vxl_gltf_close(&gltf);
    return status;
}

/* All that Assimp gets of an uncompressed glTF 2 has been checked, so that needs no child. */
static vxl_status read_here_if_checked(vxl_import *import) {
    if (import->flags & VXL_LOAD_ISOLATED)
        return vxl_read_isolated(import, open_and_read);
    vxl_gltf gltf;
    vxl_status status = vxl_gltf_open(import, &gltf);
    if (status == VXL_OK && (!gltf.root || vxl_gltf_is_compressed(&gltf))) {
        vxl_gltf_close(&gltf);
        return vxl_read_isolated(import, open_and_read);
    }
    if (status == VXL_OK)
        status = vxl_import_start_other_work(import);
    if (status == VXL_OK)
        status = vxl_read_gltf(&gltf);
    vxl_gltf_close(&gltf);
    return status;
}

static bool has_signature(const vxl_import *import) {
    return memcmp(import->head, "glTF", 4) == 0 || *vxl_skip_space(import->head) == '{';
}

const vxl_reader vxl_gltf_reader = {VXL_EXTENSIONS(".gltf", ".glb"), has_signature, read_here_if_checked,
                                    .may_fork = true};
