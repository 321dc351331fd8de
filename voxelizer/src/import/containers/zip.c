#include "import/containers/zip.h"

#include "base/arrays.h"
#include "base/library.h"
#include "platform/thread.h"

#include <errno.h>

enum { PIECE_BYTES = 256 << 10, MAX_FOLDED_NAME = 4096 };

typedef struct zip_member {
    char *name;
    uint64_t bytes;
    uint16_t method;
    bool is_encrypted;
} zip_member;

struct vxl_archive {
    vxl_input input;
    VXL_LIST(zip_member) members;
    vxl_table names, folded_names;
    bool limits_ratio;

    vxl_mutex lock; /* libzip serves one thread at a time; this guards the fields below */
    struct zip *archive;
    uint64_t position;
    int source_error; /* one of libzip's codes */
};

/* Writes the name in lower case. Returns its length, or 0 if it is too long. */
static size_t fold_case(const char *name, char folded[MAX_FOLDED_NAME]) {
    const size_t length = strlen(name);
    if (length > MAX_FOLDED_NAME)
        return 0;
    for (size_t i = 0; i < length; i++)
        folded[i] = (char)(name[i] >= 'A' && name[i] <= 'Z' ? name[i] - 'A' + 'a' : name[i]);
    return length;
}

bool vxl_is_zip(const char *head) {
    return memcmp(head, "PK\3\4", 4) == 0 || memcmp(head, "PK\5\6", 4) == 0;
}

uint32_t vxl_archive_count(const vxl_archive *zip) {
    return (uint32_t)zip->members.count;
}

const char *vxl_archive_name(const vxl_archive *zip, uint32_t member) {
    return zip->members.at[member].name;
}

uint64_t vxl_archive_bytes(const vxl_archive *zip, uint32_t member) {
    return zip->members.at[member].bytes;
}

uint32_t vxl_archive_find(const vxl_archive *zip, const char *name) {
    const uint32_t exact = vxl_table_get(&zip->names, name, strlen(name));
    if (exact != VXL_ABSENT)
        return exact;
    char folded[MAX_FOLDED_NAME];
    const size_t length = fold_case(name, folded);
    return length > 0 ? vxl_table_get(&zip->folded_names, folded, length) : VXL_ABSENT;
}

/* `piece` has room for PIECE_BYTES. */
static vxl_status unpack(vxl_context *context, vxl_open_member *open, char *piece, vxl_archive_piece_fn take,
                         void *user) {
    for (;;) {
        size_t bytes = 0;
        VXL_TRY(vxl_member_read(context, open, piece, PIECE_BYTES, &bytes));
        if (bytes == 0)
            return VXL_OK;
        VXL_TRY(take(user, piece, bytes));
        VXL_TRY(context ? vxl_poll(context) : VXL_OK);
    }
}

vxl_status vxl_archive_stream(vxl_context *context, vxl_archive *zip, uint32_t member,
                              vxl_archive_piece_fn take, void *user) {
    vxl_open_member open;
    VXL_TRY(vxl_member_open(context, zip, member, &open));
    char *piece = malloc(PIECE_BYTES);
    const vxl_status status = piece ? unpack(context, &open, piece, take, user) : VXL_OUT_OF_MEMORY(context);
    free(piece);
    vxl_member_close(&open);
    return status;
}

static vxl_status append_piece(void *user, const char *data, size_t bytes) {
    char **end = user;
    *end = vxl_mempcpy(*end, data, bytes);
    return VXL_OK;
}

vxl_status vxl_archive_copy(vxl_context *context, vxl_archive *zip, uint32_t member, vxl_mapping *copy) {
    VXL_TRY(vxl_map_zeros(context, vxl_archive_bytes(zip, member), copy));
    char *end = copy->data;
    const vxl_status status = vxl_archive_stream(context, zip, member, append_piece, &end);
    if (status != VXL_OK)
        vxl_unmap(copy);
    return status;
}

#ifdef VXL_ZIP_FILE

#include <zip.h>

/* clang-format off */
#define FUNCTIONS(X)                                                                                         \
    X(zip_discard) X(zip_error_code_zip) X(zip_fclose) X(zip_file_get_error) X(zip_fopen_index) X(zip_fread) \
    X(zip_get_error) X(zip_get_num_entries) X(zip_open_from_source) X(zip_source_free)                       \
    X(zip_source_function_create) X(zip_source_seek_compute_offset) X(zip_stat_index) X(zip_stat_init)
/* clang-format on */
VXL_LIBRARY(libzip, VXL_ZIP_FILE, FUNCTIONS);

