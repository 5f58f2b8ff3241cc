// The one report of diff, golden and compare: a table whose rows have pictures.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/files.h"
#include "report/packed_picture.h"

namespace lensref {

// kError: the comparison could not be made. kNone: the row is measured but not judged.
enum class RowOutcome { kNone, kPassed, kFailed, kError };

struct ReportColumn {
  // kError is a number for which less is better; its cell shows a bar.
  enum class Format { kError, kNumber, kInteger, kSeconds, kBytes, kShare };

  std::string key;
  std::string title;
  Format format = Format::kNumber;
  std::string help;
};

// Indices into Report::pictures; -1 for none. With no heat map, the page shows the difference.
struct ReportView {
  int reference = -1;
  int test = -1;
  int heat = -1;
};

struct ReportRow {
  std::string name;
  std::string group;
  RowOutcome outcome = RowOutcome::kNone;
  bool yardstick = false;  // The row is there to measure the others against.
  std::vector<std::string> messages;
  std::map<std::string, double> figures;              // By column key.
  std::vector<ReportView> views;                      // One for each frame.
  std::map<std::string, std::vector<double>> series;  // By column key; a value for each frame.
};

struct Report {
  std::string title;
  std::vector<std::string> facts;  // Short phrases for the heading.
  std::string reference_label = "Reference";
  std::string test_label = "Test";
  int first_frame = 0;
  float fps = 24;

  // A column in which no row has a figure is left out. "rmse_tonemapped" is plotted against
  // "seconds".
  std::vector<ReportColumn> columns;
  std::vector<ReportRow> rows;
  std::vector<PackedPicture> pictures;

  // Returns the picture's index.
  int Add(PackedPicture picture) {
    pictures.push_back(std::move(picture));
    return static_cast<int>(pictures.size()) - 1;
  }
};

// Writes `folder`/index.html, which needs no other file and no network.
void WriteHtml(const Report& report, const Path& folder);

// Each row that is judged becomes a test case.
void WriteJunit(const Report& report, const Path& path);

}  // namespace lensref
