/* IfcConvert's OBJ. Each group is one product, named by its entity's id, and uses only its own vertices.
 * Groups and materials come in the order in which its threads finished them, so both are sorted. */
#include "import/ifc/ifc.h"
#include "import/polygons/polygons.h"

typedef struct group {
    vxl_entity *product;
    const char *start, *end;
    uint64_t earlier_points; /* in the groups before it */
} group;

typedef struct converted_reader {
    vxl_import *import;
    const vxl_step *step;
    VXL_LIST(const char *) definitions; /* where each material's name is in the MTL */
    vxl_table materials;
    VXL_LIST(group) groups;

    VXL_LIST(double) points; /* these are the present group's */
    VXL_LIST(float) positions, normals;
    VXL_LIST(vxl_face) faces;
    double centre[3];
} converted_reader;

static const char *next_line(const char *at) {
    return vxl_skip_space(vxl_line_end(at));
}

/* Unlike vxl_take_keyword(), this looks no further than the keyword, which matters in a huge file. */
static bool take_keyword(const char **at, const char *keyword) {
    const bool is_there = vxl_starts_with(*at, keyword) && vxl_is_blank((*at)[strlen(keyword)]);
    *at += is_there ? strlen(keyword) + 1 : 0;
    return is_there;
}

static vxl_status refuse_line(const converted_reader *reader, const char *line) {
    return VXL_FAIL(reader->import->context, VXL_ERROR_DATA,
                    "IfcConvert wrote what cannot be read ('%.*s'); try another version of IfcOpenShell",
                    (int)vxl_min_size((size_t)(vxl_line_end(line) - line), 60), line);
}

/* The entity whose id ends a name such as id-35 or IfcSurfaceStyleRendering-3791. */
static vxl_entity *entity_named(const converted_reader *reader, vxl_word name) {
    const char *dash = NULL; /* the last */
    for (size_t i = 0; i < name.length; i++)
        dash = name.start[i] == '-' ? name.start + i : dash;
    return dash ? vxl_step_find(reader->step, strtoull(dash + 1, NULL, 10)) : NULL;
}

static void read_properties(const char *at, vxl_file_material *material) {
    for (double values[3]; *at && !take_keyword(&at, "newmtl"); at = next_line(at)) {
        if (take_keyword(&at, "Kd") && vxl_take_number(&at, values) && vxl_take_number(&at, values + 1) &&
            vxl_take_number(&at, values + 2))
            vxl_set_plain_colour(material, values);
        else if (take_keyword(&at, "d") && vxl_take_number(&at, values))
            vxl_set_plain_opacity(material, values[0]);
    }
}

/* The colours that IfcConvert makes up for products without a style are left out. */
static vxl_status add_material(converted_reader *reader, const char *definition) {
    vxl_import *import = reader->import;
    const vxl_word key = vxl_take_word(&definition);
    const vxl_entity *entity = entity_named(reader, key);
    const vxl_entity *style = entity && entity->owner ? entity->owner : entity;
    if (!vxl_entity_is(style, "IFCSURFACESTYLE"))
        return VXL_OK;
    char name[VXL_IFC_NAME_BYTES];
    vxl_step_name(vxl_entity_argument(style, 0), name, sizeof name);
    uint32_t number = 0;
    VXL_TRY(vxl_import_material(import, vxl_word_of(name), &number));
    read_properties(next_line(definition), &import->materials.at[number]);
    return vxl_table_set(import->context, &reader->materials, key.start, key.length, number);
}

static int compare_definitions(const void *first, const void *second) {
    const char *a = *(const char *const *)first;
    return strncmp(a, *(const char *const *)second, (size_t)(vxl_line_end(a) - a) + 1);
}

static vxl_status add_materials(converted_reader *reader, const char *mtl) {
    for (const char *at = mtl; *at; at = next_line(at)) {
        if (take_keyword(&at, "newmtl"))
            VXL_TRY(VXL_APPEND(reader->import->context, reader->definitions, &at, 1));
    }
    VXL_SORT(reader->definitions, compare_definitions);
    for (size_t i = 0; i < reader->definitions.count; i++)
        VXL_TRY(add_material(reader, reader->definitions.at[i]));
    return vxl_import_textures(reader->import);
}

static int compare_groups(const void *first, const void *second) {
    const group *a = first;
    const group *b = second;
    if (a->product != b->product)
        return a->product < b->product ? -1 : 1;
    return (a->start > b->start) - (a->start < b->start);
}

static vxl_status find_groups(converted_reader *reader, const char *obj) {
    uint64_t points = 0;
    size_t lines = 0;
    for (const char *at = obj; *at; at = next_line(at)) {
        const char *line = at;
        VXL_TRY(vxl_poll_at(reader->import->context, lines++));
        points += take_keyword(&at, "v");
        if (take_keyword(&at, "g")) {
            const group found = {entity_named(reader, vxl_take_word(&at)), line, line, points};
            if (!found.product)
                return refuse_line(reader, line);
            VXL_TRY(VXL_APPEND(reader->import->context, reader->groups, &found, 1));
        }
        if (reader->groups.count > 0)
            reader->groups.at[reader->groups.count - 1].end = vxl_line_end(at);
    }
    VXL_SORT(reader->groups, compare_groups);
    return VXL_OK;
}

