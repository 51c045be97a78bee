// Adam (Kingma and Ba 2015), which turns noisy gradients into steps of a known size.
#pragma once

#include <cmath>

#include "gpclab/base/matrix.hpp"

namespace gpclab::variational {

class Adam {
 public:
  /// Returns a direction of ascent. An entry is near ±1 if its gradient keeps its sign, and smaller
  /// the more of that is noise.
  [[nodiscard]] Matrix direction(const Matrix& gradient) {
    if (count_++ == 0) {
      mean_ = square_ = Eigen::ArrayXXd::Zero(gradient.rows(), gradient.cols());
    }
    mean_ += (1 - kMeanDecay) * (gradient.array() - mean_);
    square_ += (1 - kSquareDecay) * (gradient.array().square() - square_);
    return mean_ / (1 - std::pow(kMeanDecay, count_)) /
           ((square_ / (1 - std::pow(kSquareDecay, count_))).sqrt() + kNegligible);
  }

 private:
  // A fit may take only a hundred steps, so the memory is shorter than usual.
  static constexpr double kMeanDecay = 0.8;
  static constexpr double kSquareDecay = 0.95;
  // A gradient below this is rounding, and must not become a full step.
  static constexpr double kNegligible = 1e-6;

  Eigen::ArrayXXd mean_;
  Eigen::ArrayXXd square_;
  double count_ = 0;
};

}  // namespace gpclab::variational
