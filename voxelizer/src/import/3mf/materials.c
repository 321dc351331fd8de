/* The import's materials. They take glTF's rules, which are 3MF's too: a texture's alpha cuts nothing, and a
 * factor multiplies the texture. */
#include "import/3mf/builder.h"
#include "import/images/images.h"

/* A texture's image is unpacked on first use. Only a layer's is decoded here. */
#define MAX_DECODED_TEXELS ((uint64_t)1 << 29)

static vxl_status tell_of_loss(vxl_3mf_builder *builder, const vxl_3mf_texture *texture, const char *cause) {
    vxl_3mf *document = builder->document;
    const uint32_t key = (uint32_t)(texture - document->textures.at);
    if (vxl_table_get(&document->told, &key, sizeof key) != VXL_ABSENT)
        return VXL_OK;
    VXL_WARN(builder->import, "texture %s is left out: %s",
             vxl_name_of(builder->import->scene, texture->name), cause);
    return vxl_table_set(builder->context, &document->told, &key, sizeof key, 0);
}

/* Finds a texture's image, and unpacks it on first use. `*picture` is NULL if it is lost. */
static vxl_status find_picture(vxl_3mf_builder *builder, vxl_3mf_id id, const vxl_3mf_texture **texture,
                               vxl_3mf_picture **picture) {
    vxl_3mf *document = builder->document;
    *picture = NULL;
    const uint32_t found = vxl_3mf_look_up(&document->texture_ids, id.part, id.id);
    if (found == VXL_ABSENT)
        return VXL_WARN_ONCE(document->import, "textures that it uses but does not define are left out");
    *texture = &document->textures.at[found];
    const uint32_t member = (*texture)->member;
    if (member == VXL_ABSENT)
        return tell_of_loss(builder, *texture, "it is not in the archive");
    uint32_t number = vxl_table_get(&builder->picture_numbers, &member, sizeof member);
    if (number == VXL_ABSENT) {
        number = (uint32_t)builder->pictures.count;
        VXL_TRY(VXL_PUSH(builder->context, builder->pictures, (vxl_3mf_picture){.image = VXL_ABSENT}));
        VXL_TRY(vxl_table_set(builder->context, &builder->picture_numbers, &member, sizeof member, number));
        const vxl_status status =
            vxl_archive_copy(builder->context, document->archive, member, &builder->pictures.at[number].file);
        VXL_TRY(status == VXL_ERROR_DATA ? tell_of_loss(builder, *texture, builder->context->message)
                                         : status);
    }
    *picture = builder->pictures.at[number].file.data ? &builder->pictures.at[number] : NULL;
    return VXL_OK;
}

/* Warns of a texture that is lost. The map then has no image. */
static vxl_status map_texture(vxl_3mf_builder *builder, vxl_3mf_id id, vxl_map *map) {
    const vxl_3mf_texture *texture = NULL;
    vxl_3mf_picture *picture = NULL;
    VXL_TRY(find_picture(builder, id, &texture, &picture));
    if (!picture)
        return VXL_OK;
    if (picture->image == VXL_ABSENT)
        VXL_TRY(vxl_import_embedded_image(
            builder->import, vxl_word_of(vxl_archive_name(builder->document->archive, texture->member)),
            (vxl_image){.data = picture->file.data, .bytes = picture->file.bytes}, &picture->image));
    map->image = picture->image;
    memcpy(map->wrap, texture->wrap, sizeof map->wrap);
    return VXL_OK;
}

static vxl_status decode(vxl_3mf_builder *builder, const char *name, vxl_3mf_picture *picture) {
    vxl_context *context = builder->context;
    const vxl_input file = vxl_input_from_memory(name, picture->file.data, picture->file.bytes);
    VXL_TRY(vxl_measure_image(context, &file, picture->size));
    const size_t count = (size_t)picture->size[0] * picture->size[1];
    if ((builder->decoded_texels += count) > MAX_DECODED_TEXELS)
        return VXL_FAIL(
            context, VXL_ERROR_LIMIT,
            "the textures of multi-properties take over 2 GiB, which is the limit; make them smaller");
    uint32_t *texels = malloc(count * sizeof *texels);
    if (!texels)
        return VXL_OUT_OF_MEMORY(context);
    const vxl_status status = vxl_decode_whole_image(context, &file, picture->size, texels);
    if (status == VXL_OK)
        picture->texels = texels;
    else
        free(texels);
    return status;
}

vxl_status vxl_3mf_decode_texture(vxl_3mf_builder *builder, vxl_3mf_id id, const vxl_3mf_texture **texture,
                                  const vxl_3mf_picture **picture) {
    vxl_3mf_picture *found = NULL;
    *picture = NULL;
    VXL_TRY(find_picture(builder, id, texture, &found));
    if (found && !found->is_decoded) {
        found->is_decoded = true;
        const char *name = vxl_archive_name(builder->document->archive, (*texture)->member);
        const vxl_status status = decode(builder, name, found);
        if (status == VXL_ERROR_DATA || status == VXL_ERROR_FILE)
            return tell_of_loss(builder, *texture, builder->context->message);
        if (status != VXL_OK)
            return VXL_FAIL(builder->context, status, "texture %s: %s", name, builder->context->message);
    }
    *picture = found && found->texels ? found : NULL;
    return VXL_OK;
}

#define DIELECTRIC_REFLECTANCE 0.04

