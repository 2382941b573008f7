// The tiles of a kernel that also takes patterns. Which one is a launch argument.
#pragma once

#include "tsm/schedules/persistent.h"
#include "tsm/schedules/staircase.h"
#include "tsm/schedules/triangle.h"

namespace tsm {

template <class Tile, bool TakesTriangles, bool TakesStaircases>
struct Patterned : Rectangle {
  using Rectangle::work;

  static TSM_FUNCTION Work work(const Schedule& schedule, u32 tile) {
    if (TakesTriangles && is_triangle(schedule.pattern)) return Triangle::work(schedule, tile);
    if (TakesStaircases && is_staircase(schedule.pattern)) return Staircase<Tile>::work(schedule, tile);
    return Rectangle::work(schedule, tile);
  }
};

}  // namespace tsm
