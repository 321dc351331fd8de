#include "base/deflate_block.h"

#include "base/arrays.h"
#include "base/bits.h"

enum { END_OF_BLOCK = 256, FIRST_LENGTH = 257, SYMBOLS = 286, SHORTEST = 3, LONGEST = 258 };
/* Deflate allows 15. With 14, the header's own code has 16 symbols of 4 bits, and needs no choosing. */
enum { MOST_CODE_BITS = 14 };

/* Returns a bit for each of the 64 bytes from `first` on: whether it equals the byte `stride` before it. */
static inline uint64_t find_equal(const uint8_t *data, size_t bytes, size_t stride, size_t first) {
    uint64_t bits = 0;
    if (first >= stride && first + 64 <= bytes) {
        for (size_t i = 0; i < 64; i += 8)
            bits |= (uint64_t)vxl_bytes_with_any(VXL_UNALIGNED(uint64_t, data + first + i) ^
                                                 VXL_UNALIGNED(uint64_t, data + first + i - stride))
                    << i;
        return ~bits;
    }
    for (size_t i = vxl_max_size(first, stride); i < first + 64 && i < bytes; i++)
        bits |= (uint64_t)(data[i] == data[i - stride]) << (i - first);
    return bits;
}

/* Lists the start and the end of each run of at least three such bytes. Returns the count of both. */
static size_t find_repeats(const uint8_t *data, size_t bytes, size_t stride, uint32_t *edges) {
    size_t count = 0;
    uint64_t equal = find_equal(data, bytes, stride, 0);
    uint64_t last_triples = 0;
    uint64_t last_repeated = 0;
    for (size_t first = 0; first <= bytes; first += 64) {
        const uint64_t next = find_equal(data, bytes, stride, first + 64);
        const uint64_t triples = equal & (equal >> 1 | next << 63) & (equal >> 2 | next << 62);
        const uint64_t repeated =
            triples | triples << 1 | triples << 2 | last_triples >> 63 | last_triples >> 62;
        for (uint64_t left = repeated ^ (repeated << 1 | last_repeated >> 63); left != 0; left &= left - 1)
            edges[count++] = (uint32_t)first + vxl_lowest_bit(left);
        equal = next;
        last_triples = triples;
        last_repeated = repeated;
    }
    return count;
}

/* Returns the first part of a repeat, such that the rest is not too short. */
static inline uint32_t first_length(uint32_t length) {
    return length <= LONGEST ? length : length < LONGEST + SHORTEST ? length - SHORTEST : LONGEST;
}

typedef struct code {
    uint32_t bits, count;
} code;

/* Splits a length less 3, or a distance less 1, into its symbol and the bits that follow that. Each power of
 * two has 2^`fine` symbols. */
static uint32_t symbol_of(uint32_t number, uint32_t fine, code *extra) {
    uint32_t shift = 0;
    while (number >> shift >> fine > 1)
        shift++;
    *extra = (code){number & ((1U << shift) - 1), shift};
    return (shift << fine) + (number >> shift);
}

static uint32_t symbol_of_length(uint32_t length, code *extra) {
    *extra = (code){0};
    return length == LONGEST ? SYMBOLS - 1 : FIRST_LENGTH + symbol_of(length - SHORTEST, 2, extra);
}

static void count_symbols(const uint8_t *data, const uint32_t *edges, size_t edge_count,
                          uint32_t counts[SYMBOLS]) {
    uint32_t by_length[LONGEST + 1] = {0};
    size_t at = 0;
    for (size_t i = 0; i < edge_count; at = edges[i + 1], i += 2) {
        for (const size_t end = edges[i]; at < end; at++)
            counts[data[at]]++;
        for (uint32_t left = edges[i + 1] - edges[i]; left > 0; left -= first_length(left))
            by_length[first_length(left)]++;
    }
    counts[END_OF_BLOCK] = 1;
    for (uint32_t length = SHORTEST; length <= LONGEST; length++)
        counts[symbol_of_length(length, &(code){0})] += by_length[length];
}

