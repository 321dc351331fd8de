/* The context: messages, callbacks and the device. Also the conventions of every header.
 *
 * - A call that can fail returns a vxl_status and leaves its cause in vxl_message(). A handle that it was
 *   to create is then NULL.
 * - A struct that starts with `struct_size` needs sizeof(the struct) there, whether the library reads or
 *   fills it. Zero in any other field means the default, and `reserved` must be zero. Such structs only grow
 *   at their end, and the others never change. Enums may gain values, so allow for ones that you do not know.
 * - `_options` and `_desc` structs go in, and `_info` and `_report` structs come out. Functions of a handle
 *   are vxl_NOUN_VERB, and those that work on whole files or jobs are vxl_VERB_NOUN. One that cannot fail
 *   may be named for what it returns.
 * - Pointers that you pass are not kept after the call, but for a context's callbacks, `user` and
 *   `spellings`.
 * - One thread at a time uses a context; separate contexts are independent. Scenes, volumes and octrees
 *   outlive their context, and any number of threads may read them at once.
 * - Destroying NULL does nothing. */
#ifndef VOXELIZER_CONTEXT_H
#define VOXELIZER_CONTEXT_H

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Marks a public function. */
#if defined(VXL_EXPORT_SYMBOLS) && defined(_WIN32)
#define VXL_API __declspec(dllexport)
#elif defined(VXL_EXPORT_SYMBOLS)
#define VXL_API __attribute__((visibility("default")))
#else
#define VXL_API
#endif

typedef enum vxl_status {
    VXL_OK = 0,
    VXL_ERROR_ARGUMENT = 1, /* the call itself is wrong */
    VXL_ERROR_FILE = 2,     /* a file cannot be opened, read or written */
    VXL_ERROR_DATA = 3,     /* a file's content is invalid */
    VXL_ERROR_EMPTY = 4,    /* no triangle, or no voxel */
    VXL_ERROR_LIMIT = 5,    /* too large for the grid, the format or the buffer */
    VXL_ERROR_MEMORY = 6,
    VXL_ERROR_DEVICE = 7, /* no such device, or it failed */
    VXL_CANCELLED = 8,
    VXL_ERROR_INCOMPLETE = 9 /* a batch ran to its end, but some of its sources failed or are missing */
} vxl_status;

typedef enum vxl_log_kind {
    VXL_LOG_NOTE = 0,
    VXL_LOG_WARNING = 1,
    VXL_LOG_FAILURE = 2 /* of one of a batch's sources, after which the call goes on */
} vxl_log_kind;

/* A job may return to an earlier stage. */
typedef enum vxl_stage {
    VXL_STAGE_LOAD = 0,
    VXL_STAGE_COUNT = 1, /* sizing a result, so that it can be written as it is made */
    VXL_STAGE_VOXELIZE = 2,
    VXL_STAGE_BUILD = 3,
    VXL_STAGE_WRITE = 4
} vxl_stage;

/* Callbacks run on the calling thread, and must not use the context. */
typedef void (*vxl_log_fn)(void *user, vxl_log_kind kind, const char *text);
/* `fraction` runs from 0 to 1 within a stage. Return false to cancel the call. While voxelizing and
 * writing it is called several times a second at least. */
typedef bool (*vxl_progress_fn)(void *user, vxl_stage stage, double fraction);

/* A context that is asked for more threads or less memory than this gets these. */
#define VXL_MAX_THREADS 1024
#define VXL_MIN_MEMORY 1048576

/* How messages are to write the name of an option, such as {"allowDir", "allow_dir"}. */
typedef struct vxl_spelling {
    const char *name, *text;
} vxl_spelling;

typedef struct vxl_context_options {
    uint32_t struct_size;
    uint32_t threads; /* that work at once, the calling one included; by default one for each core */
    /* "auto" (also NULL), "cpu", "gpu", an id from vxl_list_devices(), or "cpu:baseline", "cpu:avx2" or
     * "cpu:avx512" for one instruction set. The device is opened, and a wrong name reported, by the first
     * call that needs it. "auto" takes a hardware GPU for a job that repays its start-up, and else the CPU.
     * If that GPU fails, the job starts again on the CPU, with a warning. A GPU that was reset is opened
     * again for the next job. */
    const char *device;
    vxl_log_fn log;
    vxl_progress_fn progress;
    void *user;
    /* Caps a job's working set, in bytes: all but the scene, a solid's welded copy of it, the GL driver, a
     * DAG, and a volume or an octree that you ask to have in memory. On a GPU it cannot cover the
     * triangles of one block of 4x4x4 cells. By default it is 1 GiB and a little for each triangle, of which
     * a job takes only what it needs. Neither this nor `threads` changes a result. */
    uint64_t memory;
    /* Optional: a list that ends in a NULL name. Any other option is named by its field or constant in these
     * headers. A batch names its job keys in any case. docs/library.md lists the names. */
    const vxl_spelling *spellings;
} vxl_context_options;

typedef struct vxl_context vxl_context;

/* The library's release, such as "1.0.0". */
VXL_API const char *vxl_version(void);

/* `options` may be NULL. A context keeps its device open, so reuse it for many jobs. */
VXL_API vxl_status vxl_context_create(const vxl_context_options *options, vxl_context **context);
VXL_API void vxl_context_destroy(vxl_context *context);

/* Why the last failed call failed; valid until the next call. For NULL: why there is no context. */
VXL_API const char *vxl_message(const vxl_context *context);

/* Releases the bytes that a call saved to memory. */
VXL_API void vxl_free(void *data);

/* `id` is a value for vxl_context_options.device. The strings last until the callback returns. */
typedef void (*vxl_device_fn)(void *user, const char *id, const char *name, bool hardware);

/* Reports each GPU with OpenGL 4.5, the preferred one first, and then the CPU. `hardware` is false only for a
 * driver that emulates a GPU. */
VXL_API vxl_status vxl_list_devices(vxl_context *context, vxl_device_fn visit, void *user);

#ifdef __cplusplus
}
#endif
#endif
