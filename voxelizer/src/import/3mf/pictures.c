/* The images that textures name. Each is unpacked on first use; only a layer's is decoded here. */
#include "import/3mf/builder.h"
#include "import/images/images.h"

#include <stdlib.h>
#include <string.h>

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

static vxl_status unpack(vxl_3mf_builder *builder, const vxl_3mf_texture *texture) {
    VXL_TRY(VXL_APPEND(builder->context, builder->pictures, &(vxl_3mf_picture){.image = VXL_ABSENT}, 1));
    const uint32_t number = (uint32_t)builder->pictures.count - 1;
    VXL_TRY(vxl_table_set(builder->context, &builder->picture_numbers, &texture->member,
                          sizeof texture->member, number));
    const vxl_status status = vxl_archive_copy(builder->context, builder->document->archive, texture->member,
                                               &builder->pictures.at[number].file);
    return status == VXL_ERROR_DATA ? tell_of_loss(builder, texture, builder->context->message) : status;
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
        VXL_TRY(unpack(builder, *texture));
    }
    *picture = builder->pictures.at[number].file.data ? &builder->pictures.at[number] : NULL;
    return VXL_OK;
}

vxl_status vxl_3mf_map_texture(vxl_3mf_builder *builder, vxl_3mf_id id, vxl_map *map) {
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