static int compare_keys(const void *a, const void *b) {
    return vxl_compare_numbers(*(const uint32_t *)a, *(const uint32_t *)b);
}

/* Huffman's algorithm with two queues, for at least two weights in rising order. Returns the greatest depth.
 */
static uint32_t find_depths(uint32_t weights[2 * SYMBOLS], size_t count, uint32_t depths[2 * SYMBOLS]) {
    uint16_t parents[2 * SYMBOLS] = {0};
    size_t leaf = 0;
    size_t joined = count;
    for (size_t made = count; made < 2 * count - 1; made++) {
        weights[made] = 0;
        for (int i = 0; i < 2; i++) {
            const size_t least =
                leaf < count && (joined == made || weights[leaf] <= weights[joined]) ? leaf++ : joined++;
            weights[made] += weights[least];
            parents[least] = (uint16_t)made;
        }
    }
    depths[2 * count - 2] = 0;
    for (size_t node = 2 * count - 2; node-- > 0;)
        depths[node] = depths[parents[node]] + 1;
    return depths[0];
}

static uint32_t reversed(uint32_t bits, uint32_t count) {
    uint32_t result = 0;
    for (uint32_t i = 0; i < count; i++)
        result = result << 1 | (bits >> i & 1);
    return result;
}

static void choose_codes(const uint32_t counts[SYMBOLS], code codes[SYMBOLS]) {
    enum { SYMBOL_BITS = 9 };
    uint32_t keys[SYMBOLS];
    size_t used = 0;
    for (uint32_t symbol = 0; symbol < SYMBOLS; symbol++) {
        if (counts[symbol] > 0)
            keys[used++] = counts[symbol] << SYMBOL_BITS | symbol;
    }
    assert(used >= 2);
    qsort(keys, used, sizeof *keys, compare_keys);
    uint32_t weights[2 * SYMBOLS] = {0};
    uint32_t depths[2 * SYMBOLS] = {0};
    uint32_t least_weight = 1; /* raising it shortens the longest codes */
    do {
        for (size_t i = 0; i < used; i++)
            weights[i] = (uint32_t)vxl_max_size(keys[i] >> SYMBOL_BITS, least_weight);
        least_weight *= 2;
    } while (find_depths(weights, used, depths) > MOST_CODE_BITS);
    uint32_t next[MOST_CODE_BITS + 2] = {
        0}; /* by length: the count of the length before, and then its next code */
    for (size_t i = 0; i < used; i++) {
        codes[keys[i] % (1 << SYMBOL_BITS)].count = depths[i];
        next[depths[i] + 1]++;
    }
    for (uint32_t length = 1; length <= MOST_CODE_BITS; length++)
        next[length] = (next[length - 1] + next[length]) << 1;
    for (code *own = codes; own < codes + SYMBOLS; own++)
        own->bits = reversed(next[own->count]++, own->count);
}

typedef struct bit_writer {
    uint8_t *out;
    uint64_t bits;
    uint32_t count;
} bit_writer;

static inline void add_bits(bit_writer *writer, code added) {
    writer->bits |= (uint64_t)added.bits << writer->count;
    writer->count += added.count;
}

static inline void put_bits(bit_writer *writer, code added) {
    add_bits(writer, added);
    memcpy(writer->out, &writer->bits, sizeof writer->bits);
    writer->out += writer->count / 8;
    writer->bits >>= writer->count & ~7U;
    writer->count %= 8;
}

static code joined_codes(code first, code second) {
    return (code){first.bits | second.bits << first.count, first.count + second.count};
}

