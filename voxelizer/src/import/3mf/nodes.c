/* The hierarchy: following the build's items and their components to the objects that they name. It has a
 * root that turns the model upright, and a node for each item, component and volume. */
#include "base/file.h"
#include "import/3mf/builder.h"
#include "scene/axes.h"

enum { MAX_NODES = 1000000 };

/* The slicer's settings for an object, or NULL if there are none. */
static const vxl_3mf_settings *settings_of(const vxl_3mf *document, const vxl_3mf_object *object) {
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

static vxl_status count_object(vxl_3mf *document, uint32_t number, int depth);

/* Reading a part moves the document's lists, so this takes a copy of the target and not a pointer. */
static vxl_status follow(vxl_3mf *document, vxl_3mf_id target, int depth, uint32_t *object, uint64_t *nodes) {
    VXL_TRY(vxl_3mf_read_part(document, target.part));
    *object = vxl_3mf_look_up(&document->object_ids, target.part, target.id);
    if (*object == VXL_ABSENT)
        return VXL_FAIL(document->context, VXL_ERROR_DATA, "it places object %u, which %s does not define",
                        target.id, vxl_archive_name(document->archive, target.part));
    VXL_TRY(count_object(document, *object, depth));
    if ((*nodes += document->objects.at[*object].node_count) <= MAX_NODES)
        return VXL_OK;
    return VXL_FAIL(document->context, VXL_ERROR_LIMIT,
                    "its items and components place more than 1,000,000 objects, which is the limit");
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
    const vxl_3mf_settings *settings = object.faces.count > 0 ? settings_of(document, &object) : NULL;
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

/* Where an object is placed. */
typedef struct place {
    uint32_t parent;
    int depth;
    uint32_t filament;
} place;

static vxl_status add_node(vxl_3mf_builder *builder, uint32_t name, const place *at, uint32_t *node) {
    VXL_TRY(vxl_check_node_depth(builder->import, at->depth));
    VXL_TRY(vxl_import_node(builder->import, vxl_word_of(""), at->parent, node));
    builder->import->scene->nodes.at[*node].name = name;
    return vxl_poll_at(builder->context, *node);
}

static vxl_status add_placement(vxl_3mf_builder *builder, uint32_t node, vxl_3mf_range range) {
    const size_t filaments = builder->document->filaments.count;
    if (filaments > 0 && range.filament > filaments)
        VXL_TRY(VXL_WARN_ONCE(
            builder->import,
            "objects whose filament is not in its list, such as number %u, have the first one's colour",
            range.filament));
    range.filament = range.filament <= filaments ? range.filament : 1;
    vxl_3mf_placement placement = {node, vxl_table_get(&builder->shape_numbers, &range, sizeof range)};
    if (placement.shape == VXL_ABSENT) {
        placement.shape = (uint32_t)builder->shapes.count;
        VXL_TRY(VXL_APPEND(builder->context, builder->shapes, &(vxl_3mf_shape){range}, 1));
        VXL_TRY(
            vxl_table_set(builder->context, &builder->shape_numbers, &range, sizeof range, placement.shape));
    }
    return VXL_APPEND(builder->context, builder->placements, &placement, 1);
}

static vxl_status tell_of_leaving_out(vxl_3mf *document, const vxl_3mf_settings *settings) {
    const char *name = vxl_name_of(document->import->scene, settings->name);
    if (settings->role == VXL_3MF_NEGATIVE)
        return VXL_WARN_ONCE(
            document->import,
            "its negative volumes, such as '%.200s', are left out and cut no holes; for those, "
            "export the plate from the slicer as STL",
            name);
    if (settings->role == VXL_3MF_OTHER)
        return VXL_WARN_ONCE(document->import,
                             "its objects of type \"other\", such as '%.200s', are left out, as in printing",
                             name);
    if (settings->role == VXL_3MF_MODIFIER && settings->filament != 0)
        return VXL_WARN_ONCE(
            document->import,
            "its modifiers that set a filament, such as '%.200s', are left out and change no colour", name);
    return VXL_NOTE_ONCE(document->import,
                         "the slicer's modifiers and marks for supports, such as '%.200s', are left out",
                         name);
}

/* Overrides the name and the filament with those that `stated`, which may be NULL, has. */
static void override(vxl_3mf_settings *settings, const vxl_3mf_settings *stated) {
    if (!stated)
        return;
    settings->name = stated->name ? stated->name : settings->name;
    settings->filament = stated->filament ? stated->filament : settings->filament;
}

/* A program that edits a mesh may leave the slicer's settings as they were. */
static bool volumes_fit(const vxl_3mf_settings *settings, const vxl_3mf_object *object) {
    uint64_t next = 0;
    for (const vxl_3mf_settings *volume = settings + 1; volume <= settings + settings->volume_count;
         volume++) {
        if (volume->first_face != next || volume->last_face < volume->first_face)
            return false;
        next = (uint64_t)volume->last_face + 1;
    }
    return next == object->faces.count;
}

static vxl_status place_volumes(vxl_3mf_builder *builder, uint32_t object, const vxl_3mf_settings *settings,
                                const place *inside) {
    for (const vxl_3mf_settings *volume = settings + 1; volume <= settings + settings->volume_count;
         volume++) {
        if (volume->role != VXL_3MF_PRINTED) {
            VXL_TRY(tell_of_leaving_out(builder->document, volume));
            continue;
        }
        uint32_t node = 0;
        VXL_TRY(add_node(builder, volume->name, inside, &node));
        VXL_TRY(add_placement(builder, node,
                              (vxl_3mf_range){object, volume->first_face,
                                              volume->last_face + 1 - volume->first_face,
                                              volume->filament ? volume->filament : inside->filament}));
    }
    return VXL_OK;
}

static vxl_status place_faces(vxl_3mf_builder *builder, uint32_t number, const vxl_3mf_settings *settings,
                              const place *inside) {
    const vxl_3mf_object *object = &builder->document->objects.at[number];
    const size_t volumes = settings ? settings->volume_count : 0;
    if (volumes > 1 && volumes_fit(settings, object))
        return place_volumes(builder, number, settings, inside);
    if (volumes > 1)
        VXL_TRY(VXL_WARN_ONCE(
            builder->import,
            "the slicer's volumes do not match the triangles of object %u, so all of those count",
            object->id.id));
    if (volumes == 1 && settings[1].role != VXL_3MF_PRINTED)
        return tell_of_leaving_out(builder->document, &settings[1]);
    const uint32_t filament = volumes == 1 && settings[1].filament ? settings[1].filament : inside->filament;
    return add_placement(builder, inside->parent,
                         (vxl_3mf_range){number, 0, (uint32_t)object->faces.count, filament});
}

/* The volumes are in the components' order, which tells apart two uses of one mesh. NULL if there is none. */
static const vxl_3mf_settings *volume_of(const vxl_3mf *document, const vxl_3mf_settings *settings,
                                         size_t component, uint32_t object_id) {
    if (!settings)
        return NULL;
    if (component < settings->volume_count && settings[1 + component].object_id == object_id)
        return &settings[1 + component];
    const uint32_t key[2] = {(uint32_t)(settings - document->settings.at), object_id};
    const uint32_t number = vxl_table_get(&document->volume_ids, key, sizeof key);
    return number == VXL_ABSENT ? NULL : &document->settings.at[number];
}

/* `volume` is what a slicer says of this one use, or NULL. */
static vxl_status place_object(vxl_3mf_builder *builder, const vxl_3mf_component *use,
                               const vxl_3mf_settings *volume, const place *at) {
    vxl_3mf *document = builder->document;
    const vxl_3mf_object *object = &document->objects.at[use->object];
    const vxl_3mf_settings *settings = settings_of(document, object);
    vxl_3mf_settings own = {object->name, 0, volume ? volume->role : object->role};
    override(&own, settings);
    override(&own, volume);
    if (own.role != VXL_3MF_PRINTED)
        return tell_of_leaving_out(document, &own);

    place inside = {.depth = at->depth + 1, .filament = own.filament ? own.filament : at->filament};
    VXL_TRY(add_node(builder, own.name, at, &inside.parent));
    builder->import->scene->nodes.at[inside.parent].to_parent = use->transform;
    if (object->faces.count > 0)
        VXL_TRY(place_faces(builder, use->object, settings, &inside));
    for (size_t i = 0; i < object->component_count; i++) {
        const vxl_3mf_component *component = &document->components.at[object->first_component + i];
        VXL_TRY(place_object(builder, component, volume_of(document, settings, i, component->target.id),
                             &inside));
    }
    return VXL_OK;
}

vxl_status vxl_3mf_add_nodes(vxl_3mf_builder *builder) {
    const vxl_3mf *document = builder->document;
    vxl_scene *scene = builder->import->scene;
    place in_root = {.depth = 2, .filament = 1};
    VXL_TRY(vxl_import_node(builder->import, vxl_word_of("3MF"), VXL_ABSENT, &in_root.parent));
    scene->conversion = VXL_FROM_Z_UP;
    scene->nodes.at[in_root.parent].to_parent = vxl_conversion_affine(&scene->conversion);
    for (const vxl_3mf_component *item = document->items.at; item < VXL_END(document->items); item++)
        VXL_TRY(place_object(builder, item, NULL, &in_root));
    return VXL_OK;
}
