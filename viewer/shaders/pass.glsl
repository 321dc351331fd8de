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
    ivec3 base;               // the volume's first cell, in the tree's cells
    float least_voxel_pixels; // a tileset has coarser voxels wherever its finest would be smaller
    ivec3 cut_normal;         // of the faces that the cutting plane lays open; zero without one
    int cut_cell;             // the layer of cells that has those faces
    bool lights_voxels;
    float slice_plane;  // where it lies along the cut's axis
    float slice_stride; // cells from one of its texels to the next; 0 without a slice
    float slice_lines;  // the greatest distance, in line spacings; 0 if it has no lines
};

// A texel of `surfaces` holds sRGB and one of these in its top byte, the normal, and four half floats:
// the light and the opacity of the translucent voxels in front. That light includes all emission.
const uint BACKGROUND = 0u, MODEL = 1u, VOXEL = 2u, SLICE = 3u;
// The normal's top byte says where it is from. It is a FACE's own, or it is stored, and the voxels there form
// a PLANE or STEPS. For steps, it is one more for each time that the voxel's cell is doubled.
const uint FACE = 0u, PLANE = 1u, STEPS = 2u;
const float NO_DEPTH = 1e30;