/* Readers expect a whole code of distances, so the next symbol gets the other code of one bit. */
static void put_header(bit_writer *writer, const code codes[SYMBOLS], uint32_t distance_symbol) {
    enum { DYNAMIC = 4, ZEROS = 18, FEWEST_ZEROS = 11, MOST_ZEROS = 138, LENGTH_CODES = 19 };
    put_bits(writer, (code){DYNAMIC, 3});
    put_bits(writer, (code){SYMBOLS - FIRST_LENGTH, 5});
    put_bits(writer, (code){distance_symbol + 1, 5});
    put_bits(writer, (code){LENGTH_CODES - 4, 4});
    for (int i = 0; i < LENGTH_CODES; i++) /* in the header's order, 16 and 17 come first and 15 last */
        put_bits(writer, (code){i < 2 || i == LENGTH_CODES - 1 ? 0 : 4, 3});
    for (uint32_t symbol = 0; symbol < SYMBOLS;) {
        uint32_t zeros = 0;
        while (zeros < MOST_ZEROS && symbol + zeros < SYMBOLS && codes[symbol + zeros].count == 0)
            zeros++;
        if (zeros >= FEWEST_ZEROS) {
            put_bits(writer, joined_codes((code){15, 4}, (code){zeros - FEWEST_ZEROS, 7}));
            symbol += zeros;
        } else {
            put_bits(writer, (code){reversed(codes[symbol++].count, 4), 4});
        }
    }
    for (uint32_t symbol = 0; symbol < distance_symbol + 2; symbol++)
        put_bits(writer, (code){reversed(symbol >= distance_symbol, 4), 4});
}

static bit_writer put_symbols(bit_writer writer, const uint8_t *data, const uint32_t *edges,
                              size_t edge_count, const code *codes, const code *repeats) {
    size_t at = 0;
    for (size_t i = 0; i < edge_count; i += 2) {
        const size_t start = edges[i];
        const size_t end = edges[i + 1];
        for (; at + 3 <= start; at += 3) {
            add_bits(&writer, codes[data[at]]);
            add_bits(&writer, codes[data[at + 1]]);
            put_bits(&writer, codes[data[at + 2]]);
        }
        for (; at < start; at++)
            add_bits(&writer, codes[data[at]]);
        for (uint32_t left = (uint32_t)(end - start); left > 0; left -= first_length(left))
            put_bits(&writer, repeats[first_length(left)]);
        at = end;
    }
    return writer;
}

void vxl_deflate(const uint8_t *data, size_t bytes, size_t stride, vxl_deflate_block *block) {
    assert(bytes > 0 && bytes <= VXL_DEFLATE_BLOCK_BYTES && stride > 0 && stride <= VXL_MOST_DEFLATE_STRIDE);
    size_t edge_count = find_repeats(data, bytes, stride, block->edges);
    for (int i = 0; i < 2; i++) /* an empty repeat ends the last literals */
        block->edges[edge_count++] = (uint32_t)bytes;
    uint32_t counts[SYMBOLS] = {0};
    code codes[SYMBOLS] = {{0}};
    count_symbols(data, block->edges, edge_count, counts);
    choose_codes(counts, codes);

    code extra;
    const uint32_t distance_symbol = symbol_of((uint32_t)stride - 1, 1, &extra);
    const code distance = joined_codes((code){0, 1}, extra);
    code repeats[LONGEST + 1] = {{0}};
    for (uint32_t length = SHORTEST; length <= LONGEST; length++) {
        const code own = codes[symbol_of_length(length, &extra)];
        repeats[length] = joined_codes(joined_codes(own, extra), distance);
    }
    bit_writer writer = {block->packed};
    put_header(&writer, codes, distance_symbol);
    writer = put_symbols(writer, data, block->edges, edge_count, codes, repeats);
    put_bits(&writer, codes[END_OF_BLOCK]);
    /* An empty stored block reaches a whole byte. */
    put_bits(&writer, (code){0, 3});
    put_bits(&writer, (code){0, (8 - writer.count) % 8});
    put_bits(&writer, (code){0xFFFF0000, 32});
    block->packed_bytes = (size_t)(writer.out - block->packed);
}
