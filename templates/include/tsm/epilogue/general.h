// The epilogue of tsm_gemm_args, whatever its terms, a run at a time. It is in every kernel that has no
// expression of its own.
#pragma once

#include "tsm/epilogue/activations.h"

namespace tsm {

// Calls `visit` with a value of the type of a bias or of E. The runtime admits only these.
template <class Scalar, class Visit>
TSM_FUNCTION void with_type([[maybe_unused]] ElementType type, Visit visit) {
  if constexpr (is_same<Scalar, f32>) {
    if (type == ElementType::f16) return visit(f16{});
    if (type == ElementType::bf16) return visit(bf16{});
  } else if constexpr (is_same<Scalar, f64>) {
    if (type == ElementType::f32) return visit(f32{});
    if (type == ElementType::i32) return visit(i32{});
  }
  visit(Scalar{});
}

// Alpha or beta, times the scales that go with it. A factor of 0 stays 0, whatever they are.
template <class Output>
TSM_FUNCTION ScalarOf<Output> scaled_factor(const Factor& factor, Global<f32> scale, Global<f32> other = {}) {
  using Scalar = ScalarOf<Output>;
  Scalar value = convert<Scalar>(factor.value);
  if (factor.on_device) {
    if constexpr (is_same<Output, i32>) {
      value = load(factor.on_device.as<i32>());
    } else {
      value = load(factor.on_device.as<Scalar>());
    }
  }
  if (scale && value != Scalar{}) value = value * load(scale);
  if (other && value != Scalar{}) value = value * load(other);
  return value;
}

template <class Output>
TSM_FUNCTION ScalarOf<Output> scaled_alpha(const Epilogue& epilogue) {
  return scaled_factor<Output>(epilogue.alpha, epilogue.scale_a, epilogue.scale_b);
}

// Whether D is alpha * sums + beta * C, and nothing else is written.
TSM_FUNCTION bool has_only_factors(const Epilogue& epilogue) {
  return !epilogue.bias.data && !epilogue.scale_vectors[0].data && !epilogue.e.batches.data &&
         !epilogue.scale_d && !epilogue.amax && epilogue.activation == Activation::none;
}

// A real factor scales each part alone: its imaginary 0 would make NaN of the part beside an infinity.
template <class Scalar>
TSM_FUNCTION Scalar times(Scalar factor, Scalar value) {
  if constexpr (is_complex<Scalar>) {
    if (factor.im == 0) return value * factor.re;
  }
  return factor * value;
}

// They order as the magnitudes do, with NaN above all.
template <class Real>
TSM_FUNCTION u32 magnitude_bits(Real value) {
  return same_bits<u32>(convert<f32>(value)) & 0x7FFFFFFFU;
}

// By the whole warp. A maximum does not depend on the order of the atomics.
TSM_FUNCTION void publish_peak(const Epilogue& epilogue, u32 own) {
  if (!epilogue.amax) return;
  const u32 peak = warp_max(own);
  if (lane_index() == 0 && peak != 0) atomic_max(epilogue.amax, peak);
}

// One thread's pass over some runs of D. It reads device memory from its construction on.
template <class OutputType>
class GeneralEpilogue {
 public:
  using Output = OutputType;
  using Scalar = ScalarOf<Output>;
  using Real = RealOf<Scalar>;
  using Item = Product;  // what the kernel is given of each product

  TSM_FUNCTION explicit GeneralEpilogue(const Product& product)
      : epilogue_(product.epilogue),
        alpha_(scaled_alpha<Output>(epilogue_)),
        beta_(scaled_factor<Output>(epilogue_.beta, epilogue_.scale_c)) {}

  TSM_FUNCTION Scalar alpha() const { return alpha_; }

  // The run that starts at (m, n), which lies inside D.
  template <class Sum>
  TSM_FUNCTION void finish(i64 batch, i64 m, i64 n, const Run<Sum>& sums) {
    const Place at{batch, m, n, static_cast<int>(lesser<i64>(run_length, epilogue_.m - m))};
    Run<Scalar> run{};
    if (alpha_ != Scalar{}) {
      TSM_UNROLL
      for (int i = 0; i < run_length; ++i) run[i] = times(alpha_, convert<Scalar>(sums[i]));
      scale_by_vectors(run, at);
    }
    if (beta_ != Scalar{}) {
      const Run<Scalar> c = load_run<Scalar>(epilogue_.c.at<Output>(batch, m, n), at.count);
      TSM_UNROLL
      for (int i = 0; i < run_length; ++i) run[i] += times(beta_, c[i]);
    }
    if (epilogue_.bias.data) {
      with_type<Scalar>(epilogue_.bias.type, [&](auto stored) {
        add(run, load_vector_run<Scalar, decltype(stored)>(epilogue_.bias, batch, m, n, at.count));
      });
    }
    if (epilogue_.e.batches.data) use_e(run, at);
    if constexpr (!is_complex<Scalar>) {
      activate(run, epilogue_.activation, convert<Real>(epilogue_.p0), convert<Real>(epilogue_.p1));
      if (epilogue_.amax) note_peak(run, at.count);
    }
    if (epilogue_.scale_d) {
      const Real scale = load(epilogue_.scale_d);
      apply(run, [=](Scalar value) { return value * scale; });
    }
    store_run(epilogue_.d.at<Output>(batch, m, n), run, at.count);
  }

  // By the whole warp, after its last run.
  TSM_FUNCTION void close() const { publish_peak(epilogue_, peak_); }

 private:
  struct Place {
    i64 batch;
    i64 m;
    i64 n;
    int count;
  };

  // The vectors in use come first.
  TSM_FUNCTION void scale_by_vectors(Run<Scalar>& run, const Place& at) const {
    TSM_NO_UNROLL
    for (const EpilogueVector& vector : epilogue_.scale_vectors) {
      if (!vector.data) break;
      const Run<Real> scale = load_vector_run<Real, f32>(vector, at.batch, at.m, at.n, at.count);
      TSM_UNROLL
      for (int i = 0; i < run_length; ++i) run[i] = run[i] * scale[i];
    }
  }

  // E takes what the activation gets; a gradient reads it back.
  TSM_FUNCTION void use_e(Run<Scalar>& run, const Place& at) const {
    const bool is_input = reads_e(epilogue_.activation);
    Run<Scalar> saved{};
    with_type<Scalar>(epilogue_.e_type, [&](auto stored) {
      const auto e = epilogue_.e.at<decltype(stored)>(at.batch, at.m, at.n);
      if (is_input) {
        saved = load_run<Scalar>(e, at.count);
      } else {
        store_run(e, run, at.count);
      }
    });
    if constexpr (!is_complex<Scalar>) {
      if (is_input) activate_backward(run, epilogue_.activation, saved);
    }
  }

  TSM_FUNCTION void note_peak(const Run<Scalar>& run, int count) {
    TSM_UNROLL
    for (int i = 0; i < run_length; ++i) {
      if (i < count) peak_ = greater(peak_, magnitude_bits(run[i]));
    }
  }

  const Epilogue& epilogue_;
  Scalar alpha_;
  Scalar beta_;
  u32 peak_ = 0;
};

}  // namespace tsm
