// Copies new positions into the vertices of a resident scene, and leaves their other attributes.
#include "elements.glsl"

layout(std430, binding = 0) readonly buffer Positions { uint positions[]; };
layout(std430, binding = 1) writeonly buffer Vertices { uint floats[]; };

uint position_stride = OWN_VALUE(0), first_float = OWN_VALUE(1), vertex_stride = OWN_VALUE(2);

void run(uint vertex) {
    for (uint axis = 0u; axis < 3u; axis++)
        floats[first_float + vertex * vertex_stride + axis] = positions[vertex * position_stride + axis];
}
