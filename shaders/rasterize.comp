#version 450 core
#define STENCILLED 0
#include "rasterize.glsl"
