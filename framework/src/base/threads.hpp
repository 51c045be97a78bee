// How many threads to use when the user names no number.
#pragma once

namespace gpclab {

/// One for each core, but no more than a quota of processor time keeps busy, or than a limit on the
/// address space has room for.
int default_threads(int cores, double quota_cores, double address_bytes);

}  // namespace gpclab
