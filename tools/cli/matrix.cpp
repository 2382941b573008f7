// `tilesmith matrix`: reads Matrix Market files, works on them with the csr kernels, and describes the
// result.
#include <fmt/core.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "runtime/csr/operations.hpp"
#include "tools/cli/workload.hpp"
#include "tools/harness/csr_reference.hpp"
#include "tools/harness/sweep.hpp"
#include "tools/matrix/device_matrix.hpp"
#include "tools/matrix/matrix_market.hpp"

namespace tilesmith {
namespace {

using csr::Format;

// CSR takes memory for every row, so a size line alone must not be able to claim very many.
constexpr i64 free_rows = 1 << 24;
constexpr i64 rows_for_each_entry = 64;

MarketFile read_with_notes(const fs::path& file) {
  Notes notes;
  MarketFile matrix = read_matrix_market(file, notes);
  for (const std::string& line : notes.lines()) print_note(line);
  return matrix;
}

int index_bits_for(const Entries& matrix, int asked) {
  return std::max({matrix.rows, matrix.columns, matrix.size()}) > INT32_MAX ? 64 : asked;
}

// The user's library, or one that is built for the occasion.
class Kernels {
 public:
  Kernels(const MatrixOptions& options, csr::Operation operation, int index_bits) {
    const DeviceInfo device = choose_device(options.device);
    if (options.library.empty()) {
      const Target target = choose_target("", device);
      LibraryPlan plan(target);
      plan.add_solution(CsrCase{{}, {operation, DataType::f64, index_bits}, {}});
      write_library(build_with_progress(plan, Templates(), target, {.sources_only = device.is_emulator()}),
                    folder_.path());
    }
    library_.emplace(options.library.empty() ? folder_.path() : options.library, open_device(device.id));
  }

  Library& library() { return *library_; }

  DeviceMatrix converted(const Entries& entries, Format format, int index_bits, std::uint32_t flags) {
    const DeviceMatrix::Layout layout{Format::coo, entries.parts == 2 ? DataType::c64 : DataType::f64,
                                      index_bits};
    const bool transposes = (flags & TSM_TRANSPOSE) != 0;
    const DeviceMatrix from(library_->device(), layout, entries);
    DeviceMatrix to(library_->device(), layout.as(format), transposes ? entries.columns : entries.rows,
                    transposes ? entries.rows : entries.columns, entries.size());
    csr::Plan plan(*library_);
    csr::convert(plan, from.get(), to.get(), flags, nullptr);
    return to;
  }

