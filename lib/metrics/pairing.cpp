#include "metrics/pairing.h"

#include <algorithm>

#include "base/error.h"
#include "base/pattern.h"
#include "base/text.h"

namespace lensref {
namespace {

// A list of patterns, of which the last that fits a name decides. One that starts with - excludes.
class Selection {
 public:
  explicit Selection(const std::string& text) {
    for (const std::string& part : Split(text, ',')) {
      if (!Trim(part).empty()) patterns_.emplace_back(Trim(part));
    }
  }

  bool Picks(const std::string& name) const {
    bool picked = patterns_.empty() || patterns_[0].starts_with('-');
    for (const std::string_view pattern : patterns_) {
      const bool excludes = pattern.starts_with('-');
      if (MatchesPattern(pattern.substr(excludes ? 1 : 0), name)) picked = !excludes;
    }
    return picked;
  }

  // A misspelt name must not quietly take a channel out of the comparison.
  std::vector<std::string> Unmatched(const JudgedPicture& a, const JudgedPicture& b) const {
    std::vector<std::string> unmatched = patterns_;
    std::erase_if(unmatched, [&](const std::string& pattern) {
      const auto fits = [&](const std::string& name) { return MatchesPattern(pattern, name); };
      return pattern.starts_with('-') || std::ranges::any_of(a.names(), fits) ||
             std::ranges::any_of(b.names(), fits);
    });
    return unmatched;
  }

 private:
  std::vector<std::string> patterns_;
};

void ReportMissing(std::string_view side, const std::vector<std::string>& names, Pairing& pairing) {
  if (names.empty()) return;
  pairing.failures.push_back(fmt::format("{} no channel {}", side, Join(names, ", ")));
}

std::vector<std::string> OnlyIn(const JudgedPicture& one, const JudgedPicture& other,
                                const Selection& selection) {
  std::vector<std::string> names = one.names();
  std::erase_if(names, [&](const auto& name) { return other.Has(name) || !selection.Picks(name); });
  return names;
}

void PairColour(const JudgedPicture& reference, const JudgedPicture& test,
                const Selection& selection, Pairing& pairing) {
  if (!reference.HasColour() || !test.HasColour()) return;
  for (int c = 0; c < 3; ++c) {
    const std::string& a = reference.colour_names()[c];
    const std::string& b = test.colour_names()[c];
    if (a == b || !(selection.Picks(a) || selection.Picks(b))) continue;
    pairing.pairs.push_back(
        {a + " against " + b, ChannelRole::kColour, {reference.Get(a), test.Get(b)}});
  }
}

}  // namespace

bool Pairing::HasColour() const {
  return std::ranges::count(pairs, ChannelRole::kColour, &ChannelPair::role) > 0;
}

Pairing PairChannels(const JudgedPicture& reference, const JudgedPicture& test,
                     const std::string& selection) {
  const Selection chosen(selection);
  Pairing pairing;
  ReportMissing("the test has", OnlyIn(reference, test, chosen), pairing);
  ReportMissing("the reference has", OnlyIn(test, reference, chosen), pairing);
  ReportMissing("the pictures have", chosen.Unmatched(reference, test), pairing);
  PairColour(reference, test, chosen, pairing);
  for (const std::string& name : reference.names()) {
    if (!test.Has(name) || !chosen.Picks(name)) continue;
    const ChannelRole a = reference.RoleOf(name), b = test.RoleOf(name);
    if (a != b && (a == ChannelRole::kIdentifier || b == ChannelRole::kIdentifier)) {
      pairing.failures.push_back(fmt::format("{} holds integers on one side only", name));
      continue;
    }
    const ChannelRole role = a == b ? a : ChannelRole::kOther;
    pairing.pairs.push_back(
        {name, role, {reference.Get(name), test.Get(name), MayBeInfinite(name, role)}});
  }
  if (pairing.pairs.empty()) pairing.failures.emplace_back("there is no channel to compare");
  return pairing;
}

}  // namespace lensref
