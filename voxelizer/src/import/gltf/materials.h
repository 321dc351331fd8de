/* What the files that read materials share. */
#pragma once

#include "import/gltf/gltf.h"

#define VXL_GLTF_GLOSSY "KHR_materials_pbrSpecularGlossiness"

/* maps.c */
/* The import's images get the document's numbers, and no data yet. */
vxl_status vxl_gltf_list_images(vxl_gltf *gltf);
/* From a material's reference to a texture. The map stays as it is if that is NULL, or has no image. */
vxl_status vxl_gltf_read_map(const vxl_gltf *gltf, const vxl_json *reference, vxl_map *map);
/* For a map that is about to be decoded: checks its extensions, and gives its image its data. */
vxl_status vxl_gltf_load_map(vxl_gltf *gltf, const vxl_json *reference, const vxl_map *map);
/* For one that is not. Unless only voxels are wanted, gives its image its data if that lies in a loaded
 * buffer.
 */
vxl_status vxl_gltf_offer_map(vxl_gltf *gltf, const vxl_map *map);

/* materials.c. Of the object of that extension. */
vxl_status vxl_gltf_specular_factor(const vxl_gltf *gltf, const vxl_json *layer, float factor[3]);

/* glossy.c. For the mapped materials, whose diffuse maps must be loaded. */
vxl_status vxl_gltf_mix_specular_maps(vxl_gltf *gltf);
