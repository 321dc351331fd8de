#include "import/fbx/objects.h"

static vxl_fbx_class class_named(vxl_word name) {
    static const char *const names[VXL_FBX_CLASS_COUNT] = {
        "Model",          "Geometry",       "NodeAttribute",  "CollectionExclusive",
        "Material",       "Texture",        "LayeredTexture", "Video",
        "Deformer",       "AnimationStack", "AnimationLayer", "AnimationCurveNode",
        "AnimationCurve", "GlobalSettings", "SceneInfo"};
    return (vxl_fbx_class)vxl_fbx_index_of(name, names, VXL_FBX_CLASS_COUNT);
}

/* In the table of properties, the templates come first, by class, and then the objects. */
static uint64_t scope_of(const vxl_fbx_objects *objects, const vxl_fbx_object *object) {
    return VXL_FBX_CLASS_COUNT + (uint64_t)(object - objects->all.at);
}

const vxl_fbx_record *vxl_fbx_property_list(const vxl_fbx_record *record) {
    const vxl_fbx_record *list = vxl_fbx_child(record, "Properties70");
    return list ? list : vxl_fbx_child(record, "Properties60");
}

/* Between the name and the values are the type and the flags, and in version 7 a label. */
vxl_fbx_values vxl_fbx_split_property(const vxl_fbx_document *document, const vxl_fbx_record *record,
                                      vxl_word *name) {
    vxl_fbx_values values = vxl_fbx_values_of(document, record);
    *name = vxl_fbx_take(&values).text;
    for (int skipped = vxl_fbx_is(vxl_fbx_name(record), "P") ? 3 : 2; skipped > 0; skipped--) {
        vxl_fbx_values rest = values;
        if (vxl_fbx_take(&rest).kind == VXL_FBX_STRING)
            values = rest;
    }
    return values;
}

static uint64_t length_bit(vxl_word name) {
    return (uint64_t)1 << name.length % 64;
}

static vxl_status index_properties(vxl_fbx_objects *objects, vxl_fbx_object *owner, uint64_t scope) {
    const vxl_fbx_document *document = objects->document;
    const vxl_fbx_record *list = vxl_fbx_property_list(owner->record);
    for (const vxl_fbx_record *record = NULL; (record = vxl_fbx_next(list, record));) {
        const vxl_word name = vxl_fbx_first(document, record).text;
        owner->name_lengths |= length_bit(name);
        VXL_TRY(vxl_fbx_index_set(document->context, &objects->properties, scope, name,
                                  (uint32_t)(record - document->records.at)));
    }
    return VXL_OK;
}

static vxl_fbx_values look_up(const vxl_fbx_objects *objects, uint64_t scope, vxl_word name) {
    const vxl_fbx_document *document = objects->document;
    const uint32_t record = vxl_fbx_index_get(&objects->properties, scope, name);
    return record == VXL_ABSENT ? vxl_fbx_values_of(document, NULL)
                                : vxl_fbx_split_property(document, &document->records.at[record], &name);
}

static vxl_fbx_values look_up_own(const vxl_fbx_objects *objects, const vxl_fbx_object *object,
                                  vxl_word name) {
    return object->name_lengths & length_bit(name) ? look_up(objects, scope_of(objects, object), name)
                                                   : vxl_fbx_values_of(objects->document, NULL);
}

vxl_fbx_values vxl_fbx_own_property(const vxl_fbx_objects *objects, const vxl_fbx_object *object,
                                    const char *name) {
    return object && name ? look_up_own(objects, object, vxl_word_of(name))
                          : vxl_fbx_values_of(objects->document, NULL);
}

vxl_fbx_values vxl_fbx_property_named(const vxl_fbx_objects *objects, const vxl_fbx_object *object,
                                      vxl_word name) {
    const vxl_fbx_values own = look_up_own(objects, object, name);
    const bool may_be_in_template = objects->template_name_lengths[object->class] & length_bit(name);
    return own.at == own.end && may_be_in_template ? look_up(objects, object->class, name) : own;
}

vxl_fbx_values vxl_fbx_property(const vxl_fbx_objects *objects, const vxl_fbx_object *object,
                                const char *name) {
    return object && name ? vxl_fbx_property_named(objects, object, vxl_word_of(name))
                          : vxl_fbx_values_of(objects->document, NULL);
}

