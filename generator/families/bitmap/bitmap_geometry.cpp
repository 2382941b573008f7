#include "generator/families/bitmap/bitmap_geometry.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include <numeric>

#include "generator/families/mma/mma_values.hpp"
#include "generator/families/parts.hpp"

namespace tilesmith {
namespace {

using tsm::bitmap::band_rows;
using tsm::bitmap::most_packet_bytes;
using tsm::bitmap::packet_side;

constexpr int staged_pitch = band_rows + tsm::run_length;
constexpr int bookkeeping_bytes = 16;        // two barriers for each stage
constexpr int reduction_bytes = 6 << 10;     // for the kernel that adds partial sums to wait beside this one
constexpr int threads_with_reduction = 768;  // so that it finds registers too
constexpr int half_full_packet_bytes = 20 << 10;
constexpr int sparse_packet_bytes = 6656;

ProblemType dense_form(const ProblemType& type) { return {type.a, type.b, type.output, true, type.trans_b}; }

}  // namespace

BitmapGeometry::BitmapGeometry(const ProblemType& type_, const Parameters& chosen, const Target& target_)
    : target(target_),
      type(type_),
      rows(chosen.tile->m),
      stages(chosen.stages.value()),
      local_splits(chosen.local_splits.value_or(1)),
      cluster_splits(chosen.cluster_splits.value_or(1)),
      most_shared_bytes(target.shared_bytes - (chosen.tile->n > 64 ? 0 : reduction_bytes)),
      right{type.b, chosen.tile->n, packet_side, type.k_major(Side::b), false, 1},
      is_general(chosen.is_general()) {
  if (is_general || sends_sums()) return;
  const int registers = right.rows > 128 ? 232 : 65536 / threads() / 8 * 8;
  store.emplace(type, chosen,
                ConsumerSums{own_bands(), right.rows, false, 0, registers - own_bands() * right.rows / 2}, 0);
}

int BitmapGeometry::tma_chunk() const {
  return !sends_sums() && is_float16(type.output) && right.rows % 16 == 0 ? std::gcd(right.rows, 32) : 0;
}

int BitmapGeometry::run_chunk() const { return std::gcd(right.rows, 32); }

int BitmapGeometry::staging_bytes() const {
  if (store) return store->staging_bytes();
  if (sends_sums()) return 16;  // for the barrier on which sums land
  return round_up(run_chunk() * staged_pitch * 4, 1024);
}

int BitmapGeometry::least_room() const {
  const int landing = sends_sums() ? teams() * landing_bytes(own_bands(), right.rows, cluster_splits) : 0;
  return std::max(local_splits * stage_bytes(most_packet_bytes), landing);
}

int BitmapGeometry::room_bytes() const {
  const int left_over =
      most_shared_bytes - staging_teams() * staging_bytes() - partners_bytes() - stages * bookkeeping_bytes;
  // Nothing runs beside a wide tile, and it has no stage to spare.
  const int packet_bytes = is_wide() ? most_packet_bytes : half_full_packet_bytes;
  const int useful = std::max(stages * stage_bytes(packet_bytes), least_room());
  return std::min(left_over / 1024 * 1024, round_up(useful, 1024));
}

int BitmapGeometry::shared_bytes() const { return barriers_offset() + stages * bookkeeping_bytes; }

int BitmapGeometry::sparse_stages() const { return room_bytes() / stage_bytes(sparse_packet_bytes); }

std::string BitmapGeometry::values(const std::string& name) const {
  using Json = nlohmann::json;
  const Json wgmma{{"template", "instructions/wgmma_from_registers.j2"},
                   {"name", fmt::format("wgmma.mma_async.sync.aligned.m64n{0}k16.f32.{1}.{2}", right.rows,
                                        name_of(type.a), name_of(type.b))},
                   {"types", Json::array({name_of(type.a), name_of(type.b)})},
                   {"k_major", {true, right.k_major}},
                   {"columns", right.rows},
                   {"k", 16},
                   {"immediates", fmt::format(", 1, 1, {:d}", !right.k_major)},
                   {"constraint", "+f"}};
  const bool needs_registers = right.rows > 128;
  return Json{
      {"name", name},
      {"tile", {{"m", rows}, {"n", right.rows}}},
      {"cluster_k", cluster_splits},
      {"right", {{"type", name_of(type.b)}, {"k_major", right.k_major}}},
      {"instruction", uses_wgmma()
                          ? wgmma
                          : instruction_values(matrix_instruction(dense_form(type), target).value(), target)},
      {"multiplier", uses_wgmma() ? Part{"DecodedWgmma", "tsm/mainloops/decoded_wgmma.h"}
                                  : Part{"DecodedMma", "tsm/mainloops/decoded_mma.h"}},
      {"stages", stages},
      {"teams", teams()},
      {"local_splits", local_splits},
      {"bands", own_bands()},
      {"output", name_of(type.output)},
      {"is_paired", is_paired()},
      {"staging",
       {{"chunk", run_chunk()},
        {"pitch", staged_pitch},
        {"offset", room_bytes()},
        {"stride", is_paired() ? 0 : staging_bytes()}}},
      {"store", store ? store->values(0) : general_store_values(tma_chunk(), 0)},
      {"team_sums_offset", partners_offset()},
      {"barriers_offset", barriers_offset()},
      {"registers", {{"producer", needs_registers ? 40 : 0}, {"consumer", needs_registers ? 232 : 0}}},
      {"launch_bound", !is_general || own_bands() * right.rows > 32 ? threads() : threads_with_reduction}}
      .dump();
}

PortableBitmap::PortableBitmap(const ProblemType& type, const Parameters& chosen, const Target& target)
    : target_(target),
      instruction_(matrix_instruction(dense_form(type), target).value()),
      right_(mma_operand(dense_form(type), chosen, Side::b)),
      output_(type.output),
      stages_(chosen.stages.value_or(1)) {}

int PortableBitmap::stage_bytes() const { return most_packet_bytes + right_.bytes(target_); }

std::string PortableBitmap::values(const std::string& name) const {
  return nlohmann::json{{"name", name},
                        {"output", name_of(output_)},
                        {"stages", stages_},
                        {"columns", right_.rows},
                        {"has_async_copies", target_.has_async_copies},
                        {"has_decoder", !target_.is_amd()},
                        {"instruction", instruction_values(instruction_, target_)},
                        {"right", operand_values(right_, target_)}}
      .dump();
}

}  // namespace tilesmith
