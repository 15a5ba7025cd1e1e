/* .npy files through MPI-IO. Rank 0 deals with the header, and each rank with its own rows.
 *
 * Each opens the file by itself. MPI does not promise that a collective open or write fails on all
 * ranks if it fails on one, and a block is one stretch of the file, which gains little
 * from them. */
#include "mpi/split.h"
#include "support/elements.h"
#include "support/replacement.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum {
    CHUNK_BYTES = 1 << 30
};

/* ---- One rank's access ---- */

typedef struct file {
    const char *path; /* for messages */
    bool writes;
    MPI_File handle;
} file;

static bool file_refuse(collective *c, const file *f, const char *reason)
{
    return collective_refuse(c, LZ_ERROR_FILE, "cannot %s %s: %s", f->writes ? "write" : "read",
                             f->path, reason);
}

static bool file_check(collective *c, const file *f, int code)
{
    char reason[MPI_MAX_ERROR_STRING] = "";
    int length = 0;
    if (code == MPI_SUCCESS)
        return true;
    MPI_Error_string(code, reason, &length);
    return file_refuse(c, f, reason);
}

static bool file_open(collective *c, file *f, const char *name)
{
    int mode = f->writes ? MPI_MODE_WRONLY : MPI_MODE_RDONLY;
    return collective_is_sound(c) &&
           file_check(c, f, MPI_File_open(MPI_COMM_SELF, name, mode, MPI_INFO_NULL, &f->handle));
}

static void file_close(collective *c, file *f)
{
    if (f->writes)
        file_check(c, f, MPI_File_sync(f->handle));
    file_check(c, f, MPI_File_close(&f->handle));
}

static bool file_move(collective *c, const file *f, uint64_t offset, void *data, size_t bytes)
{
    for (size_t done = 0; done < bytes;) {
        int count = bytes - done < CHUNK_BYTES ? (int)(bytes - done) : CHUNK_BYTES, moved = 0;
        MPI_Offset place = (MPI_Offset)offset + (MPI_Offset)done;
        char *part = (char *)data + done;
        MPI_Status status;
        if (!file_check(c, f,
                        f->writes
                            ? MPI_File_write_at(f->handle, place, part, count, MPI_BYTE, &status)
                            : MPI_File_read_at(f->handle, place, part, count, MPI_BYTE, &status)))
            return false;
        MPI_Get_count(&status, MPI_BYTE, &moved);
        if (moved <= 0)
            return file_refuse(c, f, f->writes ? "it takes no more bytes" : "it ends early");
        done += (size_t)moved;
    }
    return true;
}

static bool path_take(collective *c, const char *path)
{
    if (!path)
        return collective_refuse(c, LZ_ERROR_ARGUMENT, "the path is NULL");
    collective_describe(c, ", path %s", path);
    return true;
}

/* ---- Reading ---- */

static bool header_parse(collective *c, const file *f, uint64_t file_bytes, lz_npy_header *header)
{
    for (uint64_t count = LZ_NPY_HEADER_BYTES;; count = header->data_offset) {
        count = count < file_bytes ? count : file_bytes;
        void *bytes = collective_allocate(c, count, 1);
        bool read = bytes && file_move(c, f, 0, bytes, count);
        bool parsed = read && lz_npy_parse_header(bytes, count, header) == LZ_OK;
        free(bytes);
        if (!read || parsed)
            return parsed;
        if (header->data_offset <= count || count == file_bytes)
            return file_refuse(c, f, lz_last_error());
    }
}

static void header_read(collective *c, const char *path, lz_npy_header *header)
{
    file f = {.path = path};
    struct stat facts;
    if (stat(path, &facts) != 0)
        file_refuse(c, &f, strerror(errno));
    else if (!S_ISREG(facts.st_mode))
        file_refuse(c, &f, "it is not a regular file");
    if (!file_open(c, &f, path))
        return;
    uint64_t file_bytes = (uint64_t)facts.st_size;
    if (header_parse(c, &f, file_bytes, header)) {
        if (header->data_bytes > file_bytes - header->data_offset)
            file_refuse(c, &f, "it is shorter than its header says");
        else if (header->shape.rank == 0)
            collective_refuse(c, LZ_ERROR_SHAPE, "the array in %s has no axis to split", path);
    }
    file_close(c, &f);
}

/* The call's first agreement, which brings every rank the header. */
static bool header_share(collective *c, const char *path, lz_npy_header *header)
{
    memset(header, 0, sizeof *header);
    header->size = sizeof *header;
    if (collective_is_sound(c) && path_take(c, path) && c->team->shown.rank == 0)
        header_read(c, path, header);
    if (!collective_exchange(c, header, sizeof *header))
        return false;
    memcpy(header, collective_payload(c, 0), sizeof *header);
    return true;
}

lz_mpi_split *lz_mpi_split_npy_at(lz_site site, lz_mpi *mpi, const char *path)
{
    collective c[1];
    lz_npy_header header;
    team_split *made = collective_begin(c, site, "mpi_split_npy", mpi) ? split_allocate(c) : NULL;
    if (header_share(c, path, &header) && made)
        split_share_evenly(made, header.shape.extents[0]);
    return split_finish(c, made);
}

