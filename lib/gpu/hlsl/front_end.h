// The two HLSL compilers, behind one interface.
#pragma once

#include <memory>
#include <string>

#include "gpu/hlsl/source.h"

namespace lensref {

enum class CompilerOutput {
  kSpirv,
  kSpirvDirect3dLayout,  // For reflection only: constants lie where they do in the DXIL.
  kDxil,
};

struct Compilation {
  bool succeeded = false;
  std::string code;
  std::string listing;  // Of DXIL.
  std::string log;      // Errors and warnings, as "file:line:column: error: text".
};

class FrontEnd {
 public:
  virtual ~FrontEnd() = default;
  // With its version.
  virtual std::string Name() const = 0;
  // May be called from several threads at once.
  virtual Compilation Compile(const ShaderSource& source, CompilerOutput output) const = 0;
};

// The DXC that LENSREF_DXC names, else one on PATH or beside this program, else null.
std::unique_ptr<FrontEnd> FindDxc();

// Loads the module that holds glslang.
std::unique_ptr<FrontEnd> LoadGlslang();

}  // namespace lensref
