// The short form's blocks, of any operation: keys that all sizes share, and entries of Sizes that override
// them.
#pragma once

#include "generator/config/grid.hpp"
#include "generator/config/node.hpp"

namespace tilesmith {

template <class Owner>
class SizeGrids {
 public:
  using ReadAxis = std::function<typename Grid<Owner>::Axis(const Node&)>;

  // The block's own keys are read once, however many sizes share them.
  SizeGrids(const Node& block, const ReadAxis& read_shared) {
    for (const Node& entry : block.entries()) {
      if (entry.key_is("Sizes") || entry.key_is("Parameters")) continue;
      shared_.emplace_back(entry.key(), Grid<Owner>()).second.add(read_shared(entry));
    }
  }

  // `own` are the keys of one entry of Sizes.
  Grid<Owner> grid_of(const std::vector<Node>& own, const ReadAxis& read_own) const {
    Grid<Owner> grid;
    for (const auto& [key, axis] : shared_) {
      if (!is_in(own, key)) grid.add_axes_of(axis);
    }
    for (const Node& entry : own) grid.add(read_own(entry));
    return grid;
  }

  bool gives(const std::vector<Node>& own, std::string_view key) const {
    return is_in(own, key) ||
           std::ranges::any_of(shared_, [&](const auto& each) { return same_word(each.first, key); });
  }

 private:
  static bool is_in(const std::vector<Node>& entries, std::string_view key) {
    return std::ranges::any_of(entries, [&](const Node& entry) { return entry.key_is(key); });
  }

  std::vector<std::pair<std::string, Grid<Owner>>> shared_;
};

// Whether the block, or one of its sizes, has the key.
inline bool names_key(const Node& block, const char* key) {
  const auto has_key = [&](const Node& node) { return node.is_map() && node.find(key); };
  const std::optional<Node> sizes = block.find("Sizes");
  return has_key(block) || (sizes && std::ranges::any_of(sizes->items(), has_key));
}

template <class Owner>
typename Grid<Owner>::Axis axis_of(const Node& entry, const std::vector<std::string>& other_keys = {}) {
  const Key<Owner>* key = find_key<Owner>(entry.key());
  if (key == nullptr) entry.fail_unknown_key(key_names<Owner>(other_keys));
  return entry.axis(*key);
}

// Calls `visit(place, grid, require)` for each entry of Sizes, or for the block if it has none.
// `require(key)` throws unless the key is given.
template <class Owner, class Visit, class ReadAxis = decltype(&axis_of<Owner>)>
void visit_sizes(const Node& block, const char* example, const Visit& visit, ReadAxis read = axis_of<Owner>) {
  std::vector<std::optional<Node>> sizes(1);
  if (const std::optional<Node> listed = block.find("Sizes")) {
    const std::vector<Node> entries = listed->choices();
    sizes.assign(entries.begin(), entries.end());
  }
  const SizeGrids<Owner> grids(block, [&](const Node& entry) {
    return read(entry, {"Sizes", "Parameters"});
  });
  for (const std::optional<Node>& size : sizes) {
    if (size && !size->is_map()) size->fail(std::string("expected a mapping such as ") + example);
    const Place place = size.value_or(block).place();
    const std::vector<Node> own = size ? size->entries() : std::vector<Node>{};
    visit(place, grids.grid_of(own, [&](const Node& entry) { return read(entry, {}); }),
          [&](const std::string& key) {
            if (!grids.gives(own, key)) throw InputError(place, key + " is missing");
          });
  }
}

}  // namespace tilesmith
