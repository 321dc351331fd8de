// The frame of a pass in which each invocation takes one element. Further rows of workgroups take the next lists.
#include "common.glsl"

layout(local_size_x = VXL_GROUP_SIZE) in;

// Each such pass defines this.
void run(uint element);

// Once any list has overflowed, only the passes that define APPENDS go on, so that their counts come out whole.
void main() {
    // llvmpipe reads a word once for all its lanes only outside any branch.
    uint count = length_of(pass_list == VXL_NO_LIST ? 0u : pass_list + gl_WorkGroupID.y);
#ifndef APPENDS
    count *= uint(!has_overflowed());
#endif
    uint element = group_number() * VXL_GROUP_SIZE + gl_LocalInvocationID.x;
    if (element < (pass_list == VXL_NO_LIST ? element_count : count))
        run(element);
}
