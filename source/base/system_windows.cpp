#ifdef _WIN32

#define NOMINMAX 1
#include <windows.h>
// These need the one above.
#include <fcntl.h>
#include <io.h>
#include <shellapi.h>
#include <sys/stat.h>

#include <atomic>
#include <future>
#include <system_error>

#include "base/limits.h"
#include "base/system.h"

namespace ombre::system {

std::vector<std::string> startCommand(int /*count*/, char** /*words*/) {
  for (std::FILE* stream : {stdin, stdout}) _setmode(_fileno(stream), _O_BINARY);
  int count = 0;
  wchar_t** const words = CommandLineToArgvW(GetCommandLineW(), &count);
  std::vector<std::string> arguments;
  for (int i = 1; i < count; ++i) {
    const std::u8string text = std::filesystem::path(words[i]).u8string();
    arguments.emplace_back(text.begin(), text.end());
  }
  LocalFree(words);
  return arguments;
}

bool isTerminal(std::FILE* stream) {
  DWORD mode = 0;
  return GetConsoleMode(reinterpret_cast<HANDLE>(_get_osfhandle(_fileno(stream))), &mode) != 0;
}

uint64_t threadId() { return GetCurrentThreadId(); }

void runOnLargeStack(const std::function<void()>& work) {
  using Task = std::packaged_task<void()>;
  Task task(std::cref(work));
  const auto run = [](void* it) -> DWORD {
    (*static_cast<Task*>(it))();
    return 0;
  };
  const HANDLE thread =
      CreateThread(nullptr, limits::kStackBytes, run, &task, STACK_SIZE_PARAM_IS_A_RESERVATION, nullptr);
  if (thread == nullptr)
    throw std::system_error(static_cast<int>(GetLastError()), std::system_category(),
                            "cannot start the compiler's thread");
  WaitForSingleObject(thread, INFINITE);
  CloseHandle(thread);
  task.get_future().get();
}

void runUninterrupted(const std::function<void()>& work) {
  // Ctrl+C runs the handlers on a thread of its own, and ends the process once they have all passed it on.
  static std::atomic<int> running;
  const PHANDLER_ROUTINE wait = [](DWORD) -> BOOL {
    while (running > 0) Sleep(1);
    return FALSE;
  };
  [[maybe_unused]] static const BOOL isHandled = SetConsoleCtrlHandler(wait, TRUE);
  const auto finish = [](std::atomic<int>* count) { --*count; };
  ++running;
  const std::unique_ptr<std::atomic<int>, decltype(finish)> held(&running);
  work();
}

void* findFunction(const char* library, const char* name) {
  const HMODULE handle = LoadLibraryA(library);
  return handle == nullptr ? nullptr : reinterpret_cast<void*>(GetProcAddress(handle, name));
}

std::FILE* openFile(const std::filesystem::path& path, Access access) {
  const int writing = access == Access::Append ? _O_WRONLY | _O_APPEND : _O_WRONLY | _O_CREAT | _O_EXCL;
  const int flags = (access == Access::Read ? _O_RDONLY : writing) | _O_BINARY | _O_NOINHERIT;
  const int handle = _wopen(path.c_str(), flags, _S_IREAD | _S_IWRITE);
  if (handle < 0 && errno == EINVAL) errno = ENOENT;  // No file can have such a name.
  return handle < 0 ? nullptr : _fdopen(handle, access == Access::Read ? "rb" : "wb");
}

bool replaceFile(const std::filesystem::path& from, const std::filesystem::path& to) {
  errno = EACCES;  // Both are in one folder, so nothing else is likely.
  return MoveFileExW(from.c_str(), to.c_str(), MOVEFILE_REPLACE_EXISTING) != 0;
}

bool holdsDescriptors(const std::filesystem::path& /*folder*/) { return false; }

size_t pageSize() {
  SYSTEM_INFO info{};
  GetSystemInfo(&info);
  return info.dwPageSize;
}

size_t physicalMemory() {
  MEMORYSTATUSEX status{.dwLength = sizeof status};
  GlobalMemoryStatusEx(&status);
  return status.ullTotalPhys;
}

/// Windows counts pages that may be written against the page file, touched or not.
size_t addressLimit() { return physicalMemory(); }

std::byte* mapZeros(size_t size) {
  return static_cast<std::byte*>(VirtualAlloc(nullptr, size, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE));
}

void discardPages(std::byte* start, size_t size) {
  VirtualFree(start, size, MEM_DECOMMIT);
  VirtualAlloc(start, size, MEM_COMMIT, PAGE_READWRITE);
}

void unmap(std::byte* start, size_t /*size*/) { VirtualFree(start, 0, MEM_RELEASE); }

}  // namespace ombre::system

#endif
