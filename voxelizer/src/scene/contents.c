/* A scene's arrays, lent to a caller who wants to draw them. */
#include "scene/scene.h"

#include <inttypes.h>
#include <string.h>

static vxl_status no_such(vxl_context *context, const char *kind, uint64_t number) {
    return VXL_FAIL(context, VXL_ERROR_ARGUMENT, "the scene has no %s %" PRIu64, kind, number);
}

vxl_status vxl_scene_get_texture(vxl_context *context, const vxl_scene *scene, uint32_t texture,
                                 vxl_texture_desc *desc) {
    VXL_REQUIRE(context, scene && desc);
    if (texture == 0 || texture > scene->textures.count)
        return no_such(context, "texture", texture);
    const vxl_texture *own = &scene->textures.at[texture - 1];
    const vxl_texture_desc lent = {.channels = 4,
                                   .width = own->width,
                                   .height = own->height,
                                   .pixels = scene->texels.at + own->first_texel[0],
                                   .row_stride = own->width * sizeof *scene->texels.at};
    return vxl_struct_write(context, "vxl_texture_desc", desc, &lent, sizeof lent);
}

vxl_status vxl_scene_get_mesh(vxl_context *context, const vxl_scene *scene, uint64_t mesh,
                              vxl_mesh_desc *desc) {
    VXL_REQUIRE(context, scene && desc);
    if (mesh >= scene->meshes.count)
        return no_such(context, "mesh", mesh);
    const vxl_mesh *own = &scene->meshes.at[mesh];
    vxl_mesh_desc lent = {.colour = own->colour.rgb, .wrap_u = own->wrap[0], .wrap_v = own->wrap[1]};
    if (own->face_count > 0) {
        lent.vertex_count = own->vertex_count;
        lent.triangle_count = own->face_count;
        lent.positions =
            (vxl_array){scene->positions.at + own->first_position, VXL_FLOAT, sizeof(vxl_position)};
        lent.indices = (vxl_array){scene->faces.at + own->first_face, VXL_UINT32, sizeof(vxl_face)};
        if (own->texture != VXL_ABSENT) {
            lent.texture = own->texture + 1;
            lent.uvs = (vxl_array){scene->uvs.at + own->first_uv, VXL_FLOAT, sizeof(vxl_uv)};
        }
        if (own->first_colour != VXL_ABSENT)
            lent.colours = (vxl_array){scene->colours.at + own->first_colour, VXL_FLOAT, sizeof(vxl_colour)};
    }
    return vxl_struct_write(context, "vxl_mesh_desc", desc, &lent, sizeof lent);
}

vxl_status vxl_scene_get_instance(vxl_context *context, const vxl_scene *scene, uint64_t instance,
                                  vxl_instance_info *info) {
    VXL_REQUIRE(context, scene && info);
    if (instance >= scene->instances.count)
        return no_such(context, "instance", instance);
    const vxl_instance *own = &scene->instances.at[instance];
    vxl_instance_info facts = {.mesh = own->mesh};
    memcpy(facts.transform, &own->to_world, sizeof facts.transform);
    return vxl_struct_write(context, "vxl_instance_info", info, &facts, sizeof facts);
}
