/* Whether a baked scene's records can be trusted as indices. Their figures, such as bounds, are vouched for
 * by the checksum: wrong ones give a wrong result, but no fault. */
#include "scene/axes.h"
#include "scene/baked/baked.h"
#include "scene/texture.h"

#include <string.h>

static bool within(uint64_t first, uint64_t count, size_t size) {
    return first <= size && count <= size - first;
}

static bool is_absent_or_below(uint32_t index, size_t size) {
    return index == VXL_ABSENT || index < size;
}

static bool is_name(const vxl_scene *scene, uint32_t name) {
    return name == 0 || name < scene->text.count;
}

static bool is_sampler(const vxl_scene *scene, const vxl_sampler *sampler, uint32_t uv_offset) {
    return is_absent_or_below(sampler->texture, uv_offset ? scene->textures.count : 0) &&
           sampler->wrap[0] <= VXL_WRAP_MIRROR && sampler->wrap[1] <= VXL_WRAP_MIRROR;
}

static bool is_share(float value) {
    return value >= 0 && value <= 1;
}

static bool is_appearance(const vxl_scene *scene, const vxl_mesh *mesh) {
    const vxl_appearance *appearance = &mesh->appearance;
    bool valid = appearance->cutoff >= 0 &&
                 (!appearance->has_vertex_alpha || mesh->offsets[VXL_SLOT_COLOUR]) &&
                 is_share(appearance->metallic) && is_share(appearance->roughness);
    for (int channel = 0; channel < 4; channel++)
        valid &= is_share(appearance->colour[channel]);
    for (int channel = 0; channel < 3; channel++)
        valid &= appearance->emission[channel] >= 0 && isfinite(appearance->emission[channel]);
    VXL_EACH_MAP_SLOT (slot)
        valid &= is_sampler(scene, vxl_sampler_in(appearance, slot), mesh->offsets[slot]);
    return valid;
}

static bool is_mesh(const vxl_scene *scene, const vxl_mesh *mesh) {
    bool valid =
        mesh->offsets[VXL_SLOT_POSITION] == 0 && mesh->stride <= UINT32_MAX / sizeof(float) &&
        within(mesh->first_float, (uint64_t)mesh->vertex_count * mesh->stride, scene->floats.count) &&
        mesh->face_count <= mesh->listed_face_count &&
        within(mesh->first_joint, mesh->joint_count, scene->joints.count) &&
        within(mesh->first_morph, mesh->morph_count, scene->morphs.count) &&
        is_absent_or_below(mesh->material, scene->materials.count) && is_appearance(scene, mesh);
    for (int slot = 0; slot < VXL_SLOT_COUNT; slot++) {
        const bool is_read = mesh->offsets[slot] || slot == VXL_SLOT_POSITION || slot == VXL_SLOT_INFLUENCES;
        valid &= !is_read || within(mesh->offsets[slot], vxl_slot_width(mesh, slot), mesh->stride);
    }
    for (uint32_t i = 0; valid && i < mesh->morph_count; i++) {
        const vxl_morph *morph = &scene->morphs.at[mesh->first_morph + i];
        valid = is_name(scene, morph->name) &&
                within(morph->first_float, vxl_morph_width(mesh) * mesh->vertex_count, scene->floats.count);
    }
    return valid;
}

/* Meshes share no faces, vertices or morph targets, so checking and posing take no longer than reading. */
static bool are_meshes(const vxl_scene *scene) {
    uint64_t faces = 0;
    uint64_t floats = 0;
    uint64_t morphs = 0;
    for (size_t i = 0; i < scene->meshes.count; i++) {
        const vxl_mesh *mesh = &scene->meshes.at[i];
        faces += mesh->listed_face_count;
        floats += (uint64_t)mesh->vertex_count * (mesh->stride + vxl_morph_width(mesh) * mesh->morph_count);
        morphs += mesh->morph_count;
        if (mesh->first_face != faces - mesh->listed_face_count || floats > scene->floats.count ||
            morphs > scene->morphs.count || !is_mesh(scene, mesh))
            return false;
    }
    return faces == scene->faces.count && faces <= VXL_MAX_TRIANGLES;
}

static bool is_posed_copy(const vxl_scene *scene, const vxl_instance *instance) {
    const vxl_mesh *posed = &scene->meshes.at[instance->mesh];
    const vxl_mesh *rest = &scene->meshes.at[instance->rest_mesh];
    return instance->node != VXL_ABSENT && posed->is_posed && !rest->is_posed &&
           (rest->offsets[VXL_SLOT_NORMAL] || !posed->offsets[VXL_SLOT_NORMAL]) &&
           posed->vertex_count == rest->vertex_count && posed->listed_face_count == rest->listed_face_count &&
           within(instance->first_weight, rest->morph_count, scene->numbers.count);
}

static bool are_instances(const vxl_scene *scene) {
    uint64_t triangles = 0;
    for (size_t i = 0; i < scene->instances.count; i++) {
        const vxl_instance *instance = &scene->instances.at[i];
        if (instance->mesh >= scene->meshes.count ||
            !is_absent_or_below(instance->node, scene->nodes.count) ||
            !is_absent_or_below(instance->rest_mesh, scene->meshes.count) ||
            (instance->rest_mesh != VXL_ABSENT && !is_posed_copy(scene, instance)))
            return false;
        triangles += scene->meshes.at[instance->mesh].listed_face_count;
    }
    return triangles == scene->totals.listed_triangles && triangles <= VXL_MAX_TRIANGLES &&
           scene->instances.count <= VXL_MAX_TRIANGLES;
}

