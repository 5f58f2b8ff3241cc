// Modules hold heavy libraries, so that only the commands that use one pay for loading it.
#pragma once

#include <string_view>

#include "base/files.h"

// Marks the function by which a module is entered.
#ifdef _WIN32
#define LENSREF_MODULE_ENTRY extern "C" __declspec(dllexport)
#else
#define LENSREF_MODULE_ENTRY extern "C" __attribute__((visibility("default")))
#endif

namespace lensref {

// The folder of the running program.
Path ProgramFolder();

void* LoadModuleSymbol(std::string_view name, const char* symbol);

// Loads the module that lensref_loadable made under `name`, for the rest of the process. Throws if
// it or a library that it needs is missing.
template <class Function>
Function* LoadModule(std::string_view name, const char* symbol) {
  return reinterpret_cast<Function*>(LoadModuleSymbol(name, symbol));
}

}  // namespace lensref
