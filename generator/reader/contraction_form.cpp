#include "generator/reader/contraction_form.hpp"

#include "generator/config/block_builder.hpp"
#include "generator/reader/epilogue_form.hpp"
#include "generator/reader/size_grids.hpp"

namespace tilesmith {

void read_contraction_block(const Node& block, Config& config) {
  const std::optional<Node> parameters = block.find("Parameters");
  const CandidateGrid candidates(parameters ? parameters->entries() : std::vector<Node>{}, Form::short_form,
                                 config.notes);
  std::vector<ContractionEntry> entries;
  visit_sizes<ContractionProblem>(
      block, "{i: 128, j: 96, k: 512}",
      [&](const Place& place, const Grid<ContractionProblem>& grid, const auto& require) {
        for (const char* key : {"Einsum", "DataType"}) require(key);
        entries.push_back({place, grid.size(), [grid] { return grid.expand(); }});
      },
      [](const Node& entry, const std::vector<std::string>& others) {
        if (entry.key_is("Epilogue")) return epilogue_axis<ContractionProblem>(entry);
        return is_index_name(entry.key()) ? entry.axis(extent_key(entry.key()[0]))
                                          : axis_of<ContractionProblem>(entry, others);
      });
  add_block(config, block.place(), entries, parameters.value_or(block).place(), candidates);
}

}  // namespace tilesmith
