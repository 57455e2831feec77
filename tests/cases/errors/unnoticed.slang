// Mistakes that would otherwise change a result in silence.
struct Slope : IDifferentiable { float dx; }
struct Point : IDifferentiable
{
    typealias Differential = Slope;
    [DerivativeMember(Slope.dx)] float x;
    [DerivativeMember(Slope.dy)] float y; //! error `Slope` has no field for it
    float z; //! warning `Slope` has no field for it
    no_diff float w;
}
struct Cursor : IDifferentiablePtrType { typealias Differential = Cursor; int at; }
struct Holder : IDifferentiable
{
    Cursor cursor; //! warning a value cannot hold that of a pointer
}
struct Both : IDifferentiable, IDifferentiablePtrType { typealias Differential = Both; } //! error cannot be both
[BackwardDerivate(backward)] //! warning did you mean [BackwardDerivative]
float f(float x) { return x; }
float f(float y) { return -y; } //! error defined twice

[shader("compute")] [numthreads(1, 1, 1)]
void computeMain() {}
