/* Which material each group of triangles has. Materials are connected to nodes, so the instances of a
 * geometry may differ. In version 6 textures are connected to the node too, and each polygon chooses one. */
#include "import/fbx/fbx.h"

typedef VXL_LIST(vxl_fbx_object *) object_list;

typedef struct material_reader {
    vxl_fbx *fbx;
    object_list materials, textures; /* of the present node */
} material_reader;

static vxl_status list_sources(vxl_context *context, const vxl_fbx_object *model, vxl_fbx_class class,
                               object_list *list) {
    list->count = 0;
    for (size_t i = 0; i < model->sources.count; i++) {
        if (model->sources.at[i].other->class == class)
            VXL_TRY(VXL_APPEND(context, *list, &model->sources.at[i].other, 1));
    }
    return VXL_OK;
}

static vxl_fbx_object *chosen_texture(const material_reader *reader, const vxl_fbx_group *group,
                                      vxl_fbx_layer_kind kind) {
    const uint32_t choice = group->choices[kind - VXL_FBX_MATERIAL_CHOICE];
    return choice < reader->textures.count ? reader->textures.at[choice] : NULL;
}

static vxl_status add_material(vxl_fbx *fbx, const vxl_fbx_object *object, vxl_fbx_object *colour,
                               vxl_fbx_object *mask, uint32_t *number) {
    const vxl_word name = object ? object->name : colour ? colour->name : mask->name;
    VXL_TRY(vxl_import_material(fbx->import, name, number));
    vxl_file_material *material = &fbx->import->materials.at[*number];
    vxl_fbx_unescape_name(fbx, material->name);
    if (object)
        VXL_TRY(vxl_fbx_describe_material(fbx, object, material));
    if (material->colour_map.image == VXL_ABSENT)
        VXL_TRY(vxl_fbx_read_map(fbx, colour, &material->colour_map));
    return material->mask.image == VXL_ABSENT ? vxl_fbx_read_map(fbx, mask, &material->mask) : VXL_OK;
}

static vxl_status material_of(const material_reader *reader, const vxl_fbx_group *group, uint32_t *number) {
    vxl_fbx *fbx = reader->fbx;
    /* As in 3ds Max, a number past the last material wraps round. */
    const size_t count = reader->materials.count;
    const uint32_t choice = group->choices[0] == VXL_ABSENT ? 0 : group->choices[0];
    const vxl_fbx_object *object = count > 0 ? reader->materials.at[choice % count] : NULL;
    vxl_fbx_object *colour = chosen_texture(reader, group, VXL_FBX_COLOUR_CHOICE);
    vxl_fbx_object *mask = chosen_texture(reader, group, VXL_FBX_MASK_CHOICE);
    *number = VXL_ABSENT;
    if (!object && !colour && !mask)
        return VXL_OK;
    const uint64_t scope = (uint64_t)vxl_fbx_place_of(fbx, object) << 32 | vxl_fbx_place_of(fbx, colour);
    const vxl_word mask_name = mask ? mask->name : VXL_FBX_NO_NAME; /* names are unique in version 6 */
    *number = vxl_fbx_index_get(&fbx->materials, scope, mask_name);
    if (*number != VXL_ABSENT)
        return VXL_OK;
    VXL_TRY(add_material(fbx, object, colour, mask, number));
    return vxl_fbx_index_set(fbx->context, &fbx->materials, scope, mask_name, *number);
}

static vxl_status assign_materials(material_reader *reader, vxl_fbx_use *use) {
    vxl_fbx *fbx = reader->fbx;
    const vxl_fbx_geometry *geometry = &fbx->geometries.at[use->geometry];
    const vxl_fbx_layer *uvs = vxl_fbx_layer_of(geometry, VXL_FBX_UVS);
    if (use == fbx->uses.at || use[-1].node != use->node) {
        const vxl_fbx_object *model = fbx->nodes.at[use->node].model;
        VXL_TRY(list_sources(fbx->context, model, VXL_FBX_MATERIAL, &reader->materials));
        VXL_TRY(list_sources(fbx->context, model, VXL_FBX_TEXTURE, &reader->textures));
    }
    use->first_material = fbx->group_materials.count;
    for (size_t i = 0; i < geometry->groups.count; i++) {
        uint32_t material = VXL_ABSENT;
        VXL_TRY(material_of(reader, &geometry->groups.at[i], &material));
        VXL_TRY(VXL_APPEND(fbx->context, fbx->group_materials, &material, 1));
        VXL_TRY(vxl_poll_at(fbx->context, fbx->group_materials.count));
        if (material != VXL_ABSENT && uvs && uvs->offset != VXL_ABSENT)
            fbx->import->materials.at[material].is_mapped = true;
    }
    return VXL_OK;
}

vxl_status vxl_fbx_read_materials(vxl_fbx *fbx) {
    uint64_t triangles = 0;
    for (size_t i = 0; i < fbx->uses.count; i++)
        triangles += fbx->geometries.at[fbx->uses.at[i].geometry].triangle_count;
    VXL_TRY(vxl_scene_reserve_instances(fbx->context, fbx->import->scene, fbx->uses.count, triangles));

    material_reader reader = {fbx};
    vxl_status status = VXL_OK;
    for (size_t i = 0; i < fbx->uses.count && status == VXL_OK; i++)
        status = assign_materials(&reader, &fbx->uses.at[i]);
    VXL_FREE_ALL(reader.materials.at, reader.textures.at);
    return status;
}
