// Pointers with promises attached, and handles that are plain data.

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

// It can be stored and compared. Reaching the resource through it needs descriptor heaps, which are not supported.
struct DescriptorHandle<T> : IComparable
{
    uint2 bits;

    __init(uint2 value) { bits = value; }
    bool equals(This other) { return all(bits == other.bits); }
    bool lessThan(This other) { return bits.x != other.bits.x ? bits.x < other.bits.x : bits.y < other.bits.y; }
    bool lessThanOrEquals(This other) { return !other.lessThan(this); }
}
extension uint2 { __init<T>(DescriptorHandle<T> handle) { this = handle.bits; } }

[__readNone] T NonUniformResourceIndex<T>(T index)
{
    return spirv_asm { OpCapability ShaderNonUniform; result : $$T = OpCopyObject $index };
}
