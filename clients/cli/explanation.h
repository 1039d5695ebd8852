#ifndef WHORL_CLIENTS_CLI_EXPLANATION_H_
#define WHORL_CLIENTS_CLI_EXPLANATION_H_

#include "whorl/v1/matching.pb.h"

namespace whorl::cli {

// A table with a row for each finger that was compared.
void PrintExplanation(const v1::Explanation& explanation);

}  // namespace whorl::cli

#endif  // WHORL_CLIENTS_CLI_EXPLANATION_H_
