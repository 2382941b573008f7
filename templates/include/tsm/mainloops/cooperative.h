// Consumer warpgroups that work on one tile together. Each of the `Teams` has its own rows. The `Splits`
// warpgroups of a team take turns at the stages, and add their sums through shared memory at `SumsOffset`.
#pragma once

#include "tsm/epilogue/runs.h"
#include "tsm/schedules/work.h"

namespace tsm {

template <int Teams, int Splits = 1, int SumsOffset = 0>
class Cooperative {
 public:
  static constexpr int splits = Splits;
  static constexpr int warps_per_stage = 4 * Teams;

  static TSM_FUNCTION void init(Shared<Mbarrier> /*barriers*/) {}

  TSM_FUNCTION Cooperative(Shared<Mbarrier> /*barriers*/, int consumer)
      : team_(Splits == 1 ? consumer : consumer % Teams), turn_(Splits == 1 ? 0 : consumer / Teams) {}

  TSM_FUNCTION int team() const { return team_; }      // each has its own staging
  TSM_FUNCTION int row_part() const { return team_; }  // of the tile
  TSM_FUNCTION bool stores() const { return turn_ == 0; }

  template <class Ring>
  static TSM_FUNCTION bool claims(Ring& /*ring*/, const Work& /*work*/) {
    return true;
  }

  // Around the products of a tile. A stage always goes to the same turn, so no consumer waits for a phase
  // that it has missed.
  template <class Ring>
  TSM_FUNCTION void begin(const Ring& ring) {
    rank_ = ring.template distance_to<Splits>(turn_);
  }
  TSM_FUNCTION int first_k_block() const { return rank_; }  // from the start of the work
  static TSM_FUNCTION void end() {}

  // Afterwards the warpgroup that stores has the sums of its whole team, added in the order of K.
  template <class Accumulators>
  TSM_FUNCTION void combine([[maybe_unused]] Accumulators& acc) const {
    if constexpr (Splits > 1) {
      using Sums = Run<typename Accumulators::Sum>;
      constexpr int count = Accumulators::own_sums;
      const auto place = [&](int turn, int i) {
        const int run = (((turn - 1) * Teams + team_) * count + i) * (warpgroup_size / run_length);
        return (shared_memory() + Bytes{SumsOffset}).template as<Sums>()[run + Accumulators::thread()];
      };
      const auto own = [&](int i) { return Sums{{acc[i], acc[i + 1], acc[i + 2], acc[i + 3]}}; };
      TSM_UNROLL
      for (int i = 0; turn_ != 0 && i < count; i += run_length) store(place(turn_, i), own(i));
      sync_team();
      TSM_UNROLL
      for (int i = 0; turn_ == 0 && i < count; i += run_length) {
        const auto of_rank = [&](int rank) {
          return rank == rank_ ? own(i) : load(place((rank - rank_) & (Splits - 1), i));
        };
        Sums total = of_rank(0);
        TSM_UNROLL
        for (int rank = 1; rank < Splits; ++rank) add(total, of_rank(rank));
        TSM_UNROLL
        for (int j = 0; j < run_length; ++j) acc[i + j] = total[j];
      }
      sync_team();
    }
  }

 private:
  // Barrier 0 is the block's, and the next ones are the stores'.
  TSM_FUNCTION void sync_team() const { sync_threads<warpgroup_size * Splits>(1 + Teams + team_); }

  int team_;
  int turn_;
  int rank_ = 0;
};

}  // namespace tsm
