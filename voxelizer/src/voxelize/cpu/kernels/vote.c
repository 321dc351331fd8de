/* Finds the dominant colour, as shaders/cast_votes.glsl and count_votes.comp do. Each ray votes for the
 * colour that it sees. A vote is an sRGB colour, with the fragment's rank in the top two bits and the
 * logarithm of the ray's weight in the six below. So a ray keeps the greatest of those that it is offered, in
 * any order. */
#include "voxelize/cpu/kernels/shading_state.h"

enum { VOTES = 2 * VXL_CELL_RAYS };

/* The values of a source at these points, from the nearest texels. Returns the texels' alpha. */
KERNEL floats sample_points(const shading_state *p, const source *from, weights at, words parts[3]) {
    const sampling texture = sampling_of_source(p, from);
    const words texels = nearest_texels(&texture, at);
    const linear_rgb linear = linear_of(texels);
    for (int part = 0; part < 3; part++) {
        const float *own = from->corners[part];
        parts[part] = quantized(interpolated(at, own[0], own[1], own[2]) *
                                (texture.texels ? linear.of[part] : every(1)));
    }
    return alpha_of(texels);
}

/* Returns the sRGB colours at these points, and gives their alphas. */
static words combined_colours_at(const shading_state *p, weights at, floats *alphas) {
    words parts[3];
    words emission[3] = {{0}};
    const floats of_texels = sample_points(p, &p->colour, at, parts);
    if (p->emission)
        sample_points(p, p->emission, at, emission);
    const uint8_t *own = p->triangle.shading->transparencies;
    *alphas = 1 - interpolated(at, own[0], own[1], own[2]) / 255;
    if (p->triangle.alpha_test) {
        const alpha_sampler sampler = alpha_lookup_of(p->target, p->triangle.alpha_test);
        *alphas *= lesser(alpha_left(&sampler, at), of_texels);
    }
    for (int part = 0; part < 3; part++)
        parts[part] = with_emission(parts[part], emission[part]);
    words colours = {0};
    for (int lane = 0; lane < LANES; lane++)
        colours[lane] = colour_of(p->target->tables, parts[0][lane], parts[1][lane], parts[2][lane]);
    return colours;
}

/* Most triangles are opaque, and have either one colour or a texture that nothing multiplies. */
typedef struct plain_colours {
    bool is_plain;
    sampling texture;
    uint32_t flat; /* the colour, if there is no texture */
} plain_colours;

KERNEL plain_colours plain_colours_of(const shading_state *p) {
    plain_colours made = {!p->has_alpha && !p->emission && p->colour.has_one_colour,
                          sampling_of_source(p, &p->colour)};
    const words own =
        quantized((floats){p->colour.corners[0][0], p->colour.corners[1][0], p->colour.corners[2][0]});
    made.flat = colour_of(p->target->tables, own[0], own[1], own[2]);
    made.is_plain &= !made.texture.texels || (own[0] & own[1] & own[2]) == VXL_LINEAR_ONE;
    return made;
}

KERNEL words colours_at(const shading_state *p, const plain_colours *plain, weights at, floats *alphas) {
    if (!plain->is_plain)
        return combined_colours_at(p, at, alphas);
    *alphas = every(1);
    return plain->texture.texels ? nearest_texels(&plain->texture, at) & 0xFFFFFF : plain->flat + (words){0};
}

/* A weight keeps the two highest bits of its float's fraction, and 16 exponents up to that of 1. */
KERNEL void offer(words colours, floats weights_of_rays, uint32_t rank, uint32_t *votes) {
    const ints steps = ((ints)weights_of_rays >> 21) - 4 * (127 - 15);
    const words logarithms = (words)lesser_ints(greater_ints(steps, (ints){0} + 1), (ints){0} + 63);
    const words own = (colours | logarithms << 24 | rank << 30) & (words)(weights_of_rays > 0);
    const words stored = load_words(votes);
    const words greatest = stored ^ ((stored ^ own) & (words)(own > stored));
    memcpy(votes, &greatest, sizeof greatest);
}

/* The weight of a ray that sees that side. In a fragment that is unseen, all rays count alike. */
KERNEL float factor_of(const shading_state *p, const seen_fragment *seen, uint32_t along, int side) {
    if (seen->rank == VXL_UNSEEN)
        return 1;
    return seen->rank == VXL_SEEN_FROM_NEIGHBOUR ? p->surroundings.openness[along][side]
                                                 : p->surroundings.shares[side];
}

