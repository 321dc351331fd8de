// What every pass knows about the pane that it draws. Matches draw/pass.h. Positions are in the finest cells.

struct Frustum {
    vec3 eye;
    float perspective; // 1, or 0 if orthographic
    vec3 right;
    float half_width; // at depth 1
    vec3 up;
    float half_height;
    vec3 forward;
    float reach; // beyond all that there is to see
};

layout(std140, binding = 0) uniform Pass {
    Frustum camera;
    Frustum sun;
    ivec4 pane;     // x, y, width, height
    ivec3 low_cell; // of the level on show, after the cut
    uint levels;
    ivec3 high_cell;
    float cell_side;
    vec3 model_low;
    int first_voxel_column;
    vec3 model_high;
    int sample_number;
    vec3 volume;
    int bounds_edges;
    vec2 jitter; // in pixels
    uint background;
    bool is_flat;
    ivec3 base; // the volume's first cell, in the tree's cells
    float least_voxel_pixels; // a tileset has coarser voxels wherever its finest would be smaller
};

// A texel of `surfaces` holds sRGB and one of these in its top byte, the normal, and four half floats:
// the light and the opacity of the translucent voxels in front.
const uint BACKGROUND = 0u, MODEL = 1u, VOXEL = 2u;
const float NO_DEPTH = 1e30;
