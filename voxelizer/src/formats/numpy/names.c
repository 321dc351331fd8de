/* The names of ids as NumPy's texts of fixed width, which load without pickle. A byte that is not UTF-8
 * becomes a lone surrogate and back, as in Python's file names. */
#include "base/arrays.h"
#include "formats/numpy/numpy.h"

enum { MOST_NAME_BYTES = 256 << 20, FREE_BYTES = 16 << 20, ESCAPED_BYTE = 0xDC00, LAST_LETTER = 0x10FFFF };

static size_t utf8_length(uint32_t letter) {
    return letter < 0x80 ? 1 : letter < 0x800 ? 2 : letter < 0x10000 ? 3 : 4;
}

static bool is_letter(uint32_t letter) {
    return letter <= LAST_LETTER && letter >> 11 != 0xD800 >> 11;
}

static uint32_t take_letter(const char **text) {
    const uint8_t *at = (const uint8_t *)*text;
    const size_t length = *at < 0xC0 ? 1 : *at < 0xE0 ? 2 : *at < 0xF0 ? 3 : 4;
    uint32_t letter = length == 1 ? *at : *at & (0x7FU >> (length - 1));
    size_t taken = 1;
    for (; taken < length && at[taken] >> 6 == 2; taken++)
        letter = letter << 6 | (at[taken] & 0x3F);
    const bool is_valid = taken == length && utf8_length(letter) == length && is_letter(letter);
    *text += is_valid ? length : 1;
    return is_valid ? letter : ESCAPED_BYTE + (uint32_t)*at;
}

static size_t widest_name(const vxl_id_names *names) {
    size_t widest = 1;
    for (size_t i = 0; i < names->all.count; i++) {
        size_t letters = 0;
        for (const char *at = names->text.at + names->all.at[i].text; *at; letters++)
            take_letter(&at);
        widest = vxl_max_size(widest, letters);
    }
    return widest;
}

static void put_texts(vxl_stream *stream, const vxl_id_names *names, size_t row_bytes,
                      bool has_row_for_each_id) {
    for (size_t i = 0; i < names->all.count; i++) {
        const vxl_id_name *name = &names->all.at[i];
        const uint64_t end = VXL_NPY_HEADER_BYTES + (has_row_for_each_id ? name->id : i + 1) * row_bytes;
        if (stream->status == VXL_OK)
            vxl_put_repeated(stream, 0, end - row_bytes - vxl_stream_position(stream));
        for (const char *at = names->text.at + name->text; *at;)
            vxl_put(stream, &(uint32_t){take_letter(&at)}, sizeof(uint32_t));
        vxl_put_repeated(stream, 0, end - vxl_stream_position(stream));
    }
}

static vxl_status put_named_ids(vxl_zip *zip, const vxl_id_names *names) {
    const vxl_npy_header header = {{'u', sizeof(uint32_t)}, .axes = 1, {names->all.count}};
    const vxl_status status = vxl_npz_begin_array(zip, "named_ids.npy", &header, sizeof(uint32_t));
    for (size_t i = 0; status == VXL_OK && i < names->all.count; i++)
        vxl_put(&zip->member.plain, &names->all.at[i].id, sizeof(uint32_t));
    return vxl_zip_end_member(zip, status);
}

vxl_status vxl_npz_put_names(vxl_zip *zip, const vxl_id_names *names) {
    if (!names || names->all.count == 0)
        return VXL_OK;
    const size_t count = names->all.count;
    const uint64_t row_bytes = widest_name(names) * sizeof(uint32_t);
    const uint64_t last_id = names->all.at[count - 1].id;
    const bool is_dense =
        names->all.at[0].id > 0 && (last_id <= 4 * count || last_id * row_bytes <= FREE_BYTES);
    const vxl_npy_header header = {{'U', (uint32_t)row_bytes}, .axes = 1, {is_dense ? last_id : count}};
    if (header.shape[0] * row_bytes > (uint64_t)16 * MOST_NAME_BYTES || row_bytes > MOST_NAME_BYTES)
        return VXL_FAIL(zip->archive->context, VXL_ERROR_LIMIT,
                        "the names of its ids, each as wide as the longest, would exceed the limit of 4 GiB; "
                        "write a .svoz");
    if (!is_dense)
        VXL_TRY(put_named_ids(zip, names));
    const vxl_status status = vxl_npz_begin_array(zip, is_dense ? "id_names.npy" : "names.npy", &header, 1);
    if (status == VXL_OK)
        put_texts(&zip->member.plain, names, row_bytes, is_dense);
    return vxl_zip_end_member(zip, status);
}

/* Turns a row of letters into UTF-8 in place, which never takes more room. */
static void to_utf8(uint8_t *row, vxl_scalar_type type) {
    uint8_t *out = row;
    for (size_t i = 0; i < type.bytes; i += sizeof(uint32_t)) {
        const uint32_t stored = VXL_UNALIGNED(uint32_t, row + i);
        const uint32_t letter = type.is_big_endian ? __builtin_bswap32(stored) : stored;
        if (letter == 0)
            break;
        const size_t length = is_letter(letter) ? utf8_length(letter) : 1;
        *out++ = (uint8_t)(length == 1 ? letter : 0xF00U >> length | letter >> 6 * (length - 1));
        for (size_t left = length - 1; left-- > 0;)
            *out++ = (uint8_t)(0x80 | (letter >> 6 * left & 0x3F));
    }
    *out = 0;
}

static vxl_status read_rows(vxl_source *source, const vxl_npy_header *header, const double *ids, uint8_t *row,
                            vxl_id_names *names) {
    double last_id = 0;
    for (uint64_t i = 0; i < header->shape[0]; i++) {
        const double id = ids ? ids[i] : (double)i + 1;
        if (!(id >= last_id + 1 && id <= UINT32_MAX))
            return VXL_FAIL(source->context, VXL_ERROR_DATA, "its named ids do not rise from 1");
        last_id = id;
        VXL_TRY(vxl_source_read(source, row, header->type.bytes));
        if (header->type.kind == 'U')
            to_utf8(row, header->type);
        if (*row)
            VXL_TRY(vxl_add_id_name(source->context, names, (uint32_t)id, (const char *)row));
        if (names->text.count + names->all.count * sizeof(vxl_id_name) > MOST_NAME_BYTES)
            return VXL_FAIL(source->context, VXL_ERROR_LIMIT, "its names exceed the limit of 256 MiB");
    }
    return vxl_source_finish(source);
}

vxl_status vxl_npz_read_names(vxl_source *source, const vxl_npz_array *array, const double *ids,
                              vxl_id_names *names) {
    const vxl_npy_header *header = &array->header;
    VXL_TRY(vxl_source_seek(source, array->first_element));
    if (header->type.bytes > MOST_NAME_BYTES)
        return VXL_FAIL(source->context, VXL_ERROR_LIMIT, "its names exceed the limit of 256 MiB");
    uint8_t *row = NULL;
    VXL_TRY(VXL_ALLOCATE(source->context, row, (size_t)header->type.bytes + 1));
    const vxl_status status = read_rows(source, header, ids, row, names);
    free(row);
    return status;
}
