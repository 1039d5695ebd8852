#ifndef WHORL_SERVER_API_EXPLANATION_H_
#define WHORL_SERVER_API_EXPLANATION_H_

#include "server/gallery/matching.h"
#include "whorl/v1/matching.pb.h"

namespace whorl {

// Turns the comparisons of `verdict`, which is of `probe`, into the API's terms.
void Describe(const Verdict& verdict, const Probe& probe, v1::Explanation& out);
void Describe(const AlignmentStep& step, v1::AlignmentStep& out);

}  // namespace whorl

#endif  // WHORL_SERVER_API_EXPLANATION_H_
