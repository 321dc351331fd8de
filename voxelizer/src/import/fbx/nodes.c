/* The hierarchy of models: where each is, whether it is shown, and the geometries on it. */
#include "import/fbx/fbx.h"
#include "scene/animation.h"

enum { INHERITS_SCALE_BY_AXIS = 0, INHERITS_ALL = 1, IGNORES_PARENT_SCALE = 2 };

/* A hidden parent hides those children that do not say otherwise; a lower level of detail takes all along. */
typedef enum visibility { SHOWN, HIDDEN_ALONE, HIDDEN, LOWER_DETAIL } visibility;

typedef struct left_out {
    size_t count;
    vxl_word first;
} left_out;

typedef struct node_reader {
    vxl_fbx *fbx;
    left_out hidden, surfaces;
} node_reader;

void vxl_fbx_unescape_name(const vxl_fbx *fbx, uint32_t name) {
    static const char escape[] = "&quot;";
    if (name == 0 || fbx->document.is_binary)
        return;
    char *to = fbx->import->scene->text.at + name;
    for (const char *from = to; *from;) {
        const bool is_escape = vxl_starts_with(from, escape);
        *to++ = is_escape ? '"' : *from;
        from += is_escape ? strlen(escape) : 1;
    }
    *to = '\0';
}

/* Without RotationActive, neither the order nor the pre- and post-rotation hold. */
static vxl_fbx_transform saved_transform(const vxl_fbx_objects *objects, const vxl_fbx_object *model) {
    vxl_fbx_transform transform = {.of[VXL_FBX_SCALING] = {1, 1, 1}};
    const bool is_active = vxl_fbx_number(objects, model, "RotationActive", 1) != 0 &&
                           vxl_fbx_number(objects, model, "RotationSpaceForLimitOnly", 0) == 0;
    for (int i = 0; i < (is_active ? VXL_FBX_VECTOR_COUNT : VXL_FBX_PRE_ROTATION); i++)
        vxl_fbx_numbers(vxl_fbx_property(objects, model, vxl_fbx_vector_names[i]), transform.of[i], 3);
    const double order = is_active ? vxl_fbx_number(objects, model, "RotationOrder", 0) : 0;
    transform.order = order >= 0 && order < VXL_FBX_ORDER_COUNT ? (int)order : VXL_FBX_XYZ;
    return transform;
}

/* A scale that a child takes out again must not be 0. */
void vxl_fbx_inherit_scale(const vxl_fbx_node *node, const double *inherited, double scale[3]) {
    const double least = 1e-20;
    for (int axis = 0; axis < 3; axis++) {
        scale[axis] *= inherited ? inherited[axis] : 1;
        if (node->has_undone_scale && fabs(scale[axis]) < least)
            scale[axis] = least;
    }
}

static void read_inheritance(vxl_fbx *fbx, vxl_fbx_node *node, uint32_t parent) {
    const double type = vxl_fbx_number(&fbx->objects, node->model, "InheritType", INHERITS_ALL);
    if (parent == 0 || (type != INHERITS_SCALE_BY_AXIS && type != IGNORES_PARENT_SCALE))
        return;
    node->undoes_parent_scale = fbx->nodes.at[parent].has_undone_scale = true;
    node->scale_node = type == INHERITS_SCALE_BY_AXIS ? parent : fbx->nodes.at[parent].scale_node;
}

/* Sets a node's transform. Its parent must have been placed. */
static void place_node(vxl_fbx *fbx, uint32_t number) {
    vxl_fbx_node *node = &fbx->nodes.at[number];
    vxl_node *placed = &fbx->import->scene->nodes.at[number];
    placed->parts = vxl_fbx_trs(&node->saved);
    double *scale = placed->parts.of[VXL_PATH_SCALE];
    vxl_fbx_inherit_scale(node, node->scale_node == VXL_ABSENT ? NULL : fbx->nodes.at[node->scale_node].scale,
                          scale);
    memcpy(node->scale, scale, sizeof node->scale);
    placed->to_parent = vxl_affine_of(&placed->parts);
    if (!node->undoes_parent_scale)
        return;
    const double *undone = fbx->nodes.at[placed->parent].scale;
    vxl_undo_scale(&placed->to_parent, undone);
    for (int axis = 0; axis < 3; axis++)
        scale[axis] /= undone[axis];
}

