// Completes the list of bricks, which has their addresses, with their masks.
#include "elements.glsl"

layout(std430, binding = 0) readonly buffer Bricks { Cube bricks[]; };
layout(std430, binding = 1) writeonly buffer ListedBricks { Item listed_bricks[]; }; // vxl_brick

void run(uint index) {
    listed_bricks[index].mask = uvec2(bricks[index].filled[0], bricks[index].filled[1]);
}
