/* The whole of a forwarder: see cmake/wheel.cmake. ISO C allows no empty file. */
extern const int vxl_forwarder;