static bool are_totals(const vxl_scene *scene) {
    const vxl_totals *totals = &scene->totals;
    bool valid = totals->usable_triangles <= totals->listed_triangles && totals->projected_area >= 0 &&
                 isfinite(scene->origin.metres_per_unit) && vxl_can_undo(&scene->conversion);
    for (int axis = 0; axis < 3 && totals->usable_triangles > 0; axis++)
        valid &= isfinite(totals->bounds.low[axis]) && isfinite(totals->bounds.high[axis]) &&
                 totals->bounds.low[axis] <= totals->bounds.high[axis];
    return valid;
}

static bool are_textures(const vxl_scene *scene, vxl_packing packing) {
    const bool are_pending = packing == VXL_BETWEEN_PROCESSES && vxl_has_pending_textures(scene);
    uint64_t end = 0;
    for (size_t i = 0; i < scene->textures.count; i++) {
        const vxl_texture *texture = &scene->textures.at[i];
        if (texture->width - 1 >= VXL_MAX_TEXTURE_SIDE || texture->height - 1 >= VXL_MAX_TEXTURE_SIDE ||
            texture->alpha > VXL_ALPHA_BLEND || !is_name(scene, texture->name))
            return false;
        vxl_texture expected = *texture;
        end = vxl_texture_lay_out(&expected, 0, end);
        if (are_pending ? texture->level_count != 0 : memcmp(&expected, texture, sizeof expected) != 0)
            return false;
    }
    return are_pending || (end == scene->texels.count && end <= VXL_MAX_TEXELS);
}

static bool are_materials(const vxl_scene *scene) {
    bool valid = true;
    for (size_t i = 0; i < scene->materials.count; i++) {
        const vxl_material *material = &scene->materials.at[i];
        valid &=
            is_name(scene, material->name) && is_absent_or_below(material->texture, scene->textures.count);
        for (int channel = 0; channel < 4; channel++)
            valid &= is_share(material->colour[channel]);
    }
    return valid;
}

static bool are_nodes(const vxl_scene *scene) {
    bool valid = true;
    for (size_t i = 0; i < scene->nodes.count; i++)
        valid &= is_name(scene, scene->nodes.at[i].name) && is_absent_or_below(scene->nodes.at[i].parent, i);
    for (size_t i = 0; i < scene->joints.count; i++)
        valid &= scene->joints.at[i].node < scene->nodes.count;
    return valid;
}

static bool are_animations(const vxl_scene *scene) {
    bool valid = scene->numbers.count <= UINT32_MAX;
    for (size_t i = 0; i < scene->animations.count; i++) {
        const vxl_animation *animation = &scene->animations.at[i];
        valid &= is_name(scene, animation->name) && isfinite(animation->seconds) &&
                 within(animation->first_channel, animation->channel_count, scene->channels.count);
    }
    for (size_t i = 0; i < scene->channels.count; i++) {
        const vxl_animation_channel *channel = &scene->channels.at[i];
        valid &= channel->node < scene->nodes.count && channel->path <= VXL_PATH_WEIGHT &&
                 channel->interpolation <= VXL_CUBIC && channel->key_count > 0 &&
                 within(channel->first_number, (uint64_t)channel->key_count * vxl_key_numbers(channel),
                        scene->numbers.count);
    }
    return valid;
}

const char *vxl_fault_in_records(const vxl_scene *scene, vxl_packing packing) {
    if (scene->text.count > UINT32_MAX ||
        (scene->text.count > 0 && scene->text.at[scene->text.count - 1] != '\0'))
        return "its names are not valid";
    if (!are_textures(scene, packing) || !are_materials(scene))
        return "a texture or a material is not valid";
    if (!are_meshes(scene))
        return "a mesh is not valid";
    if (!are_nodes(scene) || !are_animations(scene))
        return "a node or an animation is not valid";
    return are_instances(scene) && are_totals(scene) ? NULL : "its instances are not valid";
}

static const vxl_mesh *last_mesh_starting_by(const vxl_scene *scene, size_t face) {
    size_t found = 0;
    for (size_t end = scene->meshes.count; end - found > 1;) {
        const size_t middle = (found + end) / 2;
        *(scene->meshes.at[middle].first_face <= face ? &found : &end) = middle;
    }
    return &scene->meshes.at[found];
}

bool vxl_faces_are_valid(const vxl_scene *scene, size_t first, size_t end) {
    uint32_t any_beyond = 0;
    while (first < end) {
        const vxl_mesh *mesh = last_mesh_starting_by(scene, first);
        const size_t count = vxl_min_size(end, (size_t)mesh->first_face + mesh->listed_face_count) - first;
        const uint32_t *indices = (const uint32_t *)(scene->faces.at + first);
        for (size_t i = 0; i < 3 * count; i++)
            any_beyond |= indices[i] >= mesh->vertex_count;
        first += count;
    }
    return !any_beyond;
}
