/* `info` on a model. Its lists are made as JSON, and the text is printed from that. */
#include "commands.h"
#include "json.h"

#include <srgb.h>
#include <stdlib.h>

enum { MOST_PRINTED = 40 }; /* of each list */

static vxl_status load_model(const invocation *call, vxl_scene **scene, vxl_scene_info *info) {
    *info = (vxl_scene_info){.struct_size = sizeof *info};
    vxl_load_options options = call->arguments.settings.load;
    options.flags |= VXL_LOAD_STREAM_POINTS;
    const vxl_status status = vxl_scene_load(call->context, call->arguments.inputs[0], &options, scene);
    return status == VXL_OK ? vxl_scene_get_info(call->context, *scene, info) : status;
}

static json_t *index_or_null(int64_t index) {
    return index < 0 ? json_null() : json_integer(index);
}

static json_t *object_facts(vxl_context *context, const vxl_scene *scene, uint64_t index) {
    vxl_object_info object = {.struct_size = sizeof object};
    vxl_scene_get_object(context, scene, index, &object);
    return json_pack("{so so sI}", "name", vxl_json_text(object.name), "parent", index_or_null(object.parent),
                     "triangles", (json_int_t)object.triangles);
}

static json_t *material_facts(vxl_context *context, const vxl_scene *scene, uint64_t index) {
    vxl_material_info material = {.struct_size = sizeof material};
    vxl_scene_get_material(context, scene, (uint32_t)index, &material);
    int srgb[3];
    for (int channel = 0; channel < 3; channel++)
        srgb[channel] = vxl_linear_to_srgb_byte(material.colour[channel]);
    return json_pack("{so s[iii] sf so}", "name", vxl_json_text(material.name), "colour", srgb[0], srgb[1],
                     srgb[2], "alpha", (double)material.colour[3], "texture",
                     index_or_null((int64_t)material.texture - 1));
}

static json_t *texture_facts(vxl_context *context, const vxl_scene *scene, uint64_t index) {
    static const char *const alphas[] = {
        [VXL_ALPHA_OPAQUE] = "opaque", [VXL_ALPHA_CUT_OUT] = "cut-out", [VXL_ALPHA_BLEND] = "blend"};
    vxl_texture_desc texture = {.struct_size = sizeof texture};
    vxl_scene_get_texture(context, scene, (uint32_t)index + 1, &texture);
    return json_pack("{so si si ss}", "name", vxl_json_text(texture.name), "width", (int)texture.width,
                     "height", (int)texture.height, "alpha_mode", alphas[texture.alpha_mode]);
}

static json_t *animation_facts(vxl_context *context, const vxl_scene *scene, uint64_t index) {
    vxl_animation_info animation = {.struct_size = sizeof animation};
    vxl_scene_get_animation(context, scene, (uint32_t)index, &animation);
    return json_pack("{so sf}", "name", vxl_json_text(animation.name), "seconds", animation.seconds);
}

static json_t *list_of(const invocation *call, const vxl_scene *scene, uint64_t count,
                       json_t *(*facts_of)(vxl_context *, const vxl_scene *, uint64_t)) {
    json_t *list = json_array();
    for (uint64_t i = 0; list && i < count; i++)
        list = vxl_json_longer(list, facts_of(call->context, scene, i));
    return list;
}

static json_t *model_facts(const invocation *call, const vxl_scene *scene, const vxl_scene_info *info) {
    json_t *facts = json_pack(
        "{sI sI sI sI sI sI s{so so} so so so so}", "triangles", (json_int_t)info->triangles, "points",
        (json_int_t)info->points, "source_vertices", (json_int_t)info->source_vertices, "vertices",
        (json_int_t)info->vertices, "meshes", (json_int_t)info->meshes, "instances",
        (json_int_t)info->instances, "bounds", "min", vxl_json_point(info->bounds_min), "max",
        vxl_json_point(info->bounds_max), "objects", list_of(call, scene, info->objects, object_facts),
        "materials", list_of(call, scene, info->materials, material_facts), "textures",
        list_of(call, scene, info->textures, texture_facts), "animations",
        list_of(call, scene, info->animations, animation_facts));
    return json_with_unit(facts, info->metres_per_unit);
}

