// Optionals and tuples.

struct Optional<T>
{
    T value;
    bool hasValue;
}

extension<T : IDifferentiable> Optional<T> : IDifferentiable
{
    typealias Differential = Optional<T.Differential>;
}

/// A value that takes no room unless `present`.
struct Conditional<T, let present : bool>
{
    T storage[int(present)];

    [Differentiable] __implicit_conversion(150) __init(T value) { set(value); }
    [Differentiable] __implicit_conversion(150) __init(Optional<T> optional) { set(optional.value); }

    [Differentiable] Optional<T> get()
    {
        if (present)
            return storage[0];
        return none;
    }
    [Differentiable] [mutating] void set(T value)
    {
        if (present)
            storage[0] = value;
    }
}

extension<T : IDifferentiable, let present : bool> Conditional<T, present> : IDifferentiable
{
    typealias Differential = Conditional<T.Differential, present>;
}

struct Tuple<each T> {}

extension<each T : IDifferentiable> Tuple<T> : IDifferentiable
{
    typealias Differential = Tuple<expand (each T).Differential>;
}

/// Tuples are ordered by the first elements in which they differ.
extension<each T : IComparable> Tuple<T> : IComparable
{
    int __order(This other)
    {
        int order = 0;
        expand order = order != 0 || (each this).equals(each other) ? order : (each this).lessThan(each other) ? -1 : 1;
        return order;
    }
    bool equals(This other) { return __order(other) == 0; }
    bool lessThan(This other) { return __order(other) < 0; }
    bool lessThanOrEquals(This other) { return __order(other) <= 0; }
}

[Differentiable] Tuple<T> makeTuple<each T>(expand each T elements) { return Tuple<T>(elements); }
[Differentiable] Tuple<T, U> concat<each T, each U>(Tuple<T> first, Tuple<U> second)
{
    return Tuple<T, U>(expand each first, expand each second);
}
