/* LAPACKE's functions for one of its four types. Only the forms that take a workspace and columns
 * are used, since they neither allocate nor print. Every number of that type is behind a pointer,
 * so one prototype serves all four. */
#ifndef TOOLBOX_LINALG_LAPACK_H
#define TOOLBOX_LINALG_LAPACK_H

#include <lazuli/types.h>

enum {
    BY_COLUMNS = 102,
    ASK_WORKSPACE = -1
};

typedef int lapack_symmetric(int layout, char triangle, int n, int sides, void *a, int lda,
                             int *pivots, void *b, int ldb, void *work, int room);

typedef struct lapack {
    int (*getrf)(int layout, int m, int n, void *a, int lda, int *pivots);
    int (*getrs)(int layout, char transpose, int n, int sides, const void *a, int lda,
                 const int *pivots, void *b, int ldb);
    int (*trtrs)(int layout, char triangle, char transpose, char diagonal, int n, int sides,
                 const void *a, int lda, void *b, int ldb);
    int (*posv)(int layout, char triangle, int n, int sides, void *a, int lda, void *b, int ldb);
    int (*gtsv)(int layout, int n, int sides, void *below, void *on, void *above, void *b, int ldb);
    lapack_symmetric *sysv, *hesv;
    int (*potrf)(int layout, char triangle, int n, void *a, int lda);
    int (*geqrf)(int layout, int m, int n, void *a, int lda, void *tau, void *work, int room);
    int (*ungqr)(int layout, int m, int n, int k, void *a, int lda, const void *tau, void *work,
                 int room);
    union {
        int (*real)(int layout, char job, int m, int n, void *a, int lda, void *s, void *u, int ldu,
                    void *vh, int ldvh, void *work, int room, int *integers);
        int (*paired)(int layout, char job, int m, int n, void *a, int lda, void *s, void *u,
                      int ldu, void *vh, int ldvh, void *work, int room, void *reals,
                      int *integers);
    } gesdd;
    union {
        int (*real)(int layout, char job, char triangle, int n, void *a, int lda, void *values,
                    void *work, int room, int *integers, int integer_room);
        int (*paired)(int layout, char job, char triangle, int n, void *a, int lda, void *values,
                      void *work, int room, void *reals, int real_room, int *integers,
                      int integer_room);
    } heevd;
    union {
        int (*real)(int layout, char left_job, char right_job, int n, void *a, int lda, void *reals,
                    void *imaginaries, void *left, int ldl, void *right, int ldr, void *work,
                    int room);
        int (*paired)(int layout, char left_job, char right_job, int n, void *a, int lda,
                      void *values, void *left, int ldl, void *right, int ldr, void *work, int room,
                      void *reals);
    } geev;
} lapack;

/* NULL without the library, or for any other type. */
const lapack *lapack_for(lz_dtype dtype);

#define LAPACK_ADVICE                                                                       \
    "this needs LAPACKE, which was not found: install liblapacke (Debian, Ubuntu), lapack " \
    "(Fedora) or lapacke (Arch), or set LAZULI_LAPACKE to its path"

#endif