static json_int_t integer_at(const json_t *item, const char *key) {
    return json_integer_value(json_object_get(item, key));
}

static void print_name(const json_t *item) {
    const char *name = json_string_value(json_object_get(item, "name"));
    print_text(stdout, *name ? name : "(no name)");
}

static void print_object(const json_t *facts, const json_t *object) {
    (void)facts;
    const json_int_t triangles = integer_at(object, "triangles");
    printf("%s triangle%s", with_commas((uint64_t)triangles).text, triangles == 1 ? "" : "s");
}

static void print_material(const json_t *facts, const json_t *material) {
    const json_t *texture = json_object_get(material, "texture");
    const double alpha = json_real_value(json_object_get(material, "alpha"));
    putchar('#');
    for (size_t channel = 0; channel < 3; channel++)
        printf("%02llx", json_integer_value(json_array_get(json_object_get(material, "colour"), channel)));
    if (alpha < 1)
        printf(", alpha %.3g", alpha);
    if (json_is_integer(texture)) {
        fputs(", texture ", stdout);
        print_name(json_array_get(json_object_get(facts, "textures"), (size_t)json_integer_value(texture)));
    }
}

static void print_texture(const json_t *facts, const json_t *texture) {
    (void)facts;
    printf("%lldx%lld, %s", integer_at(texture, "width"), integer_at(texture, "height"),
           json_string_value(json_object_get(texture, "alpha_mode")));
}

static void print_animation(const json_t *facts, const json_t *animation) {
    (void)facts;
    printf("%.6g s", json_real_value(json_object_get(animation, "seconds")));
}

/* Objects without triangles, such as bones, are only counted. */
static void print_list(const json_t *facts, const char *key,
                       void (*print_item)(const json_t *, const json_t *)) {
    const json_t *list = json_object_get(facts, key);
    printf("%-10s %s\n", key, with_commas(json_array_size(list)).text);
    size_t listed = 0;
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *item = json_array_get(list, i);
        if ((json_object_get(item, "triangles") && integer_at(item, "triangles") == 0) ||
            ++listed > MOST_PRINTED)
            continue;
        fputs("  ", stdout);
        print_name(item);
        fputs(": ", stdout);
        print_item(facts, item);
        putchar('\n');
    }
    if (listed > MOST_PRINTED)
        printf("  and %s more, which --json lists\n", with_commas(listed - MOST_PRINTED).text);
}

static void print_extent(const vxl_scene_info *info) {
    const double *low = info->bounds_min;
    const double *high = info->bounds_max;
    printf("bounds     %.10g,%.10g,%.10g,%.10g,%.10g,%.10g\n", low[0], low[1], low[2], high[0], high[1],
           high[2]);
    printf("units      %s\n", as_unit(info->metres_per_unit).text);
}

static void print_model(const vxl_scene_info *info, const json_t *facts) {
    if (info->points > 0)
        printf("points     %s\n", with_commas(info->points).text);
    if (info->points > 0 && info->triangles == 0) {
        print_extent(info);
        return;
    }
    printf("triangles  %s\n", with_commas(info->triangles).text);
    printf("vertices   %s, from %s before deindexing\n", with_commas(info->vertices).text,
           with_commas(info->source_vertices).text);
    printf("meshes     %s\n", with_commas(info->meshes).text);
    printf("instances  %s\n", with_commas(info->instances).text);
    print_extent(info);
    print_list(facts, "objects", print_object);
    print_list(facts, "materials", print_material);
    print_list(facts, "textures", print_texture);
    print_list(facts, "animations", print_animation);
}

int describe_model(invocation *call) {
    vxl_scene *scene = NULL;
    vxl_scene_info info;
    const vxl_status status = load_model(call, &scene, &info);
    json_t *facts = status == VXL_OK ? model_facts(call, scene, &info) : NULL;
    vxl_scene_destroy(scene);
    clear_progress();
    if (status != VXL_OK)
        return report_failure(call, status);
    if (call->arguments.json || !facts)
        return print_json(facts, call->warnings);
    print_model(&info, facts);
    json_decref(facts);
    return EXIT_SUCCESS;
}
