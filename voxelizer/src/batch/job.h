/* A job, as its file gives it. See docs/batch.md. */
#pragma once

#include "batch/file_name.h"
#include "batch/keys.h"
#include "batch/location.h"
#include "batch/patterns.h"
#include "formats/formats.h"
#include "scene/selection/selection.h"

/* Level 0 has the job's voxel size, and each next one twice that. */
typedef struct vxl_tile_options {
    uint32_t tile_levels;
    uint32_t first_level; /* those below it are left out */
    uint32_t levels;      /* 0 for up to a single tile */
    double least_sizes[VXL_MOST_TILESET_LEVELS], errors[VXL_MOST_TILESET_LEVELS];
    bool colours_levels, has_master;
    uint32_t subtree_size;
    uint64_t pack_bytes;
    vxl_geolocation location;
} vxl_tile_options;

/* One of a job's formats, and all that is particular to its files. */
typedef struct vxl_job_format {
    const vxl_format *format;
    vxl_save_options save;
    uint64_t signature; /* a hash of all in the job that changes such a file */
} vxl_job_format;

#define VXL_NUMBER_FORMAT(name) vxl_##name##_format_number,
enum { VXL_FORMATS(VXL_NUMBER_FORMAT) VXL_MOST_JOB_FORMATS };

/* Its paths lead from the working folder. A copy shares all that the original points to, and may be given to
 * vxl_read_lengths(). */
typedef struct vxl_batch_job {
    const char *path;
    bool has_file; /* otherwise it was given as text, and `path` is only a name in a folder */
    json_t *document;
    vxl_texts texts; /* what its other fields point to */
    const char *source, *destination;
    const char *statistics; /* or NULL */
    vxl_texts patterns, excluded;
    bool forces_update;
    vxl_settings settings;
    const char **lists[VXL_MAX_OPTIONS]; /* the texts of each option in `settings` */

    vxl_job_format formats[VXL_MOST_JOB_FORMATS]; /* that its files are written in, or one for its tiles */
    size_t format_count;
    const char *key_with_unit; /* the first key whose length has a unit, or NULL */
    double metres_per_unit;    /* of the model that its lengths were converted for */
    int compression_level;
    bool selects, makes_tiles;
    vxl_selection_rules rules;
    vxl_tile_options tiles;
} vxl_batch_job;

void vxl_batch_job_free(vxl_batch_job *job);

static inline const vxl_format *vxl_tile_format(const vxl_batch_job *job) {
    return job->formats[0].format;
}

static inline bool vxl_has_key(const vxl_batch_job *job, const char *key) {
    return json_object_get(job->document, key) != NULL;
}

/* The channels that the job asks for, with the id's. */
static inline vxl_channel_set vxl_job_channels(const vxl_batch_job *job) {
    return job->settings.shape.channels |
           (job->settings.load.ids || vxl_has_key(job, "keepList") ? VXL_WITH_ID : 0);
}

static inline double vxl_number_at(const vxl_batch_job *job, const char *key, double otherwise) {
    return vxl_has_key(job, key) ? json_number_value(json_object_get(job->document, key)) : otherwise;
}

/* Returns "" if the key's value is not a text. */
static inline const char *vxl_text_at(const vxl_batch_job *job, const char *key) {
    const char *text = json_string_value(json_object_get(job->document, key));
    return text ? text : "";
}

/* Whether "exclude" matches that path within the source, or one of its folders. */
bool vxl_is_excluded(const vxl_batch_job *job, const char *name);

/* Sets all of the job's lengths for a model with that unit, which is 0 if it is not known. */
vxl_status vxl_read_lengths(vxl_context *context, vxl_batch_job *job, double metres_per_unit);