static zip_int64_t read_source(vxl_archive *zip, void *data, uint64_t wanted) {
    const size_t bytes = vxl_min_size(wanted, zip->input.bytes - zip->position);
    if (vxl_input_read(NULL, &zip->input, zip->position, data, bytes) != VXL_OK) {
        zip->source_error = ZIP_ER_READ;
        return -1;
    }
    zip->position += bytes;
    return (zip_int64_t)bytes;
}

static zip_int64_t seek_source(vxl_archive *zip, void *data, uint64_t bytes) {
    const zip_int64_t position =
        libzip.zip_source_seek_compute_offset(zip->position, zip->input.bytes, data, bytes, NULL);
    if (position < 0) {
        zip->source_error = ZIP_ER_INCONS;
        return -1;
    }
    zip->position = (uint64_t)position;
    return 0;
}

/* libzip's view of the input. */
static zip_int64_t serve_source(void *user, void *data, zip_uint64_t bytes, zip_source_cmd_t command) {
    vxl_archive *zip = user;
    switch (command) {
    case ZIP_SOURCE_SUPPORTS:
        return ZIP_SOURCE_SUPPORTS_SEEKABLE;
    case ZIP_SOURCE_OPEN:
        zip->position = 0;
        return 0;
    case ZIP_SOURCE_READ:
        return read_source(zip, data, bytes);
    case ZIP_SOURCE_SEEK:
        return seek_source(zip, data, bytes);
    case ZIP_SOURCE_TELL:
        return (zip_int64_t)zip->position;
    case ZIP_SOURCE_STAT:
        libzip.zip_stat_init(data);
        ((zip_stat_t *)data)->size = zip->input.bytes;
        ((zip_stat_t *)data)->valid = ZIP_STAT_SIZE;
        return sizeof(zip_stat_t);
    case ZIP_SOURCE_ERROR:
        memcpy(data, (const int[2]){zip->source_error, 0}, sizeof(int[2]));
        return sizeof(int[2]);
    default:
        return 0;
    }
}

/* libzip reports some failed allocations as damage, so errno is cleared before each call that may fail. */
static int code_of(const zip_error_t *error) {
    return errno == ENOMEM ? ZIP_ER_MEMORY : libzip.zip_error_code_zip(error);
}

/* Fails if the error comes from memory or storage, and passes if it is due to the archive's content. */
static vxl_status system_failure(vxl_context *context, const vxl_archive *zip, int error) {
    if (error == ZIP_ER_MEMORY)
        return VXL_OUT_OF_MEMORY(context);
    VXL_TRY(vxl_input_check(context, &zip->input));
    return error == ZIP_ER_READ ? VXL_FAIL(context, VXL_ERROR_FILE, "it cannot be read") : VXL_OK;
}

static vxl_status fail_to_open(vxl_context *context, const vxl_archive *zip, int error) {
    VXL_TRY(system_failure(context, zip, error));
    if (error == ZIP_ER_MULTIDISK)
        return VXL_FAIL(context, VXL_ERROR_DATA,
                        "it is one part of a split zip archive; unpack that, or join its parts");
    char head[4] = {0};
    VXL_TRY(vxl_input_read(context, &zip->input, 0, head, vxl_min_size(sizeof head, zip->input.bytes)));
    if (!vxl_is_zip(head))
        return VXL_FAIL(context, VXL_ERROR_DATA, "it is not a zip archive");
    return VXL_FAIL(context, VXL_ERROR_DATA,
                    "it is cut short or damaged: its zip archive has no whole list of members");
}

static vxl_status fail_to_unpack(vxl_context *context, const vxl_archive *zip, const zip_member *member,
                                 int error) {
    static const char *const methods[] = {
        [9] = "Deflate64", [12] = "bzip2", [14] = "LZMA", [93] = "Zstandard", [95] = "XZ", [98] = "PPMd"};
    const char *method = member->method < VXL_COUNT_OF(methods) ? methods[member->method] : NULL;
    VXL_TRY(system_failure(context, zip, error));
    if (member->is_encrypted)
        return VXL_FAIL(context, VXL_ERROR_DATA, "its member %s is encrypted; unpack it with its password",
                        member->name);
    if (error == ZIP_ER_COMPNOTSUPP)
        return VXL_FAIL(context, VXL_ERROR_DATA,
                        "its member %s is compressed with %s (zip method %u), which this libzip cannot "
                        "unpack; unpack it, or zip it again with Deflate",
                        member->name, method ? method : "a rare method", member->method);
    return VXL_FAIL(context, VXL_ERROR_DATA, "its member %s is damaged: %s", member->name,
                    error == ZIP_ER_CRC      ? "its checksum is wrong"
                    : error == ZIP_ER_INCONS ? "it is not where, or as long as, the archive says"
                                             : "it cannot be unpacked");
}

