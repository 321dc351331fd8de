/* The camera. Positions are in the octree's finest cells. */
#pragma once

#include <cglm/struct/vec3.h>

typedef struct box {
    vec3s low, high;
} box;

typedef enum viewpoint { VIEW_X, VIEW_Y, VIEW_Z, VIEW_ISO } viewpoint;

typedef struct camera {
    vec3s target;
    float yaw, pitch; /* radians; at 0 and 0 the eye is on the target's +z side */
    float distance;
    bool orthographic;
    bool follows_frame; /* it has not been moved, so it frames the document afresh when a pane changes */
} camera;

/* A camera as rays and shaders need it. */
typedef struct frustum {
    vec3s eye;
    float perspective; /* 1, or 0 if orthographic */
    vec3s right;
    float half_width; /* at depth 1 */
    vec3s up;
    float half_height;
    vec3s forward;
    float reach; /* a depth beyond all that there is to see */
} frustum;

typedef struct ray {
    vec3s origin;
    vec3s direction; /* advances by one in depth */
} ray;

enum { BORDERS = 4 };

/* How far from the centre the eye must stand for each border of the picture to clear some boxes. */
typedef struct framing {
    vec3s centre, nearer, outwards[BORDERS];
    float distances[BORDERS];
} framing;

/* A camera that looks from that side. camera_frame() then gives it a target and a distance. */
camera camera_from(viewpoint side);
/* `aspect` is width over height. Add at least one box. */
framing framing_begin(const camera *cam, vec3s centre, float aspect);
void framing_add(framing *frame, box part);
void camera_frame(camera *cam, const framing *frame);

frustum camera_frustum(const camera *cam, box bounds, float aspect);
frustum sun_frustum(box bounds);
/* `x` and `y` run from -1 to 1, rightwards and upwards. */
ray frustum_ray(const frustum *through, float x, float y);

/* Turns about the target, or about the eye if `in_place`. */
void camera_turn(camera *cam, float yaw, float pitch, bool in_place);
/* Drags the picture by shares of its height. */
void camera_pan(camera *cam, float right, float up);
/* Multiplies the distance, and leaves `still` where it is in the picture. */
void camera_zoom(camera *cam, float factor, vec3s still, box bounds);
/* Moves the camera rightwards, along +y and forwards, in multiples of its distance from the target. */
void camera_fly(camera *cam, vec3s way);
