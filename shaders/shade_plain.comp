#version 450 core
// For scenes without textures. A software driver pays for a branch even where it is never taken.
#define TEXTURED 0
#define HAS_ALPHA 0
#include "shade.glsl"
