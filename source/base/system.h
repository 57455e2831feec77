#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

/// All that differs between operating systems. system_posix.cpp and system_windows.cpp each implement it.
namespace ombre::system {

// The process.

/// Readies a command for one short compilation, and gives its arguments, without its own name, as UTF-8.
std::vector<std::string> startCommand(int count, char** words);
bool isTerminal(std::FILE* stream);
/// No other running thread, in any process, has the same.
uint64_t threadId();
/// Runs `work` on a stack that holds the deepest recursion that the limits allow, whatever the caller's own is.
/// What it throws is thrown from here.
void runOnLargeStack(const std::function<void()>& work);
/// Runs `work`, and makes an interrupt wait until it is done.
void runUninterrupted(const std::function<void()>& work);
/// A function of a shared library, which then stays loaded. Null if either is not there.
void* findFunction(const char* library, const char* name);

// Files. Where these fail, errno says why.

enum class Access : uint8_t { Read, CreateNew, Append };
/// As bytes, and not for child processes to inherit. Null on failure.
std::FILE* openFile(const std::filesystem::path& path, Access access);
/// Puts a file in another's place in one step. The old one may be left at `from`.
bool replaceFile(const std::filesystem::path& from, const std::filesystem::path& to);
/// Whether the links in this folder stand for files that are already open, as the one behind /dev/stdout does.
bool holdsDescriptors(const std::filesystem::path& folder);

// Memory.

size_t pageSize();
size_t physicalMemory();
/// How many bytes of addresses the process may use.
size_t addressLimit();
/// Zeros that take up memory only where they are touched. Null on failure.
std::byte* mapZeros(size_t size);
/// Frees the memory behind whole pages of such a range, which stay usable.
void discardPages(std::byte* start, size_t size);
void unmap(std::byte* start, size_t size);

}  // namespace ombre::system
