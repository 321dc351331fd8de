/* The syntax of FBX, in its binary and its text form: a tree of named records, each with a list of values.
 * Values stay in the file's bytes until they are asked for. */
#pragma once

#include "base/arrays.h"
#include "import/words.h"

enum { VXL_FBX_MAX_RECORD_DEPTH = 64 };

/* A record's descendants follow it in the document's list. */
typedef struct vxl_fbx_record {
    const char *name, *values, *values_end;
    uint32_t name_length, descendants;
} vxl_fbx_record;

typedef struct vxl_fbx_document {
    vxl_context *context;
    vxl_mapping *file;
    bool is_binary, is_big_endian;
    uint32_t version;                 /* such as 7400; 0 if a text file does not say */
    VXL_LIST(vxl_fbx_record) records; /* the first stands for the whole file */
} vxl_fbx_document;

typedef struct vxl_fbx_value {
    enum { VXL_FBX_NO_VALUE, VXL_FBX_NUMBER, VXL_FBX_LETTER, VXL_FBX_STRING, VXL_FBX_ARRAY } kind;
    double number;    /* or a letter's code */
    uint64_t integer; /* all the bits of a whole number, for identifiers */
    vxl_word text;
} vxl_fbx_value;

/* The values of a record that have not been taken yet. */
typedef struct vxl_fbx_values {
    const vxl_fbx_document *document;
    const char *at, *end;
} vxl_fbx_values;

#define VXL_FBX_DAMAGED(context, ...) VXL_FAIL(context, VXL_ERROR_DATA, "it is damaged: " __VA_ARGS__)
#define VXL_FBX_CUT_SHORT(context)                                                                           \
    VXL_FAIL(context, VXL_ERROR_DATA, "it is cut short; copy or export it again")

/* binary.c and text.c. The version is read first, since old files' records have another syntax. */
bool vxl_fbx_is_binary(const char *head);
vxl_status vxl_fbx_read_binary_header(vxl_fbx_document *document);
vxl_status vxl_fbx_parse_binary(vxl_fbx_document *document);
vxl_fbx_value vxl_fbx_take_binary(vxl_fbx_values *values);
bool vxl_fbx_is_text(const char *head);
vxl_status vxl_fbx_read_text_header(vxl_fbx_document *document);
vxl_status vxl_fbx_parse_text(vxl_fbx_document *document);
vxl_fbx_value vxl_fbx_take_text(vxl_fbx_values *values);
/* Gives the numbers of a text record, whether written as a list or as an array. `*stated` is the array's
 * length, or SIZE_MAX for a list. */
vxl_fbx_values vxl_fbx_text_elements(const vxl_fbx_document *document, const vxl_fbx_record *record,
                                     size_t *stated);

/* The size of a binary number, given its type's letter in either case. 0 for any other type. */
size_t vxl_fbx_number_bytes(char type);
/* Reads a binary number of that type. */
vxl_fbx_value vxl_fbx_binary_number(const vxl_fbx_document *document, char type, const char *at);

/* Reads an unsigned binary number of up to 8 bytes. The file's slack lets it read 8 anywhere. */
static inline uint64_t vxl_fbx_bits(const vxl_fbx_document *document, const char *at, size_t bytes) {
    const uint64_t bits = VXL_UNALIGNED(uint64_t, at);
    const size_t spare = 64 - 8 * bytes;
    return (document->is_big_endian ? __builtin_bswap64(bits) : bits << spare) >> spare;
}

/* For the two parsers: a record is opened, its children are added, and it is closed. */
static inline vxl_status vxl_fbx_open_record(vxl_fbx_document *document, vxl_fbx_record record, int depth) {
    if (depth > VXL_FBX_MAX_RECORD_DEPTH)
        return VXL_FAIL(document->context, VXL_ERROR_LIMIT, "its records nest more than 64 deep");
    if (document->records.count == INT32_MAX)
        return VXL_FAIL(document->context, VXL_ERROR_LIMIT, "it has more than 2,147,483,647 records");
    if (document->records.count == document->records.capacity)
        VXL_TRY(VXL_RESERVE(document->context, document->records, document->records.count + 1));
    document->records.at[document->records.count++] = record;
    return vxl_poll_at(document->context, document->records.count);
}

static inline void vxl_fbx_close_record(vxl_fbx_document *document, size_t number) {
    document->records.at[number].descendants = (uint32_t)(document->records.count - number - 1);
}

