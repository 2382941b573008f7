#include "generator/reader/short_form.hpp"

#include "generator/config/block_builder.hpp"
#include "generator/reader/contraction_form.hpp"
#include "generator/reader/csr_form.hpp"
#include "generator/reader/epilogue_form.hpp"
#include "generator/reader/routine_form.hpp"
#include "generator/reader/size_grids.hpp"

namespace tilesmith {
namespace {

Grid<Problem>::Axis problem_axis(const Node& entry) {
  if (entry.key_is("Epilogue")) return epilogue_axis<Problem>(entry);
  if (const auto* key = find_key<Problem>(entry.key())) return entry.axis(*key);
  if (find_key<Parameters>(entry.key()) != nullptr) entry.fail("this key belongs under Parameters");
  bool Problem::*const member = transpose_flag(entry.key());
  if (member == nullptr) {
    entry.fail_unknown_key(key_names<Problem>({"Sizes", "Parameters", "TransposeA", "TransposeB"}));
  }
  Grid<Problem>::Axis axis;
  for (const Node& choice : entry.choices()) {
    axis.emplace_back([member, value = choice.as(booleans())](Problem& problem) { problem.*member = value; });
  }
  return axis;
}

// An entry of Sizes may hold any problem key, and then overrides the block's.
SizeEntry read_size_entry(const SizeGrids<Problem>& grids, const Place& place, const std::vector<Node>& own) {
  SizeEntry entry{place, grids.grid_of(own, problem_axis)};
  const auto has = [&](const char* key) { return grids.gives(own, key); };
  for (const char* key : {"DataType", "M", "N", "K"}) {
    if (!has(key)) throw InputError(place, fmt::format("{} is missing", key));
  }
  if (has("Transpose") && (has("TransposeA") || has("TransposeB"))) {
    throw InputError(place, "give either Transpose, or TransposeA and TransposeB");
  }
  return entry;
}

void read_block(const Node& block, Config& config) {
  const std::optional<Node> parameters = block.find("Parameters");
  const CandidateGrid candidates(parameters ? parameters->entries() : std::vector<Node>{}, Form::short_form,
                                 config.notes);
  const std::optional<Node> sizes = block.find("Sizes");
  const SizeGrids<Problem> grids(block, problem_axis);
  std::vector<SizeEntry> entries;
  if (!sizes) entries.push_back(read_size_entry(grids, block.place(), {}));
  for (const Node& size : sizes ? sizes->choices() : std::vector<Node>{}) {
    if (!size.is_map()) size.fail("expected a mapping such as {M: 128, N: 96, K: 512}");
    if (size.find("Parameters")) size.fail("Parameters belongs beside Sizes, not inside it");
    entries.push_back(read_size_entry(grids, size.place(), size.entries()));
  }
  add_block(config, block.place(), entries, (parameters ? *parameters : block).place(), candidates);
}

auto reader_of(const Node& block) {
  return names_key(block, "Operation") ? read_csr_block
         : names_key(block, "Routine") ? read_routine_block
         : names_key(block, "Einsum")  ? read_contraction_block
                                       : read_block;
}

}  // namespace

bool Problem::*transpose_flag(std::string_view key) {
  if (same_word(key, "TransposeA")) return &Problem::trans_a;
  return same_word(key, "TransposeB") ? &Problem::trans_b : nullptr;
}

void read_short_form(const Node& root, Config& config) {
  for (const Node& entry : root.entries()) {
    if (entry.key_is("Problems")) {
      for (const Node& block : entry.choices()) reader_of(block)(block, config);
    } else if (entry.key_is("Results")) {
      for (const Node& file : entry.choices()) {
        const auto path = std::filesystem::path(root.place().file).parent_path() / file.text();
        if (!std::filesystem::is_regular_file(path)) file.fail("there is no file " + path.string());
        config.result_files.insert(path.lexically_normal());
      }
    } else {
      entry.fail_unknown_key({"Problems", "Results", "BenchmarkProblems"});
    }
  }
  if (!root.find("Problems")) root.fail("Problems is missing");
}

}  // namespace tilesmith
