// The C API's version, statuses and messages.
#include <cstdio>

#include "boundary.hpp"

namespace ifisl::c {
namespace {

thread_local char message[1024];  // not a string, since reporting must work with no memory left

ifisl_status report(ifisl_status status, const char* text) {
  std::snprintf(message, sizeof message, "%s", text);
  return status;
}

ifisl_status status_of(ErrorCode code) {
  switch (code) {
    case ErrorCode::invalid_argument:
      return IFISL_INVALID_ARGUMENT;
    case ErrorCode::too_large:
      return IFISL_TOO_LARGE;
    case ErrorCode::bad_model:
      return IFISL_BAD_MODEL;
    case ErrorCode::newer_model:
      return IFISL_NEWER_MODEL;
    case ErrorCode::runtime:
      break;
  }
  return IFISL_RUNTIME_ERROR;
}

}  // namespace

ifisl_status report_exception() noexcept {
  try {
    throw;
  } catch (const Error& error) {
    return report(status_of(error.code()), error.what());
  } catch (const std::bad_alloc&) {
    return report(IFISL_OUT_OF_MEMORY, "out of memory");
  } catch (const std::exception& error) {
    return report(IFISL_RUNTIME_ERROR, error.what());
  } catch (...) {
    return report(IFISL_RUNTIME_ERROR, "an unknown exception");
  }
}

}  // namespace ifisl::c

using namespace ifisl::c;

const char* ifisl_version() { return IFISL_VERSION; }

const char* ifisl_status_name(int status) {
  static constexpr const char* kNames[] = {
      "IFISL_OK",          "IFISL_INVALID_ARGUMENT", "IFISL_TOO_LARGE",    "IFISL_BAD_MODEL",
      "IFISL_NEWER_MODEL", "IFISL_RUNTIME_ERROR",    "IFISL_OUT_OF_MEMORY"};
  return static_cast<std::size_t>(status) < std::size(kNames) ? kNames[status] : "not a status";
}

const char* ifisl_message() { return message; }
