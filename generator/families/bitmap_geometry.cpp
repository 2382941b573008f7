#include "generator/families/bitmap_geometry.hpp"

#include <nlohmann/json.hpp>
#include <numeric>

#include "generator/families/family.hpp"
#include "generator/families/mma_geometry.hpp"

namespace tilesmith {
namespace {

using tsm::bitmap::band_rows;
using tsm::bitmap::most_packet_bytes;
using tsm::bitmap::packet_side;

constexpr int staged_pitch = band_rows + tsm::run_length;
constexpr int bookkeeping_bytes = 16;     // two barriers for each stage
constexpr int reduction_bytes = 6 << 10;  // for the kernel that adds partial sums to wait beside this one
constexpr int half_full_packet_bytes = 20 << 10;
constexpr int sparse_packet_bytes = 10 << 10;

}  // namespace

BitmapGeometry::BitmapGeometry(const ProblemType& type_, const Parameters& chosen, const Target& target)
    : type(type_),
      rows(chosen.tile->m),
      stages(chosen.stages.value()),
      local_splits(chosen.local_splits.value_or(1)),
      cluster_splits(chosen.cluster_splits.value_or(1)),
      most_shared_bytes(target.shared_bytes - (chosen.tile->n > 64 ? 0 : reduction_bytes)),
      right{type.input, chosen.tile->n, packet_side, type.b_k_major(), false, 1} {}

int BitmapGeometry::bulk_chunk() const {
  return cluster_splits == 1 && bytes_of(type.output) == 2 && right.rows % 16 == 0 ? std::gcd(right.rows, 32)
                                                                                   : 0;
}

int BitmapGeometry::run_chunk() const { return cluster_splits > 1 ? right.rows : std::gcd(right.rows, 32); }

int BitmapGeometry::staging_bytes() const {
  return round_up((cluster_splits > 1 ? own_bands() : 1) * run_chunk() * staged_pitch * 4, 1024);
}

int BitmapGeometry::room_bytes() const {
  const int left_over = (most_shared_bytes - room_offset() - stages * bookkeeping_bytes) / 128 * 128;
  return std::min(left_over,
                  packets() * std::max(stages * half_full_packet_bytes, local_splits * most_packet_bytes));
}

int BitmapGeometry::shared_bytes() const { return room_offset() + room_bytes() + stages * bookkeeping_bytes; }

bool BitmapGeometry::is_roomy() const {
  return room_bytes() >= packets() * std::max(stages * sparse_packet_bytes, 3 * half_full_packet_bytes);
}

std::string BitmapGeometry::values(const std::string& name) const {
  static const Target ampere = find_target("sm_80");
  const Parameters thin{Family::mma, Extent{packet_side, 16}, packet_side, 2};
  nlohmann::json steps;
  for (int k = 0; k < packet_side; k += 16) steps[k / tsm::bitmap::word_k].push_back(right.offset(0, {k}));
  return nlohmann::json{
      {"name", name},
      {"input", name_of(type.input)},
      {"output", name_of(type.output)},
      {"tile", {{"m", rows}, {"n", right.rows}}},
      {"stages", stages},
      {"consumers", consumers()},
      {"own_bands", own_bands()},
      {"launch_bound", right.rows > 32 ? threads() : 768},
      {"is_amd", false},
      {"instruction",
       uses_wgmma()
           ? nullptr
           : nlohmann::json::parse(PortableBitmap(type, thin, ampere).values(name)).at("instruction")},
      {"local_splits", local_splits},
      {"cluster_splits", cluster_splits},
      {"registers", right.rows > 128 ? nlohmann::json{{"producer", 56}, {"consumer", 224}}
                    : own_bands() * right.rows > 32 && right.rows <= 32
                        ? nlohmann::json{{"producer", 32}, {"consumer", 88}}
                        : nlohmann::json()},
      {"right",
       {{"k_major", right.k_major},
        {"bytes", right.bytes()},
        {"line_bytes", right.line_bytes()},
        {"slab_bytes", right.slab_bytes()},
        {"box_inner", right.box().inner},
        {"steps", steps}}},
      {"staging", {{"offset", staging_offset()}, {"bytes", staging_bytes()}}},
      {"partners_offset", partners_offset()},
      {"room", {{"offset", room_offset()}, {"bytes", room_bytes()}}},
      {"bulk_chunk", bulk_chunk()},
      {"run_chunk", run_chunk()},
      {"run_pitch", staged_pitch}}
      .dump();
}

PortableBitmap::PortableBitmap(const ProblemType& type, const Parameters& chosen, const Target& target)
    : dense_{type.input, type.output, true, type.trans_b}, chosen_(chosen), target_(target) {
  chosen_.family = Family::mma;
}

int PortableBitmap::stage_bytes() const {
  return most_packet_bytes + MmaGeometry(dense_, chosen_, target_).right.bytes(target_);
}

std::string PortableBitmap::values(const std::string& name) const {
  nlohmann::json all = nlohmann::json::parse(mma_family().plan(dense_, chosen_, target_).values);
  all["name"] = name;
  all["input"] = name_of(dense_.input);
  return all.dump();
}

}  // namespace tilesmith
