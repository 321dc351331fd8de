/* One animation, which version 7 calls a stack and version 6 a take. It has layers, in which tracks animate
 * properties with a curve for each component. Times are in seconds. */
#pragma once

#include "import/fbx/fbx.h"

/* The bits of a key's flags that matter here. They describe the curve from that key to the next. */
enum {
    VXL_FBX_CONSTANT = 0x2,
    VXL_FBX_LINEAR = 0x4,
    VXL_FBX_CUBIC = 0x8,
    VXL_FBX_TAKES_NEXT = 0x100, /* if constant: it has the next key's value */
    VXL_FBX_TCB = 0x200,
    VXL_FBX_OWN_SLOPES = 0x400,
    VXL_FBX_CLAMPED = 0x1000,
    VXL_FBX_NO_OVERSHOOT = 0x4000,
    VXL_FBX_WEIGHTED = 0x1000000, /* and the next bit, for the other end */
};

/* The slopes and the weights are those of the two ends of the curve to the next key. A weight is the share of
 * the time that a Bézier handle spans. */
typedef struct vxl_fbx_key {
    double time, value;
    float slopes[2], weights[2];
    uint32_t flags;
} vxl_fbx_key;

typedef struct vxl_fbx_curve {
    size_t first_key;
    uint32_t key_count; /* 0 if it never changes */
    double value;       /* the value of a curve that never changes */
    struct {
        char type;          /* R repeats, A repeats from where it ended, M mirrors, K keeps the slope */
        double repetitions; /* after this many, the value stays */
    } outside[2];           /* before its first key and after its last */
} vxl_fbx_curve;

typedef struct vxl_fbx_take_layer {
    vxl_fbx_curve percent;
    bool is_additive;
    bool composes_rotations, multiplies_scales; /* or else each component is blended alone */
} vxl_fbx_take_layer;

typedef struct vxl_fbx_track {
    uint32_t layer;
    vxl_fbx_vector vector; /* a blend shape channel's percentage counts as the x of a translation */
    uint32_t next;         /* on the same target, or VXL_ABSENT */
    vxl_fbx_curve curves[3];
} vxl_fbx_track;

/* A node, or after the nodes a blend shape channel. */
typedef struct vxl_fbx_target {
    uint32_t first_track, last_track;
    /* These say whether the node's scale, with what it inherits, may differ from the saved one, whether it
     * changes with time, and what it is if it does not. */
    bool is_rescaled, scale_varies;
    double scale[3];
} vxl_fbx_target;

typedef struct vxl_fbx_animator {
    vxl_fbx *fbx;
    /* Reading or evaluating a key is a unit of work. Each key of the file allows some more. */
    uint64_t work, allowed_work;

    double start, stop;     /* as the file states them, until the take is read */
    double first, last;     /* of all keys */
    bool has_keys, goes_on; /* `goes_on` if a curve changes outside its keys */
    VXL_LIST(vxl_fbx_key) keys;
    VXL_LIST(vxl_fbx_take_layer) layers;
    VXL_LIST(vxl_fbx_track) tracks;
    vxl_fbx_target *targets;
} vxl_fbx_animator;

/* curves.c. Reads an AnimationCurve, or in version 6 a Channel. Without keys, the curve's value stays. The
 * keys of a curve that `is_new`, and so is read for the first time, add to the work that is allowed. */
vxl_status vxl_fbx_read_curve(vxl_fbx_animator *take, const vxl_fbx_record *record, bool is_new,
                              vxl_fbx_curve *curve);
/* Whether the curve through these keys may stray further than `tolerance` from the first key's value. */
bool vxl_fbx_keys_vary(const vxl_fbx_key *keys, size_t count, double tolerance);
double vxl_fbx_curve_value(vxl_fbx_animator *take, const vxl_fbx_curve *curve, double time);

/* tracks.c. These fill an empty take. */
vxl_status vxl_fbx_read_stack(vxl_fbx_animator *take, const vxl_fbx_object *stack);
vxl_status vxl_fbx_read_old_take(vxl_fbx_animator *take, const vxl_fbx_record *record);
/* Fails once the work is far more than its keys allow, as when one curve is used over and over. */
vxl_status vxl_fbx_check_work(const vxl_fbx_animator *take);

/* sampling.c */
/* What a target has at one time: a node's parts and the parent's scale that it takes out, or a percentage. */
enum { VXL_FBX_UNDONE_SCALE = VXL_PATH_SCALE + 1, VXL_FBX_SAMPLED_PATHS };
typedef struct vxl_fbx_sample {
    double time;
    double of[VXL_FBX_SAMPLED_PATHS][4];
} vxl_fbx_sample;

/* Finds out which nodes' scales vary with time. Call it once the tracks are read. */
void vxl_fbx_settle_scales(vxl_fbx_animator *take);

typedef struct vxl_fbx_sampler {
    vxl_fbx_animator *take;
    uint32_t target;
    double tolerance;               /* of a translation or a percentage */
    VXL_LIST(double) times, merged; /* `merged` is scratch space */
    VXL_LIST(vxl_fbx_sample) samples;
} vxl_fbx_sampler;

/* The share of a node's size, or the angle in radians, by which a pose may be off. */
#define VXL_FBX_TOLERANCE 1e-4

/* Replaces the samples with enough of the target's that straight lines between them follow it. */
vxl_status vxl_fbx_sample_target(vxl_fbx_sampler *sampler);
