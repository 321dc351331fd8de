#include "import/textures/udim.h"

#define UNTRIED (VXL_ABSENT - 1)

/* What is known of an image whose name may stand for a set of UDIM tiles. */
typedef struct udim_set {
    vxl_udim_naming naming;
    uint32_t images[VXL_UDIM_COUNT]; /* for each UDIM tile: UNTRIED, VXL_ABSENT or its image */

    /* The evidence for a name numbered 1001. */
    uint64_t faces_on_udims, faces_off_udims;
    bool reaches_sibling, sibling_is_named;

    uint8_t is_missing[VXL_UDIM_COUNT + 1]; /* a face lies there; the last is VXL_NO_UDIM */
} udim_set;

typedef struct resolver {
    vxl_texture_plan *plan;
    vxl_import *import;
    udim_set **sets;                   /* for each image that the model names; NULL for an ordinary one */
    size_t image_count, texture_count; /* before any UDIM tile's was added */
    vxl_slot slot;
    uint32_t *new_textures; /* for each of those textures: its first UDIM tile's, and later its new number */
} resolver;

bool vxl_may_have_udims(const vxl_texture_plan *plan) {
    for (size_t i = 0; i < 2 * plan->recipes.count; i++) {
        if (vxl_udim_naming_of(plan->import, plan->recipes.at[i / 2].images[i % 2]) != VXL_NOT_UDIM)
            return true;
    }
    return false;
}

static vxl_status image_of_udim(resolver *work, uint32_t named, uint32_t udim, uint32_t *image) {
    udim_set *set = work->sets[named];
    if (udim != VXL_NO_UDIM && set->images[udim] == UNTRIED) {
        uint32_t added = 0;
        VXL_TRY(vxl_add_udim_image(work->import, named, udim, &added));
        VXL_TRY(vxl_usable_image(work->plan, added, true, &set->images[udim]));
    }
    *image = udim == VXL_NO_UDIM ? VXL_ABSENT : set->images[udim];
    return VXL_OK;
}

static vxl_status weigh_face(resolver *work, uint32_t named, vxl_udim_range range) {
    udim_set *set = work->sets[named];
    bool reaches_sibling = false;
    for (int row = range.first[1]; row <= range.last[1]; row++) {
        for (int column = range.first[0]; column <= range.last[0]; column++) {
            uint32_t image = 0;
            VXL_TRY(image_of_udim(work, named, vxl_udim_at(column, row), &image));
            if (image == VXL_ABSENT) {
                set->faces_off_udims++;
                return VXL_OK;
            }
            reaches_sibling |= image != named;
            set->sibling_is_named |= image != named && image < work->image_count;
        }
    }
    set->faces_on_udims++;
    set->reaches_sibling |= reaches_sibling;
    return VXL_OK;
}

static uint32_t texture_in(const vxl_mesh *mesh, vxl_slot slot) {
    return vxl_sampler_in(&mesh->appearance, slot)->texture;
}

static udim_set *set_of(const resolver *work, uint32_t texture, int which) {
    const uint32_t image =
        texture < work->texture_count ? work->plan->recipes.at[texture].images[which] : VXL_ABSENT;
    return image == VXL_ABSENT ? NULL : work->sets[image];
}

static vxl_status weigh_mesh(resolver *work, const vxl_mesh *mesh, vxl_slot slot, int which) {
    const uint32_t texture = texture_in(mesh, slot);
    const udim_set *set = set_of(work, texture, which);
    for (uint32_t face = 0; set && set->naming == VXL_UDIM_1001 && face < mesh->listed_face_count; face++) {
        VXL_TRY(weigh_face(work, work->plan->recipes.at[texture].images[which],
                           vxl_udims_of_face(work->import->scene, mesh, slot, face)));
        VXL_TRY(vxl_poll_at(work->import->context, face + 1));
    }
    return VXL_OK;
}