static vxl_status check_count(vxl_context *context, uint64_t members) {
    return members <= VXL_ARCHIVE_MAX_MEMBERS
               ? VXL_OK
               : VXL_FAIL(context, VXL_ERROR_LIMIT,
                          "it has more than 1,000,000 members, which is the limit for a zip archive");
}

/* libzip reads the whole list of members before it gives their count, which takes seconds past the limit.
 * Zip64's end record states the count, and only a short comment usually follows it. */
static vxl_status check_stated_count(vxl_context *context, const vxl_input *input) {
    enum { LEAST_ENTRY_BYTES = 46, RECORD_BYTES = 56, COUNT_OFFSET = 32 };
    static const char signature_and_size[12] = {'P', 'K', 6, 6, RECORD_BYTES - 12};
    char tail[4096];
    if (input->bytes / LEAST_ENTRY_BYTES < VXL_ARCHIVE_MAX_MEMBERS)
        return VXL_OK;
    VXL_TRY(vxl_input_read(context, input, input->bytes - sizeof tail, tail, sizeof tail));
    const char *record =
        vxl_memmem(tail, sizeof tail - RECORD_BYTES, signature_and_size, sizeof signature_and_size);
    return check_count(context, record ? VXL_UNALIGNED(uint64_t, record + COUNT_OFFSET) : 0);
}

static vxl_status open_archive(vxl_context *context, vxl_archive *zip) {
    VXL_TRY(check_stated_count(context, &zip->input));
    zip_error_t error = {0};
    zip_source_t *source = libzip.zip_source_function_create(serve_source, zip, &error);
    if (!source)
        return VXL_OUT_OF_MEMORY(context);
    errno = 0;
    zip->archive = libzip.zip_open_from_source(source, ZIP_RDONLY, &error);
    if (zip->archive)
        return VXL_OK;
    libzip.zip_source_free(source);
    return fail_to_open(context, zip, code_of(&error));
}

static vxl_status set_if_new(vxl_context *context, vxl_table *table, const char *key, size_t length,
                             uint32_t member) {
    return vxl_table_get(table, key, length) == VXL_ABSENT
               ? vxl_table_set(context, table, key, length, member)
               : VXL_OK;
}

/* tar, which also writes zip archives, starts each name with "./". */
static const char *skip_root(const char *name) {
    while (*name == '/' || *name == '\\' || (*name == '.' && (name[1] == '/' || name[1] == '\\')))
        name++;
    return name;
}

static vxl_status add_member(vxl_context *context, vxl_archive *zip, const zip_stat_t *facts) {
    const uint32_t member = vxl_archive_count(zip);
    VXL_TRY(VXL_RESERVE(context, zip->members, 1));
    char *name = vxl_strdup(skip_root(facts->name));
    if (!name)
        return VXL_OUT_OF_MEMORY(context);
    zip->members.at[zip->members.count++] =
        (zip_member){name, facts->size, facts->comp_method, facts->encryption_method != ZIP_EM_NONE};
    for (char *at = strchr(name, '\\'); at; at = strchr(at, '\\'))
        *at = '/';
    char folded[MAX_FOLDED_NAME];
    VXL_TRY(set_if_new(context, &zip->names, name, strlen(name), member));
    return set_if_new(context, &zip->folded_names, folded, fold_case(name, folded), member);
}

/* The sums are doubles, so that no stated size can overflow them. */
static vxl_status check_sizes(vxl_context *context, const vxl_archive *zip, double packed, double unpacked) {
    const double mib = 1 << 20;
    const double archive = (double)zip->input.bytes;
    if (packed > archive)
        return VXL_FAIL(context, VXL_ERROR_DATA,
                        "it is damaged: its members overlap, or are longer than the zip archive");
    if (unpacked > VXL_ARCHIVE_MAX_GIB * 1024 * mib)
        return VXL_FAIL(context, VXL_ERROR_LIMIT,
                        "it unpacks to more than %d GiB, which is the limit for a zip archive",
                        VXL_ARCHIVE_MAX_GIB);
    if (zip->limits_ratio && unpacked > VXL_ARCHIVE_FREE_MIB * mib + VXL_ARCHIVE_MAX_RATIO * archive)
        return VXL_FAIL(context, VXL_ERROR_LIMIT,
                        "it unpacks to %.0f MiB, and the limit for a zip archive is %d MiB and %d times its "
                        "size; if you trust it, zip it again without compression",
                        unpacked / mib, VXL_ARCHIVE_FREE_MIB, VXL_ARCHIVE_MAX_RATIO);
    return VXL_OK;
}

