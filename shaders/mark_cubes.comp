#version 450 core
#define BRICKS 0
#include "mark.glsl"
