// Failures are thrown as ifisl::Error or std::bad_alloc. Nothing aborts or prints.
#pragma once

#include <stdexcept>
#include <string>

#include "ifisl/export.h"

namespace ifisl {

enum class ErrorCode { invalid_argument, too_large, bad_model, newer_model, runtime };

class IFISL_API Error : public std::runtime_error {
 public:
  Error(ErrorCode code, const std::string& message) : std::runtime_error(message), code_(code) {}
  ErrorCode code() const { return code_; }

 private:
  ErrorCode code_;
};

}  // namespace ifisl
