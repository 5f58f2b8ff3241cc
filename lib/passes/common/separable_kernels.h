// The C++ bodies of the stages in separable.h. Each reads the source and a table.
//
// The table has a row for each pixel of the result along the axis: the index of its first source
// pixel, then the weights. A convolution's has one row, which slides along with the pixel.
#pragma once

#include "graph/program.h"
#include "passes/common/edge.h"

namespace lensref {

struct AxisWeights {
  Edge edge;
  bool vertical;
  bool sliding;
  LENSREF_CONSTANTS(edge, vertical, sliding)
  LENSREF_LITERALS(EdgeLiterals())
};

struct BothAxes {
  Edge edge;
  bool opaque;
};

struct WeighIo {
  In source, table;
  Out result;
  LENSREF_BINDINGS(source, table, result)
};

void WeighAlongAxis(const AxisWeights& k, const WeighIo& io, Range rows);
void ConvolveAlongAxis(const AxisWeights& k, const WeighIo& io, Range rows);
// A vertical and then a horizontal convolution, in one pass over memory.
void ConvolveBothAxes(const BothAxes& k, const WeighIo& io, Range rows);
// The same for whole planes, which it overwrites. The edge must not repeat.
void ConvolveInPlace(const BothAxes& k, const Image& table, Image& image, Range planes);

}  // namespace lensref
