/* An STL in text: from its parts to a mesh and a node for each solid. */
#include "base/task_queue.h"
#include "import/polygons/polygons.h"
#include "import/polygons/soup.h"
#include "import/stl/stl.h"

typedef struct stl_reader {
    vxl_import *import;
    vxl_parted_text text;
    VXL_LIST(vxl_stl_part) parts;
    size_t triangles;
    double centre[3];
    float *positions, *normals; /* of each corner in the file */

    /* The solid that the events have reached. */
    uint32_t node; /* VXL_ABSENT between solids */
    size_t first_triangle;
    VXL_LIST(float) colours; /* of its corners so far, once it has a colour */
    float colour[4];         /* of the next corners; the fourth number is 0 for none */
} stl_reader;

static void parse_part(void *argument, size_t index, const char *text) {
    stl_reader *reader = argument;
    const vxl_text_range *range = &reader->text.parts.at[index];
    /* It is filled here, since neighbours in the array would share cache lines. */
    vxl_stl_part part = {range->offset, range->bytes, index + 1 == reader->parts.count,
                         !reader->import->for_voxels_only};
    part.status = vxl_stl_parse(&part, text);
    reader->parts.at[index] = part;
}

/* Reports the first fault, and numbers the triangles. */
static vxl_status check_parts(stl_reader *reader) {
    for (vxl_stl_part *part = reader->parts.at; part < VXL_END(reader->parts); part++) {
        if (part->fault.cause)
            return vxl_fail_in_text(&reader->text, part->fault);
        part->first_triangle = reader->triangles;
        reader->triangles += part->points.count / 9;
        reader->import->scene->origin.vertices += part->corners;
        VXL_TRY(vxl_face_list_failure(
            reader->import->context, reader->triangles > VXL_MAX_TRIANGLES ? VXL_ERROR_LIMIT : part->status));
    }
    return VXL_OK;
}

static void recentre_part(void *argument, size_t index) {
    const stl_reader *reader = argument;
    vxl_stl_part *part = &reader->parts.at[index];
    const size_t first = 9 * part->first_triangle;
    vxl_subtract_centre(part->points.at, part->points.count / 3, reader->centre, reader->positions + first);
    for (size_t corner = 0; corner < part->normals.count; corner++)
        memcpy(reader->normals + first + 3 * corner, part->normals.at + corner / 3 * 3, sizeof(float[3]));
    free(part->points.at);
    part->points.at = NULL;
}

static vxl_status recentre(stl_reader *reader) {
    vxl_import *import = reader->import;
    vxl_bounds bounds = VXL_NO_BOUNDS;
    const vxl_stl_part *part = reader->parts.at;
    for (size_t i = 0; i < reader->triangles; i += vxl_centre_sample_step(reader->triangles)) {
        while (i >= part->first_triangle + part->points.count / 9)
            part++;
        vxl_bounds_include_face(&bounds, part->points.at + 9 * (i - part->first_triangle),
                                &(vxl_face){{0, 1, 2}});
    }
    vxl_choose_centre(&bounds, reader->centre);
    VXL_TRY(VXL_ALLOCATE_LARGE(import->context, reader->positions, 9 * (reader->triangles + 1)));
    if (!import->for_voxels_only)
        VXL_TRY(VXL_ALLOCATE_LARGE(import->context, reader->normals, 9 * (reader->triangles + 1)));
    return vxl_parallel(import->context, (vxl_progress_range){VXL_STAGE_LOAD, 0.6, 0.7}, reader->parts.count,
                        recentre_part, reader);
}

static vxl_status colour_up_to(stl_reader *reader, size_t triangle) {
    while (reader->colours.count < 12 * (triangle - reader->first_triangle))
        VXL_TRY(VXL_APPEND(reader->import->context, reader->colours, reader->colour, 4));
    return VXL_OK;
}

/* A facet's normal only repeats what its corners say, and exporters often leave a wrong one. So a job reads
 * none, and for other callers one that is over half a degree off becomes zero, which stands for the face's.
 */
static void clear_wrong_normals(const vxl_scene *scene, const vxl_mesh *mesh) {
    const double least_squared_cosine = 0.99992;
    for (uint32_t face = 0; mesh->offsets[VXL_SLOT_NORMAL] && face < mesh->face_count; face++) {
        double corners[3][3];
        double own[3];
        vxl_face_corners(scene, mesh, face, corners);
        vxl_area_normal(corners[0], corners[1], corners[2], own);
        const uint32_t *vertices = scene->faces.at[mesh->first_face + face].corners;
        for (int k = 0; k < 3; k++) {
            float *normal = vxl_vertex_of(scene, mesh, vertices[k]) + mesh->offsets[VXL_SLOT_NORMAL];
            const double stated[3] = {normal[0], normal[1], normal[2]};
            const double product = vxl_dot(own, stated);
            if (!(product * fabs(product) >=
                  least_squared_cosine * vxl_dot(own, own) * vxl_dot(stated, stated)))
                memset(normal, 0, sizeof(float[3]));
        }
    }
}

