#pragma once

namespace condor_policy {

// Before work on a large pool: the heap keeps what is freed for the next list of slots, which saves its page
// faults. Huge pages are no substitute: a virtual machine returns free ones to its host, and they then cost
// eight times as much as small ones.
void keepFreedMemory();

}  // namespace condor_policy
