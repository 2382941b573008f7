// AMD's main loop. It has no branch and tests no edge. Every read, load and write has its slot among the
// matrix instructions, by timetable.h.
//
// The last k-block, which alone may be partial, comes first and is fetched before the loop. So is every
// k-block that buffer loads cannot reach.
#pragma once

#include "tsm/mainloops/amd/stage_ring.h"
#include "tsm/mainloops/amd/timetable.h"
#include "tsm/mainloops/amd/wave_accumulators.h"

namespace tsm {

// An operand: how it lies in a stage, gets there, and is read from there.
template <class StagePart, class CopiesPart, class ReaderPart>
struct StagedOperand {
  using Stage = StagePart;
  using Copies = CopiesPart;
  using Reader = ReaderPart;
};

template <class Block, class Left, class Right, class Ring, class Accumulators, int ReadsAhead,
          int LoadsAhead>
class InterleavedLoop {
  using Step = typename Accumulators::Step;
  static constexpr int steps = Block::Tile::depth / Accumulators::Layout::k / Block::splits;

  struct Tasks {
    static constexpr Workload workload{
        steps,
        Accumulators::products,
        {Left::Reader::reads, decltype(Step::left)::units, Left::Copies::copies, Left::Copies::is_direct},
        {Right::Reader::reads, decltype(Step::right)::units, Right::Copies::copies, Right::Copies::is_direct},
        ReadsAhead,
        LoadsAhead,
        Ring::stages == 1};
    static constexpr Timetable<workload.most_tasks()> list{workload};
  };
  static constexpr int lead = Tasks::list.lead;
  static constexpr int tasks = Tasks::list.count;

 public:
  // Afterwards other waves may still read the stages.
  static TSM_FUNCTION void run(const Product& product, const Work& work, Accumulators& acc) {
    acc.hold();
    // Only a staircase has empty work, and it has wide types. The others have no register for the branch.
    if (Left::Stage::size >= 4 && work.is_empty()) return;
    int end = work.end_k_block;
    TSM_NO_UNROLL
    do {
      if (end != work.end_k_block) sync_block();
      InterleavedLoop loop(product, work);
      const int edge = end - 1;
      end = loop.ring_.streams(edge) ? work.first_k_block : edge;
      loop.stream(edge, end, acc);
    } while (end > work.first_k_block);
  }

 private:
  TSM_FUNCTION InterleavedLoop(const Product& product, const Work& work)
      : ring_(product, work),
        conjugates_left_(Accumulators::is_complex && product.left.dense.conjugated),
        conjugates_right_(Accumulators::is_complex && product.right.dense.conjugated) {}

  // The reads run ahead of the products, so each round ends with the first tasks of the next k-block.
  TSM_FUNCTION void stream(int edge, int first, Accumulators& acc) {
    ring_.open(edge, first);
    for_each_word<Tasks, 0, tasks>([&](u32 task) TSM_INLINED {
      if (Task::job(task) != Job::restart) return;
      ring_.start(Task::is_left(task), Task::item(task));
      keep_order();  // the loop's waits count on it
    });
    for_each_word<Tasks, 0, lead>([&](u32 task) TSM_INLINED {
      if (Task::job(task) != Job::multiply) perform(task, 0, acc);
    });
    int left = edge - first;
    TSM_NO_UNROLL
    do {
      acc.hold();
      // Only loads that come together are multicast.
      if constexpr (Block::Tile::cluster_size > 1)
        Choose<Left::Copies::is_direct, Left, Right>::Copies::keep_in_step();
      for_each_word<Tasks, lead, tasks>([&](u32 task) TSM_INLINED { perform(task, 0, acc); });
      for_each_word<Tasks, 0, lead>([&](u32 task) TSM_INLINED { perform(task, steps, acc); });
      repeat<ReadsAhead>([&](int step) TSM_INLINED { steps_[step] = steps_[steps + step]; });
    } while (left-- > 0);
    acc.hold();
    Ring::template wait<0>();
  }

  // The task's k-block has `first_step` of steps_.
  TSM_FUNCTION void perform(u32 task, int first_step, Accumulators& acc) {
    const bool is_left = Task::is_left(task);
    const int step = Task::step(task);
    const int item = Task::item(task);
    switch (Task::job(task)) {
      case Job::advance: return ring_.advance();
      case Job::read:
        return is_left ? left_reader_.read(left_raw_, item, ring_.left(), step)
                       : right_reader_.read(right_raw_, item, ring_.right(), step);
      case Job::unpack:
        return is_left ? steps_[first_step + step].left.unpack(left_raw_, item, conjugates_left_)
                       : steps_[first_step + step].right.unpack(right_raw_, item, conjugates_right_);
      case Job::release: return sync_block();
      case Job::land: return ring_.land(is_left, item);
      case Job::start:
      case Job::restart: return ring_.start(is_left, item);
      case Job::multiply:
        keep_order();
        acc.multiply(steps_[first_step + step - ReadsAhead], item);
        return keep_order();
    }
  }

  Ring ring_;
  typename Left::Reader left_reader_;
  typename Right::Reader right_reader_;
  typename Left::Reader::Raw left_raw_;
  typename Right::Reader::Raw right_raw_;
  Step steps_[steps + ReadsAhead];
  bool conjugates_left_;
  bool conjugates_right_;
};

}  // namespace tsm