/* Where other UDIM tiles' files exist, either judgement may be wrong, so the user is told of it. */
static bool stands_for_udims(const resolver *work, size_t image) {
    const udim_set *set = work->sets[image];
    if (!set->reaches_sibling || set->sibling_is_named)
        return false;
    const vxl_import *import = work->import;
    const bool is_mostly_on_udims = set->faces_on_udims >= set->faces_off_udims;
    VXL_NOTE(import, "texture %s %s", vxl_name_of(import->scene, import->images.at[image].name),
             is_mostly_on_udims
                 ? "is taken for the first of several UDIM tiles; if it should repeat, rename it"
                 : "repeats, since most faces lie beyond the files numbered like it; if those are UDIM "
                   "tiles, write <UDIM> for 1001 in the model");
    return is_mostly_on_udims;
}

/* Drops the sets whose 1001 is only a name. A repeating texture's faces mostly reach UDIM tiles that have no
 * file, or files that the model names for other uses. */
static vxl_status drop_repeating_textures(resolver *work) {
    const vxl_scene *scene = work->import->scene;
    for (const vxl_mesh *mesh = scene->meshes.at; mesh != VXL_END(scene->meshes); mesh++) {
        VXL_EACH_MAP_SLOT (slot) {
            for (int which = 0; which < 2 && !mesh->is_posed; which++)
                VXL_TRY(weigh_mesh(work, mesh, slot, which));
        }
    }
    for (size_t i = 0; i < work->image_count; i++) {
        const udim_set *set = work->sets[i];
        if (set && set->naming == VXL_UDIM_1001 && !stands_for_udims(work, i)) {
            free(work->sets[i]);
            work->sets[i] = NULL;
        }
    }
    return VXL_OK;
}

static vxl_status find_sets(resolver *work) {
    VXL_TRY(VXL_ALLOCATE(work->import->context, work->sets, work->image_count));
    for (uint32_t i = 0; i < work->image_count; i++) {
        const vxl_udim_naming naming = vxl_udim_naming_of(work->import, i);
        if (naming == VXL_NOT_UDIM || work->import->images.at[i].state != VXL_IMAGE_READY)
            continue;
        VXL_TRY(VXL_ALLOCATE(work->import->context, work->sets[i], 1));
        work->sets[i]->naming = naming;
        for (size_t udim = 0; udim < VXL_UDIM_COUNT; udim++)
            work->sets[i]->images[udim] = udim == 0 && naming == VXL_UDIM_1001 ? i : UNTRIED;
    }
    return drop_repeating_textures(work);
}

static bool is_udim_texture(const resolver *work, uint32_t texture) {
    return set_of(work, texture, 0) || set_of(work, texture, 1);
}

static bool has_udims(void *user, const vxl_mesh *mesh) {
    const resolver *work = user;
    return mesh->listed_face_count > 0 && is_udim_texture(work, texture_in(mesh, work->slot));
}

/* Clamping keeps each UDIM tile's colours out of the others. */
static vxl_status set_udim_texture(void *user, uint32_t udim, vxl_mesh *part) {
    resolver *work = user;
    vxl_sampler *sampler = vxl_sampler_in(&part->appearance, work->slot);
    const uint32_t whole = sampler->texture;
    vxl_recipe recipe = work->plan->recipes.at[whole];
    for (int which = 0; which < 2; which++) {
        udim_set *set = set_of(work, whole, which);
        if (set) {
            VXL_TRY(image_of_udim(work, recipe.images[which], udim, &recipe.images[which]));
            set->is_missing[udim] = recipe.images[which] == VXL_ABSENT;
        }
    }
    const vxl_file_material *material = &work->import->materials.at[part->material];
    for (int i = 0; i < 3 && work->slot == VXL_SLOT_UV && recipe.images[0] == VXL_ABSENT; i++)
        part->appearance.colour[i] = material->has_colour ? material->colour[i] : VXL_LIGHT_GREY;
    if (work->slot == VXL_SLOT_EMISSION_UV && recipe.images[0] == VXL_ABSENT)
        memset(part->appearance.emission, 0, sizeof part->appearance.emission);
    if (udim != VXL_NO_UDIM)
        sampler->wrap[0] = sampler->wrap[1] = VXL_WRAP_CLAMP;
    VXL_TRY(vxl_request_texture(work->plan, &recipe, &sampler->texture));
    if (work->new_textures[whole] == VXL_ABSENT)
        work->new_textures[whole] = sampler->texture;
    return VXL_OK;
}

