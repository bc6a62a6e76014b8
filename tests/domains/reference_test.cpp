// The references that judge the CTC loss, against each other and a value worked out on paper.
#include <gtest/gtest.h>

#include "../../properties/reference/ctc_loss.hpp"

namespace reference {
namespace {

TEST(CtcReference, GivesTheKnownLoss) {
  const std::vector rows(10, std::vector<double>(1049));
  EXPECT_NEAR(uniform_ctc_loss(10, 1049, {1, 2}), 63.351, 5e-4);
  EXPECT_NEAR(ctc_loss(rows, {1, 2}, 0, true), 63.351, 5e-4);
}

TEST(CtcReference, ARepeatNeedsABlankBetween) {
  EXPECT_EQ(uniform_ctc_loss(2, 3, {1, 1}), INFINITY);
  EXPECT_NEAR(uniform_ctc_loss(3, 3, {1, 1}), 3 * std::log(3), 1e-12);
}

}  // namespace
}  // namespace reference
