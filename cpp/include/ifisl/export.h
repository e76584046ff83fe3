/* Marks what a shared library exports; all else is hidden. */
#pragma once

#if defined(__GNUC__) && !defined(_WIN32)
#define IFISL_API __attribute__((visibility("default")))
#else
#define IFISL_API
#endif
