/* Reading the records of earlier versions of the baked format. Version 2 added the joints' flags and the
 * scales that are taken out. Version 3 added metallic, roughness, emission and the morph targets' normals. */
#include "scene/baked/baked.h"

#include <string.h>

enum { FIRST_VERSION_WITH_PBR = 3 };

/* A mesh of versions 1 and 2. Runs of fields that have not changed since are kept as bytes. */
typedef struct early_mesh {
    uint8_t up_to_mask_uv[36];
    uint8_t from_colour_offset_to_mask[100];
    uint8_t from_centre[104];
} early_mesh;

_Static_assert(sizeof(early_mesh) == 240 && offsetof(vxl_mesh, offsets[VXL_SLOT_METALLIC_UV]) == 36 &&
                   offsetof(vxl_mesh, appearance.metallic) - offsetof(vxl_mesh, offsets[VXL_SLOT_COLOUR]) ==
                       100 &&
                   sizeof(vxl_mesh) - offsetof(vxl_mesh, centre) == 104,
               "each run must fit its place in the latest record");

size_t vxl_baked_mesh_bytes(uint32_t version) {
    return version < FIRST_VERSION_WITH_PBR ? sizeof(early_mesh) : sizeof(vxl_mesh);
}

static void migrate_mesh(const early_mesh *early, vxl_mesh *mesh) {
    char *bytes = (char *)mesh;
    memcpy(bytes, early->up_to_mask_uv, sizeof early->up_to_mask_uv);
    memcpy(bytes + offsetof(vxl_mesh, offsets[VXL_SLOT_COLOUR]), early->from_colour_offset_to_mask,
           sizeof early->from_colour_offset_to_mask);
    memcpy(bytes + offsetof(vxl_mesh, centre), early->from_centre, sizeof early->from_centre);
    vxl_appearance *appearance = &mesh->appearance;
    appearance->roughness = 1;
    appearance->metallic_map = appearance->roughness_map = appearance->emission_map = VXL_NO_SAMPLER;
    mesh->lacks = mesh->material == VXL_ABSENT ? 0 : VXL_LACKS_PBR;
}

vxl_status vxl_migrate_meshes(vxl_context *context, uint32_t version, vxl_scene *scene) {
    if (version >= FIRST_VERSION_WITH_PBR)
        return VXL_OK;
    const early_mesh *early = (const early_mesh *)scene->meshes.at;
    VXL_TRY(VXL_ALLOCATE(context, scene->migrated_meshes, scene->meshes.count + 1));
    scene->meshes.at = scene->migrated_meshes;
    for (size_t i = 0; i < scene->meshes.count; i++)
        migrate_mesh(&early[i], &scene->meshes.at[i]);
    return VXL_OK;
}

void vxl_clear_later_fields(uint32_t version, vxl_scene *scene) {
    for (size_t i = 0; version < FIRST_VERSION_WITH_PBR && i < scene->textures.count; i++)
        scene->textures.at[i].holds_values = false;
    if (version > VXL_FIRST_BAKED_VERSION)
        return;
    for (size_t i = 0; i < scene->joints.count; i++)
        scene->joints.at[i].flags = 0;
    for (size_t i = 0; i < scene->channels.count; i++) {
        if (vxl_undoes_scale(&scene->channels.at[i]))
            scene->channels.at[i].morph = 0;
    }
}
