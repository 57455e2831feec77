#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>

#include "ombre/error.h"

// The little of CUDA's driver API that sharing needs. It is loaded at run time, so that one build serves all machines.

namespace ombre::cuda {

using Handle = void*;  // Of a context, a stream, or external memory or a semaphore.
using Address = uint64_t;

/// CUDA_EXTERNAL_MEMORY_HANDLE_DESC.
struct MemoryImport {
  int type = 1;  // An opaque file descriptor.
  alignas(8) int descriptor = -1;
  std::array<uint32_t, 3> otherHandles{};
  uint64_t size = 0;
  std::array<uint32_t, 17> flagsAndReserved{};
};

/// CUDA_EXTERNAL_MEMORY_BUFFER_DESC.
struct MemoryRange {
  uint64_t offset = 0;
  uint64_t size = 0;
  std::array<uint32_t, 17> flagsAndReserved{};
};

/// CUDA_EXTERNAL_SEMAPHORE_HANDLE_DESC.
struct SemaphoreImport {
  int type = 9;  // The file descriptor of a timeline semaphore.
  alignas(8) int descriptor = -1;
  std::array<uint32_t, 3> otherHandles{};
  std::array<uint32_t, 17> flagsAndReserved{};
};

/// CUDA_EXTERNAL_SEMAPHORE_SIGNAL_PARAMS, and _WAIT_PARAMS too.
struct SemaphoreValue {
  uint64_t value = 0;
  std::array<uint32_t, 33> others{};
};

/// A call throws Error if it fails.
template <class... Parameters>
class Function {
 public:
  Function(void* address, const char* name)
      : address_(reinterpret_cast<int (*)(Parameters...)>(address)), name_(name) {}

  void operator()(Parameters... arguments) const {
    if (const int result = address_(arguments...); result != 0)
      throw Error(Error::Kind::Driver, std::string(name_) + " failed with CUDA's error " + std::to_string(result));
  }
  /// For cleaning up.
  void attempt(Parameters... arguments) const { address_(arguments...); }

 private:
  int (*address_)(Parameters...);
  const char* name_;
};

/// Throws Error if the library is not there.
struct Driver {
  void* find(const char* name) const;

  const char* library = "libcuda.so.1";

#define OMBRE_CUDA(member, name, ...) \
  Function<__VA_ARGS__> member { find(name), name }
  OMBRE_CUDA(initialise, "cuInit", unsigned);
  OMBRE_CUDA(getDevice, "cuDeviceGet", int*, int);
  OMBRE_CUDA(countDevices, "cuDeviceGetCount", int*);
  OMBRE_CUDA(getUuid, "cuDeviceGetUuid", std::array<uint8_t, 16>*, int);
  OMBRE_CUDA(retainContext, "cuDevicePrimaryCtxRetain", Handle*, int);
  OMBRE_CUDA(pushContext, "cuCtxPushCurrent_v2", Handle);
  OMBRE_CUDA(popContext, "cuCtxPopCurrent_v2", Handle*);
  OMBRE_CUDA(synchronise, "cuCtxSynchronize");
  OMBRE_CUDA(importMemory, "cuImportExternalMemory", Handle*, const MemoryImport*);
  OMBRE_CUDA(mapMemory, "cuExternalMemoryGetMappedBuffer", Address*, Handle, const MemoryRange*);
  OMBRE_CUDA(unmapMemory, "cuMemFree_v2", Address);
  OMBRE_CUDA(destroyMemory, "cuDestroyExternalMemory", Handle);
  OMBRE_CUDA(importSemaphore, "cuImportExternalSemaphore", Handle*, const SemaphoreImport*);
  OMBRE_CUDA(signal, "cuSignalExternalSemaphoresAsync", const Handle*, const SemaphoreValue*, unsigned, Handle);
  OMBRE_CUDA(wait, "cuWaitExternalSemaphoresAsync", const Handle*, const SemaphoreValue*, unsigned, Handle);
  OMBRE_CUDA(destroySemaphore, "cuDestroyExternalSemaphore", Handle);
  OMBRE_CUDA(write, "cuMemcpyHtoD_v2", Address, const void*, size_t);
  OMBRE_CUDA(read, "cuMemcpyDtoH_v2", void*, Address, size_t);
#undef OMBRE_CUDA
};

}  // namespace ombre::cuda