/* Blender hides no child with its parent, and only Maya's display layers do. */
static visibility visibility_of(const vxl_fbx *fbx, const vxl_fbx_object *model, visibility parent) {
    const vxl_fbx_objects *objects = &fbx->objects;
    if (parent == LOWER_DETAIL ||
        (parent == HIDDEN && vxl_fbx_number(objects, model, "Visibility Inheritance", 1) != 0))
        return parent;
    if (vxl_fbx_number(objects, model, "Visibility", 1) <= 0)
        return fbx->is_from_blender ? HIDDEN_ALONE : HIDDEN;
    if (vxl_fbx_number(objects, vxl_fbx_first_linked(model->targets, VXL_FBX_DISPLAY_LAYER), "Show", 1) == 0)
        return fbx->is_from_maya ? HIDDEN : HIDDEN_ALONE;
    return vxl_fbx_number(objects, model, "Show", 1) == 0 ? HIDDEN_ALONE : SHOWN;
}

static void leave_out(left_out *list, const vxl_fbx_object *model) {
    if (list->count++ == 0)
        list->first = model->name;
}

static bool is_curved_surface(vxl_word type) {
    return vxl_fbx_is(type, "NurbsSurface") || vxl_fbx_is(type, "TrimNurbsSurface") ||
           vxl_fbx_is(type, "Nurb") || vxl_fbx_is(type, "Nurbs") || vxl_fbx_is(type, "Patch");
}

static vxl_status use_geometry(node_reader *reader, const vxl_fbx_object *model, vxl_fbx_object *holder,
                               visibility seen) {
    vxl_fbx *fbx = reader->fbx;
    if (seen != SHOWN) {
        if (seen != LOWER_DETAIL)
            leave_out(&reader->hidden, model);
        return VXL_OK;
    }
    if (holder->geometry == VXL_ABSENT) {
        holder->geometry = (uint32_t)fbx->geometries.count;
        VXL_TRY(VXL_APPEND(fbx->context, fbx->geometries, &(vxl_fbx_geometry){holder}, 1));
    }
    fbx->geometries.at[holder->geometry].users++;
    const vxl_fbx_use use = {model->number, holder->geometry};
    return VXL_APPEND(fbx->context, fbx->uses, &use, 1);
}

/* In version 6 a model holds its polygons itself. */
static vxl_status use_geometries(node_reader *reader, vxl_fbx_object *model, visibility seen) {
    bool is_curved = is_curved_surface(model->type);
    if (vxl_fbx_child(model->record, "PolygonVertexIndex"))
        VXL_TRY(use_geometry(reader, model, model, seen));
    for (size_t i = 0; i < model->sources.count; i++) {
        vxl_fbx_object *source = model->sources.at[i].other;
        if (source->class != VXL_FBX_GEOMETRY)
            continue;
        is_curved |= is_curved_surface(source->type);
        if (vxl_fbx_is(source->type, "Mesh"))
            VXL_TRY(use_geometry(reader, model, source, seen));
    }
    if (is_curved && seen == SHOWN)
        leave_out(&reader->surfaces, model);
    return VXL_OK;
}

static bool is_lod_group(const vxl_fbx_object *model) {
    const vxl_fbx_object *attribute = vxl_fbx_first_linked(model->sources, VXL_FBX_NODE_ATTRIBUTE);
    return vxl_fbx_is(model->type, "LodGroup") || (attribute && vxl_fbx_is(attribute->type, "LodGroup"));
}

