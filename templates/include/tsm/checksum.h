// The checksum of a stored buffer is the sum of a term for each of its words.
#pragma once

#include "tsm/arch/hardware.h"

namespace tsm {

// This thread's terms, in blocks of so many threads.
TSM_FUNCTION u64 own_checksum(Global<u64> words, i64 count, int threads) {
  u64 sum = 0;
  for (i64 i = i64{block_index()} * threads + thread_index(); i < count; i += i64{block_count()} * threads) {
    u64 x = load(words + Elements{i}) + 0x9E3779B97F4A7C15UL * (i + 1);
    x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9UL;
    x = (x ^ x >> 27) * 0x94D049BB133111EBUL;
    sum += x ^ x >> 31;
  }
  return sum;
}

}  // namespace tsm
