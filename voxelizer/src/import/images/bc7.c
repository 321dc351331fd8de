/* BC7. A block's texels fall into up to three subsets, each with a line of colours between two endpoints. */
#include "import/images/pixels.h"

/* The number of subsets, then of each field's bits. A low bit is common to an endpoint's channels. */
typedef struct bc7_mode {
    uint8_t subsets, partition, rotation, index_choice, colour, alpha;
    uint8_t endpoint_low_bit, subset_low_bit, index, second_index;
} bc7_mode;

static const bc7_mode modes[8] = {{3, 4, 0, 0, 4, 0, 1, 0, 3, 0}, {2, 6, 0, 0, 6, 0, 0, 1, 3, 0},
                                  {3, 6, 0, 0, 5, 0, 0, 0, 2, 0}, {2, 6, 0, 0, 7, 0, 1, 0, 2, 0},
                                  {1, 0, 2, 1, 5, 6, 0, 0, 2, 3}, {1, 0, 2, 0, 7, 8, 0, 0, 2, 2},
                                  {1, 0, 0, 0, 7, 7, 1, 0, 4, 0}, {2, 6, 0, 0, 5, 5, 1, 0, 2, 0}};

/* By partition: each texel's subset, in 1 or 2 bits, from the lowest. */
static const uint16_t halves[64] = {
    0xCCCC, 0x8888, 0xEEEE, 0xECC8, 0xC880, 0xFEEC, 0xFEC8, 0xEC80, 0xC800, 0xFFEC, 0xFE80, 0xE800, 0xFFE8,
    0xFF00, 0xFFF0, 0xF000, 0xF710, 0x008E, 0x7100, 0x08CE, 0x008C, 0x7310, 0x3100, 0x8CCE, 0x088C, 0x3110,
    0x6666, 0x366C, 0x17E8, 0x0FF0, 0x718E, 0x399C, 0xAAAA, 0xF0F0, 0x5A5A, 0x33CC, 0x3C3C, 0x55AA, 0x9696,
    0xA55A, 0x73CE, 0x13C8, 0x324C, 0x3BDC, 0x6996, 0xC33C, 0x9966, 0x0660, 0x0272, 0x04E4, 0x4E40, 0x2720,
    0xC936, 0x936C, 0x39C6, 0x639C, 0x9336, 0x9CC6, 0x817E, 0xE718, 0xCCF0, 0x0FCC, 0x7744, 0xEE22};
static const uint32_t thirds[64] = {
    0xAA685050, 0x6A5A5040, 0x5A5A4200, 0x5450A0A8, 0xA5A50000, 0xA0A05050, 0x5555A0A0, 0x5A5A5050,
    0xAA550000, 0xAA555500, 0xAAAA5500, 0x90909090, 0x94949494, 0xA4A4A4A4, 0xA9A59450, 0x2A0A4250,
    0xA5945040, 0x0A425054, 0xA5A5A500, 0x55A0A0A0, 0xA8A85454, 0x6A6A4040, 0xA4A45000, 0x1A1A0500,
    0x0050A4A4, 0xAAA59090, 0x14696914, 0x69691400, 0xA08585A0, 0xAA821414, 0x50A4A450, 0x6A5A0200,
    0xA9A58000, 0x5090A0A8, 0xA8A09050, 0x24242424, 0x00AA5500, 0x24924924, 0x24499224, 0x50A50A50,
    0x500AA550, 0xAAAA4444, 0x66660000, 0xA5A0A5A0, 0x50A050A0, 0x69286928, 0x44AAAA44, 0x66666600,
    0xAA444444, 0x54A854A8, 0x95809580, 0x96969600, 0xA85454A8, 0x80959580, 0xAA141414, 0x96960000,
    0xAAAA1414, 0xA05050A0, 0xA0A5A5A0, 0x96000000, 0x40804080, 0xA9A8A9A8, 0xAAAAAA44, 0x2A4A5254};
/* By partition: the anchors, one to a hexadecimal digit. These texels, and texel 0, have an index that is a
 * bit shorter. */
static const uint8_t anchor_of_halves[64] = {15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15,
                                             15, 2,  8,  2,  2,  8,  8,  15, 2,  8,  2,  2,  8,  8,  2,  2,
                                             15, 15, 6,  8,  2,  8,  15, 15, 2,  8,  2,  2,  2,  15, 15, 6,
                                             6,  2,  6,  8,  15, 15, 2,  2,  15, 15, 15, 15, 15, 2,  2,  15};
