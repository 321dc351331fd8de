#include "draco_decoder.h"

#include <draco/compression/decode.h>

#include <cstring>
#include <memory>
#include <new>
#include <vector>

namespace {

struct owned_mesh : vxl_draco_mesh {
    std::vector<uint32_t> own_indices;
    std::vector<vxl_draco_attribute> own_attributes;
    std::vector<std::vector<char>> own_values;
};

uint32_t component_type(draco::DataType type) {
    switch (type) {
    case draco::DT_INT8:
        return 5120;
    case draco::DT_UINT8:
        return 5121;
    case draco::DT_INT16:
        return 5122;
    case draco::DT_UINT16:
        return 5123;
    case draco::DT_UINT32:
        return 5125;
    case draco::DT_FLOAT32:
        return 5126;
    default:
        return 0;
    }
}

/* Draco's vertices share values, through a map that it does not check. False if that leads nowhere. */
bool copy_attribute(const draco::PointAttribute &attribute, owned_mesh &mesh) {
    const size_t stride = static_cast<size_t>(attribute.byte_stride());
    const size_t stored = attribute.buffer() && stride > 0 ? attribute.buffer()->data_size() / stride : 0;
    if (stride != size_t{attribute.num_components()} * size_t(draco::DataTypeLength(attribute.data_type())) ||
        (!attribute.is_mapping_identity() && attribute.indices_map_size() < mesh.vertex_count))
        return false;
    std::vector<char> &values = mesh.own_values.emplace_back(mesh.vertex_count * stride + 1);
    for (uint32_t vertex = 0; vertex < mesh.vertex_count; vertex++) {
        const size_t index = attribute.mapped_index(draco::PointIndex(vertex)).value();
        if (index >= stored)
            return false;
        std::memcpy(&values[vertex * stride], attribute.buffer()->data() + index * stride, stride);
    }
    mesh.own_attributes.push_back({attribute.unique_id(), component_type(attribute.data_type()),
                                   attribute.num_components(), static_cast<uint32_t>(stride), values.data()});
    return true;
}

bool copy_mesh(const draco::Mesh &decoded, owned_mesh &mesh) {
    mesh.vertex_count = decoded.num_points();
    mesh.own_indices.reserve(3 * size_t{decoded.num_faces()});
    for (draco::FaceIndex face(0); face < decoded.num_faces(); ++face) {
        for (const draco::PointIndex &corner : decoded.face(face))
            mesh.own_indices.push_back(corner.value());
    }
    for (int i = 0; i < decoded.num_attributes(); i++) {
        if (!decoded.attribute(i) || !copy_attribute(*decoded.attribute(i), mesh))
            return false;
    }
    mesh.corner_count = mesh.own_indices.size();
    mesh.indices = mesh.own_indices.data();
    mesh.attribute_count = mesh.own_attributes.size();
    mesh.attributes = mesh.own_attributes.data();
    return true;
}

vxl_draco_result decode(const char *data, size_t bytes, vxl_draco_mesh **mesh) {
    draco::DecoderBuffer buffer;
    buffer.Init(data, bytes);
    const auto decoded = draco::Decoder().DecodeMeshFromBuffer(&buffer);
    const draco::Status::Code code = decoded.status().code();
    if (code == draco::Status::UNKNOWN_VERSION || code == draco::Status::UNSUPPORTED_VERSION)
        return VXL_DRACO_OTHER_VERSION;
    auto made = std::make_unique<owned_mesh>();
    if (!decoded.ok() || !copy_mesh(*decoded.value(), *made))
        return VXL_DRACO_DAMAGED;
    *mesh = made.release();
    return VXL_DRACO_OK;
}

} // namespace

vxl_draco_result vxl_draco_decode(const char *data, size_t bytes, vxl_draco_mesh **mesh) {
    try {
        return decode(data, bytes, mesh);
    } catch (const std::bad_alloc &) {
        return VXL_DRACO_NO_MEMORY;
    } catch (...) {
        return VXL_DRACO_DAMAGED;
    }
}

void vxl_draco_free(vxl_draco_mesh *mesh) {
    delete static_cast<owned_mesh *>(mesh);
}
