/* What every reader of a model file builds its scene with. A reader describes its materials, loads their
 * textures, adds meshes, and attaches them to nodes. Its messages leave out the model's name. */
#pragma once

#include "import/files/archives.h"
#include "import/words.h"
#include "scene/scene.h"

#include <voxelizer/deindex.h>
#include <voxelizer/volume.h>

/* An image: a file, or bytes that the reader keeps until the textures are loaded. */
typedef struct vxl_image {
    uint32_t name;
    char *named_by; /* the file that refers to it, or NULL if it is embedded */
    bool is_uri;
    const void *data;
    size_t bytes;
    bool is_bgra; /* `data` is not encoded, and the size is set */
    uint32_t width, height;

    enum { VXL_IMAGE_UNSEEN, VXL_IMAGE_READY, VXL_IMAGE_LOST } state;
    char *path;
    uint32_t same_as; /* the first image that has the same path */
} vxl_image;

/* An image as a material uses it. */
typedef struct vxl_map {
    uint32_t image; /* or VXL_ABSENT */
    uint32_t uv_set, wrap[2];
    double transform[2][3]; /* from the reader's UVs, in which v points up, to the scene's */
    float base, gain;       /* a value becomes base + gain * value */
    char channel; /* for a map of one value: r, g, b, m (alpha), l (luminance), or 0 for alpha if that cuts */

    /* vxl_import_textures() sets these two. */
    uint32_t texture; /* or VXL_ABSENT */
    vxl_slot uv_slot; /* the map's own slot, or an earlier one whose UVs it shares */
} vxl_map;

#define VXL_NO_MAP                                                                                           \
    ((vxl_map){.image = VXL_ABSENT, .texture = VXL_ABSENT, .transform = {{1, 0, 0}, {0, -1, 1}}, .gain = 1})

/* How a material's colour, textures and vertex colours combine. See "Colour" in docs/result.md. */
typedef enum vxl_colour_rules {
    VXL_PLAIN_RULES,
    VXL_GLTF_OPAQUE,
    VXL_GLTF_MASK,
    VXL_GLTF_BLEND
} vxl_colour_rules;

typedef struct vxl_file_material {
    uint32_t name;
    vxl_colour_rules rules;
    bool has_colour;
    float colour[4]; /* linear */
    float cutoff;
    vxl_map colour_map, mask;
    float transmission; /* glTF's. If it is not 0, the mask is no cut-out but the map that multiplies it. */

    /* These are glTF's values, or the nearest that the format has. Each multiplies its map. */
    float metallic, roughness;
    float emission[3]; /* linear, and it may exceed 1 */
    vxl_map metallic_map, roughness_map, emission_map;
    bool has_exact_emission; /* the format has no other use for it, so it is never taken for a shadeless look
                              */

    bool is_mapped;              /* a mesh with UVs uses it */
    bool has_vertex_alpha;       /* a mesh that uses it has alphas below 1 */
    bool emission_is_colour_map; /* vxl_import_textures() sets it, unless the emission is exact */
} vxl_file_material;

/* The alpha of what transmits all light, since 0 would leave no voxel. */
#define VXL_CLEAR_GLASS_ALPHA 0.1

/* The map whose UVs are in that slot. As with strchr(), the result is only as writable as the argument. */
static inline vxl_map *vxl_map_in(const vxl_file_material *material, vxl_slot slot) {
    const vxl_map *const maps[] = {&material->colour_map, &material->mask, &material->metallic_map,
                                   &material->roughness_map, &material->emission_map};
    return (vxl_map *)maps[slot - VXL_SLOT_UV];
}

/* Whether a reader must offer UVs in that slot. The colour's slot always counts, since other maps may share
 * it. `material` may be NULL. */
static inline bool vxl_needs_own_uvs(const vxl_file_material *material, vxl_slot slot) {
    return slot == VXL_SLOT_UV || (material && vxl_map_in(material, slot)->texture != VXL_ABSENT &&
                                   vxl_map_in(material, slot)->uv_slot == slot);
}

/* A material without colour or maps. */
vxl_file_material vxl_blank_material(void);

/* A cache of sRGB values made linear. Vertex colours are mostly bytes, so nearly every lookup hits. */
typedef struct vxl_known_colours {
    float srgb[256], linear[256];
} vxl_known_colours;

enum { VXL_HEAD_BYTES = 4096 };