/* A fragment that no ray hits offers the colour of its middle to the first ray, as if that saw it. */
void vxl_cast_votes(const shading_state *p, size_t cell, const seen_fragment *seen, vxl_votes *votes) {
    const weights middle = {every(p->at[cell / LANES].b[cell % LANES]),
                            every(p->at[cell / LANES].c[cell % LANES])};
    const plain_colours plain = plain_colours_of(p);
    floats alphas;
    if (!seen->hitting) {
        const float area = seen->rank == VXL_UNSEEN ? seen->area_without_hit : seen->weight;
        const words colours = colours_at(p, &plain, middle, &alphas);
        offer(colours, alphas * (floats){VXL_RAYS * area}, seen->rank, votes->of[0][0]);
    }
    int32_t corner[3];
    unpack_place(p->queue.places.at[cell], corner);
    for (uint32_t i = 0; i < p->rays.count; i++) {
        const axis_rays *along = &p->rays.along[i];
        for (int k = 0; k < RAY_VECTORS && (seen->rays[i][FRONT] | seen->rays[i][BACK]); k++) {
            /* A ray that hits beyond the cell sees the colour of the fragment's middle. */
            const ints is_in_cell = lanes_of_bits(seen->in_cell[i], k);
            const weights hit = within_triangle(weights_of_rays(&p->rays, along, corner, 1, k));
            const words colours = colours_at(
                p, &plain,
                (weights){choose(is_in_cell, hit.b, middle.b), choose(is_in_cell, hit.c, middle.c)}, &alphas);
            alphas *= choose(is_in_cell, every(1), every(VXL_WEIGHT_BEYOND_CELL)) *
                      (VXL_RAYS * p->rays.area_per_hit);
            for (int side = FRONT; side <= BACK; side++)
                offer(colours,
                      choose(lanes_of_bits(seen->rays[i][side], k), alphas * factor_of(p, seen, i, side),
                             every(0)),
                      seen->rank, &votes->of[along->axis][along->faces_up == (side == BACK)][k * LANES]);
        }
    }
}

KERNEL ints differences(words colours, uint32_t other) {
    ints sums = {0};
    for (int shift = 0; shift < 24; shift += 8)
        sums += magnitude_of_ints((ints)(colours >> shift & 0xFF) - (int32_t)(other >> shift & 0xFF));
    return sums;
}

KERNEL uint32_t highest_rank(const vxl_votes *all) {
    ints ranks = {0};
    for (size_t first = 0; first < VOTES; first += LANES)
        ranks = greater_ints(ranks, (ints)(load_words((const uint32_t *)all + first) >> 30));
    return (uint32_t)((signs(ranks > 0) != 0) + (signs(ranks > 1) != 0) + (signs(ranks > 2) != 0));
}

/* The votes of the highest rank. Consecutive votes for one colour are added up. */
typedef struct tally {
    uint32_t colours[VOTES + LANES], weights[VOTES];
    size_t count;
} tally;

static void add_up(const vxl_votes *all, tally *made) {
    const uint32_t rank = highest_rank(all);
    const uint32_t *votes = (const uint32_t *)all;
    made->count = 0;
    for (size_t first = 0; first < VOTES; first += LANES) {
        const words own = load_words(votes + first);
        uint32_t left = signs((own != 0) & (own >> 30 == rank));
        for (; left != 0; left &= left - 1) {
            const uint32_t vote = votes[first + vxl_lowest_bit(left)];
            if (made->count == 0 || made->colours[made->count - 1] != (vote & 0xFFFFFF)) {
                made->colours[made->count] = vote & 0xFFFFFF;
                made->weights[made->count++] = 0;
            }
            made->weights[made->count - 1] += (4 + (vote >> 24 & 3)) << (vote >> 26 & 15);
        }
    }
    memset(made->colours + made->count, 0, sizeof(words));
}

/* The colour with the most support from its own votes and from those for like colours. Of two with the same,
 * the one that is nearer to the seen colour wins. */
static uint32_t dominant_of(const tally *votes, uint32_t seen) {
    uint64_t best = seen;
    for (size_t first = 0; first < votes->count; first += LANES) {
        const words colours = load_words(votes->colours + first);
        words support = {0};
        for (size_t other = 0; other < votes->count; other++)
            support +=
                votes->weights[other] *
                (words)greater_ints((int32_t)VXL_LIKE_COLOURS - differences(colours, votes->colours[other]),
                                    (ints){0});
        const words rest = (UINT8_MAX - (words)differences(colours, seen) / 3) << 24 | colours;
        for (size_t lane = 0; lane < vxl_min_size(LANES, votes->count - first); lane++) {
            const uint64_t own = (uint64_t)support[lane] << 32 | rest[lane];
            best = own > best ? own : best;
        }
    }
    return best & 0xFFFFFF;
}

void vxl_count_votes(const vxl_target *target, uint32_t brick) {
    const vxl_scratch *scratch = target->scratch;
    uint32_t *colours = target->values[VXL_CHANNEL_COLOUR] + scratch->ranks[brick].filled;
    const vxl_layers *layers = scratch->layers.at + scratch->ranks[brick].shared;
    for (uint32_t i = 0; i < vxl_count_bits(scratch->shared[brick]); i++) { /* all of its cells are shared */
        tally votes;
        add_up(&scratch->votes.at[layers[i].number], &votes);
        colours[i] = (colours[i] & 0xFF000000) | dominant_of(&votes, colours[i] & 0xFFFFFF);
    }
}
