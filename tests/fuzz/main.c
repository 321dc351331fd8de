/* libFuzzer's entry points. The option --parser=NAME picks what the inputs are for. */
#include "fuzz.h"
#include "platform/system.h"

#define SECONDS_FOR_AN_INPUT 0.1

typedef struct parser {
    const char *name, *path;
    void (*try)(const char *path, uint32_t choice);
    void (*seal)(uint8_t *data, size_t bytes);
} parser;

static const parser parsers[] = {{"obj", "obj/input.obj", try_model},
                                 {"mtl", "mtl/input.mtl", try_materials},
                                 {"ply", "ply/input.ply", try_model},
                                 {"off", "off/input.off", try_model},
                                 {"stl", "stl/input.stl", try_model},
                                 {"xyz", "xyz/input.xyz", try_model},
                                 {"pcd", "pcd/input.pcd", try_model},
                                 {"las", "las/input.las", try_model},
                                 {"gltf", "gltf/input.gltf", try_model},
                                 {"fbx", "fbx/input.fbx", try_model},
                                 {"3mf", "3mf/input.3mf", try_model, seal_zip},
                                 {"zip", "zip/input.zip", try_model, seal_zip},
                                 {"ifc", "ifc/input.ifc", try_model},
                                 {"dae", "dae/input.dae", try_model},
                                 {"image", "image/input.png", try_image},
                                 {"vxb", "vxb/input.vxb", try_model, seal_baked},
                                 {"svo", "svo/input.svo", try_voxel_file},
                                 {"svoz", "svoz/input.svoz", try_voxel_file, seal_svoz},
                                 {"vox", "vox/input.vox", try_voxel_file},
                                 {"binvox", "binvox/input.binvox", try_voxel_file},
                                 {"npy", "npy/input.npy", try_voxel_file},
                                 {"npz", "npz/input.npz", try_voxel_file, seal_zip},
                                 {"nrrd", "nrrd/input.nrrd", try_voxel_file},
                                 {"blocks", "blocks/input.txt", try_blocks},
                                 {"job", "job/input.json", try_job},
                                 {"keep", "keep/input.txt", try_keep_list},
                                 {"tileset", "tileset/input.json", try_tileset},
                                 {"record", "record/input", try_record, seal_record}};

vxl_context *context;
static const parser *chosen;
static double deadline;

void broken(const char *truth) {
    fprintf(stderr, "not true: %s; the message is: %s\n", truth, vxl_message(context));
    abort();
}

bool succeeded(vxl_status status) {
    REQUIRE(status != VXL_ERROR_MEMORY && status != VXL_ERROR_DEVICE);
    REQUIRE(status == VXL_OK || *vxl_message(context));
    return status == VXL_OK;
}

void write_file(const char *path, const void *data, size_t bytes) {
    FILE *file = fopen(path, "wb");
    REQUIRE(file && fwrite(data, 1, bytes, file) == bytes && fclose(file) == 0);
}

static bool has_time(__attribute__((unused)) void *user, __attribute__((unused)) vxl_stage stage,
                     double fraction) {
    REQUIRE(fraction >= 0 && fraction <= 1);
    return vxl_seconds() < deadline;
}

static void hear(__attribute__((unused)) void *user, __attribute__((unused)) vxl_log_kind kind,
                 const char *text) {
    REQUIRE(*text);
}

int LLVMFuzzerInitialize(const int *count, char ***arguments);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes);

int LLVMFuzzerInitialize(const int *count, char ***arguments) {
    static const char option[] = "--parser=";
    for (int i = 1; i < *count; i++) {
        const char *word = (*arguments)[i];
        for (const parser *own = parsers; own < parsers + sizeof parsers / sizeof *own; own++) {
            if (strncmp(word, option, strlen(option)) == 0 && strcmp(word + strlen(option), own->name) == 0)
                chosen = own;
        }
    }
    const vxl_context_options options = {sizeof options, 1, "cpu", hear, has_time, .memory = 64 << 20};
    REQUIRE(chosen && vxl_context_create(&options, &context) == VXL_OK);
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes) {
    uint8_t *sealed = malloc(bytes + 1);
    REQUIRE(sealed);
    memcpy(sealed, data, bytes);
    if (chosen->seal)
        chosen->seal(sealed, bytes);
    write_file(chosen->path, sealed, bytes);
    free(sealed);

    uint32_t choice = 0;
    for (size_t i = 0; i < bytes; i++)
        choice += data[i];
    deadline = vxl_seconds() + SECONDS_FOR_AN_INPUT;
    chosen->try(chosen->path, choice);
    return 0;
}