typedef struct vxl_import {
    vxl_context *context;
    const char *path;
    uint32_t flags;                                 /* vxl_load_flags values */
    vxl_status (*other_work)(vxl_context *context); /* see vxl_load_request; NULL once it has started */
    bool for_voxels_only; /* leave out tangents, most deindexing, and normals unless `channels` has them */
    bool is_still;        /* no animation will be asked for */
    /* Set only in a child process, whose limits it raises. It gets the bytes that Assimp or Draco has been
     * given so far, and UINT64_MAX once that library is done. */
    void (*allow)(uint64_t bytes);

    vxl_input file;
    char head[VXL_HEAD_BYTES + VXL_MAPPING_SLACK]; /* the file's first bytes, then zeros */

    vxl_scene *scene;
    bool is_posed; /* the scene's instances are placed, and its totals made */
    VXL_LIST(vxl_file_material) materials;
    VXL_LIST(vxl_image) images;
    vxl_table image_files;
    vxl_allowed allowed;
    vxl_finder finder;
    vxl_open_archive *archives;       /* the innermost that the model lies in, or NULL */
    vxl_table files;                  /* the paths in the scene's list of files */
    VXL_LIST(vxl_file_info) versions; /* of those files, taken before they were read */
    vxl_table told;                   /* the formats that vxl_tell_once() has logged */
    bool defers_textures;             /* large ones may be left pending; see textures/pending.h */
    const vxl_table *broken_images;   /* optional: the images that an earlier reading could not decode */
    vxl_known_colours known_colours;
    uint32_t channels; /* see vxl_load_request */
} vxl_import;

static inline bool vxl_wants_channel(const vxl_import *import, vxl_channel channel) {
    return import->channels >> channel & 1;
}

static inline bool vxl_wants_normals(const vxl_import *import) {
    return !import->for_voxels_only || vxl_wants_channel(import, VXL_CHANNEL_NORMAL);
}

/* import.c */
/* Logs a message after the model's name. vxl_tell_once() logs each `format` only once. */
void vxl_tell(const vxl_import *import, vxl_log_kind kind, const char *format, ...) VXL_PRINTF(3, 4);
vxl_status vxl_tell_once(vxl_import *import, vxl_log_kind kind, const char *format, ...) VXL_PRINTF(3, 4);
#define VXL_WARN(import, ...) vxl_tell(import, VXL_LOG_WARNING, __VA_ARGS__)
#define VXL_NOTE(import, ...) vxl_tell(import, VXL_LOG_NOTE, __VA_ARGS__)
#define VXL_WARN_ONCE(import, ...) vxl_tell_once(import, VXL_LOG_WARNING, __VA_ARGS__)
#define VXL_NOTE_ONCE(import, ...) vxl_tell_once(import, VXL_LOG_NOTE, __VA_ARGS__)
void vxl_import_end(vxl_import *import);
vxl_status vxl_import_start_other_work(vxl_import *import);
/* Adds a path to the scene's list of the files that it was read from. */
vxl_status vxl_import_list_file(vxl_import *import, const char *path);
/* Returns `status`, unless a file that the model names has changed since it was listed. That change is then
 * the error, whatever else it caused. */
vxl_status vxl_import_check_files(const vxl_import *import, vxl_status status);
/* Ends the message about a file that lies outside the allowed folders, after its name or "it". */
#define VXL_IS_OUTSIDE                                                                                       \
    "is outside the model's folders; put it beside the model, or allow its folder with " VXL_NAME("allowDi"  \
                                                                                                  "r")
/* Each of these appends a record and gives its number. A new material has no colour or maps. */
vxl_status vxl_import_material(vxl_import *import, vxl_word name, uint32_t *material);
vxl_status vxl_import_image_file(vxl_import *import, const char *named_by, vxl_word name, uint32_t *image);
vxl_status vxl_import_embedded_image(vxl_import *import, vxl_word name, vxl_image described, uint32_t *image);
/* Empties the list of images. */
void vxl_import_forget_images(vxl_import *import);
/* Adds the record of the next mesh's next morph target. */
vxl_status vxl_import_morph(vxl_import *import, vxl_word name);
/* Appends a node with the identity transform. `parent` may be VXL_ABSENT. */
vxl_status vxl_import_node(vxl_import *import, vxl_word name, uint32_t parent, uint32_t *node);
/* Fails if a hierarchy nests too deep for a reader to recurse over it. Roots have depth 1. */
vxl_status vxl_check_node_depth(const vxl_import *import, int depth);
/* Adds an instance of the mesh to the node. The caller then writes the saved weight of each of the mesh's
 * morph targets at `*weights`. `weights` may be NULL for a mesh without joints or morph targets. */
vxl_status vxl_import_attach(vxl_import *import, uint32_t node, uint32_t mesh, double **weights);

