// What an adapter's `set` returns has no agreed meaning: it may be a status, a slot or a count. So
// it is taken to say "I failed" only if it stands out from all that successful insertions returned.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

namespace tablefuzz::check {

class Statuses {
 public:
  void note_success(std::int64_t status) {
    has_negative_ |= status < 0;
    if (count_ > codes_.size() || is_seen(status)) return;
    if (count_ < codes_.size()) codes_[count_] = status;
    ++count_;
  }

  bool may_mean_failure(std::int64_t status) const {
    constexpr std::int64_t least_error_code = -4095;
    if (count_ == 0 || is_seen(status)) return false;
    return count_ <= codes_.size() || (status < 0 && status >= least_error_code && !has_negative_);
  }

 private:
  bool is_seen(std::int64_t status) const {
    return std::count(codes_.begin(), codes_.begin() + std::min(count_, codes_.size()), status) !=
           0;
  }

  // Two codes may both mean success, as for an empty slot and a reused one. More are no codes.
  std::array<std::int64_t, 2> codes_{};
  std::size_t count_ = 0;  // of distinct statuses, up to one more than `codes_` holds
  bool has_negative_ = false;
};

}  // namespace tablefuzz::check
