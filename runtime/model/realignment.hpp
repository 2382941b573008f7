// Keeps operands that TMA or wide loads cannot read on the tensor cores: they are first copied to the
// workspace. That is those that are unaligned, lie behind an array of pointers, or run the wrong way for
// their type.
#pragma once

#include "runtime/model/request.hpp"

namespace tilesmith {

// One operand's way to the workspace. The request must outlive this.
class OperandCopy {
 public:
  OperandCopy(const GemmRequest& request, Side side);

  bool is_needed() const { return is_needed_; }
  Matrix target(u64 address) const;

  // In floating point, since batches that overlap can make a copy far larger than its source.
  double bytes() const;

  tsm::Realignment argument(const Matrix& copy) const;

 private:
  i64 matrices() const { return source_.is_shared_by_batches() ? 1 : source_.batch; }

  const Matrix& source_;
  DataType type_;  // of the copy
  bool transposes_;
  bool is_needed_;
};

// The workspace that the copies take: 0 if there are none, and more than any workspace has if TMA cannot read
// the operands at all.
u64 realignment_bytes(const GemmRequest& request);

// What a call keeps in its workspace: copies of A and B, the sums for a second pass, or both.
enum class Scratch { copies, sums, copies_and_sums };

// The largest block of D whose scratch fits the request's workspace; all of D if no fair block does.
Shape part_that_fits(const GemmRequest& request, Scratch scratch = Scratch::copies);

// The workspace that all of D's sums take, for a second pass to finish.
u64 second_pass_bytes(const GemmRequest& request);

// The request for the first such block.
GemmRequest first_part(GemmRequest request);

}  // namespace tilesmith