 private:
  TemporaryFolder folder_;
  std::optional<Library> library_;
};

// The real parts, and then the imaginary ones if there are any.
std::vector<DeviceMatrix> parts_as_csr(Kernels& kernels, const Entries& matrix, int index_bits,
                                       bool transposes) {
  std::vector<DeviceMatrix> parts;
  Entries part{matrix.rows, matrix.columns, 1, matrix.row, matrix.column, std::vector<double>(matrix.size())};
  for (int which = 0; which < matrix.parts; ++which) {
    for (i64 at = 0; at < matrix.size(); ++at) part.values[at] = matrix.values[at * matrix.parts + which];
    parts.push_back(kernels.converted(part, Format::csr, index_bits, transposes ? TSM_TRANSPOSE : 0));
  }
  return parts;
}

// A complex product is up to four real ones of one pattern.
Entries multiplied(Library& library, const std::vector<DeviceMatrix>& a, const std::vector<DeviceMatrix>& b,
                   int index_bits) {
  csr::Plan plan(library);
  DeviceMatrix c(library.device(), {Format::csr, DataType::f64, index_bits}, a[0].get()->rows,
                 b[0].get()->columns, 0);
  csr::spgemm_symbolic(plan, a[0].get(), b[0].get(), c.get(), nullptr);
  c.make_room(c.get()->nnz);
  const auto real_product = [&](std::size_t left, std::size_t right) {
    csr::spgemm_numeric(plan, a[left].get(), b[right].get(), c.get(), nullptr);
    return c.download();
  };
  Entries product = real_product(0, 0);
  if (a.size() * b.size() == 1) return product;
  const std::vector<double> first = std::exchange(product.values, std::vector<double>(2 * product.size()));
  product.parts = 2;
  for (std::size_t term = 0; term < a.size() * b.size(); ++term) {
    const std::size_t imaginary_factors = term / b.size() + term % b.size();
    const std::vector<double> values =
        term == 0 ? first : real_product(term / b.size(), term % b.size()).values;
    for (i64 at = 0; at < product.size(); ++at)
      product.values[2 * at + imaginary_factors % 2] += imaginary_factors == 2 ? -values[at] : values[at];
  }
  return product;
}

void describe(const Banner& banner, const Entries& matrix, bool as_json) {
  std::array<long double, 3> sums{};
  i64 zeros = 0;
  i64 used_rows = 0;
  i64 longest = 0;
  for (i64 at = 0, row_start = 0; at < matrix.size(); ++at) {
    const double magnitude = std::hypot(matrix.real(at), matrix.imaginary(at));
    sums = {sums[0] + matrix.real(at), sums[1] + matrix.imaginary(at), sums[2] + magnitude};
    zeros += magnitude == 0 ? 1 : 0;
    if (matrix.row[at] != matrix.row[row_start]) row_start = at;
    used_rows += at == row_start ? 1 : 0;
    longest = std::max(longest, at - row_start + 1);
  }
  const nlohmann::ordered_json facts = {{"format", banner.format()},
                                        {"field", name_of(banner.field)},
                                        {"symmetry", name_of(banner.symmetry)},
                                        {"rows", matrix.rows},
                                        {"cols", matrix.columns},
                                        {"nnz", matrix.size()},
                                        {"explicit_zeros", zeros},
                                        {"empty_rows", matrix.rows - used_rows},
                                        {"max_row_nnz", longest},
                                        {"sum", static_cast<double>(sums[0])},
                                        {"sum_imag", static_cast<double>(sums[1])},
                                        {"sum_abs", static_cast<double>(sums[2])}};
  if (as_json) return fmt::print("{}\n", facts.dump(1));
  for (const auto& fact : facts.items()) {
    const auto& value = fact.value();
    fmt::print("{:<15} {}\n", fact.key(),
               value.is_string()         ? value.get<std::string>()
               : value.is_number_float() ? fmt::format("{}", value.get<double>())
                                         : value.dump());
  }
}

void require_safe_output(const MatrixOptions& options) {
  if (options.output.empty()) return;
  require_writable(options.output);
  require_no_input(options.output, {options.first, options.second});
}

int finish(const MatrixOptions& options, Banner banner, const Entries& matrix) {
  if (!options.format.empty()) banner.is_array = options.format == "array";
  if (options.general) banner.symmetry = Banner::Symmetry::general;
  if (!options.output.empty()) write_matrix_market(options.output, banner, matrix);
  describe(banner, matrix, options.json);
  return exit_success;
}

}  // namespace

int convert_matrix(const MatrixOptions& options) {
  require_safe_output(options);
  const MarketFile file = read_with_notes(options.first);
  const int index_bits = index_bits_for(file.entries, options.index_bits);
  Kernels kernels(options, csr::Operation::convert, index_bits);
  const std::uint32_t flags =
      (options.transpose ? TSM_TRANSPOSE : 0) | (options.drop_zeros ? TSM_DROP_ZEROS : 0);
  return finish(options, file.banner,
                kernels.converted(file.entries, Format::coo, index_bits, flags).download());
}

// Compiling or emulating the sort would take far longer than reading the file.
int describe_matrix(const MatrixOptions& options) {
  if (options.device != "auto" || !options.library.empty()) return convert_matrix(options);
  const MarketFile file = read_with_notes(options.first);
  return finish(options, file.banner, canonical(file.entries, false, false).entries);
}

int multiply_matrices(const MatrixOptions& options) {
  require_safe_output(options);
  const fs::path second = options.second.empty() ? options.first : options.second;
  const MarketFile a = read_with_notes(options.first);
  const MarketFile b = second == options.first ? a : read_with_notes(second);
  const bool transposes =
      options.transpose || (options.second.empty() && a.entries.rows != a.entries.columns);
  const i64 b_rows = transposes ? b.entries.columns : b.entries.rows;
  if (a.entries.columns != b_rows) {
    throw InputError({second}, fmt::format("{} {} rows, but {} has {} columns",
                                           transposes ? "its transpose has" : "it has", b_rows,
                                           options.first.string(), a.entries.columns));
  }
  for (const auto& [file, rows, count] :
       {std::tuple{options.first, a.entries.rows, a.entries.size()}, {second, b_rows, b.entries.size()}}) {
    if (rows > free_rows + rows_for_each_entry * count)
      throw InputError(
          {file},
          fmt::format("{} rows for {} entries are over the limit of 2^24 rows and {} more for each entry",
                      rows, count, rows_for_each_entry));
  }
  const int index_bits = index_bits_for(b.entries, index_bits_for(a.entries, options.index_bits));
  Kernels kernels(options, csr::Operation::spgemm, index_bits);
  const Entries product = multiplied(kernels.library(), parts_as_csr(kernels, a.entries, index_bits, false),
                                     parts_as_csr(kernels, b.entries, index_bits, transposes), index_bits);
  const bool is_real = a.banner.field == Banner::Field::real || b.banner.field == Banner::Field::real;
  return finish(options,
                {.field = product.parts == 2 ? Banner::Field::complex
                          : is_real          ? Banner::Field::real
                                             : Banner::Field::integer},
                product);
}

}  // namespace tilesmith
