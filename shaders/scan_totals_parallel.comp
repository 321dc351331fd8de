#include "group_scan.glsl"
#include "scan_totals.glsl"
