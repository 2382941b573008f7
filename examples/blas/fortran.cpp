// The routines under their Fortran names.
#include <algorithm>
#include <cctype>
#include <string_view>

#include "route.hpp"

namespace tileblas {
namespace {

// Which of the letters it is.
int choice(const char* letter, std::string_view letters) {
  const std::size_t found = letters.find(static_cast<char>(*letter & ~0x20));
  return found == std::string_view::npos ? unknown : static_cast<int>(found);
}

void check_and_run(Call call, const void* alpha, const void* beta) {
  if (const Index position = first_bad_argument(call, false); position != 0) {
    std::string name = call.name();
    std::ranges::transform(name, name.begin(), [](char letter) { return std::toupper(letter); });
    name.resize(6, ' ');
    return xerbla_(name.c_str(), &position, name.size());
  }
  read_scalars(call, alpha, beta);
  run(call);
}

}  // namespace
}  // namespace tileblas

using namespace tileblas;
using Letter = const char*;
using Integer = const Index*;

#define MATRIX(x) const void *x, Integer ld##x
#define MATRICES matrix_at(a, *lda), matrix_at(b, *ldb), matrix_at(c, *ldc)

#define GEMM(name, type)                                                                                    \
  TILEBLAS_DEFINE(name, Letter trans_a, Letter trans_b, Integer m, Integer n, Integer k, const void* alpha, \
                  MATRIX(a), MATRIX(b), const void* beta, MATRIX(c)) {                                      \
    check_and_run(                                                                                          \
        {gemm, type, 0, 0, choice(trans_a, "NTC"), choice(trans_b, "NTC"), 0, *m, *n, *k, 0, 0, MATRICES},  \
        alpha, beta);                                                                                       \
  }
#define GEMMT(name, type)                                                                                  \
  TILEBLAS_DEFINE(name, Letter uplo, Letter trans_a, Letter trans_b, Integer n, Integer k,                 \
                  const void* alpha, MATRIX(a), MATRIX(b), const void* beta, MATRIX(c)) {                  \
    check_and_run({TSM_GEMMT, type, 0, choice(uplo, "LU"), choice(trans_a, "NTC"), choice(trans_b, "NTC"), \
                   0, 0, *n, *k, 0, 0, MATRICES},                                                          \
                  alpha, beta);                                                                            \
  }
#define RANK_K(name, routine, type)                                                                    \
  TILEBLAS_DEFINE(name, Letter uplo, Letter trans, Integer n, Integer k, const void* alpha, MATRIX(a), \
                  const void* beta, MATRIX(c)) {                                                       \
    check_and_run({routine,                                                                            \
                   type,                                                                               \
                   0,                                                                                  \
                   choice(uplo, "LU"),                                                                 \
                   choice(trans, "NTC"),                                                               \
                   0,                                                                                  \
                   0,                                                                                  \
                   0,                                                                                  \
                   *n,                                                                                 \
                   *k,                                                                                 \
                   0,                                                                                  \
                   0,                                                                                  \
                   matrix_at(a, *lda),                                                                 \
                   {},                                                                                 \
                   matrix_at(c, *ldc)},                                                                \
                  alpha, beta);                                                                        \
  }
#define RANK_2K(name, routine, type)                                                                   \
  TILEBLAS_DEFINE(name, Letter uplo, Letter trans, Integer n, Integer k, const void* alpha, MATRIX(a), \
                  MATRIX(b), const void* beta, MATRIX(c)) {                                            \
    check_and_run(                                                                                     \
        {routine, type, 0, choice(uplo, "LU"), choice(trans, "NTC"), 0, 0, 0, *n, *k, 0, 0, MATRICES}, \
        alpha, beta);                                                                                  \
  }
#define SYMMETRIC(name, routine, type)                                                                      \
  TILEBLAS_DEFINE(name, Letter side, Letter uplo, Integer m, Integer n, const void* alpha, MATRIX(a),       \
                  MATRIX(b), const void* beta, MATRIX(c)) {                                                 \
    check_and_run(                                                                                          \
        {routine, type, choice(side, "LR"), choice(uplo, "LU"), 0, 0, 0, *m, *n, 0, 0, 0, MATRICES}, alpha, \
        beta);                                                                                              \
  }
#define TRIANGULAR(name, routine, type)                                                                \
  TILEBLAS_DEFINE(name, Letter side, Letter uplo, Letter trans, Letter diagonal, Integer m, Integer n, \
                  const void* alpha, MATRIX(a), MATRIX(c)) {                                           \
    check_and_run({routine,                                                                            \
                   type,                                                                               \
                   choice(side, "LR"),                                                                 \
                   choice(uplo, "LU"),                                                                 \
                   choice(trans, "NTC"),                                                               \
                   0,                                                                                  \
                   choice(diagonal, "NU"),                                                             \
                   *m,                                                                                 \
                   *n,                                                                                 \
                   0,                                                                                  \
                   0,                                                                                  \
                   0,                                                                                  \
                   matrix_at(a, *lda),                                                                 \
                   {},                                                                                 \
                   matrix_at(c, *ldc)},                                                                \
                  alpha, nullptr);                                                                     \
  }

// The reference BLAS calls gemmt gemmtr.
#define OF_ANY_TYPE(letter, type)           \
  GEMM(letter##gemm_, type)                 \
  GEMMT(letter##gemmt_, type)               \
  GEMMT(letter##gemmtr_, type)              \
  RANK_K(letter##syrk_, TSM_SYRK, type)     \
  RANK_2K(letter##syr2k_, TSM_SYR2K, type)  \
  SYMMETRIC(letter##symm_, TSM_SYMM, type)  \
  TRIANGULAR(letter##trmm_, TSM_TRMM, type) \
  TRIANGULAR(letter##trsm_, TSM_TRSM, type)
#define OF_COMPLEX_TYPE(letter, type)      \
  OF_ANY_TYPE(letter, type)                \
  RANK_K(letter##herk_, TSM_HERK, type)    \
  RANK_2K(letter##her2k_, TSM_HER2K, type) \
  SYMMETRIC(letter##hemm_, TSM_HEMM, type)

OF_ANY_TYPE(s, TSM_F32)
OF_ANY_TYPE(d, TSM_F64)
OF_COMPLEX_TYPE(c, TSM_C32)
OF_COMPLEX_TYPE(z, TSM_C64)
