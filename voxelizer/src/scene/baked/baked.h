/* Baked scenes: a scene's arrays behind a header. See docs/vxb-format.md. */
#pragma once

#include "scene/scene.h"

#define VXL_BAKED_MAGIC "\x89VXB\r\n\x1A\n"

#define VXL_NAME_SECTION(type, name) VXL_SECTION_##name,
enum { VXL_SCENE_ARRAYS(VXL_NAME_SECTION) VXL_SECTION_COUNT };
#undef VXL_NAME_SECTION

enum { VXL_FIRST_BAKED_VERSION = 1, VXL_LATEST_BAKED_VERSION = 3, VXL_SECTION_ALIGNMENT = 64 };

typedef struct vxl_section {
    uint64_t offset, count;
} vxl_section;

typedef struct vxl_baked_header {
    char magic[8];
    uint32_t version;
    uint32_t checksum; /* CRC-32 of all that follows it */
    uint64_t bytes;
    vxl_totals totals;
    vxl_origin origin;
    vxl_section sections[VXL_SECTION_COUNT];
    vxl_conversion conversion; /* zeros in files from 1.0, to which it is padding */
} vxl_baked_header;

enum { VXL_CHECKSUM_START = offsetof(vxl_baked_header, bytes) };

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "records are used as they are stored");
_Static_assert(sizeof(vxl_baked_header) == 384 && sizeof(vxl_mesh) == 312 && sizeof(vxl_instance) == 112 &&
                   sizeof(vxl_material) == 24 && sizeof(vxl_texture) == 88 && sizeof(vxl_node) == 264 &&
                   sizeof(vxl_joint) == 104 && sizeof(vxl_morph) == 16 && sizeof(vxl_animation) == 24 &&
                   sizeof(vxl_animation_channel) == 24,
               "other records need another version of the format");

/* A scene that is only sent to another process goes without a checksum, and may have pending textures. */
typedef enum vxl_packing { VXL_BETWEEN_PROCESSES, VXL_PLAIN_FILE, VXL_GZIP_FILE } vxl_packing;

/* write.c. Writes the scene to an open file or pipe. `path` is only for messages. */
vxl_status vxl_baked_write(vxl_context *context, const vxl_scene *scene, const char *path, vxl_file file,
                           vxl_packing packing);
/* Refuses a path that lacks a baked scene's ending. */
vxl_status vxl_check_baked_name(vxl_context *context, const char *path);
/* Does what vxl_scene_save() does, for a path with a baked scene's ending. A durable file is synced. `bytes`
 * gets its length. */
vxl_status vxl_baked_save(vxl_context *context, const vxl_scene *scene, const char *path, bool is_durable,
                          uint64_t *bytes);

/* read.c. These fill an empty `scene`. The first takes the mapping over whatever it returns. */
vxl_status vxl_baked_read(vxl_context *context, vxl_mapping *file, vxl_packing packing, vxl_scene *scene);
vxl_status vxl_baked_read_gzip(vxl_context *context, const vxl_mapping *file, vxl_scene *scene);

/* migrate.c. The size of a mesh's record in that version of the format. */
size_t vxl_baked_mesh_bytes(uint32_t version);
/* Turns the records of an earlier version, which need not be valid, into the latest. The mapping stays as it
 * is, so that its checksum can still be taken. */
vxl_status vxl_migrate_meshes(vxl_context *context, uint32_t version, vxl_scene *scene);
/* Clears the other records' fields that mean nothing in that version, whatever they hold. */
void vxl_clear_later_fields(uint32_t version, vxl_scene *scene);

/* check.c. Describes the first fault that would lead a reader out of the arrays or past the limits, or NULL.
 * The faces' indices are left to vxl_faces_are_valid(). */
const char *vxl_fault_in_records(const vxl_scene *scene, vxl_packing packing);
/* Whether faces `first` to `end` - 1 index only vertices of their own meshes. */
bool vxl_faces_are_valid(const vxl_scene *scene, size_t first, size_t end);
