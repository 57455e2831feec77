// A type must have all that its interfaces require, and a generic may use only what its constraints give.
interface IShape
{
    associatedtype Unit : IFloat;
    float area();
}
interface ISmooth { [Differentiable] float at(float t); }
interface ICounter { void count(); }
struct NoUnit : IShape { float area() { return 1; } } //! error lacks the type `IShape.Unit`
struct WrongUnit : IShape { typealias Unit = int; float area() { return 1; } } //! error does not conform to `IFloat`
struct NoArea : IShape { typealias Unit = float; } //! error lacks a member that fits `IShape.area`
struct Mutates : ICounter { int n; [mutating] void count() { n++; } } //! error lacks a member
struct Rough : ISmooth
{
    float at(float t) { return t; } //! error must be differentiable
}
struct Number : float {} //! error is not an interface
struct Holder<T : IShape> {}
float f<T>(T shape) { return shape.area(); } //! error `T` has no member `area`
void g(Holder<int> holder) {} //! error `int` does not conform to `IShape`
IShape h() { return 1.0; } //! error does not conform

[shader("compute")] [numthreads(1, 1, 1)]
void computeMain() {}
