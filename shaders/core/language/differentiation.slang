// What has a derivative, and how a value travels with it.

/// A type whose floats have derivatives. The compiler works out what a conforming type leaves unsaid.
interface IDifferentiable
{
    associatedtype Differential : IDifferentiable where Differential.Differential == Differential;
    [Differentiable] __intrinsic_op(zero_differential) static Differential dzero();
    [Differentiable] __intrinsic_op(add_differentials) static Differential dadd(Differential a, Differential b);
}

/// A type that says where values are. Its differential says where their derivatives are, so it is always an input.
interface IDifferentiablePtrType
{
    associatedtype Differential : IDifferentiablePtrType where Differential.Differential == Differential;
}

struct DifferentialPair<T : IDifferentiable> : IDifferentiable
{
    typealias Differential = DifferentialPair<T.Differential>;
    typealias DifferentialElementType = T.Differential;
    T p;
    T.Differential d;

    property v : T { [Differentiable] get { return p; } }
    [Differentiable] T getPrimal() { return p; }
    [Differentiable] T.Differential getDifferential() { return d; }
}

struct DifferentialPtrPair<T : IDifferentiablePtrType> : IDifferentiablePtrType
{
    typealias Differential = DifferentialPtrPair<T.Differential>;
    typealias DifferentialElementType = T.Differential;
    T p;
    T.Differential d;

    property v : T { get { return p; } }
}

[Differentiable] DifferentialPair<T> diffPair<T : IDifferentiable>(T primal) { return { primal }; }
[Differentiable] DifferentialPair<T> diffPair<T : IDifferentiable>(T primal, T.Differential derivative)
{
    return { primal, derivative };
}

[Differentiable] void updatePrimal<T : IDifferentiable>(inout DifferentialPair<T> pair, T primal) { pair.p = primal; }
[Differentiable] void updateDiff<T : IDifferentiable>(inout DifferentialPair<T> pair, T.Differential derivative)
{
    pair.d = derivative;
}
[Differentiable] void updatePair<T : IDifferentiable>(inout DifferentialPair<T> pair, T primal, T.Differential derivative)
{
    pair = { primal, derivative };
}

/// The same value, with no derivative.
[Differentiable] __intrinsic_op(detach) T detach<T>(T value);