static vxl_status divide_meshes(resolver *work, vxl_slot slot, bool *has_divided) {
    const vxl_scene *scene = work->import->scene;
    work->slot = slot;
    for (size_t i = 0; i < scene->meshes.count; i++) {
        if (has_udims(work, &scene->meshes.at[i])) {
            *has_divided = true;
            return vxl_divide_meshes_by_udim(work->import,
                                             &(vxl_udim_division){slot, has_udims, set_udim_texture, work});
        }
    }
    return VXL_OK;
}

static void renumber(const resolver *work, uint32_t dropped, uint32_t *texture) {
    if (*texture < work->texture_count && is_udim_texture(work, *texture))
        *texture = work->new_textures[*texture];
    if (*texture != VXL_ABSENT)
        *texture = *texture < work->texture_count ? work->new_textures[*texture] : *texture - dropped;
}

/* Removes the textures that stood for whole sets. Their materials then name their first UDIM tile. */
static void drop_whole_textures(resolver *work) {
    vxl_scene *scene = work->import->scene;
    vxl_texture_plan *plan = work->plan;
    uint32_t dropped = 0;
    for (uint32_t i = 0; i < work->texture_count; i++) {
        if (is_udim_texture(work, i))
            dropped++;
        else
            work->new_textures[i] = i - dropped;
    }
    for (size_t i = 0; i < scene->meshes.count; i++) {
        VXL_EACH_MAP_SLOT (slot)
            renumber(work, dropped, &vxl_sampler_in(&scene->meshes.at[i].appearance, slot)->texture);
    }
    for (size_t i = 0; i < scene->materials.count; i++)
        renumber(work, dropped, &scene->materials.at[i].texture);
    size_t kept = 0;
    for (uint32_t i = 0; i < scene->textures.count; i++) {
        if (is_udim_texture(work, i))
            continue;
        scene->textures.at[kept] = scene->textures.at[i];
        plan->recipes.at[kept++] = plan->recipes.at[i];
    }
    scene->textures.count = plan->recipes.count = kept;
}

static void warn_of_missing_udims(const resolver *work, size_t image) {
    const vxl_import *import = work->import;
    const uint8_t *is_missing = work->sets[image]->is_missing;
    const char *name = vxl_name_of(import->scene, import->images.at[image].name);
    const uint8_t *first = memchr(is_missing, true, VXL_UDIM_COUNT);
    if (first)
        VXL_WARN(import,
                 "texture %s is left out in tile %d%s: no usable image was found; put the tiles beside the "
                 "model, or name their folder with " VXL_NAME("textureDir"),
                 name, VXL_FIRST_UDIM + (int)(first - is_missing),
                 memchr(first + 1, true, (size_t)(is_missing + VXL_UDIM_COUNT - first)) ? " and others" : "");
    else if (is_missing[VXL_NO_UDIM])
        VXL_WARN(import, "texture %s is left out where the UVs lie beyond tiles 1001 to 2000", name);
}

static vxl_status resolve(resolver *work) {
    bool has_divided = false;
    VXL_TRY(VXL_ALLOCATE(work->import->context, work->new_textures, work->texture_count));
    memset(work->new_textures, 0xFF, work->texture_count * sizeof *work->new_textures);
    VXL_TRY(find_sets(work));
    VXL_EACH_MAP_SLOT (slot)
        VXL_TRY(divide_meshes(work, slot, &has_divided));
    drop_whole_textures(work);
    for (size_t i = 0; i < work->image_count; i++) {
        if (work->sets[i])
            warn_of_missing_udims(work, i);
    }
    return has_divided ? vxl_scene_pose(work->import->context, work->import->scene, NULL, 0) : VXL_OK;
}

vxl_status vxl_resolve_udims(vxl_texture_plan *plan) {
    resolver work = {plan, plan->import, NULL, plan->import->images.count, plan->recipes.count};
    const vxl_status status = vxl_may_have_udims(plan) ? resolve(&work) : VXL_OK;
    for (size_t i = 0; work.sets && i < work.image_count; i++)
        free(work.sets[i]);
    VXL_FREE_ALL((void *)work.sets, work.new_textures);
    return status;
}