/* Everything below takes a NULL record as one without values or children. */

/* A name in a binary file may hold a zero, which then ends it. */
static inline vxl_word vxl_up_to_zero(vxl_word name) {
    return (vxl_word){name.start, vxl_strnlen(name.start, name.length)};
}

static inline bool vxl_fbx_is(vxl_word word, const char *text) {
    return vxl_words_equal(word, vxl_word_of(text));
}

/* The index of `word` among `count` names, or `count` if it is none of them. */
static inline int vxl_fbx_index_of(vxl_word word, const char *const *names, int count) {
    int index = 0;
    while (index < count && !vxl_fbx_is(word, names[index]))
        index++;
    return index;
}

static inline vxl_word vxl_fbx_name(const vxl_fbx_record *record) {
    return (vxl_word){record->name, record->name_length};
}

/* The child after `child`, the first if that is NULL, or NULL after the last. */
static inline const vxl_fbx_record *vxl_fbx_next(const vxl_fbx_record *parent, const vxl_fbx_record *child) {
    if (!parent)
        return NULL;
    const vxl_fbx_record *next = child ? child + 1 + child->descendants : parent + 1;
    return next <= parent + parent->descendants ? next : NULL;
}

/* The next child of that name after `child`, as vxl_fbx_next() counts. */
static inline const vxl_fbx_record *vxl_fbx_next_named(const vxl_fbx_record *parent,
                                                       const vxl_fbx_record *child, const char *name) {
    const vxl_word wanted = vxl_word_of(name);
    do
        child = vxl_fbx_next(parent, child);
    while (child && !vxl_words_equal(vxl_fbx_name(child), wanted));
    return child;
}

static inline const vxl_fbx_record *vxl_fbx_child(const vxl_fbx_record *parent, const char *name) {
    return vxl_fbx_next_named(parent, NULL, name);
}

static inline vxl_fbx_values vxl_fbx_values_of(const vxl_fbx_document *document,
                                               const vxl_fbx_record *record) {
    return (vxl_fbx_values){document, record ? record->values : NULL, record ? record->values_end : NULL};
}

static inline vxl_fbx_value vxl_fbx_take(vxl_fbx_values *values) {
    if (values->at == values->end)
        return (vxl_fbx_value){.text = {"", 0}};
    return values->document->is_binary ? vxl_fbx_take_binary(values) : vxl_fbx_take_text(values);
}

static inline vxl_fbx_value vxl_fbx_first(const vxl_fbx_document *document, const vxl_fbx_record *record) {
    vxl_fbx_values values = vxl_fbx_values_of(document, record);
    return vxl_fbx_take(&values);
}

/* The first value of the first child of that name. */
static inline vxl_fbx_value vxl_fbx_field(const vxl_fbx_document *document, const vxl_fbx_record *parent,
                                          const char *name) {
    return vxl_fbx_first(document, vxl_fbx_child(parent, name));
}

/* arrays.c. A record's numbers, converted to one type. VXL_FBX_SPARE zeros follow them. */
enum { VXL_FBX_SPARE = 4 };
typedef enum vxl_fbx_element { VXL_FBX_DOUBLES, VXL_FBX_FLOATS, VXL_FBX_INTEGERS } vxl_fbx_element;

typedef struct vxl_fbx_array {
    const vxl_fbx_record *record;
    vxl_fbx_element element;
    vxl_status status;
    bool is_decoded; /* or has failed to be */
    uint32_t count;
    union { /* the caller frees it */
        void *data;
        double *doubles;
        float *floats;
        int32_t *integers;
    };
} vxl_fbx_array;

/* Decodes the array, on any thread. It does nothing the second time, or without a record. */
void vxl_fbx_decode(const vxl_fbx_document *document, vxl_fbx_array *array);
/* Decodes the array if need be, and leaves a message if that failed. */
vxl_status vxl_fbx_read_array(const vxl_fbx_document *document, vxl_fbx_array *array);

typedef struct vxl_fbx_room {
    char *start;
    size_t bytes;
} vxl_fbx_room;

/* Allocates a typed array's memory before it is decoded. Any other array, or a failure, gives no bytes. */
vxl_fbx_room vxl_fbx_allocate_early(const vxl_fbx_document *document, vxl_fbx_array *array);
/* Has the system supply the pages, where it can. Another thread may be writing to them. */
void vxl_fbx_fault_in(vxl_fbx_room room);
