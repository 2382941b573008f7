#include "runtime/library/stack.hpp"

#include <algorithm>

#include "runtime/model/error.hpp"

namespace tilesmith {
namespace {

const Target& known_target(const Store& store, const std::string& name) {
  if (const Target* const target = target_named(name)) return *target;
  throw Error(TSM_BAD_LIBRARY,
              store.name() + " was generated for " + name + ", which needs a newer tilesmith");
}

std::string target_for(const Store& store, const Targets& names, const std::string& architecture) {
  if (architecture.empty()) return names.front();
  const Architecture gpu = Architecture::named(architecture);
  std::vector<Target> known;
  std::string all;
  for (const std::string& name : names) {
    if (const Target* const target = target_named(name)) known.push_back(*target);
    all += (all.empty() ? "" : ", ") + name;
  }
  if (const Target* const best = best_target(gpu, known)) return best->name;
  const auto own = std::ranges::find(names, gpu, Architecture::named);
  if (own != names.end()) return known_target(store, *own).name;
  throw Error(TSM_BAD_LIBRARY,
              store.name() + " was generated for " + all + ", but is needed for " + architecture);
}

std::pair<Store, Table> read_for(const Store& store, const std::string& architecture) {
  std::variant<Table, Targets> read = read_table_or_targets(store);
  if (Table* const table = std::get_if<Table>(&read)) {
    target_for(store, {table->target}, architecture);
    return {store, std::move(*table)};
  }
  const std::string target = target_for(store, std::get<Targets>(read), architecture);
  return {store.within(target), read_table(store, target)};
}

}  // namespace

Stack::Stack(const std::vector<Store>& stores, const std::string& architecture) {
  for (const Store& whole : stores) {
    const bool is_base = &whole == &stores.front();
    auto [store, table] = read_for(whole, is_base ? architecture : merged_.target);
    const int first = static_cast<int>(merged_.kernels.size());
    parts_[first] = tilesmith::parts_of(store, table);
    if (is_base) {
      merged_ = std::move(table);
      continue;
    }
    if (table.target != merged_.target) {
      throw Error(TSM_BAD_LIBRARY, store.name() + " is for " + table.target +
                                       ", but lies over a library for " + merged_.target);
    }
    std::ranges::move(table.kernels, std::back_inserter(merged_.kernels));
    for (const Solution& solution : table.solutions) merged_.solutions.emplace_back(solution).kernel += first;
    for (const TunedShape& tuned : table.tuned) merged_.tuned.emplace_back(tuned).solution.kernel += first;
    for (const auto& [name, definition] : table.epilogues) merged_.epilogues[name] = definition;
    std::ranges::copy(table.tuned_matrices, std::back_inserter(merged_.tuned_matrices));
  }
}

Parts parts_of(const Store& store, const Table& table) {
  return {known_target(store, table.target), table.include_folder, table.headers,
          [store, checksums = table.checksums](const std::string& file) {
            return store.read_checked(file, checksums);
          }};
}

}  // namespace tilesmith
