/* Constants that C and GLSL must agree on. Both include this file. */
#ifndef VXL_RULES_H
#define VXL_RULES_H

#ifdef GL_core_profile
#define VXL_FLOAT(value) float(value)
#else
#define VXL_FLOAT(value) ((float)(value))
#endif

/* Vertices are snapped to fixed point, in which overlap is decided exactly. */
#define VXL_FIXED_BITS 8
#define VXL_FIXED_ONE 256
#define VXL_FIXED_HALF 128
/* With this offset, truncating a coordinate in fixed point rounds it. */
#define VXL_SNAP_OFFSET 0x4000000

/* The guard band, in cells. Geometry is clipped this far outside the largest grid, which bounds the integers.
 * The clipping does not depend on the region, so neighbouring regions agree. */
#define VXL_GUARD_LOW (-32000)
#define VXL_GUARD_HIGH (65536 + 32000)
/* Six planes leave a triangle at most nine corners. The rest is room for rounding. */
#define VXL_POLYGON_CORNERS 12

/* A model that passes a border of the grid by no more than this many thousandths of a fixed-point step ends
 * there. That is a little more than snapping moves a vertex. */
#define VXL_BORDER_NOISE 501

/* A brick is 4x4x4 cells: one 64-bit mask, in Morton order, and two octree levels. */
#define VXL_BRICK_LEVELS 2U

/* A cube's address is two words, which also carry its 64-tree level and a triangle:
 *     x | y << 14 | level << 28        z | triangle << 14
 * x, y and z count bricks. A cube of level t is 4^t bricks a side. */
#define VXL_ADDRESS_BITS 14U
#define VXL_ADDRESS_MASK 0x3FFFU
#define VXL_BATCH_TRIANGLES 0x40000U

/* Colours are summed as integers, so that the order of triangles cannot change them. */
#define VXL_LINEAR_ONE 16383U
#define VXL_WEIGHT_OF_CELL_FACE 0x1000000U
#define VXL_OPAQUE 0x7F000000U
#define VXL_ALPHA_ONE 127U

/* A triangle of less than this height, in cells, is weighted as a line. */
#define VXL_THIN_HEIGHT 0.25F
/* A unit vector whose largest part is at most this runs along no axis. */
#define VXL_DIAGONAL 0.7F

/* vxl_triangle_shading.sampling: wrap u | wrap v << 2 | taps << 4. No taps means no texture. */
#define VXL_SAMPLING_WRAP_BITS 2U
#define VXL_SAMPLING_REPEAT 0U
#define VXL_SAMPLING_CLAMP 1U
#define VXL_SAMPLING_MIRROR 2U
/* For v only: it repeats, and the rows in the level's upper half lie after its last. See scene/patches.h. */
#define VXL_SAMPLING_FOLDED 3U
#define VXL_MAX_TAPS 8U

/* vxl_alpha_test.rule: 0 for no test, or else each layer's wraps as above, and these. A texture that
 * blends gives the surface its alpha. Any other's alpha is the share of the surface that is left. */
#define VXL_ALPHA_TEST_CUTS 0x100U
#define VXL_ALPHA_TEST_BLENDS 0x200U
/* The value of an alpha test's `alphas` where there is no cutoff, so that any alpha above 0 passes. */
#define VXL_WITHOUT_CUTOFF 1e6F
/* Two values of vxl_alpha_mode. */
#define VXL_TEXTURE_OPAQUE 0U
#define VXL_TEXTURE_BLENDS 2U
/* The alpha test takes this many samples along each side of a cell. */
#define VXL_ALPHA_TEST_SAMPLES 4U

/* The values of vxl_colour_mode and vxl_channel that shaders need. */
#define VXL_MODE_DOMINANT 2U
#define VXL_NORMAL_CHANNEL 2U
#define VXL_METALLIC_CHANNEL 3U
#define VXL_ROUGHNESS_CHANNEL 4U
#define VXL_EMISSION_CHANNEL 5U

/* The seen colour casts 4x4 rays through a cell along each axis. docs/how-it-works.md has the method. */
#define VXL_RAYS 16U
#define VXL_CELL_RAYS 48U
/* The rays lie this far, in cells, off the lattice of snapped vertices, so that few of them meet an edge. */
#define VXL_RAY_SHIFT 0.0013F
/* A triangle takes the rays along each axis for which its unit normal has at least this part. The search for
 * layers takes only the axes that it faces well. */
