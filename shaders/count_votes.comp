// Replaces each voxel's colour by the dominant one, as cpu/kernels/vote.c does. Every voxel is a shared cell here.
#include "elements.glsl"
#include "layers.glsl"

layout(std430, binding = 5) buffer Votes { uint votes[]; };
layout(std430, binding = 6) buffer Colours { uint colours[]; };

uint difference(uint a, uint b) {
    ivec3 apart = abs(ivec3(uvec3(a, a >> 8, a >> 16) & 0xFFu) - ivec3(uvec3(b, b >> 8, b >> 16) & 0xFFu));
    return uint(apart.x + apart.y + apart.z);
}

// Moves the votes of the highest rank to the front, and returns their end.
uint keep_highest_rank(uint first) {
    uint highest = 0u, end = first;
    for (uint i = first; i < first + 2u * VXL_CELL_RAYS; i++) {
        uint vote = votes[i];
        end = vote >> 30 > highest ? first : end;
        highest = max(highest, vote >> 30);
        if (vote != 0u && vote >> 30 == highest)
            votes[end++] = vote;
    }
    return end;
}

void run(uint voxel) {
    uint first = first_word_of(number_of(voxel)) + VXL_CELL_RAYS, end = keep_highest_rank(first);
    uint seen = colours[voxel], last = 0xFFFFFFFFu;
    uvec2 best = uvec2(0u, seen & 0xFFFFFFu); // its support, then its nearness to the seen colour and itself
    for (uint i = first; i < end; i++) {
        uint colour = votes[i] & 0xFFFFFFu;
        uvec2 own = uvec2(0u, 255u - difference(colour, seen) / 3u << 24 | colour);
        for (uint other = colour != last ? first : end; other < end; other++) {
            uint vote = votes[other];
            own.x += (4u + (vote >> 24 & 3u) << (vote >> 26 & 15u)) *
                     (VXL_LIKE_COLOURS - min(difference(colour, vote), VXL_LIKE_COLOURS));
        }
        best = own.x > best.x || (own.x == best.x && own.y > best.y) ? own : best;
        last = colour;
    }
    colours[voxel] = seen & 0xFF000000u | best.y & 0xFFFFFFu;
}
