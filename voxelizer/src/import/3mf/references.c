/* Following the build's items and their components to the objects that they name. */
#include "base/file.h"
#include "import/3mf/builder.h"

enum { MAX_NODES = 1000000 };

const vxl_3mf_settings *vxl_3mf_settings_of(const vxl_3mf *document, const vxl_3mf_object *object) {
    const uint32_t number = vxl_3mf_look_up(&document->settings_ids, object->id.part, object->id.id);
    return number == VXL_ABSENT ? NULL : &document->settings.at[number];
}

static vxl_status check_faces(const vxl_3mf *document, const vxl_3mf_object *object) {
    const size_t vertices = object->points.count / 3;
    for (const vxl_face *face = object->faces.at; face < VXL_END(object->faces); face++) {
        const size_t last = vxl_max_size(face->corners[0], vxl_max_size(face->corners[1], face->corners[2]));
        if (last >= vertices)
            return VXL_FAIL(document->context, VXL_ERROR_DATA,
                            "a triangle of its object %u names vertex %zu, and there are %zu, counted from 0",
                            object->id.id, last, vertices);
    }
    return VXL_OK;
}

static vxl_status add_to_count(const vxl_3mf *document, uint64_t *nodes, uint64_t more) {
    if ((*nodes += more) <= MAX_NODES)
        return VXL_OK;
    return VXL_FAIL(document->context, VXL_ERROR_LIMIT,
                    "its items and components place more than 1,000,000 objects, which is the limit");
}

static vxl_status count_object(vxl_3mf *document, uint32_t number, int depth);

/* Reading a part moves the document's lists, so this takes a copy of the target and not a pointer. */
static vxl_status follow(vxl_3mf *document, vxl_3mf_id target, int depth, uint32_t *object, uint64_t *nodes) {
    VXL_TRY(vxl_3mf_read_part(document, target.part));
    *object = vxl_3mf_look_up(&document->object_ids, target.part, target.id);
    if (*object == VXL_ABSENT)
        return VXL_FAIL(document->context, VXL_ERROR_DATA, "it places object %u, which %s does not define",
                        target.id, vxl_archive_name(document->archive, target.part));
    VXL_TRY(count_object(document, *object, depth));
    return add_to_count(document, nodes, document->objects.at[*object].node_count);
}

/* Each object is visited once, however often it is used. */
static vxl_status count_object(vxl_3mf *document, uint32_t number, int depth) {
    const vxl_3mf_object object = document->objects.at[number];
    if (object.state == VXL_3MF_COUNTED)
        return VXL_OK;
    if (object.state == VXL_3MF_OPEN)
        return VXL_FAIL(document->context, VXL_ERROR_DATA, "its object %u is a component of itself",
                        object.id.id);
    VXL_TRY(vxl_check_node_depth(document->import, depth));
    VXL_TRY(check_faces(document, &object));
    document->objects.at[number].state = VXL_3MF_OPEN;
    const vxl_3mf_settings *settings = object.faces.count > 0 ? vxl_3mf_settings_of(document, &object) : NULL;
    uint64_t nodes = 1 + (settings && settings->volume_count > 1 ? settings->volume_count : 0);
    for (size_t i = object.first_component; i < object.first_component + object.component_count; i++) {
        uint32_t found = 0;
        VXL_TRY(follow(document, document->components.at[i].target, depth + 1, &found, &nodes));
        document->components.at[i].object = found;
    }
    document->objects.at[number].state = VXL_3MF_COUNTED;
    document->objects.at[number].node_count = nodes;
    return VXL_OK;
}

static vxl_status fail_without_items(const vxl_3mf *document) {
    for (uint32_t part = 0; part < vxl_archive_count(document->archive); part++) {
        if (vxl_path_ends_in(vxl_archive_name(document->archive, part), ".gcode"))
            return VXL_FAIL(
                document->context, VXL_ERROR_EMPTY,
                "it holds a sliced plate's G-code and no model; save the project from the slicer");
    }
    return VXL_FAIL(document->context, VXL_ERROR_EMPTY,
                    "it has no triangles, since its <build> has no items");
}

vxl_status vxl_3mf_resolve(vxl_3mf *document) {
    if (document->items.count == 0)
        return fail_without_items(document);
    uint64_t nodes = 0;
    for (vxl_3mf_component *item = document->items.at; item < VXL_END(document->items); item++)
        VXL_TRY(follow(document, item->target, 2, &item->object, &nodes));
    return VXL_OK;
}