#define VXL_LEAST_FACING 0.05F
#define VXL_LEAST_FACING_OF_LAYER 0.4F
/* A triangle with at least this part faces the axis squarely. */
#define VXL_SQUARE_FACING 0.8F
/* The search for layers casts fewer rays, at these places. A cell's coverage has a bit for each that a
 * triangle has covered. Four sets of three bits follow, for the axes that a triangle faces. */
#define VXL_COVERAGE_RAYS 6U
#define VXL_COVERAGE_RAY_U(number) (VXL_FLOAT(number) * 0.166F + 0.0843F)
#define VXL_COVERAGE_RAY_V(number) (VXL_FLOAT(0x304152U >> 4U * (number)&7U) * 0.166F + 0.0857F)
#define VXL_FACES_UP 18U
#define VXL_FACES_DOWN 21U
#define VXL_FACES_SQUARELY 24U
#define VXL_FACES_HARDLY 27U
#define VXL_HAS_LAYERS 0x80000000U
/* Rounding changes a barycentric weight by less than this. */
#define VXL_EDGE_NOISE 2e-6F
/* A ray reaches one cell beyond both ends of its own. With this offset, the low 16 bits of a float count its
 * depth in steps of 1/16384 cell. */
#define VXL_DEPTH_OFFSET 514.0F
/* Hits that are this many steps apart are both seen. A front face hides a back face within its lead. */
#define VXL_DEPTH_TIE 3U
#define VXL_FRONT_LEAD 256U
/* The weights of a hit beyond the cell, and of the area of a fragment that no ray hits. They matter only in a
 * cell that has no better hits, such as one whose corner a surface cuts off. */
#define VXL_WEIGHT_BEYOND_CELL (1.0F / 64)
#define VXL_WEIGHT_WITHOUT_HIT (1.0F / 1024)
/* The weight of a side that is less likely to be seen, where that is not known for certain. */
#define VXL_WEIGHT_OF_UNLIKELY (1.0F / 256)
/* The weight of a back face, where it counts only for want of a front face. */
#define VXL_WEIGHT_OF_BACK (1.0F / 8192)
/* How a fragment is seen. Only those of the highest rank in a cell give it their colour. A minor side is seen
 * from outside too. It is the back of a face whose front faces the outside, such as the underside of the
 * ground. Or it is a front that is far less exposed than its own back, which may be an inner face that a view
 * has reached by slipping past an edge. */
#define VXL_UNSEEN 0U
#define VXL_SEEN_FROM_NEIGHBOUR 1U
#define VXL_MINOR_SIDE_SEEN 2U
#define VXL_SEEN_FROM_OUTSIDE 3U
/* Surface hides what lies behind it from this alpha on. */
#define VXL_HIDING_ALPHA 0.98F
/* A cut-out stops a ray if more than this share of it is left there. So one that is finer than the rays stops
 * its share of them. */
#define VXL_HIDING_SHARE(ray) (VXL_FLOAT((ray)*7U & 15U) * 0.0625F + 0.03125F)

/* The model's depth maps. Each view serves two opposite directions. */
#define VXL_VIEWS 16U
#define VXL_FARTHEST 65535U
/* A triangle's exposure sums the cosines of the directions that see it, each in this many steps. One that
 * nothing hides has about the second value. */
#define VXL_COSINE_STEPS 255.0F
#define VXL_FULL_EXPOSURE 2040.0F
/* One oblique direction gives a side about this exposure. */
#define VXL_SOME_EXPOSURE 100U
/* A side is far less exposed than the other if that has this many times as much. */
#define VXL_EXPOSURE_RATIO 6U
/* A normal is reversed if the back has this exposure, and the front has less than VXL_SOME_EXPOSURE. */
#define VXL_EXPOSURE_TO_REVERSE 300U
/* A front faces the outside if it has some exposure but for surface within this many cells of it, such as a
 * decal. */
#define VXL_COVER_HEIGHT 1.0F
/* Normals have cancelled if their mean is shorter than this. */
#define VXL_SHORTEST_MEAN_NORMAL 0.25F
/* A normal that could face either way takes the side of this direction, which few walls are parallel to. */
#define VXL_UPWARD 0.37F, 1.0F, 0.21F

/* For the dominant colour, colours support each other if their bytes differ by less than this in all. */
#define VXL_LIKE_COLOURS 48U

/* The scene's texels are one long array, folded into texture layers of 4096 x 256. */
#define VXL_STORE_WIDTH_BITS 12U
#define VXL_STORE_HEIGHT_BITS 8U

#endif
