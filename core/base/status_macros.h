#ifndef WHORL_CORE_BASE_STATUS_MACROS_H_
#define WHORL_CORE_BASE_STATUS_MACROS_H_

#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

// Returns from the enclosing function if `expression`, an absl::Status, is an error.
#define WHORL_RETURN_IF_ERROR(expression)                               \
  do {                                                                  \
    if (absl::Status whorl_status = (expression); !whorl_status.ok()) { \
      return whorl_status;                                              \
    }                                                                   \
  } while (false)

// Moves the value of `expression`, an absl::StatusOr, into `target`, or returns its error.
#define WHORL_ASSIGN_OR_RETURN(target, expression) \
  WHORL_ASSIGN_THROUGH(WHORL_JOIN(whorl_result_, __LINE__), target, expression)

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are declarations.
#define WHORL_ASSIGN_THROUGH(result, target, expression) \
  auto result = (expression);                            \
  if (!result.ok()) return std::move(result).status();   \
  target = *std::move(result)
// NOLINTEND(bugprone-macro-parentheses)

#define WHORL_JOIN(a, b) WHORL_JOIN_EXPANDED(a, b)
#define WHORL_JOIN_EXPANDED(a, b) a##b

#endif  // WHORL_CORE_BASE_STATUS_MACROS_H_
