// The rows of one contest, as they fill frame by frame.
#pragma once

#include <deque>

#include "jobs/compare.h"

namespace lensref {

// The colour of a frame, without its overscan.
ImageRef PictureOf(const Frame& frame);

// A picture that rows are scored against.
struct ScoredAgainst {
  ImageRef colour;
  bool display_encoded = false;
  int picture = -1;  // In the report.
  std::span<const Region> regions;
};

class Ledger {
 public:
  // `pictures` is about how many the report will get, which decides their size.
  Ledger(const CompareJob& job, FrameRange frames, std::string file_suffix, int pictures,
         Report& report);

  ScoredAgainst AddTruth(const std::string& name, const Frame& truth, int number);
  // Opens the row at its first frame.
  void Add(const ScorecardRow& row, const ScoredAgainst& truth, const ImageRef& colour, int number,
           const std::vector<PassReport>& passes = {});

  std::vector<ScorecardRow> Finish();

 private:
  struct Account {
    ScorecardRow row;
    Scorer scorer;
  };

  void Save(const std::string& name, const ImageRef& colour, int number) const;
  int Pack(const ImageRef& colour, bool display_encoded);

  const CompareJob& job_;
  FrameRange frames_;
  std::string file_suffix_;
  int64_t pixels_per_picture_;
  Report& report_;
  std::deque<Account> accounts_;
};

}  // namespace lensref
