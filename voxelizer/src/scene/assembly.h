/* An assembly: several models in one scene, each below a root node that has its file's name. */
#pragma once

#include "scene/scene.h"

/* Copies a model's scene into the assembly, which starts empty, and takes its clouds. The model must have all
 * of its texels, and is scaled to the assembly's unit, which is the first that any model states. When all are
 * there, call vxl_scene_measure(). If this fails, the assembly can only be destroyed. */
vxl_status vxl_assembly_add(vxl_context *context, vxl_scene *assembly, vxl_scene *model, const char *name);

/* The shortest end of a model's path, in whole names, that no other path among them has. */
const char *vxl_name_among(const char *const *paths, size_t count, size_t index);
