/* Assimp 5.2 ignores <bind_vertex_input>, and takes the number in a texture's name for its UVs to be the set.
 * So each texture that is bound gets a name with the right number. */
#include "import/assimp/collada.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Gives a number to an attribute's text, which is an id, a reference to one, or a name. */
static vxl_status number_of(vxl_uv_bindings *bindings, const char **attributes, const char *key,
                            uint32_t *number) {
    const char *text = vxl_collada_attribute(attributes, key);
    text += *text == '#';
    *number = vxl_table_get(&bindings->numbers, text, strlen(text));
    if (*number != VXL_ABSENT)
        return VXL_OK;
    *number = bindings->number_count++;
    return vxl_table_set(bindings->context, &bindings->numbers, text, strlen(text), *number);
}

vxl_status vxl_note_binding(vxl_uv_bindings *bindings, const vxl_xml *xml, const char *name,
                            const char **attributes) {
    vxl_uv_name found = {bindings->owner};
    if (strcmp(name, "effect") == 0 || strcmp(name, "material") == 0)
        return number_of(bindings, attributes, "id", &bindings->owner);
    if (strcmp(name, "instance_material") == 0)
        return number_of(bindings, attributes, "target", &bindings->owner);
    if (strcmp(name, "instance_effect") == 0) {
        VXL_TRY(number_of(bindings, attributes, "url", &found.name));
        return vxl_table_set(bindings->context, &bindings->effects, &found.owner, sizeof found.owner,
                             found.name);
    }
    if (strcmp(name, "texture") == 0) {
        VXL_TRY(number_of(bindings, attributes, "texcoord", &found.name));
        found.value = vxl_xml_current_range(xml).offset;
        return VXL_APPEND(bindings->context, bindings->textures, &found, 1);
    }
    if (strcmp(name, "bind_vertex_input") != 0 ||
        strcmp(vxl_collada_attribute(attributes, "input_semantic"), "TEXCOORD") != 0)
        return VXL_OK;
    VXL_TRY(number_of(bindings, attributes, "semantic", &found.name));
    found.value = strtoul(vxl_collada_attribute(attributes, "input_set"), NULL, 10);
    return VXL_APPEND(bindings->context, bindings->inputs, &found, 1);
}

/* A material has one set for all its meshes, so of several bindings the last holds. */
static vxl_status rename_textures(const vxl_uv_bindings *bindings, vxl_table *sets,
                                  vxl_collada_survey *survey) {
    for (const vxl_uv_name *input = bindings->inputs.at; input != VXL_END(bindings->inputs); input++) {
        const uint32_t key[2] = {vxl_table_get(&bindings->effects, &input->owner, sizeof input->owner),
                                 input->name};
        VXL_TRY(vxl_table_set(bindings->context, sets, key, sizeof key, (uint32_t)input->value));
    }
    for (const vxl_uv_name *texture = bindings->textures.at; texture != VXL_END(bindings->textures);
         texture++) {
        const uint32_t key[2] = {texture->owner, texture->name};
        const uint32_t set = vxl_table_get(sets, key, sizeof key);
        if (set == VXL_ABSENT)
            continue;
        char text[64];
        snprintf(text, sizeof text, " texcoord='bound set %u'", set);
        VXL_TRY(vxl_insert_text(bindings->context, survey, texture->value + strlen("<texture"), text));
    }
    return VXL_OK;
}

vxl_status vxl_apply_bindings(const vxl_uv_bindings *bindings, vxl_collada_survey *survey) {
    vxl_table sets = {0};
    const vxl_status status = rename_textures(bindings, &sets, survey);
    vxl_table_free(&sets);
    return status;
}

void vxl_uv_bindings_free(vxl_uv_bindings *bindings) {
    vxl_table_free(&bindings->numbers);
    vxl_table_free(&bindings->effects);
    free(bindings->textures.at);
    free(bindings->inputs.at);
}