/* In a column-major file the block has a stretch in each column. */
static void stretches_read(collective *c, const lz_mpi_split *split, const char *path,
                           const lz_npy_header *header, unsigned char *elements)
{
    size_t row_bytes = row_bytes_of(header->dtype, header->shape), count = (size_t)split->count;
    size_t unit = header->column_major ? lz_dtype_size(header->dtype) : row_bytes;
    file f = {.path = path};
    if (count * row_bytes == 0 || !file_open(c, &f, path))
        return;
    for (size_t k = 0; k < row_bytes / unit && collective_is_sound(c); k++) {
        uint64_t skipped = (k * (uint64_t)split->rows + (uint64_t)split->first) * unit;
        file_move(c, &f, header->data_offset + skipped, elements + k * count * unit, count * unit);
    }
    file_close(c, &f);
    if (header->swapped)
        numbers_swap(elements, count * row_bytes, lz_dtype_size(dtype_real(header->dtype)));
}

static lz_array block_read(collective *c, const lz_mpi_split *split, const char *path,
                           const lz_npy_header *header)
{
    lz_shape shape = shape_with_rows(header->shape, split->count), stored = shape;
    for (int axis = 0; header->column_major && axis < shape.rank; axis++)
        stored.extents[axis] = shape.extents[shape.rank - 1 - axis];
    void *elements =
        collective_allocate(c, (size_t)split->count, row_bytes_of(header->dtype, shape));
    if (!elements)
        return (lz_array){0};
    stretches_read(c, split, path, header, elements);
    lz_array block = lz_from_host(c->context, header->dtype, stored, elements);
    free(elements);
    return header->column_major ? lz_transpose(block) : block;
}

lz_array lz_mpi_npy_load_at(lz_site site, const lz_mpi_split *split, const char *path)
{
    collective c[1];
    lz_npy_header header;
    lz_array block = {0};
    collective_begin_giving(c, site, "mpi_npy_load", split);
    if (!header_share(c, path, &header))
        return collective_finish(c, block);
    if (header.shape.extents[0] != split->rows) {
        collective_refuse(c, LZ_ERROR_SHAPE, "%s has shape %s, but the split has %" PRId64 " rows",
                          path, shape_spell(header.shape).text, split->rows);
        return collective_finish(c, block);
    }
    block = block_read(c, split, path, &header);
    collective_check_array(c, block);
    collective_confirm(c);
    return collective_finish(c, block);
}

/* ---- Writing ---- */

/* Rank 0 starts the new file with the header. The others find it by its stamp. */
typedef struct saving {
    file f;
    replacement r;
    char header[LZ_NPY_HEADER_BYTES];
    size_t header_bytes;
} saving;

static bool saving_check(collective *c, const saving *s, bool succeeded)
{
    return succeeded || file_refuse(c, &s->f, strerror(errno));
}

static bool saving_start(collective *c, saving *s, const lz_mpi_split *split, lz_array block)
{
    if (!collective_take_block(c, split, block) || !path_take(c, s->f.path) ||
        !saving_check(c, s, replacement_begin(&s->r, s->f.path)))
        return false;
    if (s->r.direct)
        return file_refuse(c, &s->f, "it is not a regular file");
    s->header_bytes =
        lz_npy_format_header(lz_dtype_of(block), shape_with_rows(lz_extents(block), split->rows),
                             s->header, sizeof s->header);
    return s->header_bytes > 0 || collective_check(c, lz_last_status());
}

static void rows_write(collective *c, saving *s, const lz_mpi_split *split, lz_array block,
                       void *elements)
{
    size_t row_bytes = row_bytes_of(lz_dtype_of(block), lz_extents(block));
    char *name = temporary_name(s->r.target, *(const uint64_t *)collective_payload(c, 0));
    if (saving_check(c, s, name != NULL) && file_open(c, &s->f, name)) {
        file_move(c, &s->f, s->header_bytes + (size_t)split->first * row_bytes, elements,
                  (size_t)split->count * row_bytes);
        file_close(c, &s->f);
    }
    free(name);
}

lz_status lz_mpi_npy_save_at(lz_site site, const lz_mpi_split *split, lz_array block,
                             const char *path)
{
    collective c[1];
    saving s = {.f = {.path = path, .writes = true}};
    bool started =
        collective_begin_split(c, site, "mpi_npy_save", split) && saving_start(c, &s, split, block);
    void *elements = started ? block_download(c, block) : NULL;
    bool leads = elements && split->mpi->rank == 0;
    if (leads)
        saving_check(c, &s, replacement_fill_bytes(&s.r, s.header, s.header_bytes));
    if (collective_exchange(c, &s.r.stamp, sizeof s.r.stamp) && lz_size(block) > 0)
        rows_write(c, &s, split, block, elements);
    free(elements);
    collective_confirm(c);
    if (leads && collective_is_sound(c))
        saving_check(c, &s, replacement_commit(&s.r));
    replacement_end(&s.r);
    collective_confirm(c);
    return collective_end(c);
}
