// The nodes, in as many bindings as they need, and the layers that a ray meets.

layout(std430, binding = 0) readonly buffer NodeBuffer {
    uint nodes[];
} node_buffers[NODE_BUFFER_COUNT];

uint vxl_node(uint index) {
    if (NODE_BUFFER_COUNT == 1)
        return node_buffers[0].nodes[index];
    // An array of blocks cannot be indexed by what differs between invocations.
    uint node = 0u;
    for (uint i = 0u; i < uint(NODE_BUFFER_COUNT); i++) {
        if (index >> NODE_BUFFER_BITS == i)
            node = node_buffers[i].nodes[index & (1u << NODE_BUFFER_BITS) - 1u];
    }
    return node;
}

vxl_walk walk_from(vec3 origin, vec3 direction, float far) {
    return vxl_walk_begin(levels, base + low_cell, base + high_cell, vec3(base) + origin / cell_side,
                          direction / cell_side, 0.0, far);
}

// With records, a leaf is the index of a colour, a normal and perhaps an emission: see leaves.h.
#ifndef RECORD_WORDS
#define RECORD_WORDS 0
#endif

// As vxl_walk_next(), but the hit has a colour even if the leaf is a record's index.
bool next_voxel(inout vxl_walk walk, out vxl_hit hit, out uint record) {
    bool is_found = vxl_walk_next(walk, hit);
    record = is_found ? hit.colour : 0u;
    if (RECORD_WORDS > 0)
        hit.colour = vxl_node(record);
    return is_found;
}

const float NEARLY_DARK = 1.0 / 1024.0;

// Equal voxels in a row are one layer, as a coarse leaf is, so a pane of glass has no seams.
// `before` is the hit before this one. We never write an alpha of 0, but other tools may.
float opacity_of(vxl_hit hit, vxl_hit before) {
    uint alpha = hit.colour >> 24;
    if (hit.colour == before.colour && hit.distance == before.exit)
        return 0.0;
    return alpha == 0u || alpha == 127u ? 1.0 : float(alpha) / 127.0;
}

const vxl_hit NO_HIT = vxl_hit(0.0, 0.0, ivec3(0), ivec3(0), 0u);
