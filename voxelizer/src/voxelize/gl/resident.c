/* Uploads a scene's geometry. Vertices and faces go as they are, and the rest as the records of faces.glsl.
 */
#include "voxelize/gl/resident.h"

#include "voxelize/shading.h"

typedef struct map_record {
    uint32_t uv_offset;
    uint32_t width, height;
    uint32_t alpha;
    uint32_t wrap[2];
    uint32_t first_texel[VXL_MAX_TEXTURE_LEVELS];
} map_record;

typedef struct factor_record {
    uint32_t parts[3];
    float gain;
} factor_record;

typedef struct mesh_record {
    uint32_t first_float, stride, colour_offset, normal_offset;
    uint32_t has_vertex_alpha, needs_alpha_test;
    float cutoff;
    uint32_t unused[3]; /* drivers may round the size of a buffer's one record up to 16 bytes */
    float colour[4];
    factor_record factors[3];
    map_record maps[VXL_SLOT_EMISSION_UV - VXL_SLOT_UV + 1];
} mesh_record;

_Static_assert(sizeof(mesh_record) % 16 == 0, "see `unused`");

typedef struct span_record {
    uint32_t first_number, first_face, instance, mesh, id;
} span_record;

uint64_t vxl_largest_geometry_buffer(const vxl_scene *scene) {
    const size_t of_meshes =
        vxl_max_size(scene->floats.count * sizeof(float), scene->faces.count * sizeof(vxl_face));
    const size_t of_tables =
        vxl_max_size(scene->instances.count * sizeof(vxl_affine), scene->meshes.count * sizeof(mesh_record));
    return vxl_max_size(of_meshes, of_tables);
}

static map_record record_of_map(const vxl_scene *scene, const vxl_sampler *sampler, uint32_t uv_offset) {
    if (sampler->texture == VXL_ABSENT)
        return (map_record){0};
    const vxl_texture *texture = &scene->textures.at[sampler->texture];
    map_record record = {
        uv_offset, texture->width, texture->height, texture->alpha, {sampler->wrap[0], sampler->wrap[1]}};
    memcpy(record.first_texel, texture->first_texel, sizeof record.first_texel);
    return record;
}

static void describe_mesh(const vxl_scene *scene, const vxl_mesh *mesh, mesh_record *record) {
    const vxl_appearance *appearance = &mesh->appearance;
    *record = (mesh_record){(uint32_t)mesh->first_float,
                            mesh->stride,
                            mesh->offsets[VXL_SLOT_COLOUR],
                            mesh->offsets[VXL_SLOT_NORMAL],
                            appearance->has_vertex_alpha,
                            vxl_needs_alpha_test(scene, appearance),
                            appearance->cutoff};
    memcpy(record->colour, appearance->colour, sizeof record->colour);
    for (uint32_t i = 0; i < VXL_COUNT_OF(record->factors); i++) {
        vxl_channel_shading made;
        vxl_set_up_factor(appearance, VXL_CHANNEL_METALLIC + i, &made);
        const uint16_t *parts = made.shading.colours[0];
        record->factors[i] = (factor_record){{parts[0], parts[1], parts[2]}, made.gain};
    }
    VXL_EACH_MAP_SLOT (slot)
        record->maps[slot - VXL_SLOT_UV] =
            record_of_map(scene, vxl_sampler_in(appearance, slot), mesh->offsets[slot]);
}

static vxl_status upload_meshes(vxl_device *device, const vxl_scene *scene, vxl_buffer *buffer) {
    mesh_record *records = NULL;
    VXL_TRY(VXL_ALLOCATE(device->context, records, scene->meshes.count + 1));
    for (size_t i = 0; i < scene->meshes.count; i++)
        describe_mesh(scene, &scene->meshes.at[i], &records[i]);
    const vxl_status status =
        vxl_buffer_upload(device, buffer, 0, scene->meshes.count * sizeof *records, records);
    free(records);
    return status;
}

static vxl_status upload_transforms(vxl_device *device, const vxl_scene *scene, vxl_buffer *buffer) {
    vxl_affine *transforms = NULL;
    VXL_TRY(VXL_ALLOCATE(device->context, transforms, scene->instances.count + 1));
    for (size_t i = 0; i < scene->instances.count; i++)
        transforms[i] = scene->instances.at[i].to_world;
    const vxl_status status =
        vxl_buffer_upload(device, buffer, 0, scene->instances.count * sizeof *transforms, transforms);
    free(transforms);
    return status;
}

vxl_status vxl_upload_geometry(vxl_device *device, const vxl_scene *scene, vxl_device_scene *onto) {
    assert(scene->patches.count == 0);
    VXL_TRY(
        vxl_buffer_upload(device, &onto->vertices, 0, scene->floats.count * sizeof(float), scene->floats.at));
    VXL_TRY(
        vxl_buffer_upload(device, &onto->faces, 0, scene->faces.count * sizeof(vxl_face), scene->faces.at));
    VXL_TRY(upload_meshes(device, scene, &onto->meshes));
    VXL_TRY(upload_transforms(device, scene, &onto->transforms));
    onto->is_resident = true;
    return VXL_OK;
}

vxl_status vxl_upload_spans(vxl_device *device, const vxl_scene *scene, const vxl_spans *spans,
                            vxl_device_scene *onto) {
    span_record *records = NULL;
    VXL_TRY(VXL_ALLOCATE(device->context, records, spans->count + 1));
    onto->span_count = 0;
    onto->span_faces = 0;
    for (const vxl_span *span = spans->at; span != VXL_END(*spans); span++) {
        const uint32_t mesh = scene->instances.at[span->instance].mesh;
        records[onto->span_count++] =
            (span_record){(uint32_t)onto->span_faces, scene->meshes.at[mesh].first_face + span->first_face,
                          span->instance, mesh, vxl_id_of_instance(scene, span->instance)};
        onto->span_faces += span->face_count;
    }
    const vxl_status status =
        vxl_buffer_upload(device, &onto->spans, 0, spans->count * sizeof *records, records);
    free(records);
    return status;
}

void vxl_device_scene_free(vxl_device *device, vxl_device_scene *scene) {
    vxl_buffer *const buffers[] = {&scene->vertices, &scene->faces, &scene->transforms,
                                   &scene->meshes,   &scene->spans, &scene->visibility};
    for (size_t i = 0; i < VXL_COUNT_OF(buffers); i++)
        vxl_buffer_free(device, buffers[i]);
    if (scene->texel_store)
        device->gl.DeleteTextures(1, &scene->texel_store);
    *scene = (vxl_device_scene){0};
}