vxl_status vxl_stl_add_mesh(vxl_import *import, vxl_file_mesh desc, uint32_t node, const float *positions,
                            const float *normals, const float *colours) {
    const uint32_t count = desc.triangle_count;
    vxl_face *faces = NULL;
    VXL_TRY(vxl_import_faces(import, count, &faces));
    for (uint32_t i = 0; i < count; i++)
        faces[i] = (vxl_face){{3 * i, 3 * i + 1, 3 * i + 2}};
    desc.slots[VXL_SLOT_POSITION] = vxl_floats(positions, 3 * count, sizeof(float[3]), faces);
    desc.slots[VXL_SLOT_NORMAL] = vxl_floats(normals, 3 * count, sizeof(float[3]), faces);
    desc.slots[VXL_SLOT_COLOUR] = vxl_floats(colours, 3 * count, sizeof(float[4]), faces);
    desc.fourth_channel = VXL_ALPHA_MARKS_COLOURED;
    VXL_TRY(vxl_import_mesh(import, &desc));
    clear_wrong_normals(import->scene, VXL_END(import->scene->meshes) - 1);
    if (node == VXL_ABSENT)
        VXL_TRY(vxl_import_node(import, vxl_word_of(""), VXL_ABSENT, &node));
    return vxl_import_attach(import, node, (uint32_t)import->scene->meshes.count - 1, NULL);
}

static vxl_status import_solid(stl_reader *reader, size_t end) {
    const size_t first = 9 * reader->first_triangle;
    const bool has_colours = reader->colour[3] > 0;
    vxl_file_mesh desc = {(uint32_t)(end - reader->first_triangle), VXL_ABSENT};
    memcpy(desc.centre, reader->centre, sizeof desc.centre);
    if (has_colours)
        VXL_TRY(colour_up_to(reader, end));
    VXL_TRY(vxl_stl_add_mesh(reader->import, desc, reader->node, reader->positions + first,
                             reader->normals ? reader->normals + first : NULL,
                             has_colours ? reader->colours.at : NULL));
    return vxl_progress(reader->import->context, VXL_STAGE_LOAD,
                        0.7 + 0.2 * (double)end / (double)reader->triangles);
}

static vxl_status apply_event(stl_reader *reader, const vxl_stl_part *part, const vxl_stl_event *event) {
    const size_t triangle = part->first_triangle + event->triangles_before;
    if (event->kind == VXL_STL_COLOUR) {
        VXL_TRY(colour_up_to(reader, triangle));
        memcpy(reader->colour, event->colour, sizeof event->colour);
        reader->colour[3] = 1;
        return VXL_OK;
    }
    if (triangle > reader->first_triangle)
        VXL_TRY(import_solid(reader, triangle));
    reader->node = VXL_ABSENT;
    reader->first_triangle = triangle;
    reader->colours.count = 0;
    reader->colour[3] = 0;
    if (event->kind == VXL_STL_END_OF_SOLID)
        return VXL_OK;
    const vxl_word name = {event->name_length > 0 ? part->names.at + event->name : "", event->name_length};
    return vxl_import_node(reader->import, name, VXL_ABSENT, &reader->node);
}

static vxl_status read_text(stl_reader *reader) {
    VXL_TRY(vxl_parted_text_open(reader->import, vxl_stl_starts_facet, &reader->text));
    VXL_TRY(VXL_ALLOCATE(reader->import->context, reader->parts.at, reader->text.parts.count + 1));
    reader->parts.count = reader->text.parts.count;
    VXL_TRY(vxl_read_parts(&reader->text, 0, 0.6, parse_part, reader));
    VXL_TRY(check_parts(reader));
    vxl_parted_text_close(&reader->text);
    VXL_TRY(recentre(reader));
    for (const vxl_stl_part *part = reader->parts.at; part < VXL_END(reader->parts); part++) {
        for (size_t i = 0; i < part->events.count; i++)
            VXL_TRY(apply_event(reader, part, &part->events.at[i]));
    }
    return VXL_OK;
}

vxl_status vxl_read_text_stl(vxl_import *import) {
    stl_reader reader = {import, .node = VXL_ABSENT};
    const vxl_status status = read_text(&reader);
    vxl_parted_text_close(&reader.text);
    for (vxl_stl_part *part = reader.parts.at; part < VXL_END(reader.parts); part++)
        VXL_FREE_ALL(part->points.at, part->normals.at, part->events.at, part->names.at);
    VXL_FREE_ALL(reader.parts.at, reader.positions, reader.normals, reader.colours.at);
    return status;
}