int vxl_fbx_numbers(vxl_fbx_values values, double *numbers, int count) {
    for (int i = 0; i < count; i++) {
        const vxl_fbx_value value = vxl_fbx_take(&values);
        if (value.kind != VXL_FBX_NUMBER && value.kind != VXL_FBX_LETTER)
            return i;
        numbers[i] = value.number;
    }
    return count;
}

vxl_fbx_object *vxl_fbx_find_object(const vxl_fbx_objects *objects, vxl_fbx_value identifier) {
    const uint32_t number = vxl_fbx_index_get(&objects->identifiers, identifier.integer, identifier.text);
    return number != VXL_ABSENT && identifier.kind != VXL_FBX_NO_VALUE ? &objects->all.at[number] : NULL;
}

vxl_fbx_object *vxl_fbx_first_linked(vxl_fbx_links links, vxl_fbx_class class) {
    for (size_t i = 0; i < links.count; i++) {
        if (links.at[i].other->class == class)
            return links.at[i].other;
    }
    return NULL;
}

/* Text has "Class::name", and the binary form "name", the bytes 0 and 1, and "Class". */
static vxl_word without_class(const vxl_fbx_document *document, vxl_word full) {
    const char *mark = vxl_memmem(full.start, full.length, document->is_binary ? "\0\1" : "::", 2);
    if (!mark)
        return full;
    const size_t before = (size_t)(mark - full.start);
    return document->is_binary ? (vxl_word){full.start, before}
                               : (vxl_word){mark + 2, full.length - before - 2};
}

/* If two objects have one identifier, the first is the one that connections mean. */
static vxl_status add_object(vxl_fbx_objects *objects, vxl_fbx_object object, vxl_fbx_value identifier) {
    vxl_context *context = objects->document->context;
    const uint32_t number = (uint32_t)objects->all.count;
    object.number = object.geometry = VXL_ABSENT;
    VXL_TRY(VXL_APPEND(context, objects->all, &object, 1));
    VXL_TRY(index_properties(objects, &objects->all.at[number], scope_of(objects, &objects->all.at[number])));
    if (identifier.kind == VXL_FBX_NO_VALUE || vxl_fbx_find_object(objects, identifier))
        return VXL_OK;
    return vxl_fbx_index_set(context, &objects->identifiers, identifier.integer, identifier.text, number);
}

static vxl_status add_objects(vxl_fbx_objects *objects, const vxl_fbx_record *parent) {
    const vxl_fbx_document *document = objects->document;
    for (const vxl_fbx_record *record = NULL; (record = vxl_fbx_next(parent, record));) {
        vxl_fbx_object object = {record, .class = class_named(vxl_fbx_name(record))};
        if (object.class == VXL_FBX_CLASS_COUNT)
            continue;
        vxl_fbx_values values = vxl_fbx_values_of(document, record);
        const vxl_fbx_value identifier = vxl_fbx_take(&values);
        const vxl_fbx_value name = identifier.kind == VXL_FBX_STRING ? identifier : vxl_fbx_take(&values);
        object.name = without_class(document, name.text);
        object.type = vxl_fbx_take(&values).text;
        VXL_TRY(add_object(objects, object, identifier));
        VXL_TRY(vxl_poll_at(document->context, objects->all.count));
    }
    return VXL_OK;
}

static vxl_status add_root(vxl_fbx_objects *objects) {
    static const char binary_name[] = "Scene\0\1Model";
    const vxl_fbx_document *document = objects->document;
    const vxl_word old_name =
        document->is_binary ? (vxl_word){binary_name, sizeof binary_name - 1} : vxl_word_of("Model::Scene");
    VXL_TRY(add_object(objects, (vxl_fbx_object){.name = vxl_word_of("RootNode"), .type = VXL_FBX_NO_NAME},
                       (vxl_fbx_value){VXL_FBX_NUMBER, .text = VXL_FBX_NO_NAME}));
    return vxl_fbx_index_set(document->context, &objects->identifiers, 0, old_name, 0);
}