static vxl_status read_vertices(converted_reader *reader, const group *current) {
    vxl_context *context = reader->import->context;
    reader->points.count = reader->normals.count = 0;
    vxl_bounds bounds = VXL_NO_BOUNDS;
    for (const char *at = current->start; at < current->end; at = next_line(at)) {
        const char *line = at;
        const bool is_point = take_keyword(&at, "v");
        double xyz[3];
        if (!is_point && !take_keyword(&at, "vn"))
            continue;
        if (!vxl_take_number(&at, xyz) || !vxl_take_number(&at, xyz + 1) || !vxl_take_number(&at, xyz + 2))
            return refuse_line(reader, line);
        if (is_point && isfinite(vxl_sum_abs(xyz)))
            vxl_bounds_extend(&bounds, xyz);
        const float normal[3] = {(float)vxl_clamp(xyz[0], -1, 1), (float)vxl_clamp(xyz[1], -1, 1),
                                 (float)vxl_clamp(xyz[2], -1, 1)};
        VXL_TRY(is_point ? VXL_APPEND(context, reader->points, xyz, 3)
                         : VXL_APPEND(context, reader->normals, normal, 3));
    }
    vxl_choose_centre(&bounds, reader->centre);
    VXL_TRY(VXL_RESERVE(context, reader->positions, reader->points.count));
    vxl_subtract_centre(reader->points.at, reader->points.count / 3, reader->centre, reader->positions.at);
    return VXL_OK;
}

/* A corner's normal always has the number that its point has. */
static vxl_status read_face(converted_reader *reader, const group *current, const char *line) {
    vxl_face face;
    const char *at = line;
    for (int k = 0; k < 3; k++) {
        const uint64_t index = strtoull(vxl_take_word(&at).start, NULL, 10) - 1 - current->earlier_points;
        if (index >= reader->points.count / 3)
            return refuse_line(reader, line);
        face.corners[k] = (uint32_t)index;
    }
    return VXL_APPEND(reader->import->context, reader->faces, &face, 1);
}

/* Makes a mesh of the faces so far, and empties their list. */
static vxl_status add_mesh(converted_reader *reader, vxl_entity *product, uint32_t material) {
    vxl_import *import = reader->import;
    const size_t count = reader->faces.count;
    if (count == 0)
        return VXL_OK;
    vxl_face *faces = NULL;
    VXL_TRY(vxl_import_faces(import, count, &faces));
    memcpy(faces, reader->faces.at, count * sizeof *faces);
    reader->faces.count = 0;
    const uint32_t vertices = (uint32_t)(reader->points.count / 3);
    vxl_file_mesh desc = {(uint32_t)count, material};
    memcpy(desc.centre, reader->centre, sizeof desc.centre);
    desc.slots[VXL_SLOT_POSITION] = vxl_floats(reader->positions.at, vertices, sizeof(float[3]), faces);
    if (reader->normals.count == reader->points.count)
        desc.slots[VXL_SLOT_NORMAL] = vxl_floats(reader->normals.at, vertices, sizeof(float[3]), faces);
    VXL_TRY(vxl_import_mesh(import, &desc));
    VXL_TRY(vxl_ifc_add_node(import, product));
    return vxl_import_attach(import, product->node, (uint32_t)import->scene->meshes.count - 1, NULL);
}

static vxl_status add_group(converted_reader *reader, const group *current) {
    VXL_TRY(read_vertices(reader, current));
    reader->import->scene->origin.vertices += reader->points.count / 3;
    uint32_t material = VXL_ABSENT;
    for (const char *at = current->start; at < current->end; at = next_line(at)) {
        if (take_keyword(&at, "f")) {
            VXL_TRY(read_face(reader, current, at));
        } else if (take_keyword(&at, "usemtl")) {
            VXL_TRY(add_mesh(reader, current->product, material));
            const vxl_word name = vxl_take_word(&at);
            material = vxl_table_get(&reader->materials, name.start, name.length);
        }
    }
    return add_mesh(reader, current->product, material);
}

static vxl_status read_all(converted_reader *reader, const char *obj, const char *mtl) {
    vxl_ifc_find_owners(reader->step);
    VXL_TRY(add_materials(reader, mtl));
    VXL_TRY(find_groups(reader, obj));
    for (size_t i = 0; i < reader->groups.count; i++) {
        VXL_TRY(vxl_progress(reader->import->context, VXL_STAGE_LOAD,
                             0.8 + 0.1 * (double)i / (double)reader->groups.count));
        VXL_TRY(add_group(reader, &reader->groups.at[i]));
    }
    return VXL_OK;
}

vxl_status vxl_read_converted_ifc(vxl_import *import, const vxl_step *step, const char *obj,
                                  const char *mtl) {
    converted_reader reader = {import, step};
    const vxl_status status = read_all(&reader, obj, mtl);
    vxl_table_free(&reader.materials);
    VXL_FREE_ALL(reader.definitions.at, reader.groups.at, reader.points.at, reader.positions.at,
                 reader.normals.at, reader.faces.at);
    return status;
}