uint32_t vxl_3mf_display_of(const vxl_3mf *document, const vxl_3mf_group *group, uint32_t entry) {
    const uint32_t id = group->kind == VXL_3MF_BASES ? document->bases.at[group->first + entry].display_id
                                                     : group->display_id;
    const uint32_t found = id == VXL_ABSENT ? id : vxl_3mf_look_up(&document->group_ids, group->id.part, id);
    if (found == VXL_ABSENT || document->groups.at[found].kind != VXL_3MF_DISPLAYS)
        return VXL_ABSENT;
    const vxl_3mf_group *displays = &document->groups.at[found];
    const uint32_t which = group->kind == VXL_3MF_UVS || displays->count == 1 ? 0 : entry;
    return which < displays->count ? displays->first + which : VXL_ABSENT;
}

vxl_3mf_colour vxl_3mf_base_colour(const vxl_3mf *document, const vxl_3mf_group *group, uint32_t entry) {
    vxl_3mf_colour colour;
    memcpy(colour.rgba, document->bases.at[group->first + entry].colour, sizeof colour.rgba);
    const uint32_t display = vxl_3mf_display_of(document, group, entry);
    if (display != VXL_ABSENT)
        colour.rgba[3] *= document->displays.at[display].opacity;
    return colour;
}

static double brightest(const float colour[3]) {
    return vxl_max(colour[0], vxl_max(colour[1], colour[2]));
}

/* A material is a metal as far as it reflects more like a mirror than diffusely, and has its specular
 * colour. */
static void apply_specular(const vxl_3mf_display *display, vxl_file_material *material) {
    const double specular = vxl_max(brightest(display->specular) - DIELECTRIC_REFLECTANCE, 0);
    material->metallic = specular > 0 ? (float)(specular / (specular + brightest(material->colour))) : 0;
    for (int channel = 0; channel < 3; channel++)
        material->colour[channel] +=
            material->metallic * (display->specular[channel] - material->colour[channel]);
}

static void apply_display(const vxl_3mf_display *display, vxl_file_material *material) {
    material->metallic = display->metallic;
    material->roughness = display->roughness;
    for (int channel = 0; channel < 3; channel++) {
        material->colour[channel] *= display->factor[channel];
        material->has_colour |= display->factor[channel] != 1;
    }
    if (display->is_specular && material->has_colour)
        apply_specular(display, material);
}

vxl_status vxl_3mf_add_material(vxl_3mf_builder *builder, vxl_3mf_traits traits, const float colour[4],
                                vxl_slot slot, uint32_t *material) {
    vxl_import *import = builder->import;
    VXL_TRY(vxl_import_material(import, vxl_word_of(""), material));
    vxl_file_material *made = &import->materials.at[*material];
    made->name = traits.name;
    made->rules = traits.is_translucent ? VXL_GLTF_BLEND : VXL_GLTF_OPAQUE;
    made->is_mapped = slot == VXL_SLOT_UV;
    made->has_vertex_alpha = slot == VXL_SLOT_COLOUR && traits.is_translucent;
    made->has_colour = colour != NULL;
    if (colour)
        memcpy(made->colour, colour, (traits.is_translucent ? 4 : 3) * sizeof *colour);
    if (traits.display != VXL_ABSENT)
        apply_display(&builder->document->displays.at[traits.display], made);
    return VXL_APPEND(builder->context, builder->material_slots, &(uint8_t){(uint8_t)slot}, 1);
}

/* Two values share one image by its channels. Glossiness is the opposite of roughness. */
static vxl_status add_display_maps(vxl_3mf_builder *builder, uint32_t part, const vxl_3mf_display *display,
                                   vxl_file_material *material) {
    const bool share_image = display->metallic_id == display->roughness_id;
    if (display->metallic_id != VXL_ABSENT && !display->is_specular) {
        VXL_TRY(map_texture(builder, (vxl_3mf_id){part, display->metallic_id}, &material->metallic_map));
        material->metallic_map.channel = share_image ? 'g' : 'r';
    }
    if (display->roughness_id == VXL_ABSENT)
        return VXL_OK;
    vxl_map *map = &material->roughness_map;
    VXL_TRY(map_texture(builder, (vxl_3mf_id){part, display->roughness_id}, map));
    map->channel = share_image && display->is_specular ? 'm' : 'r';
    if (display->is_specular && map->image != VXL_ABSENT) {
        map->base = material->roughness = 1;
        map->gain = display->roughness - 1;
    }
    return VXL_OK;
}

vxl_status vxl_3mf_add_texture_material(vxl_3mf_builder *builder, const vxl_3mf_group *group,
                                        uint32_t *material) {
    const vxl_3mf *document = builder->document;
    vxl_3mf_traits traits = {.display = vxl_3mf_display_of(document, group, 0)};
    VXL_TRY(vxl_3mf_add_name(document, NULL, "Texture", group->id.id, &traits.name));
    VXL_TRY(vxl_3mf_add_material(builder, traits, NULL, VXL_SLOT_UV, material));
    vxl_file_material *made = &builder->import->materials.at[*material];
    VXL_TRY(map_texture(builder, (vxl_3mf_id){group->id.part, group->texture_id}, &made->colour_map));
    const vxl_import *import = builder->import;
    if (traits.display == VXL_ABSENT ||
        (import->for_voxels_only && !vxl_wants_channel(import, VXL_CHANNEL_METALLIC) &&
         !vxl_wants_channel(import, VXL_CHANNEL_ROUGHNESS)))
        return VXL_OK;
    VXL_TRY(add_display_maps(builder, group->id.part, &document->displays.at[traits.display], made));
    memcpy(made->metallic_map.wrap, made->colour_map.wrap, sizeof made->colour_map.wrap);
    memcpy(made->roughness_map.wrap, made->colour_map.wrap, sizeof made->colour_map.wrap);
    return VXL_OK;
}
