#include "tools/workload/library_logic.hpp"

#include "generator/config/tensile_sizes.hpp"
#include "generator/config/tensile_type.hpp"

namespace tilesmith {

void read_library_logic(const fs::path& file, CallList& calls) {
  constexpr std::size_t most_bytes = 64 << 20;
  constexpr std::size_t type_item = 4;
  constexpr std::size_t sizes_item = 7;
  const Node root = Node::load(file, most_bytes).front();
  const std::vector<Node> items = root.items();
  if (items.size() <= sizes_item)
    root.fail(fmt::format("a LibraryLogic file has 8 or more items, and this one {}", items.size()));
  const TensileType type = read_logic_type(items[type_item]);
  if (items[sizes_item].is_null()) items[sizes_item].fail("this LibraryLogic file lists no sizes");
  for (const Node& row : items[sizes_item].choices()) {
    calls.add({read_exact_size(row.choices().front(), type.batched, type.problem)}, row.place());
  }
}

}  // namespace tilesmith
