// Pointers with promises attached.

enum MemoryScope { CrossDevice, Device, Workgroup, Subgroup, Invocation, QueueFamily }

#define ANY_POINTER T, let access : Access, let space : AddressSpace, L : IBufferDataLayout

T loadAligned<int alignment, ANY_POINTER>(Ptr<T, access, space, L> pointer) { return *pointer; }
void storeAligned<int alignment, T, let space : AddressSpace, L : IBufferDataLayout>(
    Ptr<T, Access.ReadWrite, space, L> pointer, T value)
{
    *pointer = value;
}

// Each word of device memory goes through an atomic operation, which needs no Vulkan memory model to be seen by all.

#define WORDS_OF(T) (sizeof(T) / 4)
#define REQUIRE_WORDS(T) \
    static_assert(sizeof(T) % 4 == 0 && sizeof(T, L) == sizeof(T), "a coherent value must be whole words, with no padding")

T loadCoherent<int alignment, MemoryScope scope, ANY_POINTER>(Ptr<T, access, space, L> pointer)
{
    if (space == AddressSpace.GroupShared) return *pointer;
    REQUIRE_WORDS(T);
    uint words[WORDS_OF(T)];
    $for (i in Range(WORDS_OF(T))) words[i] = __atomicLoad(((uint*)pointer)[i]);
    return bit_cast<T>(words);
}

void storeCoherent<int alignment, MemoryScope scope, T, let space : AddressSpace, L : IBufferDataLayout>(
    Ptr<T, Access.ReadWrite, space, L> pointer, T value)
{
    if (space == AddressSpace.GroupShared)
    {
        *pointer = value;
        return;
    }
    REQUIRE_WORDS(T);
    let words = bit_cast<uint[WORDS_OF(T)]>(value);
    $for (i in Range(WORDS_OF(T))) __atomicStore(((uint*)pointer)[i], words[i]);
}

struct ConstBufferPointer<T, int alignment = 16>
{
    T* _ptr;  // Reflection shows this name, which is slangc's.

    __init(T* pointer) { _ptr = pointer; }
    __init(uint64_t bits) { _ptr = (T*)bits; }
    static This fromUInt(uint64_t bits) { return This(bits); }
    uint64_t toUInt() { return (uint64_t)_ptr; }
    bool isValid() { return _ptr != nullptr; }
    T get() { return *_ptr; }
    T* getPtr() { return _ptr; }
    __subscript(int index) -> T { get { return _ptr[index]; } }
}

// DXC's spelling of a pointer.
namespace vk
{
struct BufferPointer<T, int alignment = 0>
{
    T* _ptr;

    __init(T* pointer) { _ptr = pointer; }
    __init(uint64_t bits) { _ptr = (T*)bits; }
    Ref<T> Get() { return *_ptr; }
    T* getPtr() { return _ptr; }
}

#define CAST(name)                                                                                       \
    BufferPointer<U, alignment> name<U, int alignment = 0, T, int before>(BufferPointer<T, before> from) \
    {                                                                                                    \
        return BufferPointer<U, alignment>((U*)from._ptr);                                               \
    }
CAST(static_pointer_cast)
CAST(reinterpret_pointer_cast)
}
