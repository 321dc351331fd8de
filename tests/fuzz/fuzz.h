/* The fuzzer runs in a folder that tests/command/samples.py has filled. */
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <voxelizer/voxelizer.h>

/* This context runs on the CPU with one thread, and cancels once an input has used up its time. */
extern vxl_context *context;

#define REQUIRE(truth) ((truth) ? (void)0 : broken(#truth))
_Noreturn void broken(const char *truth);

/* Returns whether the status is VXL_OK. Any other status must blame the input and have a message. */
bool succeeded(vxl_status status);
void write_file(const char *path, const void *data, size_t bytes);

/* Each reads the input, which lies at `path`, and uses all that it holds. `choice` picks among options. */
void try_model(const char *path, uint32_t choice);
void try_image(const char *path, uint32_t choice);
void try_materials(const char *path, uint32_t choice);
void try_voxel_file(const char *path, uint32_t choice);
void try_blocks(const char *path, uint32_t choice);
void try_job(const char *path, uint32_t choice);
void try_keep_list(const char *path, uint32_t choice);
void try_tileset(const char *path, uint32_t choice);
void try_record(const char *path, uint32_t choice);

/* These make the checksums right, or few inputs would get past them. */
void seal_baked(uint8_t *data, size_t bytes);
void seal_svoz(uint8_t *data, size_t bytes);
void seal_record(uint8_t *data, size_t bytes);
void seal_zip(uint8_t *data, size_t bytes);

/* Until it is called with NULL, to write or remove anything outside this folder is a finding. */
void confine_to(const char *folder);
