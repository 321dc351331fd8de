#version 450 core
// For scenes of one colour, which need no list of colours.
#define COLOURED 0
#include "build.glsl"
