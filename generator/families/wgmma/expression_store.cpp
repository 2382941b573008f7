#include "generator/families/wgmma/expression_store.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include <numeric>

#include "generator/families/parts.hpp"

namespace tilesmith {
namespace {

nlohmann::json store_values(const Part& part, const nlohmann::json& arguments,
                            const char* item = "Finish::Item") {
  nlohmann::json values = part;
  values["arguments"] = arguments;
  values["item"] = item;
  return values;
}

nlohmann::json interpreter_values(const InterpreterStore& store) {
  const std::string staged = fmt::format("StagedSums<Accumulators, {}>", store.chunk());
  if (!store.has_finishers())
    return store_values({"StagedStore", "tsm/expressions/staged_store.h"}, {staged, store.lines()});
  return store_values({"HandoverStore", "tsm/expressions/handover_store.h"},
                      {staged, store.lines(), store.finisher_registers()});
}

}  // namespace

ExpressionStore::ExpressionStore(const ProblemType& type, const Parameters& chosen, const ConsumerSums& sums,
                                 int room)
    : epilogue_(compiled_epilogue(type, chosen)),
      pairs_bands_(epilogue_.gating() == Gating::halves && type.formats.is_compressed(Side::a)),
      output_(type.output),
      sums_(sums),
      output_sizes_{bytes_of(output_)} {
  if (!epilogue_) {
    interpreter_.emplace(output_, sums, room);
    return;
  }
  const EpilogueGraph& graph = epilogue_.graph();
  const int rows = sums.bands * tsm::band_rows;
  for (int leaf = 1; leaf < std::ssize(graph.leaves); ++leaf) {
    const EpilogueGraph::Operand& operand = graph.operand_of(leaf);
    if (graph.is_matrix(leaf)) {
      (operand.is_output ? output_sizes_ : input_sizes_).push_back(bytes_of(operand.type));
    } else {
      vector_bytes_ += 4 * (operand.kind == OperandKind::per_m   ? rows_of_d()
                            : operand.kind == OperandKind::per_n ? (sums.is_swapped ? rows : sums.columns)
                                                                 : 2);
    }
  }
  if (type.quantises_d && sums.teams != 0) partners_ = partners_for_tokens();
  if (quantises()) {
    chunk_ = std::gcd(sums.columns, 64);
  } else if (graph.suits_tma()) {
    choose_pieces(room);
  }
}

int ExpressionStore::rows_of_d() const {
  return (sums_.is_swapped ? sums_.columns : sums_.bands * tsm::band_rows) / (pairs_bands_ ? 2 : sides());
}

// A tile must have whole lines, and D must be the only matrix.
int ExpressionStore::partners_for_tokens() const {
  if (!is_float16(output_) || output_sizes_.size() + input_sizes_.size() > 1 ||
      epilogue_.graph().source.scales_d)
    return 0;
  if (rows_of_d() % tsm::quantised::block_k == 0) return 1;
  return !sums_.is_swapped && sums_.teams == 2 && 2 * rows_of_d() == tsm::quantised::block_k ? 2 : 0;
}

int ExpressionStore::staging_bytes() const {
  if (interpreter_) return interpreter_->staging_bytes();
  if (!quantises()) return staging_bytes(chunk_, slots_);
  const int pieces = tsm::quantised::block_k / partners_ / piece().inner;
  return round_up(pieces * round_up(piece().inner * piece().outer * bytes_of(output_), 1024) + vector_bytes_,
                  1024);
}

// What counts most is how much of the inputs arrives under the products, and then that pieces are large.
void ExpressionStore::choose_pieces(int room) {
  const int largest = (sums_.spare_registers >= 64 ? 64 : 32) * sides();
  const int fair = std::max(16, 64 / std::reduce(output_sizes_.begin(), output_sizes_.end())) * sides();
  std::tuple<bool, int, int> best{false, std::numeric_limits<int>::min(), 0};
  for (int chunk = std::min(largest, 64); chunk >= 8; chunk /= 2) {
    if (sums_.columns % chunk != 0 || !suits_tma(chunk)) continue;
    const int count = piece_count(chunk);
    for (int slots = input_sizes_.empty() ? 0 : count; slots >= (input_sizes_.empty() ? 0 : 1); --slots) {
      if (slots != 0 && count % slots != 0) continue;
      const bool fits = staging_bytes(chunk, slots) <= room;
      // Pieces of 8 columns cannot take ldmatrix, and have many barriers.
      const std::tuple rank = fits ? std::tuple(true, chunk > 8 ? slots * chunk : -1, chunk)
                                   : std::tuple(false, -std::abs(chunk - fair), -std::abs(slots - 2));
      if (rank > best) std::tie(best, chunk_, slots_) = std::tuple(rank, chunk, slots);
    }
  }
}

// The loop is kept small.
int ExpressionStore::rolled_chunk() const {
  const int words = bytes_of(scalar_type(output_)) / 4;
  return std::gcd(sums_.columns, sums_.spare_registers / words >= 64 ? 16 : 8);
}

// A box's lines have at least 16 bytes.
bool ExpressionStore::suits_tma(int chunk) const {
  const auto is_wide = [&](int size) {
    return (sums_.is_swapped ? chunk : tsm::band_rows) / sides() * size >= 16;
  };
  return std::ranges::all_of(output_sizes_, is_wide) && std::ranges::all_of(input_sizes_, is_wide);
}

int ExpressionStore::staging_bytes(int chunk, int slots) const {
  if (chunk == 0) return 0;
  const auto room_of = [&](const std::vector<int>& sizes) {
    int bytes = 0;
    for (const int size : sizes) bytes += round_up(tsm::band_rows * chunk / sides() * size, 1024);
    return bytes;
  };
  return round_up(2 * room_of(output_sizes_) + slots * (room_of(input_sizes_) + 8) + vector_bytes_, 1024);
}

int ExpressionStore::piece_registers() const {
  int words = 0;
  for (const int size : output_sizes_) words += ceil_div(chunk_ / 2 / sides() * size, 4);
  return words;
}

Box ExpressionStore::piece() const {
  if (chunk_ == 0) return {};
  return sums_.is_swapped ? Box{chunk_ / sides(), tsm::band_rows} : Box{tsm::band_rows / sides(), chunk_};
}

nlohmann::json ExpressionStore::values(int deferred_pieces) const {
  if (interpreter_) return interpreter_values(*interpreter_);
  const auto pieces_of = [&](int chunk) {
    return pairs_bands_ ? fmt::format("PairedPieces<Accumulators, {}>", chunk)
                        : fmt::format("Pieces<Accumulators, {}, {}>", chunk, sides() == 2);
  };
  if (quantises()) {
    return store_values({"TokenStore", "tsm/expressions/token_store.h"},
                        {pieces_of(chunk_), partners_, staging_bytes()}, "TokenProduct");
  }
  if (!is_fused()) {
    return store_values({"RolledStore", "tsm/expressions/rolled_store.h"},
                        nlohmann::json::array({pieces_of(rolled_chunk())}));
  }
  return store_values({"FusedStore", "tsm/expressions/fused_store.h"},
                      {pieces_of(chunk_), pieces_of(rolled_chunk()), slots_, deferred_pieces});
}

nlohmann::json general_store_values(int tma_chunk, int deferred_pieces) {
  return store_values({"WarpgroupStore", "tsm/epilogue/warpgroup_store.h"},
                      {"Accumulators", "Staging", tma_chunk, deferred_pieces});
}

}  // namespace tilesmith