static vxl_status add_templates(vxl_fbx_objects *objects, const vxl_fbx_record *definitions) {
    for (const vxl_fbx_record *type = NULL; (type = vxl_fbx_next_named(definitions, type, "ObjectType"));) {
        const vxl_fbx_class class = class_named(vxl_fbx_first(objects->document, type).text);
        if (class == VXL_FBX_CLASS_COUNT)
            continue;
        vxl_fbx_object template = {vxl_fbx_child(type, "PropertyTemplate")};
        VXL_TRY(index_properties(objects, &template, class));
        objects->template_name_lengths[class] |= template.name_lengths;
    }
    return VXL_OK;
}

typedef struct connection {
    vxl_fbx_object *source, *target;
    vxl_word property;
} connection;

/* "OO" connects an object to an object, and "OP" to a property. Those from a property are of no use here. */
static bool read_connection(const vxl_fbx_objects *objects, const vxl_fbx_record *record, connection *found) {
    vxl_fbx_values values = vxl_fbx_values_of(objects->document, record);
    const vxl_word kind = vxl_fbx_take(&values).text;
    found->source = vxl_fbx_find_object(objects, vxl_fbx_take(&values));
    found->target = vxl_fbx_find_object(objects, vxl_fbx_take(&values));
    found->property = vxl_fbx_take(&values).text;
    return (vxl_fbx_is(kind, "OO") || vxl_fbx_is(kind, "OP")) && found->source && found->target;
}

/* Gives an empty list the room that it has been counted to need. */
static vxl_fbx_link *place_links(vxl_fbx_links *links, vxl_fbx_link *room) {
    const size_t count = links->count;
    *links = (vxl_fbx_links){room, 0};
    return room + count;
}

static vxl_status add_connections(vxl_fbx_objects *objects, const vxl_fbx_record *list) {
    connection *connections = NULL;
    VXL_TRY(VXL_ALLOCATE(objects->document->context, objects->links, 2 * ((size_t)list->descendants + 1)));
    VXL_TRY(VXL_ALLOCATE(objects->document->context, connections, (size_t)list->descendants + 1));
    connection *end = connections;
    for (const vxl_fbx_record *record = NULL; (record = vxl_fbx_next(list, record));) {
        if (!read_connection(objects, record, end))
            continue;
        end->source->targets.count++;
        end->target->sources.count++;
        if (end->target->class == VXL_FBX_MODEL && end->property.length == 0 && end->target != end->source)
            end->source->parent = end->target;
        end++;
    }
    vxl_fbx_link *room = objects->links;
    for (size_t i = 0; i < objects->all.count; i++)
        room = place_links(&objects->all.at[i].targets, place_links(&objects->all.at[i].sources, room));
    for (const connection *each = connections; each < end; each++) {
        each->source->targets.at[each->source->targets.count++] =
            (vxl_fbx_link){each->target, each->property};
        each->target->sources.at[each->target->sources.count++] =
            (vxl_fbx_link){each->source, each->property};
    }
    free(connections);
    return VXL_OK;
}

vxl_status vxl_fbx_read_objects(vxl_fbx_objects *objects) {
    enum { USUAL_UNLISTED = 3 }; /* the root, the settings and the scene's description */
    const vxl_fbx_record *file = objects->document->records.at;
    const vxl_fbx_record *listed = vxl_fbx_child(file, "Objects");
    const vxl_fbx_record *connections = vxl_fbx_child(file, "Connections");
    if (!listed || !connections)
        return VXL_FAIL(objects->document->context, VXL_ERROR_DATA,
                        "it has no %s, so it is cut short or is no FBX scene",
                        listed ? "Connections" : "Objects");
    size_t count = 0;
    for (const vxl_fbx_record *record = NULL; (record = vxl_fbx_next(listed, record));)
        count++;
    VXL_TRY(vxl_fbx_index_reserve(objects->document->context, &objects->identifiers, count));
    VXL_TRY(VXL_RESERVE(objects->document->context, objects->all, count + USUAL_UNLISTED));
    VXL_TRY(add_root(objects));
    VXL_TRY(add_templates(objects, vxl_fbx_child(file, "Definitions")));
    /* Version 7 has the settings and the scene's description outside the list of objects. */
    VXL_TRY(add_objects(objects, listed));
    VXL_TRY(add_objects(objects, file));
    VXL_TRY(add_objects(objects, vxl_fbx_child(file, "FBXHeaderExtension")));
    return add_connections(objects, connections);
}
