#include "host.hpp"

#include <dlfcn.h>
#include <link.h>

#include <array>
#include <atomic>
#include <cstdlib>
#include <vector>

#include "parts.hpp"

namespace tileblas {
namespace {

// Null if the library is not there, or the function that it finds is our own.
void* function_in(const std::string& library, int mode, const std::string& symbol) {
  void* const handle = dlopen(library.c_str(), RTLD_LAZY | mode);
  void* const function = handle != nullptr ? dlsym(handle, symbol.c_str()) : nullptr;
  Dl_info own{};
  Dl_info found{};
  dladdr(reinterpret_cast<void*>(&function_in), &own);
  if (function != nullptr && dladdr(function, &found) != 0 && found.dli_fbase != own.dli_fbase)
    return function;
  if (handle != nullptr) dlclose(handle);
  return nullptr;
}

std::vector<std::string> loaded_libraries() {
  std::vector<std::string> names;
  dl_iterate_phdr(
      [](dl_phdr_info* object, std::size_t /*size*/, void* list) {
        if (*object->dlpi_name != '\0')
          static_cast<std::vector<std::string>*>(list)->emplace_back(object->dlpi_name);
        return 0;
      },
      &names);
  return names;
}

void* find(const std::string& routine) {
  const std::string symbol = TILEBLAS_PREFIX + routine + "_" + TILEBLAS_SUFFIX;
  if (const char* const named = secure_getenv("TILEBLAS_HOST")) {
    if (dlopen(named, RTLD_LAZY) == nullptr) fail(std::string("TILEBLAS_HOST: ") + dlerror());
    return function_in(named, 0, symbol);
  }
  if (void* const next = dlsym(RTLD_NEXT, symbol.c_str())) return next;
  // Python loads its modules' libraries privately.
  for (const std::string& library : loaded_libraries()) {
    if (void* const function = function_in(library, RTLD_NOLOAD, symbol)) return function;
  }
  return function_in(sizeof(Index) == 4 ? "libblas.so.3" : "libblas64.so.3", 0, symbol);
}

void* function_for(const Call& call) {
  struct Slot {
    std::atomic<bool> is_known;
    std::atomic<void*> function;
  };
  static std::array<std::array<Slot, TSM_C64 + 1>, TSM_TRSM + 1> slots;
  Slot& slot = slots[call.routine][call.type];
  if (!slot.is_known) {
    slot.function = find(call.name());
    slot.is_known = true;
  }
  return slot.function;
}

template <class... Arguments>
void invoke(void* function, Arguments... arguments) {
  reinterpret_cast<void (*)(Arguments...)>(function)(arguments...);
}

// Few hosts have gemmt. It is the product of each column's own rows.
void run_by_columns(const Call& call) {
  Call whole = call;
  std::tie(whole.routine, whole.m) = std::pair(gemm, call.n);
  for (Size column = 0; column < call.n; ++column) {
    const Range rows = call.triangle == TSM_LOWER ? Range{column, call.n - column} : Range{0, column + 1};
    run_on_host(block_of(whole, rows, {column, 1}));
  }
}

}  // namespace

bool host_has(const Call& call) {
  return function_for(call) != nullptr ||
         (call.routine == TSM_GEMMT && function_for({gemm, call.type}) != nullptr);
}

void run_on_host(const Call& call) {  // NOLINT(misc-no-recursion)
  void* const function = function_for(call);
  if (function == nullptr) return run_by_columns(call);

  // A real scalar is the first part of a complex one.
  const std::array<std::complex<float>, 2> singles{std::complex<float>(call.alpha),
                                                   std::complex<float>(call.beta)};
  const void* const alpha = call.is_double() ? static_cast<const void*>(&call.alpha) : singles.data();
  const void* const beta = call.is_double() ? static_cast<const void*>(&call.beta) : &singles[1];
  const auto [m, n, k, lda, ldb, ldc] = std::tuple<Index, Index, Index, Index, Index, Index>(
      call.m, call.n, call.k, call.a.ld, call.b.ld, call.c.ld);
  const char* const side = &"LR"[call.side];
  const char* const uplo = &"LU"[call.triangle];
  const char* const trans_a = &"NTC"[call.trans_a];
  const char* const trans_b = &"NTC"[call.trans_b];
  char* const a = call.a.data;
  char* const b = call.b.data;
  char* const c = call.c.data;
  constexpr std::size_t one = 1;  // Fortran passes the length of each text last
  if (call.routine == gemm) {
    invoke(function, trans_a, trans_b, &m, &n, &k, alpha, a, &lda, b, &ldb, beta, c, &ldc, one, one);
  } else if (call.routine == TSM_GEMMT) {
    invoke(function, uplo, trans_a, trans_b, &n, &k, alpha, a, &lda, b, &ldb, beta, c, &ldc, one, one, one);
  } else if (call.is_triangular()) {
    invoke(function, side, uplo, trans_a, &"NU"[call.unit], &m, &n, alpha, a, &lda, c, &ldc, one, one, one,
           one);
  } else if (call.has_side()) {
    invoke(function, side, uplo, &m, &n, alpha, a, &lda, b, &ldb, beta, c, &ldc, one, one);
  } else if (call.has_b()) {
    invoke(function, uplo, trans_a, &n, &k, alpha, a, &lda, b, &ldb, beta, c, &ldc, one, one);
  } else {
    invoke(function, uplo, trans_a, &n, &k, alpha, a, &lda, beta, c, &ldc, one, one);
  }
}

}  // namespace tileblas
