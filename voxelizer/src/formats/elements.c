#include "formats/elements.h"

#include "volume/normal.h"

static void write_bytes(const uint32_t *values, size_t count, uint8_t *out, size_t stride) {
    for (size_t i = 0; i < count; i++)
        out[i * stride] = (uint8_t)values[i];
}

static void write_rgb(const uint32_t *values, size_t count, uint8_t *out, size_t stride) {
    for (size_t i = 0; i < count; i++)
        memcpy(out + i * stride, &values[i], 3);
}

static void write_words(const uint32_t *values, size_t count, uint8_t *out, size_t stride) {
    for (size_t i = 0; i < count; i++)
        memcpy(out + i * stride, &values[i], sizeof *values);
}

/* Unpacking into a list of fixed length first lets the compiler take several normals at once. */
static void write_normals(const uint32_t *values, size_t count, uint8_t *out, size_t stride) {
    enum { AT_ONCE = 64 };
    float vectors[AT_ONCE][4];
    for (size_t first = 0; first < count; first += AT_ONCE) {
        const size_t part = vxl_min_size(count - first, AT_ONCE);
        for (size_t i = 0; i < part; i++) {
            vxl_unpack_normal(values[first + i], vectors[i]);
            vectors[i][3] = 0;
        }
        for (size_t i = 0; i < part; i++)
            memcpy(out + (first + i) * stride, vectors[i], 3 * sizeof(float));
    }
}

const vxl_element_type vxl_element_types[VXL_CHANNEL_COUNT] = {
    [VXL_CHANNEL_ID] = {"ids.npy", {"id"}, VXL_UINT32, 1, 4, write_words},
    [VXL_CHANNEL_NORMAL] = {"normals.npy", {"nx", "ny", "nz"}, VXL_FLOAT32, 3, 12, write_normals},
    [VXL_CHANNEL_METALLIC] = {"metallic.npy", {"metallic"}, VXL_UINT8, 1, 1, write_bytes},
    [VXL_CHANNEL_ROUGHNESS] = {"roughness.npy", {"roughness"}, VXL_UINT8, 1, 1, write_bytes},
    [VXL_CHANNEL_EMISSION] =
        {"emission.npy", {"emission_red", "emission_green", "emission_blue"}, VXL_UINT8, 3, 3, write_rgb},
    [VXL_CHANNEL_COVERAGE] = {"coverage.npy", {"coverage"}, VXL_FLOAT32, 1, 4, write_words},
    [VXL_CHANNEL_DISTANCE] = {"distance.npy", {"distance"}, VXL_FLOAT32, 1, 4, write_words}};

static inline void repeat_element(const uint8_t *element, size_t bytes, size_t count, uint8_t *out,
                                  size_t stride) {
    for (size_t i = 0; i < count; i++)
        memcpy(out + i * stride, element, bytes);
}

static void write_uniform(const vxl_element_type *type, uint32_t value, size_t count, uint8_t *out,
                          size_t stride) {
    uint8_t element[VXL_MOST_ELEMENT_BYTES];
    type->write(&value, 1, element, type->bytes);
    if (stride == type->bytes && (value == 0 || stride == 1))
        memset(out, element[0], count * stride);
    else if (type->bytes == 1) /* a constant length spares the call of memcpy() */
        repeat_element(element, 1, count, out, stride);
    else if (type->bytes == 3)
        repeat_element(element, 3, count, out, stride);
    else if (type->bytes == VXL_MOST_ELEMENT_BYTES)
        repeat_element(element, VXL_MOST_ELEMENT_BYTES, count, out, stride);
    else
        repeat_element(element, type->bytes, count, out, stride);
}

void vxl_write_elements(const vxl_listed_chunk *cells, uint32_t channel, size_t first, size_t count,
                        uint8_t *out, size_t stride) {
    const vxl_element_type *type = &vxl_element_types[channel];
    const vxl_values *values = &cells->channels[channel];
    assert(type->write && stride >= type->bytes && first + count <= cells->leaves.count);
    if (values->by_leaf)
        type->write(values->by_leaf + first, count, out, stride);
    else
        write_uniform(type, values->uniform, count, out, stride);
}

const vxl_element_type *vxl_dense_element_type(vxl_channel_set channels) {
    channels &= VXL_DENSE_CHANNELS;
    assert(vxl_count_bits(channels) <= 1);
    return channels ? &vxl_element_types[vxl_lowest_bit(channels)] : NULL;
}
