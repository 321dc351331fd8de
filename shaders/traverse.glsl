// Rays through a voxelizer octree. GLSL 4.50, any stage. Positions are in cells.
//
//     vxl_walk walk = vxl_walk_begin(levels, ivec3(0), size, origin, direction, 0.0, far);
//     vxl_hit hit;
//     while (vxl_walk_next(walk, hit)) { ...leaves, front to back... }

// Define this: the node at a word index, from wherever you keep them. They must be valid.
uint vxl_node(uint index);

// A walk gives up after this many nodes, so that no frame takes for ever. Skimming past voxels takes about two
// for each cell. See vxl_walk_gave_up().
#ifndef VXL_MAX_STEPS
#define VXL_MAX_STEPS 16384
#endif

// Raise it for a tree of your own that is deeper, such as one joined from tiles.
#ifndef VXL_MAX_LEVELS
#define VXL_MAX_LEVELS 16
#endif

struct vxl_hit {
    float distance; // the ray enters the leaf at origin + distance * direction
    float exit;     // and leaves it here
    ivec3 cell;     // where it enters
    ivec3 normal;   // of the face entered; zero if the ray starts in or on the leaf
    uint colour;    // sRGB in bits 0-23, red lowest; alpha, of 127, in bits 24-30
};

// Private. Axes are mirrored so that the ray only ascends. Cell c then becomes ~c, which is exact, and each
// step moves to a higher whole cell, so rounding can neither stall the walk nor turn it back.
struct vxl_walk {
    vec3 origin, direction, slowness;
    ivec3 mirror, cell, last;
    float distance, far;
    int axis;  // that it last crossed, or -1
    int shift; // the nodes of `block` are 2^shift cells a side
    int steps_left;
    uint block;
    uint blocks_above[VXL_MAX_LEVELS]; // by shift; indexed only by constants, so that it stays in registers
};

// Walks the cells from `low` up to but not including `high`, which lie within the tree, between the distances
// `near` and `far`. `direction` may have any length but zero.
vxl_walk vxl_walk_begin(uint levels, ivec3 low, ivec3 high, vec3 origin, vec3 direction, float near, float far) {
    vxl_walk walk;
    bvec3 mirrored = lessThan(direction, vec3(0.0));
    walk.mirror = -ivec3(mirrored);
    walk.origin = mix(origin, -origin, mirrored);
    walk.direction = abs(direction);
    walk.slowness = 1.0 / max(walk.direction, 1e-24);
    ivec3 first = mix(low, -high, mirrored);
    walk.last = mix(high, -low, mirrored) - 1;

    // Multiplied out, these would cancel to noise along an axis that the ray does not move on.
    precise vec3 enters = (vec3(first) - walk.origin) * walk.slowness;
    precise vec3 exits = (vec3(walk.last + 1) - walk.origin) * walk.slowness;
    float entry = max(enters.x, max(enters.y, enters.z));
    walk.axis = entry <= near ? -1 : entry == enters.z ? 2 : entry == enters.y ? 1 : 0;
    walk.distance = max(entry, near);
    walk.far = min(far, min(exits.x, min(exits.y, exits.z)));
    walk.cell = ivec3(clamp(floor(walk.origin + walk.distance * walk.direction), vec3(first), vec3(walk.last)));
    walk.shift = int(levels) - 1;
    walk.steps_left = VXL_MAX_STEPS;
    walk.block = 0u;
    for (int shift = 0; shift < VXL_MAX_LEVELS; shift++)
        walk.blocks_above[shift] = 0u;
    return walk;
}

// False if there is no further leaf, and `hit` then means nothing.
bool vxl_walk_next(inout vxl_walk walk, out vxl_hit hit) {
    uint node = 0u;
    ivec3 cell = walk.cell;
    float entry = walk.distance;
    int axis = walk.axis;
    // Each turn reads one node, and goes either down into it or past it.
    while (int(node) <= 0 && walk.distance < walk.far && walk.steps_left > 0) {
        walk.steps_left--;
        cell = walk.cell;
        entry = walk.distance;
        axis = walk.axis;
        ivec3 child = (cell ^ walk.mirror) >> walk.shift & 1;
        node = vxl_node(walk.block + uint(child.x | child.y << 1 | child.z << 2));
        if (int(node) < 0) {
            for (int shift = 1; shift < VXL_MAX_LEVELS; shift++)
                walk.blocks_above[shift] = shift == walk.shift ? walk.block : walk.blocks_above[shift];
            walk.block = node & 0x7FFFFFFFu;
            walk.shift--;
            continue;
        }
        ivec3 last = min(cell | (1 << walk.shift) - 1, walk.last);
        precise vec3 exits = (vec3(last + 1) - walk.origin) * walk.slowness; // one must equal their least
        float exit = min(exits.x, min(exits.y, exits.z));
        ivec3 reached = clamp(ivec3(floor(walk.origin + exit * walk.direction)), cell, last);
        walk.cell = mix(reached, last + 1, equal(exits, vec3(exit)));
        walk.distance = any(greaterThan(walk.cell, walk.last)) ? walk.far : clamp(exit, entry, walk.far);
        walk.axis = exit == exits.z ? 2 : exit == exits.y ? 1 : 0;
        ivec3 moved = walk.cell ^ cell;
        int rises_to = findMSB(moved.x | moved.y | moved.z);
        if (rises_to > walk.shift) {
            walk.shift = rises_to;
            for (int shift = 1; shift < VXL_MAX_LEVELS; shift++)
                walk.block = shift == rises_to ? walk.blocks_above[shift] : walk.block;
        }
    }
    hit.distance = entry;
    hit.exit = walk.distance;
    hit.cell = cell ^ walk.mirror;
    hit.normal = ivec3(equal(ivec3(axis), ivec3(0, 1, 2))) * (-1 - 2 * walk.mirror);
    hit.colour = node;
    return int(node) > 0;
}

// After vxl_walk_next() has returned false: whether that was short of the ray's end.
bool vxl_walk_gave_up(vxl_walk walk) {
    return walk.distance < walk.far;
}