static const uint8_t anchors_of_thirds[64] = {
    0x3F, 0x38, 0x8F, 0x3F, 0x8F, 0x3F, 0x3F, 0x8F, 0x8F, 0x8F, 0x6F, 0x6F, 0x6F, 0x5F, 0x3F, 0x38,
    0x3F, 0x38, 0x8F, 0x3F, 0x3F, 0x38, 0x6F, 0x8A, 0x35, 0x8F, 0x68, 0x6A, 0x8F, 0x5F, 0xAF, 0x8F,
    0x8F, 0x3F, 0x3F, 0x5A, 0x6A, 0x8A, 0x89, 0xAF, 0x6F, 0x3F, 0x8F, 0x5F, 0x3F, 0x6F, 0x6F, 0x8F,
    0x3F, 0x3F, 0x5F, 0x5F, 0x5F, 0x8F, 0x5F, 0xAF, 0x5F, 0xAF, 0x8F, 0xDF, 0x3F, 0xCF, 0x3F, 0x38};

typedef struct bit_reader {
    uint64_t low, high;
} bit_reader;

static inline uint32_t take(bit_reader *bits, uint32_t count) {
    const uint32_t value = (uint32_t)bits->low & ((1U << count) - 1);
    bits->low = bits->low >> count | bits->high << 1 << (63 - count);
    bits->high >>= count;
    return value;
}

static void read_endpoints(bit_reader *bits, const bc7_mode *mode, uint32_t endpoints[6][4]) {
    const int count = 2 * mode->subsets;
    const uint32_t low_bits = mode->endpoint_low_bit + mode->subset_low_bit;
    for (int channel = 0; channel < 4; channel++) {
        for (int i = 0; i < count; i++)
            endpoints[i][channel] = take(bits, channel < 3 ? mode->colour : mode->alpha);
    }
    uint32_t low = 0;
    for (int i = 0; i < count; i++) {
        low = mode->subset_low_bit && i % 2 == 1 ? low : take(bits, low_bits);
        for (int channel = 0; channel < 4; channel++) {
            const uint32_t width = (channel < 3 ? mode->colour : mode->alpha) + low_bits;
            const uint32_t value = (endpoints[i][channel] << low_bits | low) << (8 - width);
            endpoints[i][channel] = channel == 3 && !mode->alpha ? UINT8_MAX : value | value >> width;
        }
    }
}

/* The second endpoint's share in each texel, of 64. `anchors` has a bit for each texel. */
static void read_weights(bit_reader *bits, uint32_t width, uint32_t anchors, uint32_t weights[16]) {
    const uint32_t last = (1U << width) - 1;
    for (int i = 0; i < 16; i++)
        weights[i] = (64 * take(bits, width - (anchors >> i & 1)) + last / 2) / last;
}

static uint32_t anchors_of(const bc7_mode *mode, uint32_t partition) {
    const uint32_t digits = mode->subsets == 3   ? anchors_of_thirds[partition]
                            : mode->subsets == 2 ? anchor_of_halves[partition]
                                                 : 0;
    return 1U | 1U << digits % 16 | 1U << digits / 16;
}

static uint32_t subset_of(const bc7_mode *mode, uint32_t partition, int texel) {
    return mode->subsets == 3   ? thirds[partition] >> 2 * texel & 3
           : mode->subsets == 2 ? halves[partition] >> texel & 1U
                                : 0;
}

void vxl_unpack_bc7(const uint8_t *block, uint32_t texels[16]) {
    memset(texels, 0, 16 * sizeof *texels);
    if (block[0] == 0) /* a reserved mode */
        return;
    const int number = __builtin_ctz(block[0]);
    const bc7_mode *mode = &modes[number];
    bit_reader bits;
    memcpy(&bits, block, sizeof bits);
    take(&bits, (uint32_t)number + 1);
    const uint32_t partition = take(&bits, mode->partition);
    const uint32_t rotation = take(&bits, mode->rotation);
    const uint32_t for_colour = take(&bits, mode->index_choice);
    const uint32_t for_alpha = mode->second_index && !for_colour;
    uint32_t endpoints[6][4] = {{0}};
    read_endpoints(&bits, mode, endpoints);
    uint32_t weights[2][16] = {{0}};
    read_weights(&bits, mode->index, anchors_of(mode, partition), weights[0]);
    if (mode->second_index)
        read_weights(&bits, mode->second_index, 1, weights[1]);

    uint32_t places[4] = {0, 1, 2, 3}; /* a rotation swaps alpha with one colour */
    places[3] = (rotation + 3) % 4;
    places[places[3]] = 3;
    for (int i = 0; i < 16; i++) {
        const uint32_t first = 2 * subset_of(mode, partition, i);
        for (int channel = 0; channel < 4; channel++) {
            const uint32_t weight = weights[channel < 3 ? for_colour : for_alpha][i];
            const uint32_t sum =
                (64 - weight) * endpoints[first][channel] + weight * endpoints[first + 1][channel];
            texels[i] |= (sum + 32) / 64 << 8 * places[channel];
        }
    }
}
