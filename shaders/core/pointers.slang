// Pointers with promises attached.

enum MemoryScope { CrossDevice, Device, Workgroup, Subgroup, Invocation, QueueFamily }

T loadAligned<int alignment, T>(T* pointer) { return *pointer; }
void storeAligned<int alignment, T>(T* pointer, T value) { *pointer = value; }

struct ConstBufferPointer<T, int alignment = 16>
{
    T* address;

    __init(T* pointer) { address = pointer; }
    __init(uint64_t bits) { address = (T*)bits; }
    static This fromUInt(uint64_t bits) { return This(bits); }
    uint64_t toUInt() { return (uint64_t)address; }
    bool isValid() { return address != nullptr; }
    T get() { return *address; }
    __subscript(int index) -> T { get { return address[index]; } }
}
