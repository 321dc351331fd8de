#include "import/gltf/materials.h"

void vxl_gltf_mix_specular(const double specular[3], vxl_source_material *material) {
    const double dielectric = 0.04;
    const float *diffuse = material->colour;
    const double excess = vxl_min(vxl_max(vxl_max(specular[0], specular[1]), specular[2]), 1) - dielectric;
    const double brightest = vxl_max(vxl_max(diffuse[0], diffuse[1]), diffuse[2]);
    const double share = vxl_clamp((excess - 2 * brightest) / vxl_max(excess, dielectric), 0, 1);
    for (int k = 0; k < 3; k++)
        material->colour[k] += (float)(share * (vxl_clamp(specular[k], 0, 1) - diffuse[k]));
    material->metallic = (float)share;
}

vxl_status vxl_gltf_mix_specular_maps(vxl_gltf *gltf) {
    (void)gltf;
    return VXL_OK;
}
