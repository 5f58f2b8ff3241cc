#pragma once

#include <string_view>

#include "gpu/hlsl/shader.h"

namespace lensref {

// Reads a module's interface, and numbers its bindings in order, so that no two registers or
// spaces can collide. Throws for a kind of resource that we cannot bind.
CompiledShader ReflectSpirv(std::string_view spirv);

// Replaces the registers and semantics with those in DXC's listing of the DXIL.
void ReflectDxilListing(std::string_view listing, CompiledShader& shader);

}  // namespace lensref
