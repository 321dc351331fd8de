// For scenes without textures. A software driver pays for a branch even where it is never taken.
#include "shade.glsl"
