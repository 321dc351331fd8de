/* glTF 2. Only what the shown scene uses is loaded and checked. */
#pragma once

#include "base/input.h"
#include "import/gltf/json.h"
#include "import/import.h"

/* A copy of a file whose parts are read when they are first asked for. Most of a glTF's bytes are often
 * normals and textures that a job does not use, and a part that is never read takes no memory. Zeroed, it is
 * closed. */
typedef struct vxl_lazy_copy {
    const vxl_input *input;
    vxl_mapping bytes; /* as long as the file, and zeros where it has not been read */
    bool *has_block;
} vxl_lazy_copy;

/* buffers.c. The input must stay open while parts are fetched. Close the copy whatever this returns. */
vxl_status vxl_lazy_open(vxl_context *context, const vxl_input *input, vxl_lazy_copy *copy);
/* Makes `count` of the copy's bytes from `start` valid. Does nothing if `copy` is NULL. */
vxl_status vxl_lazy_fetch(vxl_context *context, const vxl_lazy_copy *copy, const char *start, size_t count);
void vxl_lazy_close(vxl_lazy_copy *copy);

typedef struct vxl_gltf_bytes {
    const char *data;
    size_t count;
    const vxl_lazy_copy *unfetched; /* NULL, or the copy in which they must be fetched before use */
} vxl_gltf_bytes;

/* What is known of a buffer, a compressed view, an image or a sparse accessor, once it is needed. */
typedef struct vxl_gltf_content {
    vxl_gltf_bytes bytes;
    struct vxl_gltf_buffer_file *file;
    char *decoded;
    bool is_broken; /* its data URI is not base64 */
    enum { VXL_GLTF_UNCHECKED, VXL_GLTF_RISING, VXL_GLTF_UNORDERED } sparse_indices; /* of an accessor */
} vxl_gltf_content;

/* The document's top-level arrays. */
typedef enum vxl_gltf_array {
    VXL_GLTF_ACCESSORS,
    VXL_GLTF_ANIMATIONS,
    VXL_GLTF_BUFFERS,
    VXL_GLTF_IMAGES,
    VXL_GLTF_MATERIALS,
    VXL_GLTF_MESHES,
    VXL_GLTF_NODES,
    VXL_GLTF_SAMPLERS,
    VXL_GLTF_SCENES,
    VXL_GLTF_SKINS,
    VXL_GLTF_TEXTURES,
    VXL_GLTF_VIEWS,
    VXL_GLTF_ARRAY_COUNT
} vxl_gltf_array;

/* The scene's nodes for the copies that EXT_mesh_gpu_instancing makes of a node's mesh. */
typedef struct vxl_gltf_copies {
    uint32_t first_node, count;
} vxl_gltf_copies;

typedef struct vxl_gltf {
    vxl_import *import;
    vxl_context *context;
    vxl_lazy_copy file;
    vxl_gltf_bytes binary_chunk;
    size_t open_file_count; /* the buffers' files that have been opened */
    vxl_json_tree json;
    const vxl_json *root; /* NULL if it is not glTF 2 */
    const vxl_json *arrays[VXL_GLTF_ARRAY_COUNT];
    vxl_table unknown_extensions;                     /* the required extensions that we do not know */
    vxl_gltf_content *contents[VXL_GLTF_ARRAY_COUNT]; /* for each item, or NULL if none has any yet */
    VXL_LIST(uint32_t *) made_images;                 /* the pixels of images that are not in the document */
    size_t zeros_allowed;    /* accessors without data must not make a small file cost much */
    uint32_t *nodes;         /* the scene's node for each of the document's */
    bool *shown;             /* whether each is in the scene that the document shows, and visible */
    vxl_gltf_copies *copies; /* for each of the document's nodes */
} vxl_gltf;

#define VXL_GLTF_FAIL(gltf, ...) VXL_FAIL((gltf)->context, VXL_ERROR_DATA, __VA_ARGS__)

/* read.c */
/* These find the object that `index` refers to, or fail. vxl_gltf_item() also checks its extensions, and is
 * for objects that shape the result. */
vxl_status vxl_gltf_find(const vxl_gltf *gltf, vxl_gltf_array array, const vxl_json *index,
                         const vxl_json **item);
vxl_status vxl_gltf_item(const vxl_gltf *gltf, vxl_gltf_array array, const vxl_json *index,
                         const vxl_json **item);
/* Reads a member of `count` numbers. The values stay as they are if there is no such key. */
vxl_status vxl_gltf_numbers(const vxl_gltf *gltf, const vxl_json *object, const char *key, size_t count,
                            double *values);

/* Reads a member that is a count. The value stays as it is if there is no such key. */
static inline vxl_status vxl_gltf_count(const vxl_gltf *gltf, const vxl_json *object, const char *key,
                                        size_t *value) {
    const vxl_json *stated = vxl_json_member(object, key);
    const uint64_t count = stated ? (uint64_t)vxl_json_natural(stated) : *value;
    if (stated && count >> 40)
        return VXL_GLTF_FAIL(gltf, "a \"%s\" is not a count", key);
    *value = count;
    return VXL_OK;
}

static inline size_t vxl_gltf_length(const vxl_gltf *gltf, vxl_gltf_array array) {
    return vxl_json_length(gltf->arrays[array]);
}

