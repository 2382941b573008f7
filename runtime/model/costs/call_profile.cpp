#include "runtime/model/costs/call_profile.hpp"

#include <numeric>

namespace tilesmith {
namespace {

i64 line_pitch(const Matrix& matrix) { return matrix.ld * bytes_of(matrix.type); }

float skew_of(i64 pitch) {
  return pitch % 128 == 0 ? 0 : pitch % 64 == 0 ? 0.5F : pitch % 32 == 0 ? 0.75F : 1;
}

// An operand that TMA cannot read is copied to aligned lines, and a compressed one has no others.
float input_skew(const GemmRequest& request, Side side) {
  const i64 pitch = line_pitch(request.operand(side));
  return request.type.formats.is_compressed(side) || pitch % 16 != 0 ? 0 : skew_of(pitch);
}

}  // namespace

CallProfile::CallProfile(const ProblemType& type, const Shape& sizes, int zero_tenths)
    : shape(sizes),
      a_bytes(static_cast<float>(type.bytes_per_element(Side::a, zero_tenths))),
      b_bytes(static_cast<float>(type.bytes_per_element(Side::b, zero_tenths))),
      pattern(type.pattern) {}

CallProfile::CallProfile(const GemmRequest& request)
    : CallProfile(request.type, request.shape, request.type.zero_tenths) {
  a_skew = input_skew(request, Side::a);
  b_skew = input_skew(request, Side::b);
  d_skew = skew_of(line_pitch(request.d));
  const auto pitch = [](const Matrix& matrix) { return matrix.outer > 1 ? line_pitch(matrix) : 0; };
  line_alignment = static_cast<int>(std::gcd(16, pitch(request.a) | pitch(request.b)));
  suits_wide_stores = line_pitch(request.d) % 16 == 0;
  quantises_d = request.type.quantises_d;
  epilogue_kind = request.epilogue_kind;
  epilogue = request.type.epilogue.work();
}

}  // namespace tilesmith
