#include "tests/support/check.h"

#include "base/error.h"

namespace lensref::test {

std::string ErrorOf(const std::function<void()>& work) {
  try {
    work();
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

}  // namespace lensref::test
