#include "generator/tensile/tensile_sizes.hpp"

namespace tilesmith {
namespace {

// Tensile's indices, in order: the sizes, then the leading dimensions of D, C, A and B.
class Indices {
 public:
  explicit Indices(bool batched)
      : sizes_(batched ? std::vector{&Shape::m, &Shape::n, &Shape::batch, &Shape::k}
                       : std::vector{&Shape::m, &Shape::n, &Shape::k}) {}

  int size_count() const { return static_cast<int>(sizes_.size()); }
  int count() const { return size_count() + 4; }
  i64 size(const Problem& problem, int index) const { return problem.shape.*sizes_[index]; }

  void set(Problem& problem, int index, i64 value) const {
    if (index < size_count()) {
      problem.shape.*sizes_[index] = value;
      return;
    }
    const std::array storages{&problem.d, &problem.c, &problem.a, &problem.b};
    const std::array matrices{problem.matrix_d(), problem.matrix_c(), problem.matrix_a(), problem.matrix_b()};
    // A leading dimension that is too small means packed.
    if (value > matrices[index - size_count()].inner) storages[index - size_count()]->ld = value;
  }

  i64 least(int index) const { return index < size_count() ? 0 : -1; }
  i64 read(const Node& number, int index) const { return number.as(integers(least(index), largest_size)); }

 private:
  std::vector<i64 Shape::*> sizes_;
};

void read_exact_list(const Node& exact, const Indices& indices, Grid<Problem>& grid) {
  const std::vector<Node> numbers = exact.items();
  if (std::ssize(numbers) != indices.size_count() && std::ssize(numbers) != indices.count()) {
    exact.fail(fmt::format("expected {} sizes, or those and 4 leading dimensions; found {} numbers",
                           indices.size_count(), numbers.size()));
  }
  for (int index = 0; index < std::ssize(numbers); ++index) {
    grid.fix([=, value = indices.read(numbers[index], index)](Problem& p) { indices.set(p, index, value); });
  }
}

void read_strides(const Node& entry, Storage Problem::*storage, Grid<Problem>& grid) {
  std::vector<i64> strides;
  for (const Node& number : entry.items()) strides.push_back(number.as(integers<i64>(-1, largest_size)));
  if (strides.size() > 3) entry.fail("expected at most 3 strides");
  strides.resize(3, -1);
  if (strides[0] != -1 && strides[0] != 1)
    throw NotYetSupported(entry.place(), "a first stride other than 1");
  grid.fix([=](Problem& problem) {
    if (strides[1] != -1) (problem.*storage).ld = strides[1];
    if (strides[2] != -1) (problem.*storage).stride = strides[2];
  });
}

void read_exact(const Node& exact, const Indices& indices, Grid<Problem>& grid) {
  if (!exact.is_map()) return read_exact_list(exact, indices, grid);
  const std::vector<std::string> known{"stridesA", "stridesB", "stridesC", "stridesD", "sizes", "count"};
  const std::array storages{&Problem::a, &Problem::b, &Problem::c, &Problem::d};
  for (const Node& entry : exact.entries()) {
    const auto which =
        std::ranges::find_if(known, [&](const auto& name) { return entry.key_is(name); }) - known.begin();
    if (which == std::ssize(known)) entry.fail_unknown_key(known);
    if (which < std::ssize(storages)) read_strides(entry, storages[which], grid);
    if (entry.key_is("sizes")) read_exact_list(entry, indices, grid);
  }
  if (!exact.find("sizes")) exact.fail("sizes is missing");
}

void read_range(const Node& range, const Indices& indices, Grid<Problem>& grid) {
  const std::vector<Node> entries = range.choices();
  if (std::ssize(entries) > indices.count())
    range.fail(fmt::format("expected at most {} entries", indices.count()));
  for (int index = 0; index < std::max<int>(std::ssize(entries), indices.size_count()); ++index) {
    Grid<Problem>::Axis axis;
    if (index < std::ssize(entries) && entries[index].is_list()) {
      for (const i64 value : range_values(entries[index], indices.least(index))) {
        axis.emplace_back([=](Problem& problem) { indices.set(problem, index, value); });
      }
    } else {
      // A bare number, or none, refers to an earlier size.
      if (index == 0) entries[0].fail("the first entry must be a list, such as [64]");
      const int last_size = std::min(index, indices.size_count()) - 1;
      const int source = index < std::ssize(entries) ? entries[index].as(integers(0, last_size)) : 0;
      axis.emplace_back(
          [=](Problem& problem) { indices.set(problem, index, indices.size(problem, source)); });
    }
    grid.add(std::move(axis));
    if (grid.size() > most_cases) return;  // add_block refuses it
  }
}

}  // namespace

std::vector<i64> range_values(const Node& range, i64 least) {
  std::vector<i64> numbers;
  for (const Node& number : range.choices()) numbers.push_back(number.as(integers(least, largest_size)));
  if (numbers.size() == 1) return numbers;
  if (numbers.size() > 4) range.fail("a range has 1 to 4 numbers");
  i64 step = numbers[numbers.size() == 2 ? 0 : 1];
  const i64 growth = numbers.size() == 4 ? numbers[2] : 0;
  if (step <= 0 || growth < 0) range.fail("the step must be positive");
  if (numbers.back() < numbers.front()) range.fail("the range ends before it starts");
  std::vector<i64> values;
  for (i64 value = numbers.front(); value <= numbers.back(); value += step, step += growth) {
    if (static_cast<double>(values.size()) >= most_cases) {
      range.fail(fmt::format("the range passes the limit of {:.0f} cases", most_cases));
    }
    values.push_back(value);
  }
  return values;
}

Problem read_exact_size(const Node& exact, bool batched, const Problem& problem) {
  Grid<Problem> grid;
  read_exact_list(exact, Indices(batched), grid);
  return grid.expand(problem).front();
}

std::vector<SizeEntry> read_tensile_sizes(const Node& sizes, bool batched, const Grid<Problem>& common) {
  const Indices indices(batched);
  std::vector<SizeEntry> entries;
  double problems = 0;
  for (const Node& item : sizes.choices()) {
    for (const Node& size : item.entries()) {
      if (size.key_is("MinStride")) continue;  // it only enlarges the buffers of Tensile's client
      if (!size.key_is("Exact") && !size.key_is("Range"))
        size.fail_unknown_key({"Exact", "Range", "MinStride"});
      SizeEntry& entry = entries.emplace_back(SizeEntry{size.place(), common});
      (size.key_is("Exact") ? read_exact : read_range)(size, indices, entry.grid);
      problems += entry.grid.size();
      if (problems > most_cases) return entries;
    }
  }
  if (entries.empty()) sizes.fail("there is no Exact or Range");
  return entries;
}

}  // namespace tilesmith
