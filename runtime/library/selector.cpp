#include "runtime/library/selector.hpp"

#include <tilesmith/tilesmith.h>

#include <atomic>
#include <functional>
#include <memory>

#include "runtime/model/realignment.hpp"
#include "runtime/model/recent.hpp"

namespace tilesmith {
namespace {

// All that a choice depends on.
struct CacheKey {
  u64 selector = 0;
  CallProfile call;
  u64 copy_bytes = 0;
  u64 workspace_bytes = 0;
  ProblemType type;
  int most_blocks = 0;
  bool suits_halves = true;
  bool is_as_stored = true;
  bool suits_tma = true;
  bool is_gathered = false;

  bool operator==(const CacheKey&) const = default;
};

u64 hash_of(const CacheKey& key) {
  const auto [m, n, k, batch] = key.call.shape;
  const ProblemType& type = key.type;
  // Callers ask with all the workspace and then with what they got, and both answers must stay.
  u64 hash = key.selector + (key.workspace_bytes << 8);
  for (const i64 part :
       {m, n, k, batch, i64{4 * static_cast<int>(type.pattern) + 2 * type.trans_a + type.trans_b},
        static_cast<i64>(type.a),
        static_cast<i64>(type.coding_a.codes) << 16 | static_cast<i64>(type.formats.a) << 8 |
            static_cast<i64>(type.formats.b),
        static_cast<i64>(type.epilogue.signature())}) {
    hash = hash_with(hash, part);
  }
  return hash;
}

// Of the solutions for a call's type, whatever its epilogue, its pattern and its codings.
ProblemType offers_key(ProblemType type) {
  type.zero_tenths = 0;
  type.epilogue = {};
  type.pattern = Pattern::whole;
  type.coding_a = type.coding_b = {};
  return type.as_laid_out();
}

// The keys of the calls that a kernel may serve.
std::vector<ProblemType> types_served(const Tiling& tiling) {
  std::vector<ProblemType> types;
  for (int variant = 0; variant < 16; ++variant) {
    ProblemType type = tiling.type.elements();
    type.trans_a = (variant & 1) != 0;
    type.trans_b = (variant & 2) != 0;
    type.fast_sums = (variant & 4) != 0;
    type.quantises_d = (variant & 8) != 0;
    if (type != offers_key(type)) continue;
    std::tie(type.coding_a, type.coding_b) = std::pair(tiling.type.coding_a, tiling.type.coding_b);
    if (tiling.multiplies(type)) types.push_back(offers_key(type));
  }
  return types;
}

bool has_other_codings(const Tiling& tiling, const ProblemType& type) {
  return reads_codes(tiling.family) &&
         (tiling.type.coding_a != type.coding_a || tiling.type.coding_b != type.coding_b);
}

// Whether the family is only for calls that the other one cannot take.
bool yields(Family family, Family other) {
  return family == Family::simt ? other != Family::simt : family == Family::mma && other == Family::wgmma;
}

const char* obstacle_to_pattern(const Tiling& tiling, const GemmRequest& call, u64 copy_bytes) {
  if (!tiling.takes(call.type.pattern)) return "its tile does not suit the pattern";
  const WorkPlan plan(tiling, call.shape, call.type.pattern);
  if (!plan.is_countable()) return "the call has too many tiles";
  const u64 room = call.workspace_bytes - (tiling.needs_copies(call) ? copy_bytes : 0);
  return tsm::is_triangle(call.type.pattern) && plan.workspace_bytes(plan.whole_diagonal()) > room
             ? "its tiles on the diagonal do not fit the workspace"
             : nullptr;
}

// Constants that were fitted to a tuning already have the memory of its card in them.
std::unique_ptr<const CostConstants> constants_for(const Table& table, const Card& card) {
  const bool scales = table.fitted_gpu == surveyed_gpus.front().name && card.memory_bytes_per_microsecond > 0;
  return std::make_unique<CostConstants>(
      scales ? table.constants.with_memory(card.memory_bytes_per_microsecond) : table.constants);
}

}  // namespace

Selector::Selector(const Table& table, Card card)
    : table_(table),
      card_(std::move(card)),
      constants_(constants_for(table, card_)),
      costs_(table.kernels.size()) {
  static std::atomic<u64> made = 0;
  identity_ = ++made;
  for (std::size_t kernel = 0; kernel < costs_.size(); ++kernel) {
    if (const auto& tiling = table.kernels[kernel].tiling) costs_[kernel].emplace(*tiling, *constants_);
  }
  // On NVIDIA's GPUs, mma multiplies f32 on the f64 units. Where those are cut down, simt is far faster.
  const auto needs_fast_f64 = [&](const Solution& solution) {
    const Tiling& tiling = tiling_of(solution);
    return card_.has_slow_f64 && tiling.family == Family::mma && real_type(tiling.type.a) == DataType::f32;
  };
  for (const Solution& solution : table.solutions) {
    const Tiling& tiling = tiling_of(solution);
    if (needs_fast_f64(solution)) continue;
    for (const ProblemType& type : types_served(tiling)) {
      Offers& offers = solutions_[type];
      if (tiling.is_general()) offers.general.push_back(solution);
      if (tiling.type.epilogue) {
        offers.compiled[tiling.type.epilogue].push_back(solution);
        continue;
      }
      for (const Gating gating : {Gating::none, Gating::alternate, Gating::halves}) {
        if (tiling.is_general() || interprets(tiling.family, tiling.type, gating))
          offers.for_expressions[gating].push_back(solution);
      }
    }
  }
  const auto sort = [&](std::vector<Solution>& solutions) {
    std::ranges::stable_sort(solutions, {},
                             [&](const Solution& solution) { return tiling_of(solution).family; });
  };
  for (auto& [type, offers] : solutions_) {
    for (auto& [epilogue, solutions] : offers.compiled) {
      std::ranges::copy(offers.for_expressions[epilogue.gating()], std::back_inserter(solutions));
      sort(solutions);
    }
    sort(offers.general);
    for (auto& [gating, solutions] : offers.for_expressions) sort(solutions);
  }
  tuned_.reserve(table.tuned.size());
  for (auto entry = table.tuned.rbegin(); entry != table.tuned.rend(); ++entry) {
    if (!needs_fast_f64(entry->solution)) tuned_.push_back(&*entry);
  }
  std::ranges::stable_sort(tuned_, {}, &TunedShape::shape);
}

std::span<const Solution> Selector::solutions_for(const ProblemType& type) const {
  const auto found = solutions_.find(offers_key(type));
  if (found == solutions_.end()) return {};
  const Offers& offers = found->second;
  if (const auto own = offers.compiled.find(type.epilogue); own != offers.compiled.end()) return own->second;
  const auto any = offers.for_expressions.find(type.epilogue.gating());
  return type.epilogue && any != offers.for_expressions.end() ? any->second : offers.general;
}

// What was tuned with another epilogue counts if its kernel is as fast with this one, or if none is faster.
bool Selector::may_stand_in(const TunedShape& tuned, const GemmRequest& call, bool is_pinned) const {
  const Tiling& tiling = tiling_of(tuned.solution);
  if (!tiling.is_general()) return false;
  const auto is_general = [&](const Solution& solution) {
    return tiling_of(solution).is_general() || has_other_codings(tiling_of(solution), call.type);
  };
  return is_pinned || (call.epilogue_kind == EpilogueKind::bias && tiling.adds_bias_in_place()) ||
         (call.epilogue_kind == EpilogueKind::update && tiling.updates_in_place()) ||
         std::ranges::all_of(solutions_for(call.type), is_general);
}

const Solution* Selector::tuned_for(const GemmRequest& call, std::string_view only_kernel) const {
  auto entry = std::ranges::lower_bound(tuned_, call.shape, {}, &TunedShape::shape);
  const auto is_laid_out_otherwise = [&](const TunedShape& tuned) {
    return tuned.type.transposes() != call.type.as_laid_out().transposes();
  };
  const auto transposes = [&](const Solution& some) { return tiling_of(some).family == Family::transposing; };
  const auto distance = [&](const TunedShape* to) {
    return std::tuple(to->type.epilogue != call.type.epilogue, is_laid_out_otherwise(*to),
                      std::abs(to->type.zero_tenths - call.type.zero_tenths), to->gpu != card_.name);
  };
  const TunedShape* nearest = nullptr;
  for (; entry != tuned_.end() && (*entry)->shape == call.shape; ++entry) {
    if ((*entry)->type.of_kernel() != call.type.of_kernel() || (*entry)->type.pattern != call.type.pattern)
      continue;
    // Another layout's winner counts only where each layout would be copied to the same one.
    if (is_laid_out_otherwise(**entry) &&
        (transposes((*entry)->solution) ||
         (only_kernel.empty() && std::ranges::any_of(solutions_for(call.type), transposes))))
      continue;
    if ((*entry)->type.epilogue != call.type.epilogue && !may_stand_in(**entry, call, !only_kernel.empty()))
      continue;
    if (!only_kernel.empty() && table_.kernels[(*entry)->solution.kernel].name != only_kernel) continue;
    if (nearest == nullptr || distance(*entry) < distance(nearest)) nearest = *entry;
  }
  return nearest != nullptr ? &nearest->solution : nullptr;
}

const Solution* Selector::tuned_unless_capped(const GemmRequest& call, std::string_view only_kernel) const {
  return call.most_blocks >= card_.multiprocessors ? tuned_for(call, only_kernel) : nullptr;
}

const char* Selector::obstacle(const Solution& solution, const GemmRequest& call, u64 copy_bytes) const {
  const Tiling& tiling = tiling_of(solution);
  if (has_other_codings(tiling, call.type)) return "it is for another quantisation";
  if (!tiling.needs_alignment() && (call.a.is_decoded || call.b.is_decoded)) return "it cannot decode A or B";
  if (tiling.needs_copies(call) && copy_bytes > call.workspace_bytes)
    return "a copy of A or B does not fit the workspace";
  if (tiling.family == Family::thin && !call.is_as_stored()) return "A or B needs converting or transposing";
  if (tiling.family == Family::transposing && !call.suits_tma()) return "TMA cannot read A or B as it is";
  if (call.epilogue_kind == EpilogueKind::custom && tiling.is_general() && tiling.type.indexed)
    return "it lacks the epilogue";
  if (call.epilogue_kind == EpilogueKind::custom && tiling.is_general() &&
      second_pass_bytes(call) + (tiling.needs_copies(call) ? copy_bytes : 0) > call.workspace_bytes)
    return "it lacks the epilogue, and the sums for a second pass do not fit the workspace";
  if (tiling.pairs_bands() && call.shape.m % (2 * tsm::band_rows) != 0) return "m is no multiple of 128";
  if (tiling.interleaves_halves(call.type.epilogue) && !tiling.pairs_bands() && tiling.needs_alignment() &&
      !call.a.suits_halves())
    return "stride_a is no multiple of lda";
  if (tiling.cluster_size() > call.most_blocks) return "its cluster is larger than max_multiprocessors";
  if (call.type.pattern != Pattern::whole) return obstacle_to_pattern(tiling, call, copy_bytes);
  const auto [m, n, k, batch] = call.shape;
  const bool is_small = Shape{m, n, 1, batch}.multiply_adds() < 0x1p30 && k < i64{1} << 31;
  return is_small || WorkPlan(tiling, call.shape).is_countable() ? nullptr : "the call has too many tiles";
}

Estimate Selector::cost(const Solution& solution, const GemmRequest& call, u64 copy_bytes) const {
  return cost(solution, call, CallProfile(call), copy_bytes, std::numeric_limits<double>::infinity());
}

Estimate Selector::cost(const Solution& solution, const GemmRequest& call, const CallProfile& profile,
                        u64 copy_bytes, double to_beat) const {
  const u64 taken = tiling_of(solution).needs_copies(call) ? copy_bytes : 0;
  return costs_[solution.kernel]->estimate(profile, solution, call.workspace_bytes - taken,
                                           multiprocessors_for(call), to_beat);
}

void Selector::require_suitable(const Solution& solution, const GemmRequest& call, u64 copy_bytes) const {
  const char* const cause = tiling_of(solution).serves(call.type)
                                ? obstacle(solution, call, copy_bytes)
                                : "it is for other types, transposes, patterns or epilogues";
  if (cause != nullptr)
    throw Error(TSM_NOT_SUPPORTED, table_.kernels[solution.kernel].name + " cannot take this call: " + cause);
}

Choice Selector::complete(const Solution& solution, const GemmRequest& call) const {
  const u64 copy_bytes = realignment_bytes(call);
  require_suitable(solution, call, copy_bytes);
  return {solution, cost(solution, call, copy_bytes).division};
}

Choice Selector::select_on(int kernel, const GemmRequest& call) const {
  // By name, since the base may have tuned a kernel that an overlay has too.
  const Solution* const tuned = tuned_unless_capped(call, table_.kernels[kernel].name);
  Solution chosen = tuned != nullptr ? *tuned : Solution{.raster_width = default_raster_width};
  chosen.kernel = kernel;
  if (tuned != nullptr) return complete(chosen, call);

  const u64 copy_bytes = realignment_bytes(call);
  require_suitable(chosen, call, copy_bytes);
  std::optional<Choice> best;
  double least = 0;
  for (const Solution& solution : table_.solutions) {
    if (solution.kernel != kernel) continue;
    const Estimate found = cost(solution, call, copy_bytes);
    if (!best || found.microseconds < least) {
      best = {solution, found.division};
      least = found.microseconds;
    }
  }
  return best ? *best : complete(chosen, call);
}

Family Selector::reader_of(const GemmRequest& call) const {
  for (const Family family : {Family::quantised, Family::mx, Family::mma}) {
    GemmRequest read = call;
    read.read_by(family);
    const bool has_room = realignment_bytes(first_part(read)) <= call.workspace_bytes;
    const auto reads = [&](const Solution& solution) {
      const Tiling& tiling = tiling_of(solution);
      return tiling.needs_alignment() && !has_other_codings(tiling, read.type) &&
             (has_room || tiling.gathers(read));
    };
    if (std::ranges::any_of(solutions_for(read.type), reads)) return family;
  }
  return Family::simt;
}

Choice Selector::select(const GemmRequest& call) const {
  const CacheKey key{identity_,
                     CallProfile(call),
                     realignment_bytes(call),
                     call.workspace_bytes,
                     call.type,
                     call.most_blocks,
                     call.type.epilogue.gating() != Gating::halves ||
                         call.type.formats.is_compressed(Side::a) || call.a.suits_halves(),
                     call.is_as_stored(),
                     call.suits_tma(),
                     call.b.is_gathered()};
  return recalled<9>(key, hash_of(key), [&] { return choose(call, key.call, key.copy_bytes); });
}

template <class Admits>
std::optional<Choice> Selector::cheapest(const GemmRequest& call, const CallProfile& profile, u64 copy_bytes,
                                         Admits admits) const {
  std::optional<Choice> best;
  double least = std::numeric_limits<double>::infinity();
  for (const Solution& solution : solutions_for(call.type)) {
    const Tiling& tiling = tiling_of(solution);
    if (best && yields(tiling.family, tiling_of(best->solution).family)) continue;
    if (!admits(tiling.family) || obstacle(solution, call, copy_bytes) != nullptr) continue;
    const double copying = copy_microseconds(tiling.needs_copies(call) ? copy_bytes : 0, *constants_);
    const Estimate found = cost(solution, call, profile, copy_bytes, least - copying);
    if (found.microseconds + copying < least) {
      best = {solution, found.division};
      least = found.microseconds + copying;
    }
  }
  return best;
}

std::optional<Choice> Selector::select_usual(const GemmRequest& call) const {
  return cheapest(call, CallProfile(call), 0, std::not_fn(is_companion));
}

bool Selector::has_indexed_kernel(const GemmRequest& call) const {
  return std::ranges::any_of(solutions_for(call.type), [&](const Solution& solution) {
    return call.epilogue_kind != EpilogueKind::custom || !tiling_of(solution).is_general();
  });
}

bool Selector::is_tuned_in_place(const GemmRequest& call) const {
  const Solution* const tuned = tuned_unless_capped(call);
  return tuned != nullptr && tiling_of(*tuned).family == Family::transposing &&
         obstacle(*tuned, call, 0) == nullptr;
}

Choice Selector::choose(const GemmRequest& call, const CallProfile& profile, u64 copy_bytes) const {
  const Solution* const tuned = tuned_unless_capped(call);
  if (tuned != nullptr && obstacle(*tuned, call, copy_bytes) == nullptr) {
    const Division now = cost(*tuned, call, copy_bytes).division;
    const Division wanted =
        costs_[tuned->kernel]->estimate(profile, *tuned, largest_workspace, card_.multiprocessors).division;
    // Short of the workspace that it was tuned with, it may no longer be the best.
    if (now.splits >= wanted.splits && now.workers >= wanted.workers) return {*tuned, now};
  }

  std::optional<Choice> best =
      cheapest(call, profile, copy_bytes, [&](Family family) { return competes(family, call.shape); });
  // Even over a short K, bf16x6 keeps f32's bound.
  if (!best || tiling_of(best->solution).family == Family::simt)
    best = cheapest(call, profile, copy_bytes, [](Family family) { return family != Family::thin; });
  if (best) return *best;
  if (call.epilogue_kind == EpilogueKind::custom && !solutions_for(call.type).empty()) {
    throw Error(TSM_NOT_SUPPORTED, "the library has no kernel with this epilogue for " +
                                       call.type.describe() + ", and a second pass needs more workspace");
  }
  const char* const limit =
      tsm::is_triangle(call.type.pattern) ? " at this size and workspace" : " at this size";
  throw Error(TSM_NOT_SUPPORTED, "the library has no kernel for " + call.type.describe() +
                                     (solutions_for(call.type).empty() ? "" : limit));
}

std::optional<Solution> Selector::select_for_group(std::span<const GemmRequest* const> calls) const {
  std::array<CallProfile, tsm::most_groups> profiles;
  std::ranges::transform(calls, profiles.begin(), [](const GemmRequest* call) { return CallProfile(*call); });
  const GemmRequest& first = *calls.front();
  std::optional<Solution> best;
  double least = std::numeric_limits<double>::infinity();
  for (const Solution& solution : solutions_for(first.type)) {
    const Tiling& tiling = tiling_of(solution);
    const auto is_taken = [&](const GemmRequest* call) { return obstacle(solution, *call, 0) == nullptr; };
    if (!tiling.type.grouped || !std::ranges::all_of(calls, is_taken)) continue;
    const double time = costs_[solution.kernel]->group_microseconds(std::span(profiles).first(calls.size()),
                                                                    multiprocessors_for(first));
    if (time < least) std::tie(best, least) = std::pair(solution, time);
  }
  return best;
}

}  // namespace tilesmith
