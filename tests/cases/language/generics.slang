// Inference, defaults, constraints, associated types and arithmetic on generic values.
//! buffer result zeros 10
import imports.output;

interface IStore
{
    associatedtype Item : IArithmetic;
    static const int capacity;
    Item at(int i);
    Item total()
    {
        Item sum = Item(0);
        for (int i = 0; i < capacity; i++) sum = sum + at(i);
        return sum;
    }
}
struct Fixed<T : IArithmetic = float, let N : int = 2> : IStore
{
    typealias Item = T;
    static const int capacity = N;
    T items[N];
    T at(int i) { return items[i]; }
    Fixed<T, N + 1> appended(T item)
    {
        Fixed<T, 1 + N> more;
        for (int i = 0; i < N; i++) more.items[i] = items[i];
        more.items[N] = item;
        return more;
    }
}
float mean<S>(S store) where S : IStore where S.Item == float { return store.total() / S.capacity; }
typealias Pair<T : IArithmetic> = Fixed<T, 2>;
float pick<T>(T x) { return 1; }
float pick<T : IFloat>(T x) { return 2; }
float pick(half x) { return 3; }
/// A generic is checked once, so this calls the overload that fits every T.
float forward<T>(T x) { return pick(x); }
T larger<T : __BuiltinArithmeticType>(T a, T b) { return a > b ? a : b; }
interface INamed { float name(); }
struct Named : INamed { float name() { return 9; } }
float nameOr<T>(T x) where optional T : INamed
{
    if (T is INamed) return x.name();
    return -1;
}

[shader("compute")] [numthreads(1, 1, 1)]
void computeMain()
{
    Fixed pair = { { 1, 2 } };
    Pair<int> ints = { { 3, 4 } };
    put(mean(pair.appended(6))); put(ints.total());
    //! expect result = 3 7
    put(pick(true)); put(pick(1.0)); put(pick(1.0h)); put(forward(1.0));
    //! expect result = 1 2 3 1
    put(larger(2, 2.5)); put(nameOr(Named())); put(nameOr(1));
    //! expect result = 2.5 9 -1
}
