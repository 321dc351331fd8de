// The frame of a pass in which each invocation takes one element. Further rows of workgroups take the next lists.
#include "common.glsl"

layout(local_size_x = VXL_GROUP_SIZE) in;

// Each such pass defines this.
void run(uint element);

void main() {
    uint element = group_number() * VXL_GROUP_SIZE + gl_LocalInvocationID.x;
    if (element < (pass_list == VXL_NO_LIST ? element_count : length_of(pass_list + gl_WorkGroupID.y)))
        run(element);
}