/* files/open.c. Finds a file that the model names, and lists it. Every reader's names go through this. */
vxl_status vxl_import_locate(vxl_import *import, const vxl_reference *reference, vxl_location *found);
/* These open or copy a file by a path from vxl_import_locate(), which need not be on a disk. Any thread may
 * call vxl_import_open(), with a context of its own or NULL. */
vxl_status vxl_import_open(const vxl_import *import, vxl_context *context, const char *path,
                           vxl_input *input);
vxl_status vxl_import_copy(const vxl_import *import, const char *path, vxl_mapping *copy);

/* textures/textures.c. Makes the scene's materials and textures. Call it once, when the materials are
 * complete and `is_mapped` is set. The textures then have their numbers and sizes, but perhaps no texels
 * until the reader has finished. */
vxl_status vxl_import_textures(vxl_import *import);
/* Whether the image of the map in that slot will be opened: it has one, its factor is not 0, and for metallic
 * and roughness the channel is wanted. */
bool vxl_wants_map(const vxl_import *import, const vxl_file_material *material, vxl_slot slot);

/* A mesh as its file has it. The reader offers every attribute that it finds, as floats. Colours are in the
 * file's own colour space. */
typedef struct vxl_file_mesh {
    uint32_t triangle_count;
    uint32_t material; /* or VXL_ABSENT */
    vxl_attribute slots[VXL_SLOT_COUNT];
    enum { VXL_ALPHA_IS_UNUSED, VXL_ALPHA_IS_OPACITY, VXL_ALPHA_MARKS_COLOURED } fourth_channel;
    bool is_all_white; /* all its object's vertex colours are white, so a material's colour holds */
    double centre[3];  /* was subtracted from the positions */
    uint32_t first_joint, joint_count, influence_count;
    uint32_t morph_count; /* their records, from vxl_import_morph(), are the scene's last */
    vxl_attribute deltas; /* x, y, z for each morph target, each followed by the normal's if it has those */
    bool morphs_have_normals;
} vxl_file_mesh;

/* For a format with one set of UVs: offers those of the colour's slot to every map. */
static inline void vxl_offer_uvs_to_all_maps(vxl_file_mesh *desc) {
    VXL_EACH_MAP_SLOT (slot)
        desc->slots[slot] = desc->slots[VXL_SLOT_UV];
}

/* appearance.c. Sets the mesh's appearance and the layout of its vertices. */
void vxl_apply_material(const vxl_import *import, const vxl_file_material *material,
                        const vxl_file_mesh *desc, vxl_mesh *mesh);

/* mesh.c. vxl_import_faces() gives room for the next mesh's indices, which its attributes may then use.
 * vxl_import_mesh() then appends that mesh to the scene. */
vxl_status vxl_import_faces(vxl_import *import, uint64_t triangles, vxl_face **faces);
vxl_status vxl_import_mesh(vxl_import *import, const vxl_file_mesh *desc);
/* Returns the stride and the offsets that such a mesh will have, given a bit for each slot. A reader that
 * writes its vertices so, after the scene's last floats, spares vxl_import_mesh() a copy. */
vxl_mesh vxl_import_layout(const vxl_import *import, uint32_t material, unsigned offered_slots);

enum { VXL_MAX_INFLUENCES = 32 }; /* on one vertex; the strongest stay */

/* `pairs` holds a vertex's `count` pairs of a joint and its weight. Replaces the weakest, if this one is
 * stronger. */
static inline void vxl_add_influence(float *pairs, size_t count, float joint, float weight) {
    float *weakest = pairs;
    for (size_t i = 1; i < count; i++)
        weakest = pairs[2 * i + 1] < weakest[1] ? pairs + 2 * i : weakest;
    if (weight > weakest[1])
        memcpy(weakest, (float[]){joint, weight}, sizeof(float[2]));
}

/* Whether two maps use the same set of UVs with the same transform. */
bool vxl_have_same_uvs(const vxl_map *a, const vxl_map *b);

static inline vxl_attribute vxl_floats(const void *values, uint32_t count, size_t stride,
                                       const void *indices) {
    return (vxl_attribute){sizeof(vxl_attribute), count, 0, (uint32_t)stride, values, indices};
}

/* Sets the colour from sRGB values of 0 to 1, or of 0 to 255 if any exceeds VXL_BRIGHTEST_SHARE. */
void vxl_set_plain_colour(vxl_file_material *material, const double rgb[3]);
void vxl_set_plain_opacity(vxl_file_material *material, double opacity);
/* A colour value above this is taken to be on a scale to 255, not to be overly bright. */
#define VXL_BRIGHTEST_SHARE 4.0