/* Adds a model's node, and those of its descendants. */
static vxl_status add_node(node_reader *reader, vxl_fbx_object *model, uint32_t parent, visibility seen,
                           int depth) {
    vxl_fbx *fbx = reader->fbx;
    VXL_TRY(vxl_check_node_depth(fbx->import, depth));
    VXL_TRY(vxl_import_node(fbx->import, model->name, parent, &model->number));
    vxl_fbx_unescape_name(fbx, fbx->import->scene->nodes.at[model->number].name);
    VXL_TRY(VXL_RESERVE(fbx->context, fbx->nodes, 1));
    vxl_fbx_node *node = &fbx->nodes.at[fbx->nodes.count++];
    *node = (vxl_fbx_node){model, .saved.of[VXL_FBX_SCALING] = {1, 1, 1}, .scale_node = VXL_ABSENT};
    if (parent != VXL_ABSENT) {
        node->saved = saved_transform(&fbx->objects, model);
        read_inheritance(fbx, node, parent);
        seen = visibility_of(fbx, model, seen);
    }
    VXL_TRY(use_geometries(reader, model, seen));
    VXL_TRY(vxl_poll_at(fbx->context, fbx->nodes.count));

    const bool has_levels = is_lod_group(model);
    for (size_t i = 0; i < model->sources.count; i++) {
        vxl_fbx_object *child = model->sources.at[i].other;
        if (child->class != VXL_FBX_MODEL || child->number != VXL_ABSENT || child->parent != model)
            continue;
        VXL_TRY(add_node(reader, child, model->number, seen, depth + 1));
        seen = has_levels ? LOWER_DETAIL : seen;
    }
    return VXL_OK;
}

/* Models without a parent join the root. Any that remain are in a cycle, or descend from one. */
static vxl_status add_nodes(node_reader *reader) {
    const vxl_fbx_objects *objects = &reader->fbx->objects;
    VXL_TRY(add_node(reader, objects->all.at, VXL_ABSENT, SHOWN, 1));
    for (vxl_fbx_object *object = objects->all.at; object != VXL_END(objects->all); object++) {
        if (object->class == VXL_FBX_MODEL && object->number == VXL_ABSENT && !object->parent)
            VXL_TRY(add_node(reader, object, 0, SHOWN, 2));
    }
    for (const vxl_fbx_object *object = objects->all.at; object != VXL_END(objects->all); object++) {
        if (object->class == VXL_FBX_MODEL && object->number == VXL_ABSENT)
            return VXL_FBX_DAMAGED(reader->fbx->context, "the parents of object '%.*s' form a loop",
                                   VXL_SHOWN(object->name));
    }
    return VXL_OK;
}

static vxl_status tell_what_is_left_out(const node_reader *reader) {
    const vxl_fbx *fbx = reader->fbx;
    if (fbx->uses.count == 0 && reader->surfaces.count > 0)
        return VXL_FAIL(
            fbx->context, VXL_ERROR_EMPTY,
            "it has only NURBS surfaces, which are not read; convert them to polygons and export it again");
    if (fbx->uses.count == 0 && reader->hidden.count > 0)
        return VXL_FAIL(fbx->context, VXL_ERROR_EMPTY,
                        "all its meshes are hidden; show them and export it again");
    if (reader->surfaces.count > 0)
        VXL_WARN(fbx->import,
                 "NURBS surface '%.*s'%s left out; convert NURBS to polygons and export it again",
                 VXL_SHOWN(reader->surfaces.first), reader->surfaces.count > 1 ? " and others are" : " is");
    if (reader->hidden.count > 0)
        VXL_NOTE(fbx->import, "hidden object '%.*s'%s left out", VXL_SHOWN(reader->hidden.first),
                 reader->hidden.count > 1 ? " and others are" : " is");
    return VXL_OK;
}

vxl_status vxl_fbx_read_nodes(vxl_fbx *fbx) {
    node_reader reader = {fbx};
    /* The lists are reserved, so that they are not copied as they grow. */
    size_t counts[VXL_FBX_CLASS_COUNT] = {0};
    for (size_t i = 0; i < fbx->objects.all.count; i++)
        counts[fbx->objects.all.at[i].class]++;
    VXL_TRY(VXL_RESERVE(fbx->context, fbx->nodes, counts[VXL_FBX_MODEL]));
    VXL_TRY(VXL_RESERVE(fbx->context, fbx->import->scene->nodes, counts[VXL_FBX_MODEL]));
    VXL_TRY(VXL_RESERVE(fbx->context, fbx->geometries, counts[VXL_FBX_GEOMETRY]));
    VXL_TRY(add_nodes(&reader));
    for (uint32_t node = 0; node < fbx->nodes.count; node++)
        place_node(fbx, node);
    return tell_what_is_left_out(&reader);
}
