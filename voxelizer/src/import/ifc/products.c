/* An IFC's products as the scene's objects. */
#include "import/ifc/ifc.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { GUID_LETTERS = 22, MOST_REPRESENTATIONS = 64 };

static void own_each(const vxl_step *step, const char *list, vxl_entity *owner, bool replaces) {
    for (const char *item = vxl_step_first(list); *item; item = vxl_step_next(item)) {
        vxl_entity *owned = vxl_step_follow(step, item);
        if (owned && (replaces || !owned->owner))
            owned->owner = owner;
    }
}

/* A part belongs to its whole, even if the file also puts it in a storey. */
void vxl_ifc_find_owners(const vxl_step *step) {
    for (vxl_entity *entity = step->entities.at; entity < VXL_END(step->entities); entity++) {
        if (vxl_entity_is(entity, "IFCSURFACESTYLE"))
            own_each(step, vxl_entity_argument(entity, 2), entity, false);
        const bool is_whole =
            vxl_entity_is(entity, "IFCRELAGGREGATES") || vxl_entity_is(entity, "IFCRELNESTS");
        if (!is_whole && !vxl_entity_is(entity, "IFCRELCONTAINEDINSPATIALSTRUCTURE"))
            continue;
        vxl_entity *owner = vxl_step_follow(step, vxl_entity_argument(entity, is_whole ? 4 : 5));
        if (vxl_ifc_class(owner))
            own_each(step, vxl_entity_argument(entity, is_whole ? 5 : 4), owner, is_whole);
    }
}

static void name_product(const vxl_entity *product, char whole[VXL_IFC_NAME_BYTES]) {
    enum { PART_BYTES = 64 };
    char name[VXL_IFC_NAME_BYTES - 2 * PART_BYTES - 8];
    char guid[PART_BYTES];
    vxl_step_name(vxl_entity_argument(product, 0), guid, sizeof guid);
    const bool has_name = vxl_step_name(vxl_entity_argument(product, 2), name, sizeof name);
    const char *known = vxl_ifc_class(product);
    const char *kind = known ? known : product->text;
    snprintf(whole, VXL_IFC_NAME_BYTES, "%s%.*s_%s_%s", known ? "Ifc" : "",
             (int)vxl_min_size(strcspn(kind, "("), PART_BYTES), kind, has_name ? name : "Unnamed", guid);
}

static vxl_status add_with_owners(vxl_import *import, vxl_entity *product) {
    if (product->node != VXL_ABSENT)
        return VXL_OK;
    if (product->owner)
        VXL_TRY(add_with_owners(import, product->owner));
    char name[VXL_IFC_NAME_BYTES];
    name_product(product, name);
    return vxl_import_node(import, vxl_word_of(name), product->owner ? product->owner->node : VXL_ABSENT,
                           &product->node);
}

vxl_status vxl_ifc_add_node(vxl_import *import, vxl_entity *product) {
    int depth = 1;
    for (const vxl_entity *above = product->owner; above; above = above->owner)
        VXL_TRY(vxl_check_node_depth(import, ++depth));
    return add_with_owners(import, product);
}

static bool has_body(const vxl_step *step, const vxl_entity *product) {
    static const char body[] = "'Body'";
    const vxl_entity *shape = vxl_step_follow(step, vxl_entity_argument(product, 6));
    const char *item = vxl_step_first(vxl_entity_argument(shape, 2));
    for (int i = 0; *item && i < MOST_REPRESENTATIONS; i++, item = vxl_step_next(item)) {
        if (vxl_strncasecmp(vxl_entity_argument(vxl_step_follow(step, item), 1), body, strlen(body)) == 0)
            return true;
    }
    return false;
}

static const char *guid_in(const char *name) {
    return name + strlen(name) - vxl_min_size(strlen(name), GUID_LETTERS);
}

/* Lists the GUIDs of the nodes that have triangles, or a descendant that has. */
static vxl_status list_filled_guids(vxl_import *import, vxl_table *guids) {
    const vxl_scene *scene = import->scene;
    bool *is_filled = calloc(scene->nodes.count + 1, sizeof *is_filled);
    vxl_status status = is_filled ? VXL_OK : VXL_OUT_OF_MEMORY(import->context);
    for (size_t i = scene->nodes.count; status == VXL_OK && i-- > 0;) {
        const vxl_node *node = &scene->nodes.at[i];
        if (!is_filled[i] && node->triangles == 0)
            continue;
        if (node->parent != VXL_ABSENT)
            is_filled[node->parent] = true;
        const char *guid = guid_in(vxl_name_of(scene, node->name));
        status = vxl_table_set(import->context, guids, guid, strlen(guid), 0);
    }
    free(is_filled);
    return status;
}

static void warn_of_those_not_in(const vxl_table *guids, const vxl_import *import, const vxl_step *step,
                                 const char *reader) {
    size_t count = 0;
    char first[VXL_IFC_NAME_BYTES];
    for (const vxl_entity *product = step->entities.at; product < VXL_END(step->entities); product++) {
        if (!vxl_ifc_class(product) || !vxl_ifc_is_physical(product) || !has_body(step, product))
            continue;
        char name[VXL_IFC_NAME_BYTES];
        name_product(product, name);
        if (vxl_table_get(guids, guid_in(name), strlen(guid_in(name))) == VXL_ABSENT && count++ == 0)
            memcpy(first, name, sizeof first);
    }
    if (count > 0)
        VXL_WARN(import,
                 "%s made no triangles of %zu of its elements, such as %s; export it with tessellated "
                 "geometry, as IFC4's Reference View has",
                 reader, count, first);
}

vxl_status vxl_ifc_warn_of_lost(vxl_import *import, const vxl_step *step, const char *reader) {
    vxl_table guids = {0};
    const vxl_status status = list_filled_guids(import, &guids);
    if (status == VXL_OK)
        warn_of_those_not_in(&guids, import, step, reader);
    vxl_table_free(&guids);
    return status;
}
