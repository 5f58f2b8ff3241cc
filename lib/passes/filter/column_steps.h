// Convolution with a flat shape, at a cost in proportion to its outline and not its area.
//
// Each column of the shape is a run of equal weights, and shorter runs lie within longer ones. So
// one vector of column sums can grow row by row, and be read at a column's offset whenever it spans
// that column's run. Nothing is subtracted, so a highlight leaves no residue.
#pragma once

#include <vector>

#include "image/image.h"

namespace lensref {

struct ColumnStep {
  enum class Kind {
    kStart,  // The sums become the source row at `offset`.
    kGrow,   // That row is added to them.
    kRead,   // The sums at the column `offset`, times `weight`, are added to the result.
  };
  Kind kind;
  int offset;
  float weight = 0;
};

// `kernel` is square, of odd size, and holds the weight of each source pixel about its centre.
std::vector<ColumnStep> ColumnStepsFor(const Image& kernel);

}  // namespace lensref
