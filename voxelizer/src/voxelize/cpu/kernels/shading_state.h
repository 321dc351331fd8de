/* What the steps of shading share while they take one triangle's cells through a queue. */
#pragma once

#include "voxelize/cpu/kernels/alpha_test.h"
#include "voxelize/cpu/kernels/exposure.h"
#include "voxelize/cpu/kernels/queue.h"
#include "voxelize/cpu/kernels/rays.h"

#define vxl_apply_texture FOR_THIS_SET(vxl_apply_texture)
#define vxl_apply_corner_colours FOR_THIS_SET(vxl_apply_corner_colours)
#define vxl_sample FOR_THIS_SET(vxl_sample)
#define vxl_set_up_sides FOR_THIS_SET(vxl_set_up_sides)
#define vxl_weigh_layers FOR_THIS_SET(vxl_weigh_layers)
#define vxl_cast_votes FOR_THIS_SET(vxl_cast_votes)
#define vxl_shade_channels FOR_THIS_SET(vxl_shade_channels)

/* The triangle's colour, or another of its channels: the corners' values times a texture. */
typedef struct source {
    const vxl_triangle_shading *shading;
    float sharpness[2];
    float corners[3][3]; /* by part and corner */
    uint32_t taps;
    bool has_one_colour;
} source;

/* How well the triangle's front and back are seen in one block of cells; see vxl_visibility. */
typedef struct surroundings {
    uint32_t block;
    float shares[2];      /* the weight of an area that is seen from outside */
    uint32_t ranks[2];    /* of a fragment that has such an area */
    float openness[3][2]; /* follows triangle_rays.along */
    bool is_only_back_seen, has_openness;
} surroundings;

typedef struct shading_state {
    /* The arrays have a lane for each cell in the queue. */
    cell_queue queue;
    weights at[QUEUE_VECTORS];
    floats widths[QUEUE_VECTORS], areas[QUEUE_VECTORS], alphas[QUEUE_VECTORS];
    linear_rgb linear[QUEUE_VECTORS]; /* of the texture */
    queued_words quantized[3], weights;
    queued_words reversed;      /* all ones for a reversed normal; set only with `has_layers` */
    queued_words values;        /* of the channel that is being made */
    triangle_rays rays;         /* set only with `has_layers` */
    triangle_in_views in_views; /* set only with `has_layers` or normals */
    size_t first_shared;        /* the cells from here on are shared */
    size_t vectors;

    const vxl_target *target;
    vxl_triangle_records triangle;
    triangle_frame frame; /* unset for a triangle in one cell without an alpha test */
    source colour, channels[VXL_CHANNEL_COUNT];
    const source *emission;    /* to add to the colour, or NULL */
    surroundings surroundings; /* of the last cell that needed them */
    bool is_in_one_cell, has_alpha;
    bool has_layers; /* in any of its cells */
    bool needs_points, needs_widths;
    bool is_seen_from_behind; /* set only with `has_layers` or normals */
} shading_state;

/* How a fragment in a cell with layers is seen. The arrays follow triangle_rays.along, and have the front and
 * the back. */
typedef struct seen_fragment {
    uint16_t rays[3][2];      /* a bit for each ray that sees it */
    uint16_t in_cell[3];      /* a bit for each ray that meets its plane within the cell */
    uint16_t hitting, seeing; /* not 0 if any ray hits it, and if any sees it */
    float area_without_hit;   /* what it counts as, if no ray hits it */
    uint32_t rank;
    float weight;     /* the area that it counts as, unless it is unseen */
    bool is_reversed; /* its normal points to the back */
} seen_fragment;

/* sample.c. The first sets `linear`, and the second `quantized`. The third does both. */
void vxl_apply_texture(shading_state *p, const source *from);
void vxl_apply_corner_colours(shading_state *p, const source *from, bool is_textured);
void vxl_sample(shading_state *p, const source *from);

/* weigh.c. In each queued cell with layers, the second replaces the fragment's area by its weight. */
void vxl_set_up_sides(shading_state *p);
void vxl_weigh_layers(shading_state *p);
/* vote.c. Offers the fragment's colour to each ray that sees it. `cell` counts in the queue. */
void vxl_cast_votes(const shading_state *p, size_t cell, const seen_fragment *seen, vxl_votes *votes);
/* channels.c. Stores or sums the queued cells' other channels, with the colour's weights. */
void vxl_shade_channels(shading_state *p);

KERNEL uint32_t colour_of(const vxl_cpu_tables *tables, uint32_t red, uint32_t green, uint32_t blue) {
    return tables->srgb[red] | (uint32_t)tables->srgb[green] << 8 | (uint32_t)tables->srgb[blue] << 16;
}

KERNEL words quantized(floats linear) {
    return (words)truncated(clamped(linear, 0, 1) * VXL_LINEAR_ONE + 0.5F);
}

KERNEL words with_emission(words colour, words emission) {
    return (words)lesser_ints((ints)(colour + emission), (ints){0} + (int32_t)VXL_LINEAR_ONE);
}

KERNEL sampling sampling_of_source(const shading_state *p, const source *from) {
    const vxl_triangle_shading *shading = from->shading;
    return sampling_of(p->target, shading->first_texel, shading->size, shading->sampling, shading->uvs);
}
