#ifndef WHORL_CORE_SWEEP_RIDGES_STORED_ROWS_H_
#define WHORL_CORE_SWEEP_RIDGES_STORED_ROWS_H_

#include <optional>
#include <string>
#include <string_view>

#include "core/sweep/ridges/wave_rows.h"

namespace whorl::ridges {

// Four bytes for each cell.
std::string PackRows(const WaveRows& rows);
// Nothing if `bytes` are not from PackRows.
std::optional<WaveRows> UnpackRows(std::string_view bytes);

}  // namespace whorl::ridges

#endif  // WHORL_CORE_SWEEP_RIDGES_STORED_ROWS_H_