static vxl_status list_members(vxl_context *context, vxl_archive *zip) {
    const uint64_t count = (uint64_t)libzip.zip_get_num_entries(zip->archive, 0);
    VXL_TRY(check_count(context, count));
    double packed = 0;
    double unpacked = 0;
    for (uint64_t i = 0; i < count; i++) {
        zip_stat_t facts;
        errno = 0;
        if (libzip.zip_stat_index(zip->archive, i, ZIP_FL_ENC_GUESS, &facts) != 0)
            return fail_to_open(context, zip, code_of(libzip.zip_get_error(zip->archive)));
        VXL_TRY(add_member(context, zip, &facts));
        VXL_TRY(context ? vxl_poll_at(context, i + 1) : VXL_OK);
        packed += (double)facts.comp_size;
        unpacked += (double)facts.size;
    }
    return check_sizes(context, zip, packed, unpacked);
}

static vxl_status open_and_list(vxl_context *context, const vxl_input *input, bool limits_ratio,
                                vxl_archive **zip) {
    *zip = NULL;
    VXL_TRY(vxl_library_load(context, &libzip_library));
    vxl_archive *opened = NULL;
    VXL_TRY(VXL_ALLOCATE(context, opened, 1));
    opened->input = *input;
    opened->limits_ratio = limits_ratio;
    vxl_status status = open_archive(context, opened);
    if (status == VXL_OK)
        status = list_members(context, opened);
    if (status == VXL_OK)
        *zip = opened;
    else
        vxl_archive_close(opened);
    return status;
}

void vxl_archive_close(vxl_archive *zip) {
    if (!zip)
        return;
    if (zip->archive)
        libzip.zip_discard(zip->archive);
    for (size_t i = 0; i < zip->members.count; i++)
        free(zip->members.at[i].name);
    free(zip->members.at);
    vxl_table_free(&zip->names);
    vxl_table_free(&zip->folded_names);
    free(zip);
}

vxl_status vxl_member_open(vxl_context *context, vxl_archive *zip, uint32_t member, vxl_open_member *open) {
    vxl_mutex_lock(&zip->lock);
    errno = 0;
    *open = (vxl_open_member){zip, member, libzip.zip_fopen_index(zip->archive, member, 0),
                              vxl_archive_bytes(zip, member)};
    const int error = code_of(libzip.zip_get_error(zip->archive));
    vxl_mutex_unlock(&zip->lock);
    return open->file ? VXL_OK : fail_to_unpack(context, zip, &zip->members.at[member], error);
}

/* Only a read that gives nothing makes libzip compare the checksum. */
vxl_status vxl_member_read(vxl_context *context, vxl_open_member *open, void *data, size_t room,
                           size_t *bytes) {
    vxl_archive *zip = open->zip;
    const zip_member *member = &zip->members.at[open->member];
    vxl_mutex_lock(&zip->lock);
    errno = 0;
    const zip_int64_t got = libzip.zip_fread(open->file, data, room);
    vxl_mutex_unlock(&zip->lock);
    if (got < 0)
        return fail_to_unpack(context, zip, member, code_of(libzip.zip_file_get_error(open->file)));
    if ((uint64_t)got > open->bytes_left || (got == 0 && open->bytes_left > 0))
        return fail_to_unpack(context, zip, member, ZIP_ER_INCONS);
    open->bytes_left -= *bytes = (size_t)got;
    return got == 0 ? vxl_input_check(context, &zip->input) : VXL_OK;
}

void vxl_member_close(vxl_open_member *open) {
    if (!open->file)
        return;
    vxl_mutex_lock(&open->zip->lock);
    libzip.zip_fclose(open->file);
    vxl_mutex_unlock(&open->zip->lock);
    open->file = NULL;
}

#else

static vxl_status open_and_list(vxl_context *context, const vxl_input *input, bool limits_ratio,
                                vxl_archive **zip) {
    (void)input, (void)limits_ratio;
    *zip = NULL;
    return VXL_FAIL_WITHOUT(context, "a zip archive", "libzip");
}

void vxl_archive_close(vxl_archive *zip) {
    (void)zip;
}

vxl_status vxl_member_open(vxl_context *context, vxl_archive *zip, uint32_t member, vxl_open_member *open) {
    (void)zip, (void)member, (void)open;
    return VXL_FAIL_WITHOUT(context, "a zip archive", "libzip");
}

vxl_status vxl_member_read(vxl_context *context, vxl_open_member *open, void *data, size_t room,
                           size_t *bytes) {
    (void)open, (void)data, (void)room;
    *bytes = 0;
    return VXL_FAIL_WITHOUT(context, "a zip archive", "libzip");
}

void vxl_member_close(vxl_open_member *open) {
    (void)open;
}

#endif

vxl_status vxl_archive_open(vxl_context *context, const vxl_input *input, vxl_archive **zip) {
    return open_and_list(context, input, true, zip);
}

vxl_status vxl_archive_open_to_stream(vxl_context *context, const vxl_input *input, vxl_archive **zip) {
    return open_and_list(context, input, false, zip);
}
