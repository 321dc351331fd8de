// Marks items on the dense levels, where they were not rasterized: they are the bricks of regions that are joined.
#include "elements.glsl"
#include "dense_levels.glsl"

layout(std430, binding = 1) readonly buffer Items { Item items[]; };

void run(uint index) {
    mark_dense_levels(items[index].address);
}
