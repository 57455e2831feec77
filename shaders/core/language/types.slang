// The types that the compiler builds in. It supplies their operators, constructors, indexing and swizzles.

struct vector<T = float, let N : int = 4> : IRWArray<T>
{
    typealias Element = T;
    __intrinsic_op(count) int getCount();
}

struct matrix<T = float, let R : int = 4, let C : int = 4> : IRWArray<vector<T, C>>
{
    __intrinsic_op(count) int getCount();
}

struct Array<T, let N : int> : IRWArray<T>
{
    [constref] __intrinsic_op(count) int getCount();
}

/// A value of it is the hash of its text.
struct String {}
typealias string = String;
typealias NativeString = String;
int getStringHash(String text) { return __hashOf(text); }
__intrinsic_op(convert) int __hashOf(String text);


enum Access { ReadWrite, Read, Immutable }
enum AddressSpace { Device, GroupShared, UserPointer = Device }

struct Ptr<T, let access : Access = Access.ReadWrite, let space : AddressSpace = AddressSpace.Device,
           L : IBufferDataLayout = DefaultDataLayout> {}
typealias LayoutPtr<T, L : IBufferDataLayout> = Ptr<T, Access.ReadWrite, AddressSpace.Device, L>;
typealias ImmutablePtr<T, let space : AddressSpace = AddressSpace.Device> = Ptr<T, Access.Immutable, space>;

/// As a function's result: it gives a place, which the caller may assign. As a parameter: `__ref`.
struct Ref<T> {}

public __intrinsic_op(address_of) Ptr<T> __getAddress<T>(__constref T place);
[Differentiable] __intrinsic_op(bit_cast) To bit_cast<To, From>(From value);
/// Like bit_cast, but the sizes may differ: missing bytes are zero.
[Differentiable] __intrinsic_op(reinterpret) To reinterpret<To, From>(From value);
/// The value of the type that `id` names, among those that conform to the interface `T`, with the bytes of `data`.
__intrinsic_op(dynamic_object) T createDynamicObject<T, Data>(uint id, Data data);
T createDynamicObject<T>(uint id) { return createDynamicObject<T>(id, 0u); }
__intrinsic_op(static_assert) void static_assert(bool holds, String message);
T floatCast<T : __BuiltinFloatingPointType, From : __BuiltinFloatingPointType>(From value) { return T(value); }
public __intrinsic_op(zero) T __default<T>();
public int __sizeOf<T>() { return sizeof(T); }
public int __alignOf<T>() { return alignof(T); }
public __intrinsic_op(bitcast) int16_t __floatAsInt(half value);
public __intrinsic_op(bitcast) int __floatAsInt(float value);
public __intrinsic_op(bitcast) int64_t __floatAsInt(double value);

[Differentiable] T[N] makeArrayFromElement<T, let N : int>(T element)
{
    T array[N];
    $for (i in Range(N)) array[i] = element;
    return array;
}
