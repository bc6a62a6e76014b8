// Whether a library accepted a call or rejected it. Case::attempt returns one.
#pragma once

#include <string>
#include <utility>

#include "warpfuzz/verdict.hpp"

namespace warpfuzz {

class Outcome {
 public:
  enum How : uint8_t { kAccepted, kStatus, kException, kAbort, kExit };

  Outcome(How how, long long status, std::string reason)
      : how_(how), status_(status), reason_(std::move(reason)) {}

  explicit operator bool() const { return how_ == kAccepted; }
  How how() const { return how_; }
  // The integer or enumerator that the call returned, or zero.
  long long status() const { return status_; }
  // The exception's type and message, the failed assertion, or the call that ended the program.
  const std::string& reason() const { return reason_; }

  Verdict accepted() const {
    if (how_ == kAccepted) return Verdict::pass();
    if (how_ == kStatus && status_ == 0) return Verdict::fail("the call returned false");
    if (how_ == kStatus) return Verdict::fail("the call was rejected with status ", status_);
    return Verdict::fail("the call was rejected: ", reason_);
  }
  Verdict rejected() const {
    return how_ != kAccepted ? Verdict::pass() : Verdict::fail("the call was accepted");
  }
  // The call must be accepted if it is legal and rejected if not.
  Verdict accepted_iff(bool legal) const { return legal ? accepted() : rejected(); }

 private:
  How how_;
  long long status_;
  std::string reason_;
};

}  // namespace warpfuzz
