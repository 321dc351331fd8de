// A further round of splitting, which takes the cubes that the round before has left.
#include "split.glsl"

layout(std430, binding = 3) readonly buffer Waiting { uvec2 waiting[]; };

void run(uint index) {
    uvec2 address = waiting[index];
    split(triangle_of(address), load_triangle(triangle_of(address)), level_of(address), 4 * ivec3(brick_of(address)));
}
