/* Queries: an isometric picture of a voxel file, by one ray for each pixel and one to the sun.
 * render FILE PIXELS > picture.ppm */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <voxelizer/octree.h>

static const double forward[3] = {-0.612372, -0.5, -0.612372};
static const double right[3] = {0.707107, 0, -0.707107};
static const double up[3] = {-0.353553, 0.866025, -0.353553};
static const double sun[3] = {0.28, 0.77, 0.57};

static void trace(const vxl_octree *octree, const double eye[3], unsigned char pixel[3]) {
    vxl_hit hit;
    if (!vxl_octree_raycast(octree, eye, forward, &hit)) {
        pixel[0] = pixel[1] = pixel[2] = 255;
        return;
    }
    double above[3];
    double facing = 0;
    for (int axis = 0; axis < 3; axis++) {
        above[axis] = eye[axis] + hit.distance * forward[axis] + 0.01 * hit.normal[axis];
        facing += hit.normal[axis] * sun[axis];
    }
    vxl_hit shadow;
    const double light = 0.7 + (vxl_octree_raycast(octree, above, sun, &shadow) ? 0 : 0.39 * fmax(facing, 0));
    for (int channel = 0; channel < 3; channel++)
        pixel[channel] = (unsigned char)fmin(light * (hit.colour >> 8 * channel & 0xFF), 255);
}

static void render(const vxl_octree *octree, const uint32_t size[3], long pixels) {
    double width = 0;
    double height = 0;
    for (int axis = 0; axis < 3; axis++) {
        width += fabs(right[axis]) * size[axis];
        height += fabs(up[axis]) * size[axis];
    }
    const double span = fmax(width, height);
    printf("P6 %ld %ld 255\n", pixels, pixels);
    for (long row = 0; row < pixels; row++) {
        for (long column = 0; column < pixels; column++) {
            const double x = ((double)column + 0.5) / (double)pixels - 0.5;
            const double y = 0.5 - ((double)row + 0.5) / (double)pixels;
            double eye[3];
            for (int axis = 0; axis < 3; axis++)
                eye[axis] = size[axis] / 2.0 + span * (x * right[axis] + y * up[axis] - 2 * forward[axis]);
            unsigned char pixel[3];
            trace(octree, eye, pixel);
            fwrite(pixel, 1, sizeof pixel, stdout);
        }
    }
}

int main(int argc, char **argv) {
    const long pixels = argc == 3 ? strtol(argv[2], NULL, 10) : 0;
    if (pixels < 1) {
        fprintf(stderr, "usage: %s FILE PIXELS > picture.ppm\n", argv[0]);
        return 2;
    }
    vxl_context *context = NULL;
    vxl_octree *octree = NULL;
    vxl_octree_info info = {.struct_size = sizeof info};
    const bool loaded = vxl_context_create(NULL, &context) == VXL_OK &&
                        vxl_octree_load(context, argv[1], NULL, &octree) == VXL_OK &&
                        vxl_octree_get_info(context, octree, &info) == VXL_OK;
    if (loaded)
        render(octree, info.size, pixels);
    else
        fprintf(stderr, "%s\n", vxl_message(context));
    vxl_octree_destroy(octree);
    vxl_context_destroy(context);
    return loaded ? 0 : 1;
}
