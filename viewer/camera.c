#include "camera.h"

#define TAN_HALF_VIEW 0.3F /* a field of 33 degrees from top to bottom */
#define FRAME_MARGIN 1.1F
#define LEAST_DISTANCE 0.5F
#define MOST_DIAGONALS_AWAY 100.0F
#define SUN_YAW (-0.55F)
#define SUN_PITCH 0.85F

/* Rounds a tiny sine to 0, so that an axis view runs exactly along its axis. */
static float snapped(float sine) {
    return fabsf(sine) < 1e-6F ? 0 : sine;
}

static frustum axes_of(const camera *cam) {
    const float sin_yaw = snapped(sinf(cam->yaw));
    const float cos_yaw = snapped(cosf(cam->yaw));
    const float cos_pitch = snapped(cosf(cam->pitch));
    frustum axes = {.right = {{cos_yaw, 0, -sin_yaw}},
                    .forward = {{-sin_yaw * cos_pitch, -sinf(cam->pitch), -cos_yaw * cos_pitch}}};
    axes.up = glms_vec3_cross(axes.right, axes.forward);
    return axes;
}

camera camera_from(viewpoint side) {
    static const float angles[][2] = {[VIEW_X] = {GLM_PI_2f, 0},
                                      [VIEW_Y] = {0, GLM_PI_2f},
                                      [VIEW_Z] = {0, 0},
                                      [VIEW_ISO] = {GLM_PI_4f, 0.52F}};
    return (camera){.yaw = angles[side][0],
                    .pitch = angles[side][1],
                    .orthographic = side != VIEW_ISO,
                    .follows_frame = true};
}

framing framing_begin(const camera *cam, vec3s centre, float aspect) {
    const frustum axes = axes_of(cam);
    framing frame = {.centre = centre};
    for (int border = 0; border < BORDERS; border++) {
        const float slope = (border < 2 ? aspect : 1) * TAN_HALF_VIEW / FRAME_MARGIN;
        frame.outwards[border] =
            glms_vec3_scale(border < 2 ? axes.right : axes.up, (border % 2 ? -1.0F : 1.0F) / slope);
        frame.distances[border] = -INFINITY;
    }
    frame.nearer = glms_vec3_scale(axes.forward, cam->orthographic ? 0 : -1);
    return frame;
}

void framing_add(framing *frame, box part) {
    const vec3s middle = glms_vec3_center(part.low, part.high);
    for (int border = 0; border < BORDERS; border++) {
        const vec3s normal = glms_vec3_add(frame->outwards[border], frame->nearer);
        const float needed = glms_vec3_dot(glms_vec3_sub(middle, frame->centre), normal) +
                             glms_vec3_dot(glms_vec3_sub(part.high, middle), glms_vec3_abs(normal));
        frame->distances[border] = fmaxf(frame->distances[border], needed);
    }
}

/* A step sideways trades one border's distance against the opposite one's, until they are equal. */
void camera_frame(camera *cam, const framing *frame) {
    cam->target = frame->centre;
    cam->distance = LEAST_DISTANCE;
    for (int border = 0; border < BORDERS; border += 2) {
        const float *pair = &frame->distances[border];
        const vec3s outwards = frame->outwards[border];
        cam->distance = fmaxf(cam->distance, (pair[0] + pair[1]) / 2);
        cam->target =
            glms_vec3_muladds(outwards, (pair[0] - pair[1]) / 2 / glms_vec3_norm2(outwards), cam->target);
    }
}

frustum camera_frustum(const camera *cam, box bounds, float aspect) {
    frustum result = axes_of(cam);
    const vec3s centre = glms_vec3_center(bounds.low, bounds.high);
    const float radius = glms_vec3_distance(centre, bounds.high) + 1;
    /* An orthographic eye stands clear of the bounds, however far the picture is zoomed. */
    const float back = cam->orthographic
                           ? radius - glms_vec3_dot(glms_vec3_sub(centre, cam->target), result.forward)
                           : cam->distance;
    result.eye = glms_vec3_muladds(result.forward, -back, cam->target);
    result.perspective = cam->orthographic ? 0 : 1;
    result.half_height = TAN_HALF_VIEW * (cam->orthographic ? cam->distance : 1);
    result.half_width = result.half_height * aspect;
    result.reach = glms_vec3_distance(result.eye, centre) + radius;
    return result;
}

frustum sun_frustum(box bounds) {
    camera sun = {.yaw = SUN_YAW, .pitch = SUN_PITCH, .orthographic = true};
    framing frame = framing_begin(&sun, glms_vec3_center(bounds.low, bounds.high), 1);
    framing_add(&frame, bounds);
    camera_frame(&sun, &frame);
    return camera_frustum(&sun, bounds, 1);
}

ray frustum_ray(const frustum *through, float x, float y) {
    const vec3s aside = glms_vec3_muladds(through->right, x * through->half_width,
                                          glms_vec3_scale(through->up, y * through->half_height));
    if (through->perspective > 0)
        return (ray){through->eye, glms_vec3_add(through->forward, aside)};
    return (ray){glms_vec3_add(through->eye, aside), through->forward};
}

void camera_turn(camera *cam, float yaw, float pitch, bool in_place) {
    const vec3s eye = glms_vec3_muladds(axes_of(cam).forward, -cam->distance, cam->target);
    cam->yaw = remainderf(cam->yaw + yaw, 2 * GLM_PIf);
    cam->pitch = glm_clamp(cam->pitch + pitch, -GLM_PI_2f, GLM_PI_2f);
    if (in_place)
        cam->target = glms_vec3_muladds(axes_of(cam).forward, cam->distance, eye);
    cam->orthographic = cam->follows_frame = false;
}

void camera_pan(camera *cam, float right, float up) {
    const frustum axes = axes_of(cam);
    const float height = 2 * TAN_HALF_VIEW * cam->distance;
    cam->target = glms_vec3_muladds(axes.right, -right * height, cam->target);
    cam->target = glms_vec3_muladds(axes.up, -up * height, cam->target);
    cam->follows_frame = false;
}

void camera_zoom(camera *cam, float factor, vec3s still, box bounds) {
    const float farthest =
        fmaxf(cam->distance, MOST_DIAGONALS_AWAY * glms_vec3_distance(bounds.low, bounds.high));
    const float distance = glm_clamp(cam->distance * factor, LEAST_DISTANCE, farthest);
    cam->target = glms_vec3_muladds(glms_vec3_sub(cam->target, still), distance / cam->distance, still);
    cam->distance = distance;
    cam->follows_frame = false;
}

void camera_fly(camera *cam, vec3s way) {
    const frustum axes = axes_of(cam);
    vec3s step = glms_vec3_muladds(axes.right, way.x, glms_vec3_scale(axes.forward, way.z));
    step.y += way.y;
    cam->target = glms_vec3_muladds(step, cam->distance, cam->target);
    cam->orthographic &= way.z == 0; /* only perspective shows a step forwards */
    cam->follows_frame = false;
}
