/* What ISO C11 has no spelling for. The library needs GCC or Clang on every system, since its kernels use
 * their vector types, so their attributes and built-in functions are used directly. */
#pragma once

#define VXL_PI 3.14159265358979323846

/* Has a call's arguments checked against its format. MinGW's "printf" would mean Microsoft's, which lacks
 * %zu. */
#if defined(__MINGW32__) && !defined(__clang__)
#define VXL_PRINTF(format_at, first_at) __attribute__((format(gnu_printf, format_at, first_at)))
#else
#define VXL_PRINTF(format_at, first_at) __attribute__((format(printf, format_at, first_at)))
#endif