/* The item that `object`'s member `key` gives the index of, or NULL if there is no such member or item. */
static inline const vxl_json *vxl_gltf_peek(const vxl_gltf *gltf, vxl_gltf_array array,
                                            const vxl_json *object, const char *key) {
    return vxl_json_element(gltf->arrays[array], (size_t)vxl_json_natural(vxl_json_member(object, key)));
}

static inline size_t vxl_gltf_number_of(const vxl_gltf *gltf, vxl_gltf_array array, const vxl_json *item) {
    return (size_t)(item - gltf->arrays[array]->children);
}

static inline const vxl_json *vxl_gltf_extension(const vxl_json *object, const char *name) {
    return vxl_json_member(vxl_json_member(object, "extensions"), name);
}

/* A member's string, or "" if there is none. */
static inline const char *vxl_gltf_text(const vxl_json *object, const char *key) {
    return vxl_json_string(vxl_json_member(object, key));
}

/* extensions.c */
#define VXL_GLTF_DRACO "KHR_draco_mesh_compression"
#define VXL_GLTF_KTX2 "KHR_texture_basisu"
enum { VXL_GLTF_MAX_EXTENSIONS = 256 }; /* on one object, which is checked each time that it is used */
/* Lists the required extensions that we do not know, and refuses those that concern the whole file. */
vxl_status vxl_gltf_read_requirements(vxl_gltf *gltf);
/* Refuses an object that has a required extension that we do not know. `object` may be NULL. */
vxl_status vxl_gltf_check_extensions(const vxl_gltf *gltf, const vxl_json *object);
bool vxl_gltf_is_unknown(const vxl_gltf *gltf, const char *extension);

/* buffers.c. The bytes last until the contents are freed. */
/* Gives the content of an item of that array, which starts empty. */
vxl_status vxl_gltf_content_of(vxl_gltf *gltf, vxl_gltf_array array, const vxl_json *item,
                               vxl_gltf_content **content);
void vxl_gltf_free_contents(vxl_gltf *gltf);
/* These give a buffer view's bytes. vxl_gltf_locate_view() may leave them unfetched. */
vxl_status vxl_gltf_locate_view(vxl_gltf *gltf, const vxl_json *view, vxl_gltf_bytes *bytes);
vxl_status vxl_gltf_view(vxl_gltf *gltf, const vxl_json *view, vxl_gltf_bytes *bytes);
/* Gives the bytes that the "buffer", "byteOffset" and "byteLength" of `range` name. `range` is the view, or
 * its extension. The bytes may be unfetched. */
vxl_status vxl_gltf_range(vxl_gltf *gltf, const vxl_json *view, const vxl_json *range, vxl_gltf_bytes *bytes);
/* Decodes a buffer or an image whose "uri" starts with "data:". */
vxl_status vxl_gltf_data_uri(vxl_gltf *gltf, vxl_gltf_array array, const vxl_json *item,
                             vxl_gltf_bytes *bytes);
/* Whether the view's buffer has been loaded. */
bool vxl_gltf_has_buffer(const vxl_gltf *gltf, const vxl_json *view);

static inline vxl_status vxl_gltf_fetch(const vxl_gltf *gltf, const vxl_gltf_bytes *bytes) {
    return vxl_lazy_fetch(gltf->context, bytes->unfetched, bytes->data, bytes->count);
}

/* meshopt.c. Decodes a view that has that extension. */
vxl_status vxl_gltf_meshopt_view(vxl_gltf *gltf, const vxl_json *view, const vxl_json *extension,
                                 vxl_gltf_bytes *bytes);

/* materials.c. The import's materials and images get the document's numbers. vxl_gltf_textures() loads the
 * images of the materials that are marked as mapped, and makes the scene's textures. */
vxl_status vxl_gltf_materials(vxl_gltf *gltf);
vxl_status vxl_gltf_textures(vxl_gltf *gltf);
/* Checks the extensions of a material that a shown mesh has. */
vxl_status vxl_gltf_use_material(const vxl_gltf *gltf, const vxl_json *index, uint32_t *number);

#define VXL_GLTF_GLOSSY "KHR_materials_pbrSpecularGlossiness"
/* Checks the extensions of a map that is about to be decoded, and gives its image its data. */
vxl_status vxl_gltf_load_map(vxl_gltf *gltf, const vxl_json *reference, const vxl_map *map);

/* nodes.c. vxl_gltf_attach() attaches `count` of the scene's meshes to the document's node. */
vxl_status vxl_gltf_nodes(vxl_gltf *gltf);
vxl_status vxl_gltf_attach(vxl_gltf *gltf, size_t node, uint32_t first_mesh, uint32_t count);
/* meshes.c. Adds the meshes of the shown nodes, with their textures. */
vxl_status vxl_gltf_meshes(vxl_gltf *gltf);
/* animations.c */
vxl_status vxl_gltf_animations(vxl_gltf *gltf);

/* glossy.c. Mixes the specular factor of `layer`, the object of the extension VXL_GLTF_GLOSSY, into the
 * colour of a material that has no textures. */
vxl_status vxl_gltf_mix_specular_factor(const vxl_gltf *gltf, const vxl_json *layer,
                                        vxl_file_material *material);
/* Mixes specular textures into the mapped materials' diffuse maps, which must be loaded. */
vxl_status vxl_gltf_mix_specular_maps(vxl_gltf *gltf);
