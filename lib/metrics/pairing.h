// Which channel of one picture is compared with which of the other.
#pragma once

#include <string>
#include <vector>

#include "metrics/errors.h"
#include "metrics/picture.h"

namespace lensref {

struct ChannelPair {
  std::string name;
  ChannelRole role = ChannelRole::kOther;
  PlanePair planes;
};

struct Pairing {
  std::vector<ChannelPair> pairs;
  std::vector<std::string> failures;  // Channels that one side lacks.

  bool HasColour() const;
};

// Pairs the channels that `selection` picks (see Tolerance::channels), by name. Colour that goes by
// two names is a failure, but is paired all the same so that it can be measured.
Pairing PairChannels(const JudgedPicture& reference, const JudgedPicture& test,
                     const std::string& selection);

}  // namespace lensref
